// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt"
)

func corpus(t *testing.T, dir string) string {
	root := os.Getenv("PORCH_CORPUS")
	if root == "" {
		t.Skip("PORCH_CORPUS is not set")
	}
	return filepath.Join(root, dir)
}

func readDir(g Gomega, dir string) content.Files {
	files := content.Files{}
	g.Expect(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = content.File{Data: data}
		return err
	})).To(Succeed())
	return files
}

// parsedYAML reads the documents of each YAML file without the code under test.
func parsedYAML(g Gomega, files content.Files) map[string][]any {
	parsed := map[string][]any{}
	for name, file := range files {
		if ext := path.Ext(name); ext != ".yaml" && ext != ".yml" {
			continue
		}
		decoder := yaml.NewDecoder(bytes.NewReader(file.Data))
		for {
			var doc any
			err := decoder.Decode(&doc)
			if errors.Is(err, io.EOF) {
				break
			}
			g.Expect(err).NotTo(HaveOccurred(), name)
			if doc != nil {
				parsed[name] = append(parsed[name], doc)
			}
		}
	}
	return parsed
}

func TestCorpusRender(t *testing.T) {
	for _, group := range []string{"render", "functions"} {
		cases, err := filepath.Glob(corpus(t, group+"/*/input"))
		NewWithT(t).Expect(cases, err).NotTo(BeEmpty())
		for _, input := range cases {
			dir := filepath.Dir(input)
			t.Run(group+"/"+filepath.Base(dir), func(t *testing.T) {
				g := NewWithT(t)
				files := readDir(g, input)
				rendering := render(g, renderer, files)
				if _, err := os.Stat(filepath.Join(dir, "must-fail")); err == nil {
					g.Expect(rendering.Failure).To(HaveOccurred())
					g.Expect(kpt.SameButStatus(files, rendering.Files)).To(BeTrue())
					t.Log(rendering.Failure)
					return
				}
				g.Expect(rendering.Failure).NotTo(HaveOccurred())
				g.Expect(parsedYAML(g, rendering.Files)).To(BeComparableTo(parsedYAML(g, readDir(g, filepath.Join(dir, "expected")))))
			})
		}
	}
}

// eachNephioPackage runs test on the packages of a catalog whose functions are all builtin.
func eachNephioPackage(t *testing.T, test func(t *testing.T, name string, files content.Files)) {
	catalog := readDir(NewWithT(t), corpus(t, "nephio/new"))
	NewWithT(t).Expect(catalog).NotTo(BeEmpty())
	for _, name := range catalog.Paths() {
		if path.Base(name) == kpt.KptfileName && !bytes.Contains(catalog[name].Data, []byte("docker.io/nephio/")) {
			dir := path.Dir(name)
			t.Run(dir, func(t *testing.T) { test(t, dir, catalog.Sub(dir)) })
		}
	}
}

func TestCorpusClone(t *testing.T) {
	eachNephioPackage(t, func(t *testing.T, _ string, blueprint content.Files) {
		g := NewWithT(t)
		for _, deployment := range []bool{false, true} {
			first := rendered(g, renderer, cloned(g, blueprint, deployment))
			g.Expect(kpt.SameButStatus(first, rendered(g, renderer, first))).To(BeTrue(), "a second render changes nothing")
		}
	})
}

// TestCorpusUpgrade upgrades a clone of each old package, untouched and edited.
// The result must be what a clone of the new package gives with the same edits.
func TestCorpusUpgrade(t *testing.T) {
	old := readDir(NewWithT(t), corpus(t, "nephio/old"))
	eachNephioPackage(t, func(t *testing.T, name string, upstream content.Files) {
		g := NewWithT(t)
		if len(old.Sub(name)) == 0 {
			t.Skip("the package has no old revision")
		}
		base, upstream := rendered(g, renderer, old.Sub(name)), rendered(g, renderer, upstream)
		for _, deployment := range []bool{false, true} {
			local, want := rendered(g, renderer, cloned(g, base, deployment)), rendered(g, renderer, cloned(g, upstream, deployment))
			for _, strategy := range strategies {
				files, conflicts := upgraded(g, kpt.UpgradeOptions{Base: base, Upstream: upstream, Local: local, Strategy: strategy, Deployment: deployment})
				g.Expect(conflicts).To(BeEmpty())
				g.Expect(parsedYAML(g, rendered(g, renderer, files))).To(BeComparableTo(parsedYAML(g, want)), "%s", strategy)
			}

			annotate := annotateShared(local, want)
			files, conflicts := upgraded(g, kpt.UpgradeOptions{Base: base, Upstream: upstream, Local: rendered(g, renderer, annotate(local)), Deployment: deployment})
			g.Expect(conflicts).To(BeEmpty())
			files, want = rendered(g, renderer, files), rendered(g, renderer, annotate(want))
			g.Expect(files.Paths()).To(Equal(want.Paths()))
			g.Expect(parsedYAML(g, files)).To(BeComparableTo(parsedYAML(g, want)))
			g.Expect(files["README.md"]).To(Equal(want["README.md"]))
		}
	})
}

var mergeKeyLine = regexp.MustCompile(`(?m)^( +)internal.kpt.dev/upstream-identifier: .*\n`)

// annotateShared returns an edit that annotates every resource that both packages have in the same file.
func annotateShared(a, b content.Files) change {
	return func(files content.Files) content.Files {
		for name, file := range files {
			file.Data = mergeKeyLine.ReplaceAllFunc(file.Data, func(line []byte) []byte {
				key := append(bytes.Clone(bytes.TrimSpace(line)), '\n')
				if !bytes.Contains(a[name].Data, key) || !bytes.Contains(b[name].Data, key) {
					return line
				}
				return mergeKeyLine.ReplaceAll(line, []byte("${0}${1}example.com/owner: us\n"))
			})
			files = with(files, name, file)
		}
		return files
	}
}
