// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
)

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

func (r *repository) Creation(ctx context.Context, rev store.Revision) (store.Note, error) {
	return read(ctx, r, func(s *snapshot) (store.Note, error) {
		if rev.OnBranch {
			return store.Note{}, nil
		}
		name := refName{dir: r.dir(rev.Package), suffix: rev.Workspace}
		a, tip, err := r.sourceOf(s, rev)
		if err == nil && !tip.IsZero() {
			a.Created, a.Origin, err = createdBy(s.disk, tip, name)
		}
		return store.Note{Task: a.Created.Type, Parameters: string(*a.Created.parameters()), Origin: a.Origin}, err
	})
}

// createdBy returns the oldest task of a draft that has parameters, and its origin.
func createdBy(from objects.Reader, tip hash, name refName) (created task, origin store.Origin, _ error) {
	commits, err := draftCommits(from, tip, name)
	for _, commit := range commits {
		if a := annotations(commit.Message)[name.dir]; a.Workspace == name.suffix {
			if origin = cmp.Or(a.Origin, origin); len(*a.Task.parameters()) > 0 {
				created = a.Task
			}
		}
	}
	return created, origin, err
}
