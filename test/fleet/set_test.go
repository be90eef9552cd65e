// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fleet_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	config "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

func variants() map[string]config.PackageVariant {
	GinkgoHelper()
	var list config.PackageVariantList
	Expect(t.Client.List(t.Ctx, &list, client.InNamespace(t.Namespace))).To(Succeed())
	byName := map[string]config.PackageVariant{}
	for _, variant := range list.Items {
		byName[variant.Name] = variant
	}
	return byName
}

func labelled(key, value string) harness.RepositoryOption {
	return func(repository *config.Repository) { repository.Labels = map[string]string{key: value} }
}

func reconciled() OmegaMatcher {
	return HaveField("Conditions", And(condition("Stalled", "Valid"), condition("Ready", "Reconciled")))
}

func stalled(reason string, phrases ...string) OmegaMatcher {
	return HaveField("Conditions",
		And(condition("Stalled", reason, phrases...), condition("Ready", reason, phrases...)))
}

var _ = Describe("A set", func() {
	var blueprints, edge harness.Remote

	BeforeEach(func() {
		blueprints = addBlueprints()
		edge = t.AddRepository("edge", labelled("region", "north"))
	})

	It("makes a variant for each package of a list, under upstream Porch's names", func() {
		long := strings.Repeat("x", 60)
		applySet("web", fromLatest,
			"targets: [{repositories: [{name: edge}, {name: edge, packageNames: [a/b, "+long+"]}]}]")
		set := awaitSet("web", reconciled(), counts("Variants", 3), counts("Ready", 3), counts("AwaitingApproval", 3))

		children := variants()
		Expect(children).To(And(HaveKey("web-edge-"+long[:45]+"-508eb3a1"), HaveKey("web-edge-a-b-72190488")))
		child := children["web-edge-app"]
		Expect(child.Labels).To(Equal(map[string]string{"config.porch.kpt.dev/packagevariantset": string(set.UID)}))
		Expect(child.OwnerReferences).
			To(HaveExactElements(And(HaveField("UID", set.UID), HaveField("Controller", HaveValue(BeTrue())))))

		approve("web-edge-app", first)
		awaitSet("web", counts("Ready", 3), counts("AwaitingApproval", 2), counts("Current", 1), counts("Failed", 0))
		Expect(strings.Fields(t.Kubectl("get", "packagevariantsets", "--no-headers"))).
			To(HaveExactElements("web", "blueprints.app.v1", "3", "3", "2", "1", "0", "0", "0",
				"Reconciled", Not(BeEmpty())))

		Expect(t.Client.Delete(t.Ctx, set)).To(Succeed())
		Eventually(variants).Should(BeEmpty())
		Expect(edge.Refs()).
			To(And(HaveLen(3), HaveKey("refs/tags/app/v1"), HaveKey("refs/heads/deletionProposed/app/v1")))
	})

	It("fills a template from the selected objects, and follows them", func() {
		applyConfigMap("one", "site: edge, size: s", "size: small")
		applyConfigMap("unselected", "", "")
		applySet("web", fromLatest, `targets: [{
			objectSelector: {apiVersion: v1, kind: ConfigMap, matchExpressions: [{key: site, operator: Exists}]},
			template: {
				downstream: {repoExpr: target.labels.site, packageExpr: "packageDefault + '-' + repoDefault"},
				deletionPolicy: delete, conflictPolicy: block, labels: {a: literal, b: literal},
				labelExprs: [{key: b, valueExpr: "repository.labels['region']"}, {keyExpr: target.name, value: keyed}],
				annotationExprs: [{key: from, valueExpr: upstream.name}],
				packageContext: {dataExprs: [{key: size, valueExpr: target.labels.size}], removeKeys: [z],
					removeKeyExprs: ["'tier'", "'z'"]},
				injectors: [{kind: ConfigMap, nameExpr: target.name}],
				pipeline: {mutators: [{image: "set-labels:v0.2.0", configMap: {x: z}, configMapExprs: [{key: site,
					valueExpr: repository.name}]}]}
			}}]`)
		awaitSet("web", reconciled(), counts("Variants", 1), counts("Ready", 1))
		child := variants()["web-edge-app-one"]
		Expect(yaml.Marshal(child.Spec)).To(MatchYAML(`{` + fromLatest + `, downstream: {repo: edge, package: app-one},
			deletionPolicy: delete, conflictPolicy: block, labels: {a: literal, b: north, one: keyed},
			annotations: {from: blueprints.app.v1}, packageContext: {data: {size: s}, removeKeys: [tier, z]},
			injectors: [{kind: ConfigMap, name: one}], pipeline: {mutators: [{image: "set-labels:v0.2.0",
				configMap: {x: z, site: edge}}]}}`))

		applyConfigMap("one", "site: edge, size: m", "size: small")
		Eventually(func() string { return t.Files("edge.app-one.packagevariant-1")["package-context.yaml"] }).
			Should(has("size: m"))
		Expect(variants()["web-edge-app-one"].UID).To(Equal(child.UID))

		applyConfigMap("one", "", "size: small")
		awaitSet("web", reconciled(), counts("Variants", 0))
		Eventually(edge.Refs).Should(HaveLen(1))
	})

	It("follows the labels of Repositories and the upstream, and is edited in place", func() {
		const selector = "repositorySelector: {matchLabels: {region: north}}"
		applySet("web", "upstream: {repo: blueprints, package: app, revision: 1}", "targets: [{"+selector+"}]")
		approve("web-edge-app", first)
		uid := variants()["web-edge-app"].UID

		applySet("web", "upstream: {repo: blueprints, package: app, revision: 2}", "targets: [{"+selector+"}]")
		awaitSet("web",
			stalled("UpstreamNotFound", "could not find upstream package revision 'app/2' in repo 'blueprints'"))
		release(blueprints, "v2", blueprint("two"))
		Expect(awaitTarget("web-edge-app", second, draft).UID).To(Equal(uid))

		t.AddRepository("far", labelled("region", "north"))
		awaitSet("web", reconciled(), counts("AwaitingApproval", 2))
		Expect(t.MergePatch(t.Repository("far"), `{"metadata":{"labels":{"region":"south"}}}`)).To(Succeed())
		Eventually(variants).Should(And(HaveLen(1), HaveKey("web-edge-app")))
	})

	It("serves the good targets beside a bad one, and deletes nothing meanwhile", func() {
		applySet("web", fromLatest, "targets: [{repositories: [{name: edge, packageNames: [old]}]}]")
		awaitSet("web", reconciled(), counts("Ready", 1))
		expression := func(text string) string {
			return fmt.Sprintf(`{repositories: [{name: edge}], template: {downstream: {packageExpr: %q}}}`, text)
		}
		list := "[" + strings.Repeat("0,", 99) + "0]"
		for target, problem := range map[string]OmegaMatcher{
			expression("target.labels.nope"): stalled("UnexpectedError",
				"template.downstream.packageExpr: ", "no such key"),
			expression("repository.spec.type"): stalled("UnexpectedError", "no such key: spec"),
			expression("1 +"):                  stalled("UnexpectedError", "Syntax error"),
			expression("size(repoDefault)"):    stalled("UnexpectedError", "must be a string"),
			expression("'Not Valid'"):          stalled("UnexpectedError", "no valid object name"),
			expression(fmt.Sprintf("string(%[1]s.all(a, %[1]s.all(b, %[1]s.all(c, a == c))))", list)): stalled(
				"UnexpectedError", "cost limit"),
			"{repositories: [{name: edge}], template: {downstream: {repoExpr: repository.name}}}": stalled(
				"UnexpectedError",
				"template.downstream.repoExpr: "),
			"{repositories: [{name: gone}], template: {}}": stalled("UnexpectedError",
				`repository "gone" could not be loaded`),
			"{objectSelector: {apiVersion: example.com/v1, kind: Nix}}": stalled("NoMatchingTargets", `"Nix"`),
			"{}": stalled("ValidationError",
				"spec.targets[0] must specify one of `repositories`, `repositorySelector`, or `objectSelector`"),
			"{repositories: [{name: ''}], template: {injectors: [{name: a, nameExpr: b}]}}": stalled("ValidationError",
				"repositories[0].name cannot be empty", "may specify only one of `name` and `nameExpr`"),
		} {
			applySet("web", fromLatest, "targets: ["+target+", {repositories: [{name: edge, packageNames: [new]}]}]")
			awaitSet("web", problem, counts("Variants", 2), counts("Failed", 1))
			Expect(variants()["web-edge-old"].DeletionTimestamp).To(BeNil())
		}
		awaitTarget("web-edge-new", "edge.new.packagevariant-1", draft)

		applySet("web", "targets: []")
		awaitSet("web", counts("Variants", 2),
			stalled("ValidationError",
				"spec.upstream is a required field; must specify at least one item in spec.targets"))

		applySet("web", fromLatest, "targets: [{repositories: [{name: edge, packageNames: [new]}, {name: gone}]}]")
		awaitNoVariant("web-edge-old")
		awaitSet("web", reconciled(), counts("Variants", 2), counts("Ready", 1), counts("Failed", 1))
	})

	It("leaves alone a variant of the same name that it did not make", func() {
		applyVariant("web-edge-app", fromLatest, "downstream: {repo: edge, package: mine}")
		applySet("web", fromLatest, "targets: [{repositories: [{name: edge}]}]")
		awaitSet("web", stalled("UnexpectedError", "does not belong to this set"))
		Expect(variants()["web-edge-app"].Spec.Downstream.Package).To(Equal("mine"))
	})
})
