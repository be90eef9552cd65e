// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/merge"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

// A cell is one value that a package may have: a field of a resource, or with no resource a text file.
type cell struct{ file, resource, field string }

// model is a package as the values of its cells.
type model map[cell]string

var cells = func() []cell {
	resources := []cell{{"a.yaml", "p", ""}, {"a.yaml", "q", ""}, {"dir/b.yaml", "r", ""}}
	fields := []string{
		"metadata.labels.l", "spec.hostname", "spec.subdomain", "spec.containers[name=x]", "spec.containers[name=z]",
	}
	list := append(make([]cell, 0, 2+len(resources)*len(fields)), cell{file: "a.txt"}, cell{file: "b.txt"})
	for _, resource := range resources {
		for _, resource.field = range fields {
			list = append(list, resource)
		}
	}
	return list
}()

func (m model) files() content.Files {
	files := Texts{"Kptfile": Mutating(namespaceFromContext), "package-context.yaml": exampleContext}
	for group := range slices.Chunk(cells[2:], 5) {
		if !slices.ContainsFunc(group, func(c cell) bool { return m[c] != "" }) {
			continue
		}
		var text strings.Builder
		line := func(format string, c cell) {
			if m[c] != "" {
				fmt.Fprintf(&text, format, m[c])
			}
		}
		text.WriteString("---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: " + group[0].resource +
			"\n  namespace: example\n")
		line("  labels:\n    l: %s\n", group[0])
		text.WriteString("spec:\n  priority: 1 # Stays.\n")
		line("  hostname: %s\n", group[1])
		line("  subdomain: %s\n", group[2])
		text.WriteString("  containers:\n  - name: main\n")
		line("  - name: x\n    image: %s\n", group[3])
		line("  - name: z\n    image: %s\n", group[4])
		files[group[0].file] += text.String()
	}
	for _, c := range cells[:2] {
		if m[c] != "" {
			files[c.file] = m[c]
		}
	}
	return files.Files()
}

// modelOf reads a package back without the code under test.
func modelOf(g Gomega, files content.Files) model {
	m := model{}
	for _, c := range cells {
		if c.resource == "" {
			m[c] = TextOf(files, c.file)
			continue
		}
		for text := range strings.SplitSeq(TextOf(files, c.file), "---\n") {
			if strings.Contains(text, "  name: "+c.resource+"\n") {
				path := strings.Split(strings.NewReplacer("[", ".[", "]", "].image").Replace(c.field), ".")
				value, err := yaml.MustParse(text).Pipe(yaml.Lookup(path...))
				g.Expect(err).NotTo(HaveOccurred())
				if value != nil {
					m[c] = value.YNode().Value
				}
			}
		}
	}
	maps.DeleteFunc(m, func(_ cell, value string) bool { return value == "" })
	return m
}

// drawEdits returns base with some cells set or cleared, and perhaps a whole resource cleared.
func drawEdits(t *rapid.T, base model) model {
	m := maps.Clone(base)
	values := rapid.SampledFrom([]string{"", "a", "b", "null", "010"})
	maps.Copy(m, rapid.MapOf(rapid.SampledFrom(cells), values).Draw(t, "edits"))
	cleared := rapid.SampledFrom([]string{"-", "-", "-", "p", "q", "r"}).Draw(t, "cleared")
	maps.DeleteFunc(m, func(c cell, value string) bool { return value == "" || c.resource == cleared })
	return m
}

func (m model) has(resource string) bool {
	return slices.ContainsFunc(cells, func(c cell) bool { return c.resource == resource && m[c] != "" })
}

// deployed returns the model as a rendered clone, whose pipeline has changed every namespace.
func (m model) deployed(g Gomega) content.Files {
	return Rendered(g, Renderer, Cloned(g, m.files(), true))
}

func mergeModels(g Gomega, base, local, upstream model, o merge.Options) (content.Files, []merge.Conflict) {
	o.Base, o.Local, o.Upstream, o.Deployment = base.files(), local.deployed(g), upstream.files(), true
	return Upgraded(g, o)
}

func TestAnUntouchedCloneBecomesUpstream(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		base := drawEdits(t, model{})
		upstream := drawEdits(t, base)
		files, conflicts := mergeModels(g, base, base, upstream,
			merge.Options{Strategy: rapid.SampledFrom(strategies).Draw(t, "strategy")})
		g.Expect(conflicts).To(BeEmpty())
		g.Expect(ParsedYAML(g, Rendered(g, Renderer, files))).To(Equal(ParsedYAML(g, upstream.deployed(g))))
		g.Expect(modelOf(g, files)).To(Equal(upstream))
	})
}

func TestAnUnchangedUpstreamLeavesLocal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		base := drawEdits(t, model{})
		local := drawEdits(t, base)
		files, conflicts := mergeModels(g, base, local, base, merge.Options{})
		g.Expect(conflicts).To(BeEmpty())
		ExpectSame(g, files, relocked(local.deployed(g)))
	})
}

func TestEditsToDifferentFieldsBothSurvive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		base := drawEdits(t, model{})
		want := drawEdits(t, base)
		for i := 3; i < len(cells); i += 5 {
			base[cells[i]], want[cells[i]] = "a", "a" // No resource comes or goes.
		}
		local, upstream := maps.Clone(base), maps.Clone(base)
		for _, c := range cells {
			rapid.SampledFrom([]model{local, upstream}).Draw(t, "side")[c] = want[c]
		}
		files, conflicts := mergeModels(g, base, local, upstream, merge.Options{})
		g.Expect(conflicts).To(BeEmpty())
		g.Expect(modelOf(g, files)).To(Equal(want))
	})
}

func TestEveryLostEditIsReported(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		base := drawEdits(t, model{})
		local, upstream := drawEdits(t, base), drawEdits(t, base)
		o := merge.Options{
			Strategy: rapid.SampledFrom([]merge.Strategy{merge.ResourceMerge, merge.ForceDeleteReplace,
				merge.CopyMerge}).Draw(t, "strategy"),
			PreferLocal: rapid.Bool().Draw(t, "preferLocal"),
		}
		files, conflicts := mergeModels(g, base, local, upstream, o)
		got := modelOf(g, files)
		for _, c := range cells {
			reported := slices.ContainsFunc(conflicts, func(conflict merge.Conflict) bool {
				return conflict.File == c.file && strings.HasSuffix(conflict.Resource, c.resource) &&
					(conflict.Field == "" || strings.HasPrefix(conflict.Field, c.field))
			})
			if local[c] != base[c] && got[c] != local[c] {
				g.Expect(reported).To(BeTrue(), "the local edit of %v is lost", c)
				g.Expect(o.PreferLocal).To(BeFalse(), "the local edit of %v must win", c)
			}
			if upstream[c] != base[c] && got[c] != upstream[c] && (local.has(c.resource) || upstream.has(c.resource)) {
				g.Expect(reported).To(BeTrue(), "upstream's change of %v is lost", c)
			}
		}
	})
}
