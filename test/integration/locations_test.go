// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

var _ = Describe("A content update", func() {
	It("leaves a client's path and index annotations out of Git, on both APIs", func() {
		remotes := map[string]harness.Remote{"old": t.AddRepository("old", harness.NotMigrated)}
		remotes["new"] = t.AddRepository("new")
		t.Draft("new.app.v1", harness.Init())
		Expect(t.Client.Create(t.Ctx, &porchv1alpha1.PackageRevision{
			ObjectMeta: t.Meta(""),
			Spec: porchv1alpha1.PackageRevisionSpec{
				RepositoryName: "old", PackageName: "app", WorkspaceName: "v1",
			},
		})).To(Succeed())
		plain := configMap("a", "one")
		marked := strings.Replace(plain, "data:\n  value", "  annotations:\n    config.kubernetes.io/path: a.yaml\n"+
			"    internal.config.kubernetes.io/index: '0'\ndata:\n  value", 1)
		for name, remote := range remotes {
			Expect(t.Push(name+".app.v1", files{"a.yaml": marked})).To(Succeed())
			Expect(t.Files(name + ".app.v1")).To(HaveKeyWithValue("a.yaml", plain))
			Expect(remote.Git("log", "--all", "--patch")).NotTo(ContainSubstring("kubernetes.io/path"))
		}
	})
})
