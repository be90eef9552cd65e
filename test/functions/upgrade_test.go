// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build linux

package functions_test

import (
	"fmt"
	"strings"

	image "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
	fn "github.com/porch-operator/porch/test/harness/testfunction"
)

var _ = Describe("An upgrade", func() {
	It("takes what a pod function wrote for no edit, and fails if the function does", func() {
		const v1, v2, parent = "repo.base.v1", "repo.base.v2", "repo.parent.v1"
		t := cluster.NewTenant()
		remote := t.AddRepository("repo")
		// The blueprints are committed with git, so only their clones have the function's output.
		work := remote.Clone()
		for i, value := range []string{"PLACEHOLDER", "PLACEHOLDER-2"} {
			blueprint := fn.Package(fn.Step(push("upgraded:v1"), "mutate"), "")
			work.Commit("Publish by hand", map[string]string{
				"base/Kptfile": blueprint["Kptfile"],
				"base/cm.yaml": strings.Replace(fn.ConfigMap, "PLACEHOLDER", value, 1),
			})
			work.Push("HEAD:refs/heads/main")
			work.Push(fmt.Sprint("HEAD:refs/tags/base/v", i+1))
		}
		t.Sync("repo")
		t.Ready(v2)
		t.Release("repo.site.v1", harness.CloneOf(v1), nil)
		Expect(t.Files("repo.site.v1")["cm.yaml"]).To(ContainSubstring(fn.Filled))
		upgrade := func(name string, strategy api.PackageMergeStrategy) string {
			source := harness.UpgradeOf("repo.site.v1", v2)
			source.Upgrade.Strategy = strategy
			Expect(t.Client.Create(t.Ctx, t.NewDraft(name, source))).To(Succeed())
			return name
		}
		expectUpgraded := func(name, file string) {
			GinkgoHelper()
			Expect(t.Ready(name).Status.MergeConflicts).To(BeEmpty())
			Expect(t.Files(name)[file]).To(ContainSubstring("value: filled-2"))
		}
		expectUpgraded(upgrade("repo.site.merged", api.ResourceMerge), "cm.yaml")
		expectUpgraded(upgrade("repo.site.forward", api.FastForward), "cm.yaml")

		By("upgrading a subpackage")
		t.Draft(parent, harness.Init())
		for _, operation := range []string{
			fmt.Sprintf(`"cloneFrom":{"upstreamRef":{"name":%q}}`, v1),
			fmt.Sprintf(`"cloneFrom":null,"upgrade":{"strategy":"fast-forward","newUpstream":{"name":%q},`+
				`"currentPackage":{"name":%q}}`, v2, parent),
		} {
			patch := `{"spec":{"subpackageOperation":{"subpackageDir":"sub",` + operation + `}}}`
			Expect(t.PatchRevision(parent, patch)).To(Succeed())
			t.Ready(parent)
		}
		expectUpgraded(parent, "sub/cm.yaml")

		By("moving the image's tag to a program that fails")
		images.Push("fn/upgraded:v1", image.Config{Entrypoint: []string{"/bin/false"}})
		Expect(t.NotReady(upgrade("repo.site.broken", api.ResourceMerge), api.ReasonFailed)).
			To(And(ContainSubstring("pipeline must run"), ContainSubstring("upgraded:v1")))
	})
})
