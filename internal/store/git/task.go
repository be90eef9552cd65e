// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
)

// maxCreationWalk bounds the commits that are searched for the one that created a revision.
const maxCreationWalk = 1000

// task is a v1alpha1 task. The member that Type names holds its parameters, if it has any.
type task struct {
	Type    store.Task      `json:"type"`
	Init    json.RawMessage `json:"init,omitempty"`
	Clone   json.RawMessage `json:"clone,omitempty"`
	Edit    json.RawMessage `json:"edit,omitempty"`
	Upgrade json.RawMessage `json:"upgrade,omitempty"`
}

func newTask(note store.Note) task {
	t := task{Type: cmp.Or(note.Task, store.TaskEdit)}
	*t.parameters() = json.RawMessage(note.Parameters)
	return t
}

func (t *task) parameters() *json.RawMessage {
	switch t.Type {
	case "init":
		return &t.Init
	case "clone":
		return &t.Clone
	case store.TaskEdit:
		return &t.Edit
	case "upgrade":
		return &t.Upgrade
	}
	return new(json.RawMessage)
}

// Creation follows last parents, which lead from a publish commit into its draft. It passes over plain commits
// on top of a draft, and stops at the first commit of another revision.
func (r *repository) Creation(ctx context.Context, rev store.Revision) (store.Note, error) {
	return read(ctx, r.remote, func(s *snapshot) (note store.Note, _ error) {
		at := plumbing.NewHash(rev.Commit)
		for step := 0; step < maxCreationWalk && !rev.OnBranch && s.disk.Has(at); step++ {
			commit, err := objects.ReadCommit(s.disk, at)
			if err != nil {
				return store.Note{}, err
			}
			all := annotations(commit.Message)
			a := all[r.dir(rev.Package)]
			ours := a.Workspace == rev.Workspace && (step == 0 || a.Task.Type != "")
			if !ours && (len(all) > 0 || note.Task != "" || (step == 0 && rev.State.IsPublished())) {
				break
			}
			if parameters := *a.Task.parameters(); len(parameters) > 0 {
				note.Task, note.Parameters = a.Task.Type, string(parameters)
			}
			if a.Origin != (store.Origin{}) {
				note.Origin = a.Origin
				break
			}
			if len(commit.ParentHashes) == 0 {
				break
			}
			at = commit.ParentHashes[len(commit.ParentHashes)-1]
		}
		return note, nil
	})
}
