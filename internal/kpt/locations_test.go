// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt"
)

func TestWithoutLocations(t *testing.T) {
	const (
		head = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name:   a # odd\n"
		four = "    config.kubernetes.io/index: '0'\n    config.kubernetes.io/path: a.yaml\n" +
			"    internal.config.kubernetes.io/index: '0'\n    internal.config.kubernetes.io/path: a.yaml\n"
		own    = "    config.kubernetes.io/local-config: \"true\"\n"
		marked = head + "  annotations:\n" + four
		json   = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"%s}}`
	)
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	list := func(item string) string {
		indented := strings.ReplaceAll(strings.TrimSpace(item), "\n", "\n  ")
		return "apiVersion: v1\nkind: List\nitems:\n- " + indented + "\n"
	}
	changed := map[string][2]string{
		"only.yaml":    {marked + "data: {a:  b}\n", head + "data: {a:  b}\n"},
		"others.yaml":  {marked + own, head + "  annotations:\n" + own},
		"second.yml":   {head + "---\n" + marked, head + "---\n" + head},
		"windows.yaml": {windows(marked), windows(head)},
		"list.yaml":    {list(marked), list(head)},
		"sub/Kptfile":  {marked, head},
	}
	kept := map[string]string{
		".krmignore":   "hidden.yaml\n",
		"hidden.yaml":  marked,
		"README.md":    marked,
		"broken.yaml":  marked + "\t[",
		"mention.yaml": head + "data:\n    config.kubernetes.io/path:   text",
		"empty.yaml":   head + "  annotations: {}\n",
	}
	sent := content.Files{}
	for name, texts := range changed {
		sent[name] = content.File{Data: []byte(texts[0]), Mode: content.Executable}
	}
	for name, text := range kept {
		sent[name] = content.File{Data: []byte(text)}
	}
	sent["a.json"] = content.File{Data: fmt.Appendf(nil, json, `,"annotations":{"config.kubernetes.io/index":"0"}`)}

	g, stored := NewWithT(t), kpt.WithoutLocations(sent)
	g.Expect(stored["a.json"].Data).To(MatchJSON(fmt.Sprintf(json, "")))
	for name, texts := range changed {
		g.Expect(string(stored[name].Data)).To(Equal(texts[1]), name)
		g.Expect(stored[name].Mode).To(Equal(content.Executable))
		g.Expect(string(sent[name].Data)).To(Equal(texts[0]), "the argument stays as it is")
	}
	for name, text := range kept {
		g.Expect(string(stored[name].Data)).To(Equal(text), name)
	}
}
