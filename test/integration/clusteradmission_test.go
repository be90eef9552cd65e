// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

var _ = Describe("The cluster's admission", func() {
	const name = "old.app.v1"
	rules := func(resources ...string) []registrationv1.RuleWithOperations {
		return []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.OperationAll},
			Rule: registrationv1.Rule{
				APIGroups: []string{"porch.kpt.dev"}, APIVersions: []string{"v1alpha1"}, Resources: resources,
			},
		}}
	}
	here := func() *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: t.Namespace}}
	}
	install := func(object client.Object) {
		object.SetName(t.Namespace)
		Expect(t.Client.Create(t.Ctx, object)).To(Succeed())
		DeferCleanup(func() error { return cluster.Admin.Delete(context.Background(), object) })
	}
	// newDraft sends no name, as porchctl does.
	newDraft := func() *porchv1alpha1.PackageRevision {
		return &porchv1alpha1.PackageRevision{ObjectMeta: t.Meta(""), Spec: porchv1alpha1.PackageRevisionSpec{
			RepositoryName: "old", PackageName: "app", WorkspaceName: "v1",
		}}
	}

	It("shows a policy the package that an update would leave, on both APIs", func() {
		remotes := []harness.Remote{t.AddRepository("old", harness.NotMigrated), t.AddRepository("new")}
		Expect(t.Client.Create(t.Ctx, newDraft())).To(Succeed())
		t.Draft("new.app.v1", harness.Init())
		Expect(t.Client.Create(t.Ctx, &corev1.ConfigMap{ObjectMeta: t.Meta("rule"), Data: files{"word": ":latest"}})).
			To(Succeed())
		install(&registrationv1.ValidatingAdmissionPolicy{Spec: registrationv1.ValidatingAdmissionPolicySpec{
			ParamKind: &registrationv1.ParamKind{APIVersion: "v1", Kind: "ConfigMap"},
			MatchConstraints: &registrationv1.MatchResources{
				NamespaceSelector: here(),
				ResourceRules: []registrationv1.NamedRuleWithOperations{{
					RuleWithOperations: rules("packagerevisionresources")[0],
					ResourceNames:      []string{name, "new.app.v1"},
				}},
			},
			Validations: []registrationv1.Validation{
				{Expression: "'Kptfile' in object.spec.resources", Message: "saw only a part"},
				{Message: "pin the image", Expression: "object.spec.packageName != 'app' || " +
					"object.spec.resources.all(f, !object.spec.resources[f].contains(params.data.word))"},
			},
		}})
		install(&registrationv1.ValidatingAdmissionPolicyBinding{
			Spec: registrationv1.ValidatingAdmissionPolicyBindingSpec{
				PolicyName: t.Namespace, ValidationActions: []registrationv1.ValidationAction{registrationv1.Deny},
				ParamRef: &registrationv1.ParamRef{
					Name: "rule", ParameterNotFoundAction: new(registrationv1.DenyAction),
				},
			},
		})
		for i, draft := range []string{name, "new.app.v1"} {
			partial := func(text string, options ...client.UpdateOption) error {
				resources := t.Resources(draft)
				resources.Name, resources.Spec.PackageName = draft+"?partial", "other"
				resources.Spec.Resources = files{"image.txt": text}
				return t.Client.Update(t.Ctx, resources, options...)
			}
			pushes := remotes[i].Pushes()
			Eventually(func() error { return partial("nginx:latest", client.DryRunAll) }, "15s").
				Should(failWith("pin the image"))
			Expect(partial("nginx:latest")).To(failWith("pin the image"))
			Expect(t.Push(draft, files{"image.txt": "nginx:latest"})).To(failWith("pin the image"))
			Expect(t.MergePatch(t.Resources(draft), `{"spec":{"resources":{"a":"nginx:latest"}}}`)).
				To(failWith("pin the image"))
			Expect(remotes[i].Pushes()).To(Equal(pushes))
			Expect(partial("nginx:1.29")).To(Succeed())
		}
	})

	It("asks webhooks about each write to a v1alpha1 revision, before Git", func() {
		var mu sync.Mutex
		var asked []string
		// The validating webhook refuses each write the first time, and every dry run.
		validate := func(_ context.Context, req admission.Request) admission.Response {
			mu.Lock()
			defer mu.Unlock()
			what := fmt.Sprint(req.Operation, " ", req.Name, "/", req.SubResource, " by ", req.UserInfo.Username)
			if *req.DryRun {
				return admission.Denied("not now")
			}
			if len(asked) == 0 || asked[len(asked)-1] != what {
				asked = append(asked, what)
				return admission.Denied("not now")
			}
			return admission.Allowed("")
		}
		mutate := func(_ context.Context, req admission.Request) admission.Response {
			if req.Operation != "CREATE" {
				return admission.Allowed("")
			}
			label := webhook.JSONPatchOp{Operation: "add", Path: "/metadata/labels", Value: files{"team": "a"}}
			return admission.Patched("", label)
		}
		serve := func(handle admission.HandlerFunc) registrationv1.WebhookClientConfig {
			server := httptest.NewTLSServer(&admission.Webhook{Handler: handle})
			DeferCleanup(server.Close)
			ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
			return registrationv1.WebhookClientConfig{URL: &server.URL, CABundle: ca}
		}
		remote := t.AddRepository("old", harness.NotMigrated)
		install(&registrationv1.MutatingWebhookConfiguration{Webhooks: []registrationv1.MutatingWebhook{{
			Name: "label.example.com", ClientConfig: serve(mutate), Rules: rules("*"), NamespaceSelector: here(),
			SideEffects: new(registrationv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
		}}})
		install(&registrationv1.ValidatingWebhookConfiguration{Webhooks: []registrationv1.ValidatingWebhook{{
			Name: "ask.example.com", ClientConfig: serve(validate), Rules: rules("*/*"), NamespaceSelector: here(),
			SideEffects: new(registrationv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
		}}})
		Eventually(func() error { return t.Client.Create(t.Ctx, newDraft(), client.DryRunAll) }, "15s").
			Should(failWith("not now"))

		ann, object := t.As("ann", "porch-author", "porch-approver"), &porchv1alpha1.PackageRevision{}
		to := func(lifecycle porchv1alpha1.Lifecycle) *porchv1alpha1.PackageRevision {
			Expect(t.Client.Get(t.Ctx, t.Key(name), object)).To(Succeed())
			Expect(object.Labels).To(HaveKeyWithValue("team", "a"))
			object.Spec.Lifecycle = lifecycle
			return object
		}
		applied := newDraft()
		applied.Name, applied.APIVersion, applied.Kind = name,
			porchv1alpha1.SchemeGroupVersion.String(), "PackageRevision"
		manifest, err := json.Marshal(applied)
		Expect(err).NotTo(HaveOccurred())
		for _, write := range []func() error{
			func() error { return ann.Client.Create(t.Ctx, newDraft()) },
			func() error { return ann.Client.Update(t.Ctx, to(porchv1alpha1.LifecycleProposed)) },
			func() error {
				return ann.Client.SubResource("approval").Update(t.Ctx, to(porchv1alpha1.LifecycleDraft))
			},
			func() error { return ann.Client.Delete(t.Ctx, object) },
			func() error {
				apply := client.RawPatch("application/apply-patch+yaml", manifest)
				return ann.Client.Patch(t.Ctx, applied, apply, client.FieldOwner("ann"))
			},
		} {
			pushes := remote.Pushes()
			Expect(write()).To(failWithStatus(http.StatusForbidden, "not now"))
			Expect(remote.Pushes()).To(Equal(pushes))
			Expect(write()).To(Succeed())
		}
		mu.Lock()
		defer mu.Unlock()
		Expect(asked).To(Equal([]string{
			"CREATE old.app.v1/ by ann", "UPDATE old.app.v1/ by ann", "UPDATE old.app.v1/approval by ann",
			"DELETE old.app.v1/ by ann", "CREATE old.app.v1/ by ann",
		}))
	})
})
