// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"context"
	"fmt"
	"slices"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
)

// A variant puts its mutators first, where they can prepare a generator's values but cannot see its output. So each
// runs once more when the output is there. The second run changes only what the first could not see, which keeps a
// function that appends from doing so twice.

// lastGeneratorStep returns the position of the last mutator that makes a generator's output, or -1.
func (p *pkg) lastGeneratorStep() int {
	for i, s := range slices.Backward(p.steps) {
		renders := func(g *generation) bool { return g.terms.Renders(s.Image) }
		if !s.validator && slices.ContainsFunc(p.generations, renders) {
			return i
		}
	}
	return -1
}

// canWait reports whether the step is a variant's, and ran to its end. If it failed, it may only have missed the
// resource that it is for.
func (a attempt) canWait() bool {
	return a.step.FromVariant() && a.generation() == nil && (a.err == nil || a.record.ExitCode != 0)
}

// applied reports whether the first run did its work. If not, only the second counts.
func (a attempt) applied() bool {
	return a.err == nil && !a.record.Skipped && len(kptfile.ErrorResults(a.record.Results)) == 0
}

// withEarlierFailures adds what a generator may have failed for: a step that did not get to prepare its values.
func withEarlierFailures(err error, early []attempt) error {
	for _, a := range early {
		if failure := a.failure(); failure != nil {
			err = fmt.Errorf("%w; before that, %w", err, failure)
		}
	}
	return err
}

// reachOutput runs the early steps again. It returns the resources as of the last step that succeeded.
func (r *run) reachOutput(ctx context.Context, early []attempt, resources []*resource) ([]*resource, error) {
	if len(early) == 0 {
		return resources, nil
	}
	p, seen := early[0].pkg, map[place]bool{}
	for _, held := range resources {
		seen[place{held.file, held.index}] = true
	}
	isOutput := func(held *resource) bool {
		g := r.tree.maker(held)
		return g != nil && g.pkg == p
	}
	unseen := func(held *resource) bool {
		return isOutput(held) || held.origin == nil && !seen[place{held.file, held.index}]
	}
	for _, first := range early {
		concerned := func(held *resource) bool { return unseen(held) && first.step.Selects(held.node) }
		if first.applied() && !slices.ContainsFunc(resources, concerned) {
			_ = r.record(first) // It has passed.
			continue
		}
		second := r.attempt(ctx, p, first.step, resources)
		if err := r.record(second); err != nil {
			return resources, err
		}
		if !first.applied() {
			resources = second.output
			continue
		}
		resources = slices.DeleteFunc(slices.Clone(resources), unseen)
		kept := map[krm.ID]bool{}
		for _, held := range resources {
			kept[krm.IDOf(held.node)] = true
		}
		for _, held := range second.output {
			if isOutput(held) || unseen(held) && !kept[krm.IDOf(held.node)] {
				resources = append(resources, held)
			}
		}
	}
	return resources, nil
}
