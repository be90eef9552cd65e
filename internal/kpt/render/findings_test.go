// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/render"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

// reporting returns a renderer whose every function passes with these results.
func reporting(results ...function.Result) render.Renderer {
	return render.Renderer{Runtime: runtimeFunc(func(call function.Call) (function.Output, error) {
		return function.Output{Items: call.Items, Results: results}, nil
	})}
}

func TestAnErrorFromAFunctionThatPassesIsAFinding(t *testing.T) {
	g := NewWithT(t)
	r := reporting(
		function.Result{Severity: function.SeverityWarning, Message: "odd"},
		function.Result{
			Severity: function.SeverityError, Message: "too small", File: &function.File{Path: "a.yaml"},
			ResourceRef: &function.ResourceRef{Kind: "ConfigMap", Namespace: "site", Name: "a"},
			Field:       &function.Field{Path: "data.size"},
		},
	)
	files := Texts{"Kptfile": BareKptfile,
		"db/Kptfile": BareKptfile + "pipeline:\n  validators:\n  - image: size:v1\n"}.Files()
	first := Render(g, r, files)
	g.Expect(first.Failure).NotTo(HaveOccurred())
	g.Expect(first.Findings).To(ConsistOf(And(
		HaveField("Kind", finding.FunctionError),
		HaveField("String()", HavePrefix("db/a.yaml: ConfigMap/a: data.size: size reported an error")),
		HaveField("Message", ContainSubstring("too small")),
	)))
	again := Render(g, r, Edit(first.Files, "db/Kptfile", "size:v1", "size:v2"))
	g.Expect(again.Findings).To(ConsistOf(HaveField("ID()", first.Findings[0].ID())))
}

func TestSeveralNamespacesAreAFinding(t *testing.T) {
	g := NewWithT(t)
	files := Texts{
		"Kptfile": Mutating("{image: 'set-namespace:v0.4.5', configMap: {namespace: prod}}"),
		"a.yaml":  ConfigMap("a") + "  namespace: one\n", "b.yaml": ConfigMap("b") + "  namespace: two\n",
	}.Files()
	g.Expect(Render(g, Renderer, Cloned(g, files, false)).Findings).
		To(ConsistOf(HaveField("Kind", finding.FunctionError)))
	g.Expect(Render(g, Renderer, Cloned(g, Edit(files, "b.yaml", "two", "one"), false)).Findings).To(BeEmpty())
}

func TestAFindingShowsNoSecret(t *testing.T) {
	g := NewWithT(t)
	r := reporting(function.Result{Severity: function.SeverityError, Message: "hunter2 (aHVudGVyMg==) is weak"})
	secret := "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\ndata:\n  password: aHVudGVyMg==\n"
	g.Expect(Render(g, r, Texts{"Kptfile": Mutating("{image: f}"), "db.yaml": secret}.Files()).Findings).
		To(ConsistOf(HaveField("Message", ContainSubstring(": (hidden) ((hidden)) is weak"))))
}
