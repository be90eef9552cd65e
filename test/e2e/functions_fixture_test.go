// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/test/harness"
	fn "github.com/porch-operator/porch/test/harness/testfunction"
)

// functionImages is a registry from which the nodes must be set to pull over plain HTTP.
type functionImages struct {
	*fn.Registry
	program v1.Layer
}

func serveFunctionImages(wrap func(http.Handler) http.Handler) functionImages {
	GinkgoHelper()
	program, err := os.ReadFile(fn.Build())
	Expect(err).NotTo(HaveOccurred())
	return functionImages{fn.Serve(net.JoinHostPort(hostAddress, "5000"), wrap), newLayer("fn", program)}
}

// push makes an image that asks to run as root, with an argument that the kubelet must not expand.
func (i functionImages) push(path string) string {
	GinkgoHelper()
	reference, _ := i.Push(path, v1.Config{Entrypoint: []string{"/fn", "$(HOSTNAME)"}}, i.program)
	return reference
}

// newLayer holds one executable file.
func newLayer(name string, data []byte) v1.Layer {
	GinkgoHelper()
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	Expect(writer.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(data))})).To(Succeed())
	_, err := writer.Write(data)
	Expect(errors.Join(err, writer.Close())).To(Succeed())
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(archive.Bytes())), nil
	})
	Expect(err).NotTo(HaveOccurred())
	return layer
}

// functionTenant is a tenant with a draft.
type functionTenant struct {
	*harness.Tenant
	draft, podNamespace string
}

// newFunctionTenant deletes the tenant's function pods when the spec ends.
func newFunctionTenant() functionTenant {
	GinkgoHelper()
	t := functionTenant{Tenant: newTenant(), podNamespace: "porch-fn-system"}
	env := porch.deployment(mainDeployment).Spec.Template.Spec.Containers[0].Env
	if slices.ContainsFunc(env, func(v corev1.EnvVar) bool { return v.Name == "FUNCTION_POD_NAMESPACE" }) {
		t.podNamespace = porch.Namespace
	}
	DeferCleanup(func(ctx context.Context) error {
		return cluster.Admin.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(t.podNamespace), t.selector())
	})
	t.AddRepository("repo")
	return t.another("app")
}

func (t functionTenant) another(name string) functionTenant {
	GinkgoHelper()
	t.draft = "repo." + name + ".first"
	t.Draft(t.draft, harness.Init())
	return t
}

func (t functionTenant) selector() client.MatchingLabels {
	return client.MatchingLabels{"porch.kpt.dev/tenant": t.Namespace}
}

func (t functionTenant) pods() []corev1.Pod {
	GinkgoHelper()
	pods := &corev1.PodList{}
	Expect(t.Client.List(t.Ctx, pods, client.InNamespace(t.podNamespace), t.selector())).To(Succeed())
	return pods.Items
}

func (t functionTenant) podsOf(name string) []corev1.Pod {
	GinkgoHelper()
	return slices.DeleteFunc(t.pods(), func(pod corev1.Pod) bool { return !strings.HasPrefix(pod.Name, name+"-") })
}

func (t functionTenant) configure(image string, spec configv1alpha1.FunctionConfigSpec) {
	GinkgoHelper()
	spec.Image = function.ParseImage(image).Name
	config := &configv1alpha1.FunctionConfig{
		ObjectMeta: metav1.ObjectMeta{Namespace: t.podNamespace, GenerateName: "e2e-"}, Spec: spec,
	}
	Expect(t.Client.Create(t.Ctx, config)).To(Succeed())
	DeferCleanup(func(ctx context.Context) error { return cluster.Admin.Delete(ctx, config) })
	Eventually(func() (int64, error) {
		err := t.Client.Get(t.Ctx, client.ObjectKeyFromObject(config), config)
		return config.Status.ControllerObservedGeneration, err
	}).Should(Equal(config.Generation))
}

func (t functionTenant) render(mutators, validators string) []api.RenderStep {
	GinkgoHelper()
	return t.Edit(t.draft, fn.Package(mutators, validators)).Status.RenderSteps
}

// fail returns the message of a render that fails, and checks that the draft is as it was pushed.
func (t functionTenant) fail(mutators, validators string) string {
	GinkgoHelper()
	files := fn.Package(mutators, validators)
	Expect(t.Push(t.draft, files)).To(Succeed())
	message := t.NotReady(t.draft, api.ReasonRenderFailed)
	AddReportEntry("message", message, ReportEntryVisibilityFailureOrVerbose)
	Expect(t.Files(t.draft)).
		To(And(HaveKeyWithValue("cm.yaml", fn.ConfigMap), HaveKeyWithValue("Kptfile", files["Kptfile"])))
	return message
}
