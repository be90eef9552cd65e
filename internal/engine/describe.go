// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"
	"strings"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/memory"
	"github.com/porch-operator/porch/internal/store"
)

// Description is what a revision's content says about it.
type Description struct {
	kptfile.Summary
	// KptfileError is why Summary is empty.
	KptfileError error
	Size         int64
	// Subpackages are the directories that have a Kptfile of their own.
	Subpackages []string

	// The rest is for a revision that is not yet published. Merge covers its upgrades.
	Merge store.MergeReport
	// Findings has the open ones first, and OpenFindings counts those.
	Findings         []store.Finding
	OpenFindings     int
	Authors, Editors []string
	// Decisions are the proposals and rejections that Git has.
	Decisions []store.Event
	// BranchTree is what publishing would replace, and Outdated the files there with newer work that it would erase.
	BranchTree string
	Outdated   []string
}

// Describe reads a revision. It never writes.
func (r Repository) Describe(ctx context.Context, rev store.Revision) (Description, error) {
	outline, err := r.Outline(ctx, rev)
	if err != nil {
		return Description{}, err
	}
	description := describeOutline(outline)
	if rev.State.IsPublished() {
		return description, nil
	}
	t, err := r.trail(ctx, rev)
	if err != nil {
		return Description{}, err
	}
	description.setTrail(t)
	onBranch, err := r.OnBranch(ctx, rev.Package)
	if description.BranchTree = onBranch.Tree; err == nil && overtaken(t.Base, onBranch.Tree) {
		description.Outdated, err = r.erasedBy(ctx, rev, t.Base, onBranch.Tree)
	}
	// A package on the branch that can never be read stops the publication, and not the draft.
	if AsRefusal(err) != nil {
		return description, nil
	}
	return description, err
}

// erasedBy is erased for a stored draft. A sync describes those too, outside of any other work.
func (r Repository) erasedBy(ctx context.Context, draft store.Revision, base, onBranch string) ([]string, error) {
	ctx, end := memory.Begin(ctx, r.ID.Namespace)
	defer end()
	files, err := r.Files(ctx, draft)
	if err != nil {
		return nil, err
	}
	return r.erased(ctx, draft.Package, base, onBranch, files)
}

func describeFiles(files content.Files) Description {
	return describeOutline(store.Outline{
		Paths: files.Paths(), Size: files.Size(), Kptfile: files[krm.KptfileName].Data,
	})
}

func describeOutline(outline store.Outline) Description {
	description := Description{Size: outline.Size}
	description.Summary, description.KptfileError = kptfile.Summarize(outline.Kptfile)
	for _, path := range outline.Paths {
		if dir, ok := strings.CutSuffix(path, "/"+krm.KptfileName); ok {
			description.Subpackages = append(description.Subpackages, dir)
		}
	}
	return description
}

func (d *Description) setTrail(t *trail) {
	d.Merge, d.Authors, d.Editors, d.Findings = t.merge, t.Authors, t.Editors, shown(t.Findings)
	d.Decisions = t.decisions
	for _, found := range d.Findings {
		if found.Open() {
			d.OpenFindings++
		}
	}
}
