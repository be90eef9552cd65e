// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package migration

import (
	"encoding/json"
	"fmt"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/store"
)

// Redacted returns a copy of the task that is fit to be kept: its URL has no credentials.
func Redacted(task porchv1alpha1.Task) *porchv1alpha1.Task {
	redacted := task.DeepCopy()
	if clone := redacted.Clone; clone != nil && clone.Upstream.Git != nil {
		clone.Upstream.Git.Repo = store.RedactURL(clone.Upstream.Git.Repo)
	}
	return redacted
}

// Note returns a task as a commit records it. It is empty for a task without parameters.
func Note(task *porchv1alpha1.Task) store.Note {
	var members map[porchv1alpha1.TaskType]json.RawMessage
	encoded, _ := json.Marshal(task) // an API type always encodes
	if json.Unmarshal(encoded, &members) != nil || task == nil || members[task.Type] == nil {
		return store.Note{}
	}
	return store.Note{Task: store.Task(task.Type), Parameters: string(members[task.Type])}
}

// FromNote is the inverse of Note. Anyone who can push writes these, so it returns nil for one that is odd or huge.
func FromNote(note store.Note) *porchv1alpha1.Task {
	task := porchv1alpha1.Task{Type: porchv1alpha1.TaskType(note.Task)}
	if len(note.Parameters) > MaxTaskBytes ||
		json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", note.Task, note.Parameters), &task) != nil {
		return nil
	}
	return Redacted(task)
}

// MaxTaskBytes bounds the parameters of a task, as JSON.
const MaxTaskBytes = 32 << 10
