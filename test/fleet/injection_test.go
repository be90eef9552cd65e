// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fleet_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	config "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

// installKind makes a CRD that takes any spec. It returns the function that grants it to Porch.
func installKind(group, kind string) (grant func()) {
	GinkgoHelper()
	plural := strings.ToLower(kind) + "s"
	apply(fmt.Sprintf(
		`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]s.%[2]s},
		spec: {group: %[2]s, scope: Namespaced, names: {kind: %[3]s, plural: %[1]s}, versions: [{name: v1alpha1,
			served: true,
		storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
		plural, group, kind))
	return func() {
		apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,
			metadata: {name: inject-%[1]s, labels: {config.porch.kpt.dev/aggregate-to-injection: "true"}},
			rules: [{apiGroups: [%[2]s], resources: [%[1]s], verbs: [list, watch]}]}`, plural, group))
	}
}

func point(apiVersion, kind, need string) string {
	return fmt.Sprintf(
		"apiVersion: %s\nkind: %s\nmetadata:\n  name: wanted\n  annotations:\n    kpt.dev/config-injection: %s\n",
		apiVersion, kind, need)
}

func awaitInjected(reason string, phrases ...string) {
	GinkgoHelper()
	awaitVariant("app",
		HaveField("Conditions", And(condition("Ready", "NoErrors"), condition("Injected", reason, phrases...))))
}

var _ = Describe("Injection", func() {
	var blueprints harness.Remote

	BeforeEach(func() {
		blueprints = addBlueprints()
		t.AddRepository("edge")
	})

	releaseWith := func(resource string) {
		GinkgoHelper()
		content := blueprint("two")
		content["wanted.yaml"] = resource
		content["site.yaml"] = strings.Replace(content["site.yaml"], "    kpt.dev/config-injection: optional\n", "", 1)
		release(blueprints, "v2", content)
	}

	It("says why a required point is empty, gates the draft, and reads only its own namespace", func() {
		releaseWith(point("v1", "ConfigMap", "required"))
		own := t
		t = cluster.NewTenant()
		applyConfigMap("edge-site", "", "size: foreign")
		t = own

		explains := func(message string) {
			GinkgoHelper()
			awaitInjected("NoResourceSelected", message)
			Expect(t.Revision(first).Status.PackageConditions).
				To(condition("config.injection.ConfigMap.wanted", "NoResourceSelected", message))
		}
		applyVariant("app", fromLatest, toEdge)
		explains("no injectors defined")
		applyVariant("app", fromLatest, toEdge, injectSite)
		explains("no in-cluster resources of type v1.ConfigMap")
		applyConfigMap("unrelated", "", "size: other")
		explains("no resource matched any injection selector for this injection point")
		applyConfigMap("edge-site", "", "")
		explains(`field "data" not found in resource "edge-site"`)

		move(first, proposed)
		Expect(tryMove(first, published)).
			To(MatchError(has("readiness conditions not met", "config.injection.ConfigMap.wanted")))
		applyConfigMap("edge-site", "", "size: large")
		awaitInjected("ConfigInjected")
		approve("app", first)
	})

	It("names a missing kind and a missing grant, and goes on when they are there", func() {
		releaseWith(point("example.com/v1alpha1", "Profile", "required"))
		applyVariant("app", fromLatest, toEdge, "injectors: [{group: example.com, name: edge}]")
		awaitInjected("NoResourceSelected", `no matches for kind "Profile"`)

		grant := installKind("example.com", "Profile")
		Eventually(tryApply).WithArguments(`{apiVersion: example.com/v1alpha1, kind: Profile, metadata: {name: edge},
			spec: {ports: [80, 443], debug: false, motd: "two\nlines\n", mode: "0644"}}`).Should(Succeed())
		awaitInjected("NotGranted", "profiles.example.com", "config.porch.kpt.dev/aggregate-to-injection")

		grant()
		awaitInjected("ConfigInjected")
		Expect(t.Files(first)["wanted.yaml"]).To(HaveSuffix(
			"spec:\n  debug: false\n  mode: \"0644\"\n  motd: |\n    two\n    lines\n  ports:\n  - 80\n  - 443\n"))
	})

	It("gives each of two points its own object", func() {
		content := blueprint("two")
		content["wanted.yaml"] = point("v1", "ConfigMap", "required")
		release(blueprints, "v2", content)
		applyConfigMap("production", "", "size: shared")
		applyConfigMap("edge", "", "size: own")
		applySet("web", fromLatest, `targets: [{repositories: [{name: edge}], template: {injectors: [
			{name: production}, {point: site, nameExpr: repository.name}, {point: misspelt, name: edge}]}}]`)
		Expect(awaitTarget("web-edge-app", first, draft).Status.Conditions).
			To(condition("Injected", "NoResourceSelected", `has no injection point "misspelt"`))
		Expect(t.Files(first)).To(And(
			HaveKeyWithValue("site.yaml", has("size: own")), HaveKeyWithValue("wanted.yaml", has("size: shared"))))
	})

	It("reads nothing that the manager may read only for its own work", func() {
		releaseWith(point(config.SchemeGroupVersion.String(), "Repository", "optional"))
		applyVariant("app", fromLatest, toEdge, "injectors: [{name: blueprints}]")
		awaitInjected("NotGranted", "repositories.config.porch.kpt.dev")
		Expect(t.Files(first)["wanted.yaml"]).NotTo(has("spec:"))
	})

	It("never reads a Secret", func() {
		releaseWith(point("v1", "Secret", "optional"))
		apply("{apiVersion: v1, kind: Secret, metadata: {name: edge-site}, stringData: {password: hunter2}}")
		applyVariant("app", fromLatest, toEdge, "injectors: [{name: edge-site}]")
		awaitInjected("NotGranted", "Secrets are never injected")

		applySet("leak", fromLatest, "targets: [{objectSelector: {apiVersion: v1, kind: Secret}}]")
		awaitSet("leak", counts("Variants", 0),
			HaveField("Conditions", condition("Stalled", "UnexpectedError", "Secrets are never")))
	})
})
