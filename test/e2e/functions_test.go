// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/evaluator"
	"github.com/porch-operator/porch/internal/function/pod"
	fn "github.com/porch-operator/porch/test/harness/testfunction"
)

// expectFunctionPodsWork renders one function in a pod, wherever the install puts those.
func expectFunctionPodsWork() {
	GinkgoHelper()
	images := serveFunctionImages(nil)
	tenant := newFunctionTenant()
	Expect(tenant.render(fn.Step(images.push("work:v1"), "mutate"), "")).To(HaveLen(1))
	Expect(tenant.Files(tenant.draft)["cm.yaml"]).To(ContainSubstring(fn.Filled))
	Expect(tenant.pods()).To(HaveLen(1))
}

// The specs share a tenant, and so a warm pod. Those in the middle run while the slow function starts, and use only
// images that the node has by then, because a kubelet pulls one at a time.
var _ = Describe("Functions in pods", Label("functions"), Ordered, ContinueOnFailure, func() {
	const slowStart = time.Minute
	var (
		images             functionImages
		t, slow            functionTenant
		work, frail        string
		slowLayer          v1.Layer
		slowPull, released atomic.Bool
	)

	BeforeAll(func() {
		slowLayer = newLayer("slow", []byte(time.Now().String()))
		digest, err := slowLayer.Digest()
		Expect(err).NotTo(HaveOccurred())
		images = serveFunctionImages(func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, digest.String()) &&
					!slowPull.Swap(true) {
					time.Sleep(slowStart)
					released.Store(true)
				}
				next.ServeHTTP(w, r)
			})
		})
		t = newFunctionTenant()
		slow = t.another("slow")
		work, frail = images.push("work:v1"), images.push("frail:v1")
		t.configure(frail, configv1alpha1.FunctionConfigSpec{
			Timeout: &metav1.Duration{Duration: 5 * time.Second},
			PodExecutor: &configv1alpha1.PodExecutor{
				TimeToLive: &metav1.Duration{Duration: 10 * time.Second},
				TemplateOverrides: &configv1alpha1.TemplateOverrides{Container: &configv1alpha1.ContainerOverrides{
					Resources: &corev1.ResourceRequirements{
						Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("128Mi")},
					},
				}},
			},
		})
	})

	It("runs a mutator and a validator among builtins, with no privileges", func() {
		steps := t.render(fn.Step(work, "mutate")+", {image: set-labels, configMap: {team: a}}",
			fn.Step(frail, "inspect"))
		Expect(t.Files(t.draft)["cm.yaml"]).To(And(ContainSubstring(fn.Filled), ContainSubstring("team: a")))
		Expect(steps).To(HaveExactElements(
			And(HaveField("Image", work), HaveField("Stderr", HavePrefix("host=work-v1-1-")),
				HaveField("Results", ConsistOf(HaveField("Message", "filled in")))),
			HaveField("Image", ContainSubstring("set-labels")),
			HaveField("Stderr", And(MatchRegexp(`uid=[1-9]\d* token=false`), ContainSubstring(`args=["$(HOSTNAME)"]`),
				Not(ContainSubstring("IDENTITY")))),
		))
		Expect(t.pods()).To(HaveEach(HaveField("Spec.InitContainers", ConsistOf(HaveField("Image", porch.image)))))
	})

	It("takes a write, and renders other packages, while a function is slow to start", func() {
		image, _ := images.Push("slow:v1", v1.Config{Entrypoint: []string{"/fn"}}, images.program, slowLayer)
		Expect(slow.Push(slow.draft, fn.Package(fn.Step(image, "mutate"), ""))).To(Succeed())
		Eventually(slowPull.Load).Should(BeTrue())
		t.render(fn.Step(work, "mutate"), "")
		Expect(slow.Push(slow.draft, map[string]string{"README.md": "Written meanwhile."})).To(Succeed())
		slow.NotReady(slow.draft, api.ReasonPending)
		Expect(released.Load()).To(BeFalse())
	})

	It("reuses the pod, and brings a validator's results, stderr and exit code to the revision", func() {
		warm := t.podsOf("work")
		Expect(warm).To(HaveLen(1))
		Expect(t.fail("", fn.Step(work, "reject"))).
			To(And(ContainSubstring(work), ContainSubstring("too few replicas")))
		Expect(t.Revision(t.draft).Status.RenderSteps).To(ConsistOf(And(
			HaveField("ExitCode", 3), HaveField("Stderr",
				And(ContainSubstring(warm[0].Name), ContainSubstring("policy says no"))),
			HaveField("Results", ConsistOf(And(HaveField("Severity", "error"), HaveField("File", "cm.yaml")))))))
		Expect(t.podsOf("work")).To(ConsistOf(HaveField("UID", warm[0].UID)))
	})

	DescribeTable("names the image and the cause, and leaves the draft whole", func(name, do, cause string) {
		image := images.Host + "/" + name + ":v1"
		Expect(t.fail("{image: set-labels, configMap: {team: b}}, "+fn.Step(image, do), "")).
			To(And(ContainSubstring(image), MatchRegexp(cause)))
	},
		Entry("a hang", "frail", "hang", "did not finish within 5s"),
		Entry("an out-of-memory kill", "frail", "hog", "ran out of memory"),
		Entry("a missing image", "missing", "mutate", "not found"),
		Entry("a crash", "work", "crash", "(?s)exit code 2.*panic: cannot crash"),
		Entry("output that is no ResourceList", "work", "garbage", "not a KRM ResourceList"),
		Entry("an item that is not KRM", "work", "nameless", "KRM"),
		Entry("output that is too large", "work", "flood", "too large"),
	)

	It("retries a call whose pod is deleted", func() {
		doomed := t.podsOf("work")[0]
		Expect(t.Push(t.draft, fn.Package(fn.Step(work, "dawdle"), ""))).To(Succeed())
		logs := kubernetes.NewForConfigOrDie(cluster.Config).CoreV1().Pods(doomed.Namespace).
			GetLogs(doomed.Name, &corev1.PodLogOptions{})
		Eventually(logs.DoRaw).WithArguments(t.Ctx).Should(ContainSubstring("dawdling"))
		Expect(t.Client.Delete(t.Ctx, &doomed)).To(Succeed())
		t.Ready(t.draft)
		Expect(t.Files(t.draft)["cm.yaml"]).To(ContainSubstring(fn.Filled))
		Expect(t.podsOf("work")).To(ConsistOf(HaveField("UID", Not(Equal(doomed.UID)))))
	})

	It("passes an 8 MB package through", func() {
		large := t.another("large")
		files := fn.Package(fn.Step(work, "mutate"), "")
		for i := range 80 {
			files[fmt.Sprintf("cm-%d.yaml", i)] = strings.Replace(fn.ConfigMap, "name: cm",
				fmt.Sprint("name: cm-", i), 1) +
				"  text: |\n" + strings.Repeat("    "+strings.Repeat("x", 95)+"\n", 1000)
		}
		large.Edit(large.draft, files)
		rendered := large.Files(large.draft)
		delete(files, "Kptfile")
		for path, text := range files {
			// Equal would print both in full.
			//nolint:ginkgolinter
			Expect(rendered[path] == strings.Replace(text, "PLACEHOLDER", "filled", 1)).To(BeTrue(), path)
		}
	})

	It("runs them from the function runner's overlay, for callers with the key", func(ctx context.Context) {
		if t.podNamespace == porch.Namespace ||
			porch.Kubectl("get", "deployment", "function-runner", "--ignore-not-found") != "" {
			Skip("the install is not the default one")
		}
		manifests := strings.NewReplacer("controller:latest", porch.image, "porch-system", porch.Namespace).
			Replace(porch.Kubectl("kustomize", checkout+"/config/function-runner/runner"))
		everywhere := *porch.Tenant
		everywhere.Namespace = ""
		apply(&everywhere, manifests)
		DeferCleanup(func() {
			Expect(everywhere.TryKubectl(manifests, "delete", "-f", "-")).Error().NotTo(HaveOccurred())
		})
		porch.awaitRollout("function-runner")

		runner := evaluator.Remote{
			Address: porch.forward(porch.pods("function-runner")[0].Name, 9445), Patience: time.Minute,
			Key: pod.SharedKey(kubernetes.NewForConfigOrDie(cluster.Config), t.podNamespace),
		}
		request := evaluator.Request{Tenant: t.Namespace, Image: function.ParseImage(work),
			ResourceList: []byte("\nfunctionConfig:\n  do: nothing"), Timeout: time.Minute}
		Expect(runner.Evaluate(ctx, request)).To(HaveField("Log", ContainSubstring("host="+t.podsOf("work")[0].Name)))
		runner.Key = nil
		Expect(runner.Evaluate(ctx, request)).Error().To(MatchError(evaluator.ErrUnreachable))
	})

	It("finishes the render that waited for the slow function", func() {
		slow.Ready(slow.draft)
		Expect(released.Load()).To(BeTrue())
		Expect(slow.Files(slow.draft)).
			To(And(HaveKeyWithValue("cm.yaml", ContainSubstring(fn.Filled)), HaveKey("README.md")))
	})

	It("collects an idle pod", func() {
		t.render(fn.Step(frail, "mutate"), "")
		Expect(t.podsOf("frail")).To(HaveLen(1))
		Eventually(t.podsOf).WithArguments("frail").Should(BeEmpty())
		Expect(t.podsOf("work")).To(HaveLen(1))
	})
})
