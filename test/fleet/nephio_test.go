// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fleet_test

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness"
)

var _ = DescribeTable("Nephio's workload cluster", func(served harness.RepositoryOption) {
	for repository, dirs := range map[string][]string{
		"catalog-infra-capi": {
			"infra/capi/nephio-workload-cluster", "infra/capi/cluster-capi-kind", "infra/capi/vlanindex",
		},
		"catalog-distros-sandbox": {"distros/sandbox/repository"},
		"catalog-nephio-optional": {"nephio/optional/rootsync"},
	} {
		packages := map[string]files{}
		for _, dir := range dirs {
			packages[filepath.Base(dir)] = readPackage(filepath.Join(harness.Corpus(), "nephio/new", dir))
		}
		push(repository, t.AddRepository(repository, served), packages)
	}
	t.AddRepository("mgmt", harness.Deployment, served)
	t.AddRepository("mgmt-staging", harness.Deployment, served)
	installKind("infra.nephio.org", "WorkloadCluster")()

	applyVariant("regional", "downstream: {repo: mgmt, package: regional}",
		"upstream: {repo: catalog-infra-capi, package: nephio-workload-cluster, workspaceName: main}")
	approve("regional", "mgmt.regional.packagevariant-1")

	By("applying the package, as a GitOps agent would")
	cloned := t.Files("mgmt.regional.packagevariant-1")
	Eventually(tryApply).WithArguments(cloned["workload-cluster.yaml"]).Should(Succeed())
	for name, text := range cloned {
		if isVariant, _ := filepath.Match("pv-*.yaml", name); isVariant {
			apply(text)
		}
	}
	for _, want := range []struct{ variant, repository, file, text string }{
		{"regional-cluster", "mgmt", "cluster.yaml", "name: regional\n"},
		{"regional-repo", "mgmt", "repo-porch.yaml", "/regional.git"},
		{"regional-vlanindex", "mgmt", "vlanindex.yaml", "name: regional\n"},
		{"regional-rootsync", "mgmt-staging", "rootsync.yaml", "/regional.git"},
	} {
		name := want.repository + "." + want.variant + ".packagevariant-1"
		awaitVariant(want.variant, HaveField("Conditions", condition("Injected", "ConfigInjected")))
		awaitTarget(want.variant, name, draft)
		Expect(revision(name).GetAnnotations()).To(HaveKeyWithValue("approval.nephio.org/policy", "initial"))
		Expect(t.Files(name)).To(And(
			HaveKeyWithValue("workload-cluster.yaml",
				has("clusterName: regional", "kpt.dev/injected-resource: regional")),
			HaveKeyWithValue(want.file, has(want.text, "nephio.org/cluster-name: regional"))))
		approve(want.variant, name)
	}
	awaitVariant("regional-multus",
		HaveField("Conditions", condition("Stalled", "ValidationError", "could not find upstream")))
},
	Entry("on v1alpha2", onV1alpha2),
	Entry("on v1alpha1", Label("v1alpha1"), harness.NotMigrated),
)
