// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator"
	"github.com/porch-operator/porch/internal/generator/generators"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// No function sees a generator's output of the last render, so a render follows from the package's other files alone.

// isGenerated reports whether a generator made the resource in this render.
func (r *resource) isGenerated() bool { return r.origin == nil && generators.Marking(r.node) != nil }

// made reports whether it was this generator.
func (g *generation) made(r *resource) bool {
	return g.renders && r.origin == nil && g.terms.IsMarked(r.node)
}

// maker returns the generation that a resource is output of, or nil.
func (t *tree) maker(r *resource) *generation {
	for _, g := range t.packages[t.Owner(r.file)].generations {
		if g.made(r) {
			return g
		}
	}
	return nil
}

func (r *resource) result(severity, format string, args ...any) function.Result {
	id := krm.IDOf(r.node)
	return function.Result{
		Severity: severity, Message: fmt.Sprintf(format, args...), File: &function.File{Path: r.file},
		ResourceRef: &function.ResourceRef{
			APIVersion: yamldoc.Text(r.node, krm.KeyAPIVersion), Kind: id.Kind, Name: id.Name, Namespace: id.Namespace,
		},
	}
}

// setOutputAside leaves the package with the user's resources. Those that the user took over lose their marks.
func (g *generation) setOutputAside() {
	var own []*resource
	for _, r := range g.pkg.resources {
		switch {
		case krm.IsKptfile(r.file):
			own = append(own, r)
		case g.terms.IsOutput(krm.Relative(g.pkg.dir, r.file), r.node):
			g.earlier = append(g.earlier, r)
		default:
			own = append(own, r.with(g.terms.WithoutMarks(r.node)))
		}
	}
	g.pkg.resources = own
}

// keepMarks gives the marks back to a generated resource whose annotations a function replaced.
func keepMarks(before, after []*resource) []*resource {
	generated := map[krm.ID]*resource{}
	for _, r := range before {
		if r.isGenerated() {
			generated[krm.IDOf(r.node)] = r
		}
	}
	for i, r := range after {
		if len(generated) == 0 || r.origin != nil || r.isGenerated() {
			continue
		}
		if old := generated[krm.IDOf(r.node)]; old != nil {
			terms := generators.Marking(old.node).Terms()
			after[i] = r.with(terms.SetAnnotations(r.node, terms.Annotations(old.node)))
		}
	}
	return after
}

// withoutShadowed drops each generated resource that the user, or an earlier run, has too. It runs after every
// step, because the user's copy has the namespace and the name that later functions are yet to give the generator's.
func (t *tree) withoutShadowed(resources []*resource) []*resource {
	if !slices.ContainsFunc(resources, (*resource).isGenerated) {
		return resources
	}
	own, generated := map[krm.ID]*resource{}, map[krm.ID]*resource{}
	for _, r := range resources {
		if !r.isGenerated() && !krm.IsLocalConfig(r.node) {
			own[krm.IDOf(r.node)] = r
		}
	}
	return slices.DeleteFunc(resources, func(r *resource) bool {
		g := t.maker(r)
		if g == nil {
			return false
		}
		id, from := krm.IDOf(r.node), g.Origin(r.node)
		if winner := cmp.Or(own[id], own[impliedID(id, from)]); winner != nil {
			g.results = append(g.results, winner.result(function.SeverityInfo,
				"%s in %s takes the place of that of %s", id, winner.file, from.Name))
			g.findGaps(winner, r)
			return true
		}
		first := cmp.Or(generated[id], r)
		generated[id] = first
		firstFrom := t.maker(first).Origin(first.node)
		if firstFrom == from || t.Owner(first.file) != g.pkg.dir {
			return false
		}
		g.find(first, finding.Finding{Kind: finding.Collision, Cause: r.file, Message: fmt.Sprintf(
			"it comes from both %s and %s, and only the first is kept. Rename one of them, or switch it off, in %s",
			firstFrom.Name, from.Name, g.terms.Settings)})
		return true
	})
}

// findGaps reports a resource of the user's that lacks fields of the generated one which it replaces. It was most
// likely meant as a patch. One that the user took over has them all, and loses nothing.
func (g *generation) findGaps(own, generated *resource) {
	var gaps []string
	for _, d := range differences(own.node, g.terms.WithoutMarks(generated.node)) {
		says := yamldoc.NilIfEmpty(d.generated) != nil || yamldoc.Text(d.generated) != ""
		if d.edited == nil && says && d.field != "metadata.namespace" {
			gaps = append(gaps, d.field)
		}
	}
	if len(gaps) > 0 {
		g.find(own, finding.Finding{Kind: finding.Collision, Cause: g.terms.Function, Message: fmt.Sprintf(
			"it replaces the whole resource of %s, and so loses %s. To change only some fields, remove it and "+
				"add an apply-patches step after %s",
			g.Origin(generated.node).Name, content.Clip(strings.Join(gaps, ", "), maxShown), g.terms.Function)})
	}
}

// find reports a finding about a resource.
func (g *generation) find(r *resource, found finding.Finding) {
	found.File, found.Resource = r.file, findingName(krm.IDOf(r.node))
	g.findings = append(g.findings, found)
}

// impliedID is the other way to name a resource in the namespace that it gets if it has none.
func impliedID(id krm.ID, from generator.Origin) krm.ID {
	switch id.Namespace {
	case "":
		id.Namespace = from.Namespace
	case from.Namespace:
		id.Namespace = ""
	}
	return id
}
