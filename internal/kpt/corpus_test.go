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
