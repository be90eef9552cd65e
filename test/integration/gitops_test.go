// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/agenttest"
)

// kept is a revision's manifest as one keeps it in Git, with no lifecycle.
func kept(name, pkg string, more ...string) string {
	return "apiVersion: porch.kpt.dev/v1alpha2\nkind: PackageRevision\nmetadata: {name: " + name + "}\nspec:\n" +
		"  repository: sites\n  packageName: " + pkg + "\n  workspaceName: v1\n  source: {init: {description: A}}\n" +
		strings.Join(more, "")
}

func send(user *harness.Tenant, manifest, command string) string {
	GinkgoHelper()
	out, err := user.TryKubectl(manifest, append(strings.Fields(command), "--filename=-")...)
	Expect(err).NotTo(HaveOccurred())
	return out
}

const (
	likeFlux   = "apply --server-side --force-conflicts --field-manager=agent"
	serverSide = "apply --server-side --field-manager=other"
)

func judge(printed string) agenttest.Verdict {
	GinkgoHelper()
	script, err := os.ReadFile("../../config/argocd/health.lua")
	Expect(err).NotTo(HaveOccurred())
	object := &unstructured.Unstructured{}
	Expect(object.UnmarshalJSON([]byte(printed))).To(Succeed())
	return agenttest.Judge(Default, string(script), object)
}

func expectVerdict(object string, want agenttest.Verdict) {
	GinkgoHelper()
	Eventually(func() agenttest.Verdict { return judge(t.Kubectl("get", object, "--output=json")) }).
		Should(Equal(want), object)
}

var _ = Describe("our objects under GitOps", func() {
	const name = "sites.app.v1"

	It("can be applied again at any stage, with their files, and nothing is written", func() {
		remote := t.AddRepository("sites")
		agent := t.As("agent", "porch-author")
		manifest := kept(name, "app")
		content := resourcesManifest(name, files{
			"Kptfile": kptfile("app", "info: {readinessGates: [{conditionType: Rendered}]}\n",
				setNamespace("shop")),
			"config.yaml": configMap("config", "a"),
		})
		Expect(send(agent, manifest, "create --dry-run=server --output=jsonpath={.spec.lifecycle}")).To(Equal("Draft"))
		send(agent, kept(name, "app", "  lifecycle: Draft\n"), "apply")
		t.Ready(name)
		send(agent, content, likeFlux)
		t.Ready(name)

		for _, stage := range []api.Lifecycle{
			api.LifecycleDraft, api.LifecycleProposed, api.LifecyclePublished, api.LifecycleDeletionProposed,
		} {
			// Each applier has named the lifecycle once, and so would remove it.
			named := kept(name, "app", "  lifecycle: "+string(stage)+"\n")
			send(t, named, likeFlux)
			before, pushes := t.Ready(name), remote.Pushes()
			send(agent, manifest, likeFlux)
			send(agent, named, "apply")
			for _, command := range []string{"apply", serverSide, "replace"} {
				send(agent, manifest, command)
			}
			for _, command := range []string{"apply", likeFlux} {
				send(agent, content, command)
			}
			after := t.Ready(name)
			Expect(after.Spec).To(And(Equal(before.Spec), HaveField("Lifecycle", stage)))
			Expect(after.Generation).To(Equal(before.Generation))
			for _, stamp := range []string{api.ProposedByAnnotation, api.ApprovedByAnnotation} {
				Expect(after.Annotations[stamp]).To(Equal(before.Annotations[stamp]))
			}
			Expect(remote.Pushes()).To(Equal(pushes), string(stage))
		}
		_, err := agent.TryKubectl(strings.Replace(content, "value: a", "value: b", 1), "apply", "--filename=-")
		Expect(err).To(MatchError(ContainSubstring("must be Draft")))
	})

	It("adopt what Git has in an empty cluster, whatever comes first", func() {
		remote := t.AddRepository("sites")
		states := map[string]api.Lifecycle{
			"draft": api.LifecycleDraft, "proposed": api.LifecycleProposed, "published": api.LifecyclePublished,
		}
		ann, bob := t.As("ann", "porch-author"), t.As("bob", "porch-approver")
		for pkg, state := range states {
			ann.Draft("sites."+pkg+".v1", harness.Init())
			if state != api.LifecycleDraft {
				ann.Move("sites."+pkg+".v1", api.LifecycleProposed)
			}
		}
		bob.Move("sites.published.v1", api.LifecyclePublished)
		pushes := remote.Pushes()
		policy := func(repository *configv1alpha1.Repository) {
			repository.Spec.Approval = &configv1alpha1.ApprovalPolicy{ForbidSelfApproval: true}
		}

		for _, order := range []struct {
			early bool
			name  string
		}{{false, "sites.%s.v1"}, {false, "my-%s"}, {true, "my-%s"}, {true, "sites.%s.v1"}} {
			t = cluster.NewTenant()
			applyAll := func() {
				var all strings.Builder
				for pkg, state := range states {
					all.WriteString("---\n" + kept(fmt.Sprintf(order.name, pkg), pkg))
					if state != api.LifecycleDraft && order.early {
						all.WriteString("  packageMetadata: {labels: {stale: label}}\n")
					}
				}
				send(t, all.String(), likeFlux)
			}
			if order.early {
				applyAll()
			}
			t.Register("sites", remote, policy)
			if !order.early {
				applyAll()
			}
			for pkg, state := range states {
				adopted := t.Ready(fmt.Sprintf(order.name, pkg))
				Expect([]api.Lifecycle{adopted.Spec.Lifecycle, adopted.Status.Lifecycle}).To(HaveEach(state))
				Expect(adopted.Annotations).NotTo(Or(HaveKey(api.ApprovedByAnnotation), HaveKey(api.AdoptsAnnotation)))
				Expect(adopted.Status.PublishedBy).To(Equal(map[string]string{"published": "bob"}[pkg]))
			}
			Eventually(t.Revisions).Should(HaveLen(len(states) + 1))
			Expect(remote.Pushes()).To(Equal(pushes))
		}

		By("knowing who wrote the proposal, and that the one who applied its manifest did not")
		Expect(t.As("ann", "porch-author").SetLifecycle("sites.proposed.v1", api.LifecyclePublished)).
			To(MatchError(ContainSubstring("cannot publish")))
		t.Move("sites.proposed.v1", api.LifecyclePublished)
	})

	It("are in progress when new, and failed while someone must see to them", func() {
		remote := t.NewRemote("sites")
		const config = "apiVersion: config.porch.kpt.dev/%s\nkind: %s\nmetadata: {name: wrong}\nspec: %s\n"
		create := func(manifest string) {
			GinkgoHelper()
			Expect(judge(send(t, manifest, "create --output=json"))).To(Equal(agenttest.Working))
		}
		create(kept(name, "app"))
		t.NotReady(name, api.ReasonFailed)
		expectVerdict("rpkg/"+name, agenttest.Working)
		create(fmt.Sprintf(repositoryManifest, "sites", false, remote.URL))
		expectVerdict("repo/sites", agenttest.Done)
		expectVerdict("rpkg/"+name, agenttest.Done)

		Expect(t.Push(name, script(`fail("no")`))).To(Succeed())
		expectVerdict("rpkg/"+name, agenttest.Failed)
		Expect(t.Push(name, script("pass"))).To(Succeed())
		Expect(judge(t.Kubectl("get", "rpkg/"+name, "--output=json"))).NotTo(Equal(agenttest.Failed))
		t.Ready(name)
		t.Publish(name)
		expectVerdict("rpkg/"+name, agenttest.Done)

		const upstream = "{upstream: {repo: sites, package: app, revision: 1}, "
		create(fmt.Sprintf(repositoryManifest, "wrong", false, remote.URL+"-missing"))
		create(fmt.Sprintf(config, "v1alpha1", "FunctionConfig", "{image: a, podExecutor: {tags: [v1]}}"))
		create(fmt.Sprintf(config, "v1alpha2", "PackageVariantSet", upstream+"targets: [{}]}"))
		create(fmt.Sprintf(config, "v1alpha1", "PackageVariant", upstream+"downstream: {repo: sites, package: b}, "+
			"pipeline: {mutators: [{image: set-namespace:v0.4.1}]}}"))
		for _, kind := range []string{"repo", "functionconfig", "packagevariantset", "packagevariant"} {
			expectVerdict(kind+"/wrong", agenttest.Failed)
		}
		t.Kubectl("patch", "packagevariant/wrong", "--type=merge", `--patch={"spec":{"pipeline":null}}`)
		t.Kubectl("patch", "packagevariantset/wrong", "--type=merge",
			`--patch={"spec":{"targets":[{"repositories":[{"name":"sites","packageNames":["c"]}]}]}}`)
		expectVerdict("packagevariant/wrong", agenttest.Done)
		expectVerdict("packagevariantset/wrong", agenttest.Done)
	})
})
