// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator"
	"github.com/porch-operator/porch/internal/generator/generators"
)

// generation is what a render keeps for one generator in one package.
type generation struct {
	generator.Generator
	terms generator.Terms
	pkg   *pkg
	// notes are as of the last step, and written says which of them this render has set.
	notes   map[string]string
	written map[string]bool
	// renders says that the pipeline makes generated resources. Earlier are those of the last render.
	renders bool
	earlier []*resource
	// step is the position in the run of the step that results about the output go to, or -1.
	step     int
	results  []function.Result
	findings []finding.Finding
}

// startGenerators readies a package for the generators in its pipeline.
func (p *pkg) startGenerators() {
	for _, candidate := range generators.All {
		terms := candidate.Terms()
		if !slices.ContainsFunc(p.steps, func(s step) bool { return terms.Runs(s.Image) }) {
			continue
		}
		g := &generation{
			Generator: candidate, terms: terms, pkg: p, notes: terms.Annotations(p.kptfile), written: map[string]bool{},
			renders: terms.RendersIn(p.kptfile), step: -1,
		}
		if p.generations = append(p.generations, g); g.renders {
			g.setOutputAside()
		}
	}
}

// generation returns the state of the generator that the step belongs to, or nil.
func (x *exchange) generation() *generation {
	for _, g := range x.pkg.generations {
		if g.terms.Runs(x.step.Image) {
			return g
		}
	}
	return nil
}

// acceptGenerated takes what a generator's function returned beside resources.
func (r *run) acceptGenerated(x *exchange, output function.Output) error {
	g := x.generation()
	if g == nil {
		return nil
	}
	files := r.tree.files
	for _, folder := range slices.Sorted(maps.Keys(output.Folders)) {
		var err error
		if files, err = g.terms.Vendor(files, x.pkg.dir, folder, output.Folders[folder]); err != nil {
			return err
		}
		if err := r.limits.Check(files); err != nil {
			return err
		}
	}
	r.tree.files = files
	if len(output.Folders) > 0 {
		delete(g.notes, g.terms.OutputNote())
	}
	for key, value := range output.Notes {
		g.notes[key], g.written[key] = value, true
	}
	for _, found := range output.Findings {
		found.File = path.Join(x.pkg.dir, cmp.Or(found.File, krm.KptfileName))
		r.findings = append(r.findings, found)
	}
	if g.terms.Renders(x.step.Image) {
		g.step = len(r.steps)
	}
	return nil
}

// finishGenerators does the bookkeeping, once every function has had the output.
func (r *run) finishGenerators() {
	passed := r.failure == nil
	if !passed && !r.savesOnFailure() {
		return
	}
	for _, p := range r.tree.packages[krm.Root].breadthFirst() {
		for _, g := range p.generations {
			if g.renders {
				g.settleOutput(passed)
			}
			if g.step >= 0 {
				r.steps[g.step].Results = slices.Concat(g.results, r.steps[g.step].Results)
			}
			r.findings = append(r.findings, g.findings...)
			g.storeNotes(passed)
		}
	}
}

func (g *generation) storeNotes(passed bool) {
	maps.DeleteFunc(g.notes, func(key, _ string) bool {
		return passed && !g.written[key] && g.Lifetime(key) != generator.Lasting
	})
	for i, held := range g.pkg.resources {
		if held.file == path.Join(g.pkg.dir, krm.KptfileName) {
			g.pkg.resources[i] = held.with(g.terms.SetAnnotations(held.node, g.notes))
		}
	}
}
