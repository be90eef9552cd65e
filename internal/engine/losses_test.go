// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/test/harness/kpttest"
)

func TestAFunctionsErrorBlocksUntilItGoesOrWasPublished(t *testing.T) {
	w := newWorld(t)
	unconfigured := texts{"Kptfile": kpttest.Mutating("{image: 'set-namespace:v0.4.5'}")}
	w.draft("v1", fresh(), unconfigured)
	w.Expect(w.describe("v1").Findings).To(ConsistOf(HaveField("Kind", finding.FunctionError)))
	w.Expect(w.approve("v1")).To(refusedAs(rulebook.OpenFindings, "set-namespace"))

	w.push("v1", "ann", texts{"Kptfile": kpttest.Mutating(kpttest.SetNamespace)})
	w.Expect(w.describe("v1").Findings).To(BeEmpty())

	w.push("v1", "ann", unconfigured)
	w.acceptAll("v1")
	w.Expect(w.approve("v1")).To(Succeed())
	for name, source := range map[string]*engine.Source{"v2": copyOf("v1"), "site.v1": cloneOf("v1")} {
		w.draft(name, source, texts{"notes.txt": "x"})
		w.Expect(w.describe(name).OpenFindings).To(BeZero(), name)
	}
	w.push("v2", "ann", texts{"db/Kptfile": unconfigured["Kptfile"]})
	w.Expect(w.describe("v2").Findings).To(ConsistOf(HaveField("File", "db/Kptfile")))
}

func TestWhatAFailedRenderOverwritesIsAFinding(t *testing.T) {
	w := newWorld(t)
	const output = "generated/app/configmap_app.yaml"
	w.draft("v1", fresh(), texts{
		"Kptfile": kpttest.Annotated(kpttest.Mutating("{image: render-helm-chart, configMap: {name: app}}",
			kpttest.RunScript),
			"kpt.dev/save-on-render-failure"),
		".krmignore": "charts/\n", "script.yaml": kpttest.Script("pass"),
		"charts/app/Chart.yaml":         "apiVersion: v2\nname: app\nversion: 1.0.0\n",
		"charts/app/templates/app.yaml": kpttest.ConfigMap("app", "size: small"),
	})
	files := kpttest.Edit(kpttest.Edit(w.files("v1"), output, "small", "large"), "script.yaml", "pass",
		"fail('not yet')")
	w.Expect(w.engine.Edit(t.Context(), w.repo, w.get("v1"), engine.Push{Files: files, User: "ann"})).NotTo(BeZero())
	w.ask("v1", engine.Request{To: store.Draft, Render: engine.RenderIfNew, StoreFailedRender: true})
	w.Expect(w.text("v1", output)).To(ContainSubstring("size: small"))

	w.push("v1", "ann", texts{"script.yaml": kpttest.Script("pass")})
	w.Expect(w.describe("v1").Findings).
		To(ConsistOf(And(HaveField("Kind", finding.LostEdit), HaveField("Field", "data.size"))))
}
