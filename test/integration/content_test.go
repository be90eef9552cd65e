// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

var _ = Describe("Content", func() {
	binaries := map[string][]byte{
		"logo.png": []byte("\x89PNG\r\n\x1a\n\x00\xff"), "chart.tgz": []byte("\x1f\x8b\x08\x00\xfe"),
	}
	modes := map[string]porchv1alpha1.FileMode{"run.sh": "executable", "link.yaml": "symlink"}
	texts := files{"run.sh": "#!/bin/sh\n", "link.yaml": "../outside"}

	sentThroughTheAPI := func(harness.Remote) {
		t.Draft("blueprints.app.v1", harness.Init())
		update := t.Resources("blueprints.app.v1")
		maps.Copy(update.Spec.Resources, texts)
		update.Spec.BinaryResources, update.Spec.FileModes = binaries, modes
		Expect(t.Client.Update(t.Ctx, update)).To(Succeed())
		t.Ready("blueprints.app.v1")
		t.Publish("blueprints.app.v1")
	}
	committedWithGit := func(remote harness.Remote) {
		work := remote.Clone()
		dir := filepath.Join(work.Dir, "app")
		Expect(os.Mkdir(dir, 0o750)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, "run.sh"), []byte(texts["run.sh"]), 0o755)).To(Succeed())
		Expect(os.Symlink(texts["link.yaml"], filepath.Join(dir, "link.yaml"))).To(Succeed())
		work.Commit("Add", files{"app/Kptfile": kptfile("app"), "app/logo.png": string(binaries["logo.png"]),
			"app/chart.tgz": string(binaries["chart.tgz"])})
		work.Push("HEAD:main", "HEAD:refs/tags/app/v1")
		t.Sync("blueprints")
	}

	DescribeTable("keeps binaries, executables and symlinks through read, copy, clone, edit, upgrade and publish",
		func(add func(harness.Remote)) {
			add(t.AddRepository("blueprints"))
			sites := t.AddRepository("sites", harness.Deployment)
			t.Release("blueprints.app.v2", harness.CopyOf("blueprints.app.v1"), files{"new.txt": "new"})
			t.Draft("sites.shop.v1", harness.CloneOf("blueprints.app.v1"))

			By("editing as a client that knows only spec.resources")
			update := t.Resources("sites.shop.v1")
			update.Spec.BinaryResources, update.Spec.FileModes, update.Spec.Resources["local.txt"] = nil, nil, "local"
			Expect(t.Client.Update(t.Ctx, update)).To(Succeed())
			t.Ready("sites.shop.v1")
			t.Publish("sites.shop.v1")
			t.Release("sites.shop.v2", harness.UpgradeOf("sites.shop.v1", "blueprints.app.v2"), nil)

			for _, name := range []string{"blueprints.app.v1", "blueprints.app.v2", "sites.shop.v1", "sites.shop.v2"} {
				Expect(t.Resources(name).Spec).
					To(And(HaveField("BinaryResources", binaries), HaveField("FileModes", modes),
						HaveField("Resources", HaveKeyWithValue("link.yaml", "../outside"))), name)
			}
			Expect(sites.Git("ls-tree", "--format=%(objectmode) %(path)", "shop/v2:shop")).
				To(containAll("100755 run.sh", "120000 link.yaml", "100644 logo.png", "local.txt", "new.txt"))
		},
		Entry("sent through the API", sentThroughTheAPI),
		Entry("committed with git", committedWithGit),
	)

	It("keeps files byte for byte until a function changes them, and then renders them", func() {
		const name = "repo.app.v1"
		saved := files{
			"crlf.yaml":    strings.ReplaceAll(configMap("crlf", "a"), "\n", "\r\n"),
			"bom.yaml":     "\ufeff" + configMap("bom", "a"),
			"wide.yaml":    strings.ReplaceAll(configMap("wide", `"010"`), "  ", "    "),
			"flow.yaml":    "{apiVersion: v1, kind: ConfigMap, metadata: {name: flow, namespace: example}}\n",
			"anchors.yaml": configMap("anchors", "&a one") + "  again: *a\n",
			"comment.yaml": "# Nothing here yet, not even a line break.",
			"empty.yaml":   "",
		}
		t.AddRepository("repo")
		t.Draft(name, harness.Init())
		t.Edit(name, saved)
		t.Edit(name, files{"Kptfile": "# Ours.\n" + kptfile("app", setNamespace("example"))})
		rendered := t.Files(name)
		for path, text := range saved {
			Expect(rendered).To(HaveKeyWithValue(path, text))
		}

		t.Edit(name, files{"Kptfile": strings.Replace(rendered["Kptfile"], "namespace: example", "namespace: shop", 1)})
		rendered = t.Files(name)
		for path, text := range saved {
			Expect(rendered).
				To(HaveKeyWithValue(path, strings.Replace(text, "namespace: example", "namespace: shop", 1)))
		}
		Expect(rendered["Kptfile"]).To(HavePrefix("# Ours.\n"))
	})

	It("clones, edits, renders and pushes a package of 8 MB", func() {
		large := files{"Kptfile": kptfile("app", setNamespace("example"))}
		for i := range 16 {
			large[fmt.Sprint(i, ".yaml")] = configMap(fmt.Sprint("cm", i), strings.Repeat("x", 1<<19))
		}
		remote := t.AddRepository("repo")
		t.Release("repo.app.v1", harness.Init(), large)
		revision := t.Release("repo.shop.v1", harness.CloneOf("repo.app.v1"), files{
			"Kptfile": kptfile("shop", setNamespace("shop")),
		})
		Expect(revision.Status.ResourcesSizeBytes).To(BeNumerically(">", 8<<20))
		Expect(strings.Fields(remote.Git("grep", "-l", "^  namespace: shop", "shop/v1"))).To(HaveLen(16))
	})
})
