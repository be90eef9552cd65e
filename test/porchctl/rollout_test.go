// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	config "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

// waves is a blueprint, its sites, and the set web, which an author edits and an approver approves.
type waves struct {
	sites    map[string]harness.Remote
	releases int
}

const (
	asAuthor, asApprover = " --as ann", " --as bob"
	canaryWave           = "{name: canary, repositorySelector: {matchLabels: {wave: canary}}, approval: Automatic"
)

func newWaves() *waves {
	t.As("ann", "porch-author")
	t.As("bob", "porch-approver")
	t.AddRepository("blueprints")
	w := &waves{sites: map[string]harness.Remote{}}
	w.release()
	return w
}

func (w *waves) addSite(name, wave string, options ...harness.RepositoryOption) {
	w.sites[name] = t.AddRepository(name, append(options, harness.Deployment, func(site *config.Repository) {
		site.Labels = map[string]string{"wave": wave}
	})...)
}

func (w *waves) release() {
	source := harness.Init()
	if w.releases++; w.releases > 1 {
		source = harness.CopyOf(fmt.Sprint("blueprints.web.v", w.releases-1))
	}
	t.Release(fmt.Sprint("blueprints.web.v", w.releases), source, map[string]string{
		"app.yaml": fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n  version: v%d\n",
			w.releases),
	})
}

func (w *waves) apply(tier, rollout string, targets ...string) {
	GinkgoHelper()
	Expect(t.TryKubectl(`{apiVersion: config.porch.kpt.dev/v1alpha2, kind: PackageVariantSet, metadata: {name: web},
		spec: {upstream: {repo: blueprints, package: web, latest: true}, rollout: {`+rollout+`}, targets: [
			{repositorySelector: {matchExpressions: [{key: wave, operator: Exists}]},
			 template: {labels: {fleet: web}, packageContext: {data: {tier: `+tier+`}},
			   pipeline: {mutators: [{image: "set-labels:v0.2.0", configMap: {fleet: web}}]}}}, `+
		strings.Join(targets, ", ")+`]}}`, "apply", "--as", "ann", "--filename", "-")).Error().NotTo(HaveOccurred())
}

func (w *waves) await(phase configv1alpha2.RolloutPhase, phrases ...string) (set *configv1alpha2.PackageVariantSet) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		set = &configv1alpha2.PackageVariantSet{}
		g.Expect(t.Client.Get(t.Ctx, t.Key("web"), set)).To(Succeed())
		g.Expect(set.Status.ObservedGeneration).To(Equal(set.Generation))
		g.Expect(set.Status.Rollout).To(HaveValue(HaveField("Phase", phase)), "%+v", set.Status)
		g.Expect(set.Status.Rollout.Target.Name).To(Equal(fmt.Sprint("blueprints.web.v", w.releases)))
		for _, phrase := range phrases {
			g.Expect(set.Status.Rollout.WaitingFor).To(ContainSubstring(phrase))
		}
	}).Should(Succeed())
	return set
}

// running gives the blueprint's version on each site's branch.
func (w *waves) running(sites ...string) []string {
	versions := make([]string, len(sites))
	for i, site := range sites {
		if w.sites[site].Git("ls-tree", "main", "web") != "" {
			_, version, _ := strings.Cut(w.sites[site].Git("show", "main:web/app.yaml"), "version: ")
			versions[i] = strings.TrimSpace(version)
		}
	}
	return versions
}

// report plays a site's agent, which has applied the head of the branch.
func (w *waves) report(site, state string) {
	GinkgoHelper()
	Expect(t.TryKubectl(fmt.Sprintf(
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {commit: %q, state: %s}}",
		site, w.sites[site].Git("rev-parse", "main"), state), "apply", "--filename", "-")).Error().NotTo(HaveOccurred())
}

func withAgent(site *config.Repository) {
	site.Spec.Health = &config.Health{
		Object:     &config.HealthObject{APIVersion: "v1", Kind: "ConfigMap", NameExpr: "repositoryName"},
		CommitExpr: "object.data.commit", HealthyExpr: "object.data.state == 'up'",
		FailedExpr: "object.data.state == 'down'",
	}
}

func underPolicy(automaticFrom ...string) harness.RepositoryOption {
	return func(site *config.Repository) {
		site.Spec.Approval = &config.ApprovalPolicy{
			RequirePermission: true, ForbidSelfApproval: true, AutomaticFrom: automaticFrom,
		}
	}
}

var _ = Describe("A rollout", func() {
	const progressing, completed = configv1alpha2.RolloutProgressing, configv1alpha2.RolloutCompleted

	It("goes by waves on both APIs, and is paused, undone and retried with the shipped roles", func() {
		w := newWaves()
		w.addSite("oslo", "canary", harness.NotMigrated)
		w.addSite("lima", "rest")
		w.addSite("rome", "rest", harness.NotMigrated)
		w.addSite("kyiv", "rest")
		const rollout = "waves: [" + canaryWave + ", waitFor: Published}, {name: rest, waitFor: Published}]"
		const pin = "{repositories: [{name: kyiv}], upstream: {revision: 1}}"
		w.apply("one", rollout+", paused: true", pin)
		w.await(configv1alpha2.RolloutPaused)
		Expect(porchctl("rollout approve web --wave rest" + asApprover).Stderr).To(ContainSubstring("is paused"))
		Expect(t.Kubectl("get", "packagevariants", "-o", "name")).To(BeEmpty())
		Expect(must("rollout resume web" + asAuthor)).To(Equal("web resumed\n"))

		By("leaving a manual wave to its approver, and writing nothing meanwhile")
		set := w.await(progressing, "web-lima-web awaits approval, web-rome-web awaits approval")
		Expect(must("rollout status web" + asApprover)).To(And(
			MatchRegexp(`canary +\[#{20}\] +1/1 +0 +0 +Completed`),
			MatchRegexp(`rest +\[>{20}\] +0/2 +2 +0 +Progressing`)))
		Expect(strings.Fields(t.Kubectl("get", "packagevariants", "-l", "fleet=web", "-o", "name"))).To(HaveLen(3))
		Expect(w.sites["oslo"].Git("log", "-1", "--format=%B", "web/v1")).To(ContainSubstring(`"rollout":"web"`))
		Eventually(func() int32 { set = w.await(progressing); return set.Status.AwaitingApproval }).
			Should(BeEquivalentTo(3))
		t.Sync("lima")
		Consistently(func() string { return w.await(progressing).ResourceVersion }, "1s").
			Should(Equal(set.ResourceVersion))
		Expect(must("rollout approve web --wave rest" + asApprover)).
			To(ContainSubstring("rome.web.packagevariant-1 approved"))
		Expect(must("rollout status web --watch" + asApprover)).To(MatchRegexp(`Phase: +Completed`))
		Expect(porchctl("rollout undo web" + asAuthor).Stderr).To(ContainSubstring("none to return to"))

		By("taking a new revision to the sites that are not pinned")
		w.release()
		w.await(progressing, "awaits approval")
		Expect(w.running("oslo", "lima", "rome", "kyiv")).To(HaveExactElements("v2", "v1", "v1", "v1"))
		must("rollout approve web --wave rest" + asApprover)
		w.await(completed)
		Expect(w.running("oslo", "lima", "rome", "kyiv")).To(HaveExactElements("v2", "v2", "v2", "v1"))

		By("going back, with each site's own edits")
		t.Release("lima.web.own", harness.CopyOf("lima.web.packagevariant-2"), map[string]string{"NOTES": "ours\n"})
		must("rollout undo web" + asAuthor)
		must("rollout approve web --wave rest" + asApprover)
		Expect(porchctl("rollout status web --watch").Stderr).
			To(ContainSubstring("The sites are back at blueprints.web.v1"))
		Expect(w.running("oslo", "lima", "rome")).To(HaveEach("v1"))
		Expect(w.sites["lima"].Git("show", "main:web/NOTES")).To(Equal("ours"))
		Expect(t.Kubectl("get", "events", "--field-selector", "involvedObject.name=web")).
			To(And(ContainSubstring("RolloutStarted"), ContainSubstring("RollbackStarted")))

		must("rollout retry web" + asAuthor)
		w.await(progressing, "awaits approval")
		Expect(w.running("oslo", "lima")).To(HaveExactElements("v2", "v1"))
	})

	It("waits for health, and turns back at a failure or a timeout", func() {
		w := newWaves()
		w.addSite("oslo", "canary", harness.NotMigrated, withAgent, func(site *config.Repository) {
			site.Spec.Health.Object.Kind = "Service"
		})
		w.addSite("lima", "rest", withAgent)
		w.addSite("rome", "rest", withAgent)
		const rollout = "onFailure: Rollback, waves: [" + canaryWave +
			"}, {name: rest, approval: Automatic, maxParallel: 50%}]"
		w.apply("one", rollout)
		w.await(progressing, "web-oslo-web has a health that cannot be read", "may not read services")
		Expect(w.running("oslo")).To(HaveEach(""))
		t.Kubectl("patch", "repository", "oslo", "--type=merge", "-p",
			`{"spec":{"health":{"object":{"kind":"ConfigMap"}}}}`)
		for _, site := range []string{"oslo", "lima", "rome"} {
			w.await(progressing, "web-"+site+"-web is not yet Healthy")
			reached := w.running("rome")[0] != ""
			Expect(reached).To(Equal(site == "rome"))
			w.report(site, "up")
		}
		w.await(completed)

		By("failing in the second wave, after a restart")
		w.release()
		w.await(progressing, "web-oslo-web is not yet Healthy")
		w.report("oslo", "up")
		set := w.await(progressing, "web-lima-web is not yet Healthy", "which has other content")
		Expect(cluster.Managers[0].Kill(t.Ctx)).To(Succeed())
		Expect(w.await(progressing).Status.Rollout).To(Equal(set.Status.Rollout))
		w.report("lima", "down")
		set = w.await(configv1alpha2.RolloutRolledBack, "web-lima-web reports a failure")
		Expect(set.Status.Conditions).
			To(ContainElement(And(HaveField("Type", "Stalled"), HaveField("Reason", "RolledBack"))))
		Expect(w.running("oslo", "lima", "rome")).To(HaveEach("v1"))
		Expect(w.sites["rome"].Refs()).To(And(HaveLen(2), HaveKey("refs/tags/web/v1")))

		w.apply("one", "timeout: 1s, "+rollout)
		w.release()
		w.await(configv1alpha2.RolloutRolledBack, "web-oslo-web was not Healthy within 1s")
		Expect(w.running("oslo")).To(HaveEach("v1"))
	})

	DescribeTable("publishes nothing but the upstream's move under a policy", func(onAPI harness.RepositoryOption) {
		w := newWaves()
		w.addSite("oslo", "canary", onAPI, underPolicy("blueprints"))
		w.addSite("lima", "rest", onAPI, underPolicy())
		const rollout = "waves: [" + canaryWave + ", waitFor: Published}, " +
			"{name: rest, approval: Automatic, waitFor: Published}]"
		w.apply("one", rollout)
		w.await(progressing, "web-oslo-web waits for a person", "no approved revision yet")
		Eventually(func() result { return porchctl("rollout approve web --wave canary" + asApprover) }).
			Should(HaveField("Code", 0))
		w.await(progressing, `automaticFrom does not list "blueprints"`)

		By("taking nobody else's approval for a rollout's")
		Eventually(func() string { return must("rpkg get lima.web.packagevariant-1") }).
			Should(ContainSubstring("Proposed"))
		t.Kubectl("annotate", "--as", "ann", "packagerevisions."+servedBy("lima")+".porch.kpt.dev",
			"lima.web.packagevariant-1", porchv1alpha2.ApprovedByRolloutAnnotation+"=web/blueprints.web.v1")
		Expect(porchctl("rpkg approve lima.web.packagevariant-1" + asAuthor).Code).To(Equal(1))
		must("rollout approve web --wave rest" + asApprover)
		Expect(w.sites["lima"].Git("log", "-1", "--format=%B", "web/v1")).
			To(And(ContainSubstring(`"approvedBy":"bob"`), Not(ContainSubstring(`"rollout"`))))
		w.await(completed)

		w.release()
		w.await(progressing, "web-lima-web waits for a person")
		Expect(w.running("oslo", "lima")).To(HaveExactElements("v2", "v1"))

		By("holding a change of the template, and the next wave behind it")
		w.apply("two", rollout)
		w.await(progressing, "web-oslo-web waits for a person", "the set's template")
		Expect(w.sites["oslo"].Git("show", "main:web/package-context.yaml")).To(ContainSubstring("tier: one"))
		Expect(t.Files("lima.web.packagevariant-2")["package-context.yaml"]).To(ContainSubstring("tier: one"))
	},
		Entry("on v1alpha2", harness.RepositoryOption(func(*config.Repository) {})),
		Entry("on v1alpha1", harness.RepositoryOption(harness.NotMigrated)),
	)

	It("names its mistakes, and keeps to a site's own rollback", func() {
		w := newWaves()
		w.addSite("oslo", "canary")
		w.addSite("lima", "none")
		const rollout = "waves: [" + canaryWave + ", waitFor: Published"
		w.apply("one", rollout+`, window: {schedule: daily, duration: 1h}}]`)
		Eventually(func() string { return must("rollout status web") }).Should(ContainSubstring("waves[0].window"))
		w.apply("one", rollout+"}]", `{repositories: [{name: oslo, packageNames: [b]}],
			template: {labelExprs: [{key: a, valueExpr: nothing}]}}`)
		w.await(configv1alpha2.RolloutBlocked, "undeclared reference")
		Expect(t.Kubectl("get", "packagevariants", "-o", "name")).To(BeEmpty())
		w.apply("one", rollout+"}]")
		w.await(configv1alpha2.RolloutBlocked, "no wave selects web-lima-web")
		w.release()
		Eventually(func() []string { return w.running("oslo", "lima") }).Should(HaveExactElements("v2", ""))

		Expect(porchctl("rpkg rollback oslo.web --to v7").Stderr).To(ContainSubstring(`no published revision "v7"`))
		Expect(porchctl("rpkg rollback -l fleet=web" + asAuthor)).To(And(
			HaveField("Stdout", ContainSubstring("oslo.web.rollback-1 created, to go back from v2 to v1")),
			HaveField("Stderr", ContainSubstring("web-oslo-web will draft its upgrade again"))))
		must("rpkg propose -l fleet=web" + asAuthor)
		must("rpkg approve -l fleet=web" + asApprover)
		w.await(progressing, "someone has taken the package back")
		Expect(w.running("oslo")).To(HaveExactElements("v1"))
		Expect(must("rpkg rollback oslo.web.packagevariant-2")).
			To(ContainSubstring("rollback-2 created, to go back from v3 to v2"))
	})
})

func servedBy(repository string) string {
	if t.Repository(repository).Migrated() {
		return "v1alpha2"
	}
	return "v1alpha1"
}
