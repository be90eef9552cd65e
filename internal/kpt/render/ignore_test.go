// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render_test

import (
	"testing"

	. "github.com/onsi/gomega"

	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestKrmignoreAsEditorsSaveIt(t *testing.T) {
	for name, rules := range map[string]string{"CR": "# c\ra*\r", "UTF-16": "\xff\xfea\x00*\x00\r\x00\n\x00"} {
		files := Texts{
			"Kptfile": Mutating("{image: f}"), ".krmignore": rules, "a.yaml": ConfigMap("a"), "b.yaml": ConfigMap("b"),
		}
		NewWithT(t).Expect(calls(NewWithT(t), files)).To(Equal([]string{"f: b@b.yaml"}), name)
	}
}

func TestRenderHonoursKrmignore(t *testing.T) {
	g := NewWithT(t)
	g.Expect(calls(g, Texts{
		"Kptfile":        Mutating("{image: f, configPath: x/config.skip.yaml}"),
		".krmignore":     "\uFEFF" + CRLF("chart/\n# c\n*.skip.yaml\n!keep.skip.yaml\n/top.yaml\ndocs/**/b.yaml\n"),
		"x/chart/t.yaml": "{{ broken", "x/config.skip.yaml": ConfigMap("config"), "keep.skip.yaml": ConfigMap("keep"),
		"top.yaml": "no", "x/top.yaml": ConfigMap("top"), "docs/a/b.yaml": "no",
		"db/Kptfile": BareKptfile, "db/d.skip.yaml": ConfigMap("d"),
	})).To(Equal([]string{"f: keep@keep.skip.yaml top@x/top.yaml d@d.skip.yaml"}))
}

func TestKrmignoreHidesWhatGitWould(t *testing.T) {
	for rules, hidden := range map[string]string{
		"*.yaml\n!a/\n": "a/b.yaml", "[!K]*.yaml\n": "b.yaml", "**/a/b.yaml\n": "a/a/b.yaml",
	} {
		g := NewWithT(t)
		files := Texts{"Kptfile": BareKptfile, ".krmignore": rules, hidden: "{{ broken"}.Files()
		g.Expect(Render(g, Renderer, files).Failure).NotTo(HaveOccurred(), rules)
	}
}
