// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge_test

import (
	"context"
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt"
	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/internal/kpt/render"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestWhatOnlyThePipelineSetIsNoConflict(t *testing.T) {
	const prefix = "{image: ensure-name-substring, configMap: {prepend: dev-}}"
	const mirror = "{image: set-image, configMap: {name: cache, newName: mirror/cache}}"
	added := ConfigMap("new\n  namespace: example", "k: v")
	withCache := replacing("app.yaml", "proxy:1\n", "proxy:1\n      - name: cache\n        image: cache:1\n")
	for name, c := range map[string]struct {
		step            string
		local, upstream Change
		conflicts       []string
	}{
		"a namespace":     {SetNamespace, writing("new.yaml", added), writing("new.yaml", added), nil},
		"in another file": {SetNamespace, writing("mine.yaml", added), writing("new.yaml", added), nil},
		"a name":          {prefix, writing("new.yaml", added), writing("new.yaml", added), nil},
		"a new container": {mirror, withCache, withCache, nil},
		"beside a real one": {SetNamespace, writing("new.yaml", ConfigMap("new", "k: mine")),
			writing("new.yaml", added), []string{"data.k"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			base := Texts{"Kptfile": Mutating(c.step), "app.yaml": Deployment}.Files()
			files, conflicts := Upgraded(g, merge.Options{
				Base: base, Local: Rendered(g, Renderer, c.local(Cloned(g, base, false))), Upstream: c.upstream(base),
			})
			g.Expect(fieldsOf(conflicts)).To(Equal(c.conflicts))
			g.Expect(ParsedYAML(g, Rendered(g, Renderer, files))).
				To(Equal(ParsedYAML(g, Rendered(g, Renderer, Cloned(g, c.upstream(base), false)))))
		})
	}
}

type failingRuntime struct{ err error }

func (r failingRuntime) Run(context.Context, function.Call) (function.Output, error) {
	return function.Output{}, r.err
}

func TestAFunctionThatCannotRunFailsTheUpgrade(t *testing.T) {
	g := NewWithT(t)
	base, local := published(g)
	parent, err := kpt.CloneSubpackage(Texts{"Kptfile": BareKptfile}.Files(), "web", base, LockV1)
	g.Expect(err).NotTo(HaveOccurred())
	for _, cause := range []error{errors.New("no such image"), function.Unavailable(errors.New("no runner"))} {
		for _, strategy := range strategies {
			r := render.Renderer{Runtime: failingRuntime{cause}}
			o := merge.Options{
				Base: base, Local: local, Upstream: Edit(base, "app.yaml", "web:1", "web:2"), Strategy: strategy,
			}
			named := And(MatchError(cause), MatchError(ContainSubstring("set-namespace")))
			g.Expect(merge.Upgrade(t.Context(), r, o)).Error().To(named)
			g.Expect(merge.UpgradeSubpackage(t.Context(), r, parent, "web", o)).Error().To(named)
		}
	}
}

func TestAPipelineThatNeedsLocalEdits(t *testing.T) {
	requiring := func(test string) string {
		return Script("def check():", "  if not [r for r in items if "+test+"]:", "    fail('not filled in')",
			"check()")
	}
	filledIn := requiring("r.get('spec', {}).get('replicas') == 5")
	upgrade := func(g Gomega, kptfile, script string) (content.Files, []merge.Conflict) {
		base := Texts{"Kptfile": kptfile, "script.yaml": script, "app.yaml": Deployment,
			"old.yaml": ConfigMap("old")}.Files()
		local := all(replacing("app.yaml", "replicas: 1", "replicas: 5"), writing("site.yaml", ConfigMap("site")))
		return Upgraded(g, merge.Options{
			Base: base, Local: Rendered(g, Renderer, local(Cloned(g, base, false))),
			Upstream: removing("old.yaml")(base),
		})
	}
	g := NewWithT(t)
	for kptfile, script := range map[string]string{
		Mutating(SetNamespace) + "  validators:\n  - " + RunScript + "\n": filledIn,
		Mutating(RunScript, SetNamespace):                                 requiring("r['metadata']['name'] == 'site'"),
	} {
		files, conflicts := upgrade(g, kptfile, script)
		g.Expect(conflicts).To(BeEmpty())
		g.Expect(files).To(And(HaveKey("site.yaml"), Not(HaveKey("old.yaml"))))
	}

	_, conflicts := upgrade(g, Mutating(SetNamespace, RunScript), filledIn)
	g.Expect(conflicts).To(ConsistOf(
		And(HaveField("File", "Kptfile"), HaveField("Field", "(render)"),
			HaveField("Base", ContainSubstring("not filled in")))))
}
