// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package stream_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/stream"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

// throughStream sends a package through a ResourceList, with an edit to its text.
func throughStream(g Gomega, files content.Files, edit func(string) string) content.Files {
	encoded, err := stream.New(files).Encode()
	g.Expect(err).NotTo(HaveOccurred())
	parsed, err := stream.Parse([]byte(edit(string(encoded))))
	g.Expect(err).NotTo(HaveOccurred())
	applied, err := parsed.Apply(files)
	g.Expect(err).NotTo(HaveOccurred())
	return applied
}

func TestAStreamChangesOnlyWhatWasEdited(t *testing.T) {
	for name, text := range map[string]string{
		"crlf.yaml":     "\ufeff" + strings.ReplaceAll(ConfigMap("a", "key: before"), "\n", "\r\n"),
		"comments.yaml": "# Head.\n\n" + ConfigMap("a", "key: before # Line.") + "# Foot.\n",
		"twins.yaml":    ConfigMap("a", "key: same") + "---\n" + ConfigMap("a", "key: before"),
		"anchors.yaml":  ConfigMap("a", "one: &x shared", "two: *x", "key: before"),
		"values.yaml":   "image:\n    tag: before\n",
		"list.yaml":     "apiVersion: v1\nkind: List\nitems:\n- kind: ConfigMap\n  data:\n    key: before\n",
		"object.json": "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"ConfigMap\",\n  \"metadata\": {\n" +
			"    \"name\": \"a\"\n  },\n  \"data\": {\n    \"key\": \"before\"\n  }\n}\n",
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			pkg := Texts{"Kptfile": BareKptfile, ".krmignore": "hidden.yaml\n", "hidden.yaml": "key: before\n",
				"broken.yaml": "before: [\n", name: text}
			g.Expect(throughStream(g, pkg.Files(), strings.Clone)).To(Equal(pkg.Files()))

			edited := throughStream(g, pkg.Files(), strings.NewReplacer("before", "after").Replace)
			g.Expect(TextOf(edited, name)).To(Equal(strings.ReplaceAll(text, "before", "after")))
			edited[name] = content.File{Data: []byte(text)}
			g.Expect(edited).To(Equal(pkg.Files()))
		})
	}
}

func TestAStreamMovesAndRemovesFiles(t *testing.T) {
	g := NewWithT(t)
	pkg := Texts{"Kptfile": BareKptfile, "old.yaml": ConfigMap("a"), "README.md": "Kept"}
	moved := throughStream(g, pkg.Files(), strings.NewReplacer("old.yaml", "dir/new.yaml").Replace)
	g.Expect(moved).To(Equal(Texts{"Kptfile": BareKptfile, "dir/new.yaml": ConfigMap("a"),
		"README.md": "Kept"}.Files()))
}

func TestAStreamPlacesResourcesThatHaveNoPath(t *testing.T) {
	g := NewWithT(t)
	parsed, err := stream.Parse([]byte(ConfigMap("a") + "---\nkind: Thing\nmetadata: {namespace: team}\n"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(parsed).To(And(HaveLen(2), HaveKey("non-namespaced/a.yaml"), HaveKey("team/unnamed.yaml")))
}

func TestCorpusStream(t *testing.T) {
	EachNephioPackage(t, func(t *testing.T, _ string, files content.Files) {
		g := NewWithT(t)
		g.Expect(throughStream(g, files, strings.Clone).Equal(files)).To(BeTrue())
	})
}
