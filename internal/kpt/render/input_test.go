// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render_test

import (
	"testing"

	. "github.com/onsi/gomega"

	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestAYAMLErrorShowsItsLine(t *testing.T) {
	head := ConfigMap("a")
	for text, want := range map[string]string{
		"a: b: c\n":              `line 1: mapping values are not allowed in this context: "a: b: c"`,
		"\ta: b\n":               `line 1: a tab in the indentation; indent with spaces: "\ta: b"`,
		head + "data:\n\tk: v\n": `line 6: a tab in the indentation`,
		CRLF(head + "\tnamespace: b\n"): `line 5: a tab in the indentation; indent with spaces: ` +
			`"\tnamespace: b"`,
		head + "---\n" + head + " x: y\n":       `line 10: did not find expected key: " x: y"`,
		head + "data: *none\nb: c\n":            `line 5: unknown anchor`,
		head + "data: 'open\nb: c\n":            `line 5: found unexpected end of stream: "data: 'open"`,
		head + "data: [a,\n  b]\nx: [1\ny: 2\n": `line 7: did not find expected ',' or ']'`,
		head + "data: \x01\nb: c\n":             `line 5: control characters`,
	} {
		g := NewWithT(t)
		failure := Render(g, Renderer, Texts{"Kptfile": BareKptfile, "a.yaml": text}.Files()).Failure
		g.Expect(failure).To(MatchError(And(HavePrefix("a.yaml: "), ContainSubstring(want))), text)
	}
}

func TestAYAMLErrorQuotesNoSecret(t *testing.T) {
	g := NewWithT(t)
	files := Texts{"Kptfile": BareKptfile, "a.yaml": "stringData:\n\tpassword: hunter2\nkind: Secret\n"}.Files()
	g.Expect(Render(g, Renderer, files).Failure).
		To(MatchError(And(ContainSubstring("line 2"), Not(ContainSubstring("hunter2")))))
}

func TestAKustomizationNeedsNoType(t *testing.T) {
	for name, text := range map[string]string{
		"kustomization.yaml":     "resources:\n- a.yaml\n",
		"dir/kustomization.yml":  "\uFEFF" + CRLF("kind: Kustomization\nresources: [a.yaml]\n"),
		"dir/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1beta1\nresources: [a.yaml]\n",
	} {
		g := NewWithT(t)
		files := Texts{"Kptfile": Mutating(SetNamespace), "a.yaml": ConfigMap("a"), name: text}.Files()
		g.Expect(TextOf(Rendered(g, Renderer, Cloned(g, files, true)), name)).To(Equal(text))
	}
}
