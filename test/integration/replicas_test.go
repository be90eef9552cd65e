// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/test/harness"
)

// These specs need other flags, and the last one takes the cluster apart, so they have a sandbox of their own.
var _ = Describe("With two replicas and upstream's lenient flags", Ordered, ContinueOnFailure, func() {
	const name = "repo.app.v1"
	var pair *harness.Cluster
	BeforeAll(func() {
		pair = harness.Start(sandbox.Options{Replicas: 2, ManagerArgs: []string{
			"--allow-unready-publish", "--allow-direct-publication-from-draft",
			"--repositories.health-check-frequency=2s", "--packagerevisions.render-requeue-delay=1s",
		}})
	})
	BeforeEach(func() { t = pair.NewTenant() })
	through := func(replica int) *harness.Tenant {
		direct := *t
		var err error
		direct.Client, err = client.NewWithWatch(pair.Managers[replica].APIConfig(), client.Options{
			Scheme: pair.Scheme, Mapper: pair.Admin.RESTMapper(),
		})
		Expect(err).NotTo(HaveOccurred())
		return &direct
	}

	It("logs the reconcilers, and warns of a flag that has no effect", func() {
		Expect(pair.Logs()).
			To(containAll("repositories", "packagerevisions", "ignored", "--packagerevisions.render-requeue-delay"))
	})

	It("tells of a push that either replica was refused, and follows a move on both", func() {
		remote, next := t.AddRepository("repo"), t.NewRemote("next")
		t.Draft(name, harness.Init())
		for replica := range 2 {
			remote.Intercept(func(next http.Handler) http.Handler {
				return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if gitserver.IsPush(r) {
						w.WriteHeader(http.StatusForbidden)
					} else {
						next.ServeHTTP(w, r)
					}
				})
			})
			Expect(through(replica).Push(name, files{"a.txt": "a"})).To(failWith("403"))
			t.AwaitRepository("repo", configv1alpha1.ReasonNotWritable)
			remote.Intercept(nil)
			t.AwaitRepository("repo", configv1alpha1.ReasonReady)
		}

		refs := remote.Refs()
		Expect(t.MergePatch(t.Repository("repo"), fmt.Sprintf(`{"spec":{"git":{"repo":%q}}}`, next.URL))).To(Succeed())
		t.AwaitRepository("repo", configv1alpha1.ReasonError)
		for replica := range 2 {
			Expect(through(replica).Push(name, files{"a.txt": "a"})).To(failWith("spec.git.repo"))
		}
		remote.Git("push", "--mirror", next.URL)
		t.AwaitRepository("repo", configv1alpha1.ReasonReady)
		for replica := range 2 {
			Expect(through(replica).Push(name, files{"a.txt": fmt.Sprint(replica)})).To(Succeed())
			t.Ready(name)
		}
		Expect(next.Git("show", "drafts/app/v1:app/a.txt")).To(Equal("1"))
		Expect(remote.Refs()).To(Equal(refs))
	})

	It("reads a write through either replica at once (rule 7)", func() {
		t.AddRepository("repo")
		t.Draft(name, harness.Init())
		replicas := []*harness.Tenant{through(0), through(1)}
		for i := range 6 {
			Expect(replicas[i%2].Push(name, files{"count.txt": fmt.Sprint(i)})).To(Succeed())
			Expect(replicas[1-i%2].Files(name)).To(HaveKeyWithValue("count.txt", fmt.Sprint(i)))
		}
		t.Ready(name)
		t.Publish(name)
		for _, replica := range replicas {
			list := &porchv1alpha1.PackageRevisionResourcesList{}
			Expect(replica.Client.List(t.Ctx, list, client.InNamespace(t.Namespace), client.MatchingFields{
				"spec.revision": "1",
			})).To(Succeed())
			Expect(list.Items).To(ConsistOf(HaveField("Spec.Resources", HaveKeyWithValue("count.txt", "5"))))
		}
	})

	It("lets Git decide a race between the replicas (rule 2)", func() {
		t.AddRepository("repo")
		t.Draft(name, harness.Init())
		replicas, stored := []*harness.Tenant{through(0), through(1)}, t.Resources(name)
		Expect(together(2, func(i int) error {
			update := stored.DeepCopy()
			update.Spec.Resources["winner.txt"] = fmt.Sprint(i)
			return replicas[i].Client.Update(t.Ctx, update)
		})).To(ConsistOf(BeNil(), failWithStatus(http.StatusConflict)))
	})

	It("notices a server that fails, and new refs, at a health check", func() {
		remote := t.AddRepository("repo")
		plant(remote, "main", files{"app/Kptfile": kptfile("app")}, mainRef)
		t.Ready("repo.app.main")
		remote.Intercept(func(http.Handler) http.Handler { return http.NotFoundHandler() })
		Expect(repositoryError("repo")).To(ContainSubstring("not found"))
	})

	It("passes a Git host's webhook on from either replica", func() {
		addWebhookSecret("token")
		t.AddRepository("repo", withWebhook)
		wokenAt := func() string { return t.Repository("repo").Annotations[configv1alpha1.WebhookAtAnnotation] }
		for _, manager := range pair.Managers {
			before := wokenAt()
			Eventually(deliver).WithArguments(manager.ReceiverURL(), "repo", "token").Should(Equal(http.StatusAccepted))
			Eventually(wokenAt).ShouldNot(Equal(before))
		}
	})

	It("publishes a draft directly, after a failed render and past an unmet gate", func() {
		t.AddRepository("repo")
		t.Draft(name, harness.Init())
		Expect(t.Push(name, files{"Kptfile": kptfile("app", "info:\n  readinessGates: [{conditionType: Checked}]\n"),
			"bad.yaml": "a: ["})).To(Succeed())
		t.NotReady(name, api.ReasonRenderFailed)
		Expect(t.Move(name, api.LifecyclePublished).Status.Revision).To(Equal(1))
	})

	It("leaves every ref alone when the CRD is deleted (rule 6)", func() {
		remote, _ := allStates()
		refs := remote.Refs()
		t.Kubectl("delete", "crd", "packagerevisions.porch.kpt.dev", "--timeout=90s")
		Expect(remote.Refs()).To(Equal(refs))
	})
})
