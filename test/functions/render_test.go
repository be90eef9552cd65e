// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build linux

package functions_test

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
	fn "github.com/porch-operator/porch/test/harness/testfunction"
)

type (
	spec      = configv1alpha1.FunctionConfigSpec
	inPods    = configv1alpha1.PodExecutor
	asBinary  = configv1alpha1.BinaryExecutor
	asBuiltin = configv1alpha1.GoExecutor
)

const draft = "repo.app.first"

func newDraft() *harness.Tenant {
	GinkgoHelper()
	t := cluster.NewTenant()
	t.AddRepository("repo")
	t.Draft(draft, harness.Init())
	return t
}

// configure returns once the manager has applied the spec.
func configure(s spec) *configv1alpha1.FunctionConfig {
	GinkgoHelper()
	config := newConfig(podNamespace, s)
	awaitStatus(config, HaveField("ControllerObservedGeneration", config.Generation))
	return config
}

// renderAgain returns the steps of a new render of the same content.
func renderAgain(t *harness.Tenant) []api.RenderStep {
	GinkgoHelper()
	request := fmt.Sprint(time.Now().UnixNano())
	Expect(t.PatchRevision(draft, fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, api.RenderRequestAnnotation,
		request))).To(Succeed())
	Eventually(t.Revision).WithArguments(draft).Should(HaveField("Status.ObservedPrrResourceVersion", request))
	return t.Ready(draft).Status.RenderSteps
}

var _ = Describe("A render", func() {
	var t *harness.Tenant
	BeforeEach(func() { t = newDraft() })
	render := func(mutators string) []api.RenderStep {
		GinkgoHelper()
		return t.Edit(draft, fn.Package(mutators, "")).Status.RenderSteps
	}
	// fail returns the message, and checks that the draft is as it was pushed.
	fail := func(mutators, validators string) string {
		GinkgoHelper()
		files := fn.Package(mutators, validators)
		Expect(t.Push(draft, files)).To(Succeed())
		message := t.NotReady(draft, api.ReasonRenderFailed)
		Expect(t.Files(draft)).
			To(And(HaveKeyWithValue("cm.yaml", fn.ConfigMap), HaveKeyWithValue("Kptfile", files["Kptfile"])))
		return message
	}
	ownPods := func() []corev1.Pod {
		return pods(podNamespace, client.MatchingLabels{"porch.kpt.dev/tenant": t.Namespace})
	}

	It("mixes a builtin, a binary and a pod, and keeps comments", func() {
		configure(spec{Image: "local", BinaryExecutor: &asBinary{Tags: []string{"v1"}, Path: "fn"}})
		image := push("mixed:v1")
		steps := t.Edit(draft, fn.Package(fn.Step("local:v1", "mutate")+", {image: set-labels, configMap: {team: a}}",
			fn.Step(image, "nothing"))).Status.RenderSteps

		Expect(t.Files(draft)["cm.yaml"]).
			To(And(ContainSubstring(fn.Filled), ContainSubstring("team: a"), Not(ContainSubstring("config.k"))))
		Expect(steps).To(HaveExactElements(
			And(HaveField("Image", images.Host+"/fn/local:v1"),
				HaveField("Results", ConsistOf(HaveField("Message", "filled in")))),
			HaveField("Image", ContainSubstring("set-labels")),
			HaveField("Image", image)))
		Expect(host(steps[0].Stderr)).To(BeEmpty())
		Expect(ownPods()).To(ConsistOf(HaveField("Name", host(steps[2].Stderr))))
	})

	It("names the image and the cause when a binary fails", func() {
		configure(spec{Image: "local", BinaryExecutor: &asBinary{Tags: []string{"v1"}, Path: "fn"}})
		configure(spec{Image: "hasty", BinaryExecutor: &asBinary{
			Tags: []string{"v1"}, Path: "fn",
		}, Timeout: &metav1.Duration{Duration: time.Second}})
		for do, cause := range map[string]string{
			"reject":   "exit code 3: cm.yaml: too few replicas",
			"crash":    "panic: cannot crash",
			"hog":      "out of memory",
			"garbage":  `not a KRM ResourceList: .*Usage`,
			"nothing":  "it has no items",
			"nameless": "KRM",
			"flood":    "too large: more than the limit of 4000000 bytes",
		} {
			Expect(fail(fn.Step("local:v1", do), "")).To(And(ContainSubstring("/fn/local:v1"), MatchRegexp(cause)), do)
		}
		Expect(fail(fn.Step("hasty:v1", "hang"), "")).To(ContainSubstring("did not finish within 1s"))
		Expect(ownPods()).To(BeEmpty(), "a failure must not fall through")
	})

	It("names the image and the cause when there can be no pod", func() {
		for image, cause := range map[string]string{
			images.Host + "/fn/missing:v1":    "not found in its registry",
			images.Host + "/other/image:v1":   "not allowed",
			images.Host + "/fn/../other/a:v1": "not allowed",
			images.Host + "/fn/Not Valid:v1":  "not the name of an image",
		} {
			Expect(fail(fn.Step(image, "mutate"), "")).To(And(ContainSubstring(image), ContainSubstring(cause)))
		}
		Expect(fail("{exec: "+program+"}", "")).To(ContainSubstring("--allow-exec"))
		Expect(ownPods()).To(BeEmpty())
	})

	It("is retried while the manager or the node cannot get the image", func() {
		Expect(t.Push(draft, fn.Package(fn.Step(push("unpullable:v1"), "mutate"), ""))).To(Succeed())
		Expect(t.NotReady(draft, api.ReasonTransientRetry)).
			To(And(ContainSubstring("/fn/unpullable:v1"), ContainSubstring("ErrImagePull: no space left on device")))

		registryDown.Store(true)
		DeferCleanup(func() { registryDown.Store(false) })
		Expect(t.Push(draft, fn.Package(fn.Step(push("later:v1"), "mutate"), ""))).To(Succeed())
		Eventually(t.NotReady).WithArguments(draft, api.ReasonTransientRetry).
			Should(ContainSubstring("its registry cannot be reached"))
		registryDown.Store(false)
		t.Ready(draft)
		Expect(t.Files(draft)["cm.yaml"]).To(ContainSubstring(fn.Filled))
	})

	It("gives each namespace a restricted pod of its own, behind a NetworkPolicy", func() {
		step := fn.Step(push("shared:v1"), "inspect")
		first := render(step)[0].Stderr
		second := newDraft().Edit(draft, fn.Package(step, "")).Status.RenderSteps[0].Stderr
		Expect(host(first)).To(HavePrefix("shared-v1-1-"))
		Expect(host(second)).NotTo(Equal(host(first)))
		Expect(first).NotTo(ContainSubstring("IDENTITY"))

		// That the namespace admitted the pod shows that it meets the restricted standard.
		pod := ownPods()[0]
		Expect(pod.Spec.AutomountServiceAccountToken).To(HaveValue(BeFalse()))
		Expect(pod.Spec.InitContainers).To(ConsistOf(HaveField("Image", wrapperImage)))
		Expect(pod.Spec.Containers).To(ConsistOf(And(HaveField("Image", ContainSubstring("shared:v1@sha256:")),
			HaveField("Resources.Limits", And(HaveKey(corev1.ResourceMemory), HaveKey(corev1.ResourceCPU))))))
		policy := &networkingv1.NetworkPolicy{}
		Expect(t.Client.Get(t.Ctx, client.ObjectKey{Namespace: podNamespace, Name: "porch-functions"}, policy)).
			To(Succeed())
		Expect(policy.Spec.PolicyTypes).To(ContainElement(networkingv1.PolicyTypeEgress))
		Expect(policy.Spec.Egress).To(BeEmpty())
		Expect(pods(podNamespace, policy.Spec.PodSelector.MatchLabels)).To(ContainElement(HaveField("Name", pod.Name)))
	})

	It("skips a step until its input, its digest or a FunctionConfig says otherwise", func() {
		step := fn.Step(push("cached:v1"), "inspect")
		first := render(step)[0].Stderr
		Expect(renderAgain(t)[0].Stderr).To(Equal(first))

		edited := t.Edit(draft, map[string]string{"cm.yaml": fn.ConfigMap + "  more: data\n"}).
			Status.RenderSteps[0].Stderr
		Expect(edited).NotTo(Equal(first))
		Expect(host(edited)).To(Equal(host(first)))

		push("cached:v1", "moved")
		moved := renderAgain(t)[0].Stderr
		Expect(moved).To(ContainSubstring(`args=["moved"]`))
		Expect(renderAgain(t)[0].Stderr).To(Equal(moved))

		configure(spec{Image: "cached", PodExecutor: &inPods{}, CacheResults: new(false)})
		again := renderAgain(t)[0].Stderr
		Expect(again).NotTo(Equal(moved))
		Expect(host(again)).To(Equal(host(moved)))
	})

	It("picks an image by a version constraint, or by its digest", func() {
		_, digest := images.Push("fn/versioned:v1.2.0", v1.Config{Cmd: []string{program, "old"}})
		push("versioned:v1.10.0", "wanted")
		push("versioned:v2.0.0", "new")
		steps := render(`{image: versioned, tag: "^1.1", configMap: {do: inspect}}, ` +
			fn.Step("versioned:v2.0.0@"+digest, "inspect"))
		Expect(steps).To(HaveExactElements(
			And(HaveField("Image", HaveSuffix("/versioned:v1.10.0")),
				HaveField("Stderr", ContainSubstring(`["wanted"]`))),
			HaveField("Stderr", ContainSubstring(`["old"]`))))
		Expect(fail(`{image: versioned, tag: ">=3"}`, "")).
			To(ContainSubstring(`no tag could be found matching the version constraint ">=3"`))
	})

	It("goes on while another, which had the only slot, waits for its pod", func() {
		Expect(t.Push(draft, fn.Package(fn.Step(push("stuck:v1"), "mutate"), ""))).To(Succeed())
		Eventually(ownPods).Should(HaveLen(1))
		t.Draft("repo.other.first", harness.Init())
		t.Edit("repo.other.first", fn.Package(fn.Step(push("quick:v1"), "mutate"), ""))
		t.NotReady(draft, api.ReasonPending)
	})

	It("follows a FunctionConfig that forces an image in place of a builtin, or a builtin in place of an image",
		func() {
			push("set-labels:v0.2.2")
			const step = `{image: "set-labels:v0.2.2", configMap: {do: inspect}}`
			Expect(render(step)[0].Stderr).To(BeEmpty())
			Expect(t.Files(draft)["cm.yaml"]).To(ContainSubstring("do: inspect"))

			forced := configure(spec{Image: "set-labels", PodExecutor: &inPods{Tags: []string{"v0.2.2"}}})
			Expect(host(renderAgain(t)[0].Stderr)).To(HavePrefix("set-labels-v022-"))
			Expect(t.Client.Delete(t.Ctx, forced)).To(Succeed())
			Eventually(renderAgain).WithArguments(t).Should(ConsistOf(HaveField("Stderr", BeEmpty())))

			configure(spec{Image: "labeller", Prefixes: []string{"mirror.invalid/kpt"}, GoExecutor: &asBuiltin{
				ID: "set-labels", Tags: []string{"v9"},
			}})
			render(`{image: "mirror.invalid/kpt/labeller:v9", configMap: {from: mirror}}`)
			Expect(t.Files(draft)["cm.yaml"]).To(ContainSubstring("from: mirror"))
		})

	It("builds pods from the operator's template and a function's overrides", func() {
		create(&corev1.PodTemplate{ObjectMeta: metav1.ObjectMeta{
			Namespace: podNamespace, Name: "base-pod-template",
		}, Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"cost": "platform"}},
			Spec: corev1.PodSpec{NodeSelector: map[string]string{"pool": "functions"}, Containers: []corev1.Container{
				{Name: "function", Image: "to-be-replaced", Command: []string{"other"}, Env: []corev1.EnvVar{
					{Name: "FROM", Value: "template"},
				}},
			}},
		}})
		Expect(render(fn.Step(push("tuned:v1"), "inspect"))[0].Stderr).To(ContainSubstring("FROM=template"))
		Expect(ownPods()).
			To(ConsistOf(And(HaveField("Labels", HaveKey("cost")), HaveField("Spec.NodeSelector", HaveKey("pool")),
				HaveField("Spec.AutomountServiceAccountToken", HaveValue(BeFalse())))))

		configure(spec{Image: "tuned", PodExecutor: &inPods{TemplateOverrides: &configv1alpha1.TemplateOverrides{
			SecurityContext: &corev1.PodSecurityContext{RunAsUser: new(int64(1234))},
			Container: &configv1alpha1.ContainerOverrides{
				Env: []corev1.EnvVar{{Name: "FROM", Value: "override"}},
			},
		}}})
		Expect(renderAgain(t)[0].Stderr).
			To(And(ContainSubstring("FROM=override"), Not(ContainSubstring("FROM=template"))))
		Expect(ownPods()).
			To(ContainElement(HaveField("Spec.SecurityContext.RunAsUser", HaveValue(BeEquivalentTo(1234)))))
	})

	It("is retried, and does not fail, while the cluster refuses its pod", func() {
		config := configure(spec{Image: "refused", PodExecutor: &inPods{
			TemplateOverrides: &configv1alpha1.TemplateOverrides{ServiceAccountName: "absent"},
		}})
		Expect(t.Push(draft, fn.Package(fn.Step(push("refused:v1"), "mutate"), ""))).To(Succeed())
		Expect(t.NotReady(draft, api.ReasonTransientRetry)).To(MatchRegexp(`refused:v1.*cannot be created.*absent`))
		Expect(t.Client.Delete(t.Ctx, config)).To(Succeed())
		t.Ready(draft)
		Expect(t.Files(draft)["cm.yaml"]).To(ContainSubstring(fn.Filled))
	})

	It("hands binaries to a function runner, and the rest to a pod evaluator", func() {
		inCluster := "--kubeconfig=" + cluster.Kubeconfig
		binaries := startRunner(inCluster, "--functions="+filepath.Dir(program))
		evaluator := startRunner(inCluster, "--wrapper-server-image=localhost/evaluator:test")
		manager := cluster.Managers[0]
		restart := func(args ...string) {
			Expect(manager.Stop(context.Background())).To(Succeed())
			Expect(manager.Start(context.Background(), args...)).To(Succeed())
		}
		DeferCleanup(func() { restart() })
		restart("--disable-runtimes=exec,pod", "--function-runner="+binaries.address,
			"--pod-evaluator="+evaluator.address)

		config := configure(spec{Image: "local", BinaryExecutor: &asBinary{Tags: []string{"v1"}, Path: "fn"}})
		awaitStatus(config, HaveField("FunctionRunnerObservedGeneration", config.Generation))
		Expect(fail(fn.Step("local:v1", "mutate"), fn.Step(push("remote:v1"), "reject"))).
			To(ContainSubstring("too few replicas"))
		Expect(t.Revision(draft).Status.RenderSteps).To(HaveExactElements(HaveField("ExitCode", 0),
			And(HaveField("ExitCode", 3), HaveField("Stderr", ContainSubstring("policy says no")),
				HaveField("Results", HaveLen(1)))))
		Expect(ownPods()).
			To(ConsistOf(HaveField("Spec.InitContainers", ConsistOf(HaveField("Image", "localhost/evaluator:test")))))

		binaries.stop()
		Expect(t.Push(draft, fn.Package(fn.Step("local:v1", "inspect"), ""))).To(Succeed())
		Expect(t.NotReady(draft, api.ReasonTransientRetry)).To(ContainSubstring("no answer from " + binaries.address))
		Expect(render("{image: set-labels, configMap: {team: a}}")).To(HaveLen(1))
	})
})

var _ = Describe("A FunctionConfig", func() {
	DescribeTable("says why it is not in force", func(namespace string, s spec, reason, message string) {
		awaitStatus(newConfig(namespace, s),
			And(HaveField("Error", ContainSubstring(message)), HaveField("ControllerObservedGeneration", BeZero()),
				HaveField("Conditions", And(HaveEach(HaveField("Reason", reason)), ConsistOf(
					And(HaveField("Type", "Ready"), HaveField("Status", metav1.ConditionFalse)),
					And(HaveField("Type", "Stalled"), HaveField("Status", metav1.ConditionTrue)))))))
	},
		Entry("in another namespace", "default", spec{Image: "a", PodExecutor: &inPods{}},
			"WrongNamespace", podNamespace),
		Entry("with a tag", podNamespace, spec{Image: "a:v1", PodExecutor: &inPods{}}, "Invalid", "no tag"),
		Entry("for an unknown builtin", podNamespace, spec{Image: "a", GoExecutor: &asBuiltin{Tags: []string{"v1"}}},
			"Invalid", `no builtin "a"`),
		Entry("for a program elsewhere", podNamespace, spec{
			Image: "a", BinaryExecutor: &asBinary{Tags: []string{"v1"}, Path: "../fn"},
		}, "Invalid", "../fn"),
	)

	DescribeTable("is refused", func(fields, message string) {
		admin := &harness.Tenant{Cluster: cluster, Namespace: podNamespace, Ctx: context.Background()}
		manifest := "{apiVersion: config.porch.kpt.dev/v1alpha1, kind: FunctionConfig, metadata: {name: a}, spec: " +
			"{image: a, " + fields + "}}"
		Expect(admin.TryKubectl("---\n"+manifest, "create", "-f", "-")).Error().
			To(MatchError(ContainSubstring(message)))
	},
		Entry("with no executor", "", "At least one configuration must be specified"),
		// One that Go could not read would stop the watch of all.
		Entry("with a time that is no duration", "podExecutor: {timeToLive: 1d}", "timeToLive"),
	)

	It("can be deleted with upstream's finalizers on it", func(ctx context.Context) {
		config := configure(spec{Image: "a", PodExecutor: &inPods{}})
		config.Finalizers = []string{"config.porch.kpt.dev/functionconfig-porch-server"}
		Expect(cluster.Admin.Update(ctx, config)).To(Succeed())
		Expect(cluster.Admin.Delete(ctx, config)).To(Succeed())
		Eventually(cluster.Admin.Get).WithArguments(ctx, client.ObjectKeyFromObject(config), config).
			Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
	})
})
