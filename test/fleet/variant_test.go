// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fleet_test

import (
	"maps"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	config "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

const (
	injectSite = "injectors: [{name: absent}, {kind: ConfigMap, name: edge-site}]"
	addLabel   = "pipeline: {mutators: [{image: 'set-labels:v0.2.0', configMap: {team: blue}}]}"
)

var _ = DescribeTableSubtree("A variant", func(upstream, downstream harness.RepositoryOption) {
	var blueprints, edge harness.Remote

	BeforeEach(func() {
		blueprints = addBlueprints(upstream)
		edge = t.AddRepository("edge", harness.Deployment, downstream)
		applyConfigMap("edge-site", "", "size: large")
	})

	It("clones, customizes and upgrades a package, and keeps local edits", func() {
		applyVariant("app", fromLatest, toEdge, injectSite, addLabel, "conflictPolicy: block",
			"labels: {site: edge}", "annotations: {approval.nephio.org/policy: initial}",
			"packageContext: {data: {region: north, enabled: 'yes'}}")
		variant := awaitTarget("app", first, draft)
		Expect(variant.Finalizers).To(ConsistOf("config.porch.kpt.dev/packagevariants"))
		Expect(variant.Status.Conditions).To(And(
			condition("Stalled", "Valid", "all validation checks passed"),
			condition("Ready", "NoErrors", "successfully ensured downstream package variant"),
			condition("Injected", "ConfigInjected")))
		Expect(variant.Status.DownstreamTargets[0].RenderStatus.Result.Items).To(HaveLen(2))
		Expect(variantOwners(first)).To(HaveExactElements(HaveField("UID", variant.UID)))
		Expect(revision(first).GetLabels()).To(HaveKeyWithValue("site", "edge"))
		Expect(revision(first).GetAnnotations()).To(And(
			HaveKeyWithValue("approval.nephio.org/policy", "initial"), Not(HaveKey(api.HoldAnnotation))))
		Expect(t.Files(first)).To(And(
			HaveKeyWithValue("Kptfile",
				has("name: PackageVariant.app..0", "type: config.injection.ConfigMap.site", "ref: app/v1")),
			HaveKeyWithValue("package-context.yaml", has("name: app", "region: north", `enabled: "yes"`)),
			HaveKeyWithValue("site.yaml", has("kpt.dev/injected-resource: edge-site", "size: large")),
			HaveKeyWithValue("app.yaml", has("size: large", "team: blue"))))

		replace(first, "app.yaml", "owner: nobody", "owner: ann")
		approve("app", first)

		By("following a revision that changes the pipeline and the example values too")
		next := blueprint("two")
		next["Kptfile"] += "  - image: set-annotations:v0.1.4\n    configMap:\n      added: upstream\n"
		release(blueprints, "v2", next)
		variant = awaitTarget("app", second, draft)
		Expect(variant.Status.DownstreamTargets[0].MergeConflicts).To(BeEmpty())
		Expect(t.Files(second)["app.yaml"]).
			To(has("version: two", "owner: ann", "size: large", "team: blue", "added: upstream"))
		approve("app", second)

		By("following the injected object")
		applyConfigMap("edge-site", "", "size: huge")
		approve("app", third)
		Expect(edge.Git("show", "app/v3:app/app.yaml")).To(has("size: huge", "owner: ann", "version: two"))
	})

	It("follows the branch when its own package changes there, and only then", func() {
		applyVariant("app", "upstream: {repo: blueprints, package: app, workspaceName: main}", toEdge)
		approve("app", first)

		push("blueprints", blueprints, map[string]files{"other": blueprint("other")})
		applyVariant("app", "upstream: {repo: blueprints, package: app}", toEdge)
		awaitTarget("app", first, published)

		push("blueprints", blueprints, map[string]files{"app": blueprint("two")})
		awaitTarget("app", second, draft)
		Expect(t.Files(second)).To(And(
			HaveKeyWithValue("app.yaml", has("version: two")),
			HaveKeyWithValue("Kptfile", has("commit: "+blueprints.Refs()["refs/heads/main"]))))
	})
},
	Entry("on v1alpha2", onV1alpha2, onV1alpha2),
	Entry("from v1alpha2 to v1alpha1", Label("v1alpha1"), onV1alpha2, harness.NotMigrated),
	Entry("from v1alpha1 to v1alpha2", Label("v1alpha1"), harness.NotMigrated, onV1alpha2),
	Entry("on v1alpha1", Label("v1alpha1"), harness.NotMigrated, harness.NotMigrated),
)

var _ = DescribeTableSubtree("A variant's draft", func(downstream harness.RepositoryOption) {
	var blueprints, edge harness.Remote

	BeforeEach(func() {
		blueprints = addBlueprints()
		edge = t.AddRepository("edge", downstream)
	})

	It("cannot be proposed before its changes are in, however eager the approver", func() {
		applyConfigMap("edge-site", "", "size: large")
		applyVariant("app", fromLatest, toEdge, injectSite, addLabel)
		for tryMove(first, proposed) != nil {
			Expect(t.Ctx.Err()).NotTo(HaveOccurred())
		}
		Eventually(func() error { return tryMove(first, published) }).Should(Succeed())
		awaitTarget("app", first, published)
		Expect(edge.Git("show", "app/v1:app/app.yaml")).To(has("size: large", "team: blue"))
	})

	It("stays held while a change cannot be made", func() {
		bare := blueprint("bare")
		bare["package-context.yaml"] = "# Nothing here.\n"
		release(blueprints, "v2", bare)
		applyVariant("app", fromLatest, toEdge, "packageContext: {data: {region: north}}")
		awaitReason("app", "Error", first, "must hold the ConfigMap kptfile.kpt.dev")
		Expect(tryMove(first, proposed)).To(MatchError(has("held by PackageVariant app")))

		applyVariant("app", fromLatest, toEdge)
		approve("app", first)
	})

	It("waits for the rejection of a proposal that a person edited, and then brings it up to date", func() {
		applyVariant("app", fromLatest, toEdge)
		awaitTarget("app", first, draft)
		replace(first, "app.yaml", "owner: nobody", "owner: ann")
		move(first, proposed)
		applyVariant("app", fromLatest, toEdge, addLabel)
		awaitReason("app", "Superseded", first, "Reject it")
		Expect(tryMove(first, published)).To(MatchError(has("Superseded")))
		Expect(tryMove(first, draft)).To(Succeed())
		approve("app", first)
		Expect(t.Files(first)["app.yaml"]).To(has("owner: ann", "team: blue"))
	})

	It("shows the conflicts of an upgrade, under the variant's policy", func() {
		applyVariant("app", fromLatest, toEdge, "conflictPolicy: local")
		awaitTarget("app", first, draft)
		replace(first, "app.yaml", "version: one", "version: mine")
		approve("app", first)

		release(blueprints, "v2", blueprint("two"))
		target := awaitTarget("app", second, draft).Status.DownstreamTargets[0]
		Expect(target.MergeConflictCount).To(Equal(1))
		Expect(target.MergeConflicts).To(ConsistOf(api.MergeConflict{
			File: "app.yaml", Resource: "ConfigMap/app", Field: "data.version", Base: "one",
			Local: "mine", Upstream: "two",
		}))
		Expect(t.Files(second)["app.yaml"]).To(has("version: mine"))
	})

	It("reports a failed render, and recovers", func() {
		applyVariant("app", fromLatest, toEdge,
			"pipeline: {validators: [{image: 'starlark:v0.5.0', configMap: {source: 'fail(1234)'}}]}")
		awaitReason("app", "Error", first, "1234")
		Expect(tryMove(first, proposed)).NotTo(Succeed())

		applyVariant("app", fromLatest, toEdge)
		approve("app", first)
		Expect(edge.Git("show", "app/v1:app/Kptfile")).NotTo(ContainSubstring("validators"))
	})

	It("settles even though the pipeline overwrites what the variant sets", func() {
		overwrite := "pipeline: {mutators: [{image: 'search-replace:v0.2.0', configMap: {by-path: data.tier, " +
			"put-value: forced}}]}"
		applyVariant("app", fromLatest, toEdge, overwrite, "packageContext: {data: {tier: gold}}")
		approve("app", first)
		Expect(edge.Git("show", "app/v1:app/package-context.yaml")).To(has("tier: forced"))
		Expect(slices.Collect(maps.Keys(edge.Refs()))).To(ConsistOf("refs/heads/main", "refs/tags/app/v1"))
	})

	It("gets back a value that someone changed", func() {
		applyVariant("app", fromLatest, toEdge, "packageContext: {data: {region: north}, removeKeys: [tier]}")
		awaitTarget("app", first, draft)
		replace(first, "package-context.yaml", "region: north", "region: south")
		Eventually(func() string { return t.Files(first)["package-context.yaml"] }).
			Should(And(has("region: north"), Not(has("tier"))))
	})
},
	Entry("on v1alpha2", onV1alpha2),
	Entry("on v1alpha1", Label("v1alpha1"), harness.NotMigrated),
)

var _ = Describe("A variant's upstream", func() {
	var blueprints harness.Remote

	BeforeEach(func() {
		blueprints = addBlueprints()
		t.AddRepository("edge")
	})

	It("is chosen by number, and may be another package with the same number", func() {
		release(blueprints, "v2", blueprint("two"))
		applyVariant("app", "upstream: {repo: blueprints, package: app, revision: 1}", toEdge)
		approve("app", first)
		Expect(t.Files(first)["app.yaml"]).To(has("version: one"))

		push("blueprints", blueprints, map[string]files{"fork": blueprint("forked")}, "fork/v1")
		applyVariant("app", "upstream: {repo: blueprints, package: fork, revision: 1}", toEdge)
		Expect(awaitTarget("app", second, draft).Status.Upstream).To(Equal("blueprints.fork.v1"))
		Expect(t.Files(second)["app.yaml"]).To(has("version: forked"))

		applyVariant("app", "upstream: {repo: blueprints, package: app, revision: 1, workspaceName: v2}", toEdge)
		awaitVariant("app",
			HaveField("Conditions", condition("Stalled", "ValidationError", "select different revisions")))
	})

	It("is waited for, while it is missing and while it is a draft", func() {
		applyVariant("app", "upstream: {repo: blueprints, package: app, workspaceName: next}", toEdge)
		awaitVariant("app", HaveField("Conditions", And(
			condition("Stalled", "ValidationError", "could not find upstream package revision"),
			condition("Ready", "Error", "invalid packagevariant object"))))

		t.Draft("blueprints.app.next", harness.CopyOf("blueprints.app.v1"))
		awaitReason("app", config.ReasonWaitingForUpstream, "blueprints.app.next is Draft")
		t.Publish("blueprints.app.next")
		awaitTarget("app", first, draft)
	})

	It("goes to a repository that is registered later", func() {
		applyVariant("app", fromLatest, "downstream: {repo: late, package: apps/web}")
		awaitReason("app", "Error", `repository "late" not found`)
		t.AddRepository("late")
		awaitTarget("app", "late.apps.web.packagevariant-1", draft)
	})
})

var _ = It("names every mistake of a variant's spec", func() {
	for spec, phrases := range map[string][]string{
		"adoptionPolicy: all, deletionPolicy: never": {
			"missing required field spec.upstream; missing required field spec.downstream; ",
			`spec.adoptionPolicy field can only be "adoptNone" or "adoptExisting"`,
			`spec.deletionPolicy can only be "orphan" or "delete"`,
		},
		"upstream: {latest: true, revision: 2}, downstream: {repo: edge}": {
			"field spec.upstream.repo", "field spec.upstream.package", "field spec.downstream.package",
			"latest excludes",
		},
		"packageContext: {data: {name: x}, removeKeys: [package-path]}, injectors: [{kind: ConfigMap}]": {
			`must not contain the key "name"`, `must not contain the key "package-path"`,
			"spec.injectors[0].name must not be empty",
		},
		"annotations: {porch.kpt.dev/on-behalf-of: '[]'}": {
			`must not contain the key "porch.kpt.dev/on-behalf-of"`,
		},
		fromLatest + ", downstream: {repo: blueprints, package: app}": {"is the upstream package itself"},
		fromLatest + ", downstream: {repo: edge, package: ../Up}":     {"no valid object name"},
	} {
		applyVariant("bad", spec)
		awaitVariant("bad", HaveField("Conditions", And(
			condition("Stalled", "ValidationError", phrases...), condition("Ready", "Error",
				"invalid packagevariant object"))))
	}
	deleteVariant("bad")
	awaitNoVariant("bad")
})
