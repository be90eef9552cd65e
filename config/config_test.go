// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// installable returns the default install, the additions to it, and every overlay on it.
func installable(g Gomega) []string {
	dirs := []string{"default", "prometheus", "shards"}
	files, err := filepath.Glob("*/kustomization.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	for _, file := range files {
		text, err := os.ReadFile(file)
		g.Expect(err).NotTo(HaveOccurred())
		if dir := filepath.Dir(file); dir != "manifests" && strings.Contains(string(text), "- ../default\n") {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func TestEveryInstallCanBeMovedAndRemoved(t *testing.T) {
	for _, dir := range installable(NewWithT(t)) {
		t.Run(dir, func(t *testing.T) {
			g := NewWithT(t)
			built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), dir)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(built.Resources()).NotTo(BeEmpty())
			for _, object := range built.Resources() {
				id := object.CurId()
				g.Expect(object.GetLabels()).To(HaveKeyWithValue("app.kubernetes.io/part-of", "porch-operator"),
					"hack/uninstall.sh would miss %s", id)
				if !id.IsClusterScoped() {
					g.Expect(id.Namespace).To(BeElementOf("porch-system", "porch-fn-system"), "%s", id)
				}
				for line := range strings.Lines(object.MustYaml()) {
					if strings.Contains(line, "porch-system") {
						g.Expect(line).
							To(HaveSuffix(": porch-system\n"), "NAMESPACE would not reach this line of %s", id)
					}
				}
			}
		})
	}
}
