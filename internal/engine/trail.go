// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/porch-operator/porch/internal/store"
)

// trail is what a draft's commits add up to, whoever made them.
type trail struct {
	store.Trail
	// aliases are other names of the authors of commits that have no trail, any of which may be a Kubernetes user's.
	aliases []string
	merge   store.MergeReport
	// operations are the IDs of the subpackage operations that have been carried out.
	operations []string
	decisions  []store.Event
}

func (w *work) readTrail(ctx context.Context) (err error) {
	switch {
	case w.trail != nil:
	case w.req.Current == nil:
		w.trail = &trail{}
	default:
		w.trail, err = w.repo.trail(ctx, *w.req.Current)
		if approval := &w.req.Approval; err == nil && w.from == store.Proposed {
			// The cluster may have been rebuilt.
			approval.ProposedBy = cmp.Or(approval.ProposedBy, lastOf(w.trail.decisions, store.ActionProposed).User)
		}
	}
	return err
}

// trail replays a revision's commits. Those of plain git, of upstream Porch and of format 1 carry no trail.
func (r Repository) trail(ctx context.Context, rev store.Revision) (*trail, error) {
	history, err := r.History(ctx, rev)
	if err != nil {
		return nil, err
	}
	t := &trail{merge: mergeReport(history)}
	for i, entry := range slices.Backward(history) {
		note := cmp.Or(entry.Note, &store.Note{})
		t.operations, t.decisions = append(t.operations, note.Operation), append(t.decisions, note.Decisions...)
		if note.Trail != nil {
			t.Authors, t.Editors = union(t.Authors, note.Trail.Authors...), union(t.Editors, note.Trail.Editors...)
			t.Base, t.Findings = note.Trail.Base, slices.Clone(note.Trail.Findings)
			continue
		}
		if note.User == "" {
			t.aliases = union(t.aliases, entry.Author.Name, entry.Author.Email)
		}
		if note.User != "" || note.Task != store.TaskRender {
			t.addAuthor(cmp.Or(note.User, entry.Author.Email, entry.Author.Name), r.Operator)
		}
		if entry.Joins {
			t.Base = entry.BranchTree
		}
		if i == len(history)-1 && entry.Tree != t.Base {
			if t.Base, err = r.baseOfUntracked(ctx, rev.Package, entry.Tree, t.Base); err != nil {
				return nil, err
			}
		}
		// Format 1 kept an acknowledgement on the object, and no draft became a proposal without one.
		if note.Merge != nil && note.Merge.Blocking && rev.State == store.Draft {
			t.addFindings(reportFindings(*note.Merge))
		}
	}
	return t, nil
}

// addAuthor leaves the operator out of the editors, since it writes only what a variant asks for.
func (t *trail) addAuthor(user, operator string) {
	if t.Authors = union(t.Authors, user); user != operator {
		t.Editors = union(t.Editors, user)
	}
}

// union returns a sorted list of its own, with no empty name.
func union(names []string, more ...string) []string {
	all := slices.DeleteFunc(slices.Concat(names, more), func(name string) bool { return name == "" })
	slices.Sort(all)
	return slices.Compact(all)
}

// credit makes a user an author, with all whose edits may be part of theirs.
func (w *work) credit(ctx context.Context, user string) error {
	if err := w.readTrail(ctx); err != nil {
		return err
	}
	for _, editor := range append([]string{user}, w.req.EarlierEditors...) {
		w.trail.addAuthor(editor, w.repo.Operator)
		if editor == w.repo.Operator {
			w.trail.Authors = union(w.trail.Authors, w.req.OnBehalfOf...)
		}
	}
	return nil
}

// seal writes the trail and the render's verdict into the commits that are about to be pushed. They go in one push,
// so only the last needs the findings.
func (w *work) seal(ctx context.Context) error {
	if len(w.commits) == 0 {
		return nil
	}
	if err := w.readTrail(ctx); err != nil {
		return err
	}
	for i := range w.commits {
		w.commits[i].Note.Trail = &store.Trail{Authors: w.trail.Authors, Editors: w.trail.Editors, Base: w.trail.Base}
	}
	w.sealDecisions()
	last := &w.commits[len(w.commits)-1].Note
	last.Trail.Findings = w.trail.Findings
	last.Rendered = w.outcome.Verdict.Tree == w.tree && w.outcome.Verdict.Failure == nil
	return nil
}

// annotate adds a commit that changes the trail and no file.
func (w *work) annotate(ctx context.Context, subject, user string) error {
	files, err := w.files(ctx)
	if err == nil {
		note := store.Note{Task: store.TaskEdit, User: user}
		w.commits = append(w.commits, store.Commit{Files: files, Subject: subject, Author: identity(user), Note: note})
	}
	return err
}
