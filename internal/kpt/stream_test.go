// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt"
)

// throughStream sends a package through a ResourceList, with an edit to its text.
func throughStream(g Gomega, files content.Files, edit func(string) string) content.Files {
	encoded, err := kpt.NewStream(files).Encode()
	g.Expect(err).NotTo(HaveOccurred())
	stream, err := kpt.ParseStream([]byte(edit(string(encoded))))
	g.Expect(err).NotTo(HaveOccurred())
	applied, err := stream.Apply(files)
	g.Expect(err).NotTo(HaveOccurred())
	return applied
}

func TestAStreamChangesOnlyWhatWasEdited(t *testing.T) {
	for name, text := range map[string]string{
		"crlf.yaml":     "\ufeff" + strings.ReplaceAll(configMap("a", "key: before"), "\n", "\r\n"),
		"comments.yaml": "# Head.\n\n" + configMap("a", "key: before # Line.") + "# Foot.\n",
		"twins.yaml":    configMap("a", "key: same") + "---\n" + configMap("a", "key: before"),
		"anchors.yaml":  configMap("a", "one: &x shared", "two: *x", "key: before"),
		"values.yaml":   "image:\n    tag: before\n",
		"list.yaml":     "apiVersion: v1\nkind: List\nitems:\n- kind: ConfigMap\n  data:\n    key: before\n",
		"object.json":   "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"ConfigMap\",\n  \"metadata\": {\n    \"name\": \"a\"\n  },\n  \"data\": {\n    \"key\": \"before\"\n  }\n}\n",
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			pkg := texts{"Kptfile": bareKptfile, ".krmignore": "hidden.yaml\n", "hidden.yaml": "key: before\n", "broken.yaml": "before: [\n", name: text}
			g.Expect(throughStream(g, pkg.files(), strings.Clone)).To(Equal(pkg.files()))

			edited := throughStream(g, pkg.files(), strings.NewReplacer("before", "after").Replace)
			g.Expect(textOf(edited, name)).To(Equal(strings.ReplaceAll(text, "before", "after")))
			edited[name] = content.File{Data: []byte(text)}
			g.Expect(edited).To(Equal(pkg.files()))
		})
	}
}

func TestAStreamMovesAndRemovesFiles(t *testing.T) {
	g := NewWithT(t)
	pkg := texts{"Kptfile": bareKptfile, "old.yaml": configMap("a"), "README.md": "Kept"}
	moved := throughStream(g, pkg.files(), strings.NewReplacer("old.yaml", "dir/new.yaml").Replace)
	g.Expect(moved).To(Equal(texts{"Kptfile": bareKptfile, "dir/new.yaml": configMap("a"), "README.md": "Kept"}.files()))
}

func TestAStreamPlacesResourcesThatHaveNoPath(t *testing.T) {
	g := NewWithT(t)
	stream, err := kpt.ParseStream([]byte(configMap("a") + "---\nkind: Thing\nmetadata: {namespace: team}\n"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(stream).To(And(HaveLen(2), HaveKey("non-namespaced/a.yaml"), HaveKey("team/unnamed.yaml")))
}

func TestCorpusStream(t *testing.T) {
	eachNephioPackage(t, func(t *testing.T, _ string, files content.Files) {
		g := NewWithT(t)
		g.Expect(throughStream(g, files, strings.Clone).Equal(files)).To(BeTrue())
	})
}
