// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/merge"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

// shapes are packages that would show quadratic time. In each, every resource has the word "web:1".
var shapes = []struct {
	name  string
	sizes []int
	make  func(size int) Texts
}{
	{"files", []int{1000, 9990}, func(size int) Texts { return directories(size, Texts{}) }},
	{"subpackages", []int{500, 4990},
		func(size int) Texts { return directories(size, Texts{"Kptfile": Mutating(SetNamespace)}) }},
	{"documents", []int{1000, 9990}, func(size int) Texts {
		return Texts{"r.yaml": strings.Join(numbered(size, padded), "---\n")}
	}},
	{"keys", []int{10_000, 100_000}, func(size int) Texts {
		return Texts{
			"r.yaml": ConfigMap("big", numbered(size, func(i int) string { return fmt.Sprintf("k%d: web:1", i) })...),
		}
	}},
}

func numbered(size int, text func(i int) string) []string {
	list := make([]string, size)
	for i := range list {
		list[i] = text(i)
	}
	return list
}

// directories returns that many directories, each with a resource and the other files.
func directories(size int, each Texts) Texts {
	files := Texts{}
	for i := range size {
		each["r.yaml"] = padded(i)
		for name, text := range each {
			files[fmt.Sprintf("d%d/%s", i, name)] = text
		}
	}
	return files
}

// padded returns a Deployment of about 800 bytes.
func padded(i int) string {
	return strings.Replace(Deployment, "name: web", fmt.Sprint("name: web-", i), 1) + "        args: [" +
		strings.Repeat("x", 480) + "]\n"
}

func replaceEverywhere(files content.Files, old, text string) content.Files {
	changed := content.Files{}
	for name, file := range files {
		changed[name] = content.File{Data: []byte(strings.ReplaceAll(string(file.Data), old, text))}
	}
	return changed
}

func BenchmarkPackage(b *testing.B) {
	for _, shape := range shapes {
		for _, size := range shape.sizes {
			b.Run(fmt.Sprintf("%s=%d", shape.name, size), func(b *testing.B) {
				g := NewWithT(b)
				base := shape.make(size)
				base["Kptfile"] = Mutating(SetNamespace)
				o := merge.Options{Base: base.Files(), Upstream: replaceEverywhere(base.Files(), "web:1", "web:2")}
				clone := Cloned(g, o.Base, false)
				o.Local = Rendered(g, Renderer, clone)
				measure := func(name string, do func()) {
					b.Run(name, func(b *testing.B) {
						b.SetBytes(o.Base.Size())
						for b.Loop() {
							do()
						}
					})
				}
				measure("clone", func() { Cloned(g, o.Base, false) })
				measure("render", func() { Rendered(g, Renderer, clone) })
				measure("upgrade", func() { Upgraded(g, o) })
			})
		}
	}
}
