// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpttest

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
	"github.com/porch-operator/porch/internal/content/krm"
)

func Corpus(t *testing.T, dir string) string {
	root := os.Getenv("PORCH_CORPUS")
	if root == "" {
		t.Skip("PORCH_CORPUS is not set")
	}
	return filepath.Join(root, dir)
}

func ReadDir(g Gomega, dir string) content.Files {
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

// ParsedYAML reads the documents of each YAML file without the code under test.
func ParsedYAML(g Gomega, files content.Files) map[string][]any {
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

// EachNephioPackage runs test on the packages of a catalog whose functions are all builtin.
func EachNephioPackage(t *testing.T, test func(t *testing.T, name string, files content.Files)) {
	catalog := ReadDir(NewWithT(t), Corpus(t, "nephio/new"))
	NewWithT(t).Expect(catalog).NotTo(BeEmpty())
	for _, name := range catalog.Paths() {
		if path.Base(name) == krm.KptfileName && !bytes.Contains(catalog[name].Data, []byte("docker.io/nephio/")) {
			dir := path.Dir(name)
			t.Run(dir, func(t *testing.T) { test(t, dir, catalog.Sub(dir)) })
		}
	}
}
