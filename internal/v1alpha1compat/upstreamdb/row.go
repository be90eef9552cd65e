// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package upstreamdb

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
	"github.com/porch-operator/porch/internal/v1alpha1compat/migration"
)

// operation marks the commits of an import.
const operation = "import-upstream-db"

var errUnnamed = errors.New(
	"it goes into Git, but its workspace gives no valid object name; see the Repository's annotation " +
		configv1alpha1.RenameWorkspacesAnnotation)

// job is the import of one Repository.
type job struct {
	Importer
	repo      catalog.Repository
	earlier   metastore.Import
	renames   map[store.Key]string
	elsewhere bool
}

func skip(format string, args ...any) error {
	return &engine.Refusal{Cause: engine.Invalid, Err: fmt.Errorf(format, args...)}
}

// importRow says what it did, or in a dry run would do.
func (j job) importRow(ctx context.Context, r row) (string, error) {
	if j.elsewhere {
		return "", skip("Git has none of the revisions that upstream published; check the Repository's spec.git")
	}
	rev, err := j.repo.Find(ctx, r.Key)
	if workspace := j.renames[r.Key]; err == nil && rev == nil && workspace != "" {
		r.Workspace = workspace
		rev, err = j.repo.Find(ctx, r.Key)
	}
	if err != nil {
		return "", err
	}
	var note string
	switch contentDone := j.earlier.Left[r.name] == metastore.Unnamed && !r.updated.After(j.earlier.Through); {
	case contentDone && rev == nil:
		return "deleted since the last import", nil
	case contentDone:
		note = "renamed to " + r.Workspace
	case r.state.IsPublished():
		note, err = j.importState(ctx, r, rev)
	default:
		note, err = j.importContent(ctx, r, rev)
	}
	if err != nil {
		return "", err
	}
	if (revision.Name{Repository: j.repo.ID.Name, Key: r.Key}).Check() != nil {
		return "", errUnnamed
	}
	metadata, err := j.importMetadata(ctx, r)
	return note + metadata, err
}

func (j job) importState(ctx context.Context, r row, rev *store.Revision) (string, error) {
	switch {
	case rev == nil || !rev.State.IsPublished():
		return "", skip("it is %s in the database, but Git has no such published revision", r.state)
	case r.state == store.Published || rev.State == store.DeletionProposed:
		return "already in Git", nil
	}
	var err error
	if !j.DryRun {
		_, err = j.Catalog.Engine.Advance(ctx, j.repo.Repository, engine.Request{
			Key: r.Key, Current: rev, To: store.DeletionProposed,
		})
	}
	return "mark as DeletionProposed", err
}

func (j job) importContent(ctx context.Context, r row, rev *store.Revision) (string, error) {
	files, err := j.Source.files(ctx, j.repo.ID.Namespace, r.name)
	if err != nil {
		return "", err
	}
	commit := store.Commit{Files: files, Subject: "Import " + r.Package + " from upstream Porch's database",
		Note: migration.Note(r.task())}
	commit.Note.Operation = operation
	change := store.Change{Key: r.Key, From: rev, Commits: []store.Commit{commit}, To: r.state}
	if err := j.Catalog.Engine.CheckRestore(change); err != nil {
		return "", err
	}
	if rev != nil {
		tree, err := j.repo.TreeID(files)
		if err != nil {
			return "", err
		}
		if tree == rev.Tree && (rev.State == r.state || rev.State != store.Draft) {
			return "already in Git", nil
		} else if tree == rev.Tree {
			change.Commits = nil
		} else if err := j.checkUntouched(ctx, r, *rev); err != nil {
			return "", err
		}
	}
	if !j.DryRun {
		_, err = j.Catalog.Engine.Restore(ctx, j.repo.Repository, change)
	}
	return fmt.Sprintf("push %d file(s) as %s", len(files), r.state), err
}

// checkUntouched lets the import add only to a branch that is as upstream, or an earlier import, left it.
func (j job) checkUntouched(ctx context.Context, r row, rev store.Revision) error {
	if !rev.State.IsPublished() {
		var lock porchv1alpha1.Locator
		if json.Unmarshal([]byte(r.selfLock), &lock) == nil && lock.Git != nil && lock.Git.Commit == rev.Commit {
			return nil
		}
		history, err := j.repo.History(ctx, rev)
		if err != nil || (len(history) > 0 && history[0].Note != nil && history[0].Note.Operation == operation) {
			return err
		}
	}
	return skip("%s has other content in Git, which is left as it is", rev.Ref)
}

// task is nil unless the row has one that can be read. A revision is whole without it.
func (r row) task() *porchv1alpha1.Task {
	var tasks []porchv1alpha1.Task
	if json.Unmarshal([]byte(r.tasks), &tasks) != nil || len(tasks) == 0 {
		return nil
	}
	return migration.FromNote(migration.Note(&tasks[0]))
}

// importMetadata adds to what the revision has. It keeps an owner only if it is seen to be there: the garbage
// collector would answer any other by deleting the draft that has just been imported.
func (j job) importMetadata(ctx context.Context, r row) (string, error) {
	var object metav1.ObjectMeta
	if err := json.Unmarshal([]byte(r.meta), &object); err != nil {
		return "", skip("its content goes into Git, but the column meta cannot be read: %w", err)
	}
	metadata, note := metastore.MetadataOf(object), &strings.Builder{}
	metadata.Owners = nil
	for _, owner := range object.OwnerReferences {
		if fate, err := j.Catalog.FateOf(ctx, j.repo.ID.Namespace, owner); err != nil {
			return "", err
		} else if fate == catalog.Alive {
			metadata.Owners = append(metadata.Owners, owner)
		} else {
			fmt.Fprintf(note, "; leave out the owner %s %s, which is gone or cannot be read", owner.Kind, owner.Name)
		}
	}
	if !metadata.Equal(metastore.Metadata{}) {
		note.WriteString("; restore its metadata")
	}
	if j.DryRun {
		return note.String(), nil
	}
	_, err := j.Catalog.Current(ctx, j.repo, r.Key, func(record *metastore.Record) {
		record.Metadata = record.Metadata.Merge(metastore.Metadata{}, metadata)
		if created := object.CreationTimestamp; !created.IsZero() {
			record.Created = metav1.MicroTime(created)
		}
		// Upstream gives the branch's own revision a task, which would make it count as a dependent.
		if record.Task == nil && !record.Seen.OnBranch {
			record.Task = r.task()
		}
		if record.Deleted == nil && len(metadata.Finalizers) > 0 {
			record.Deleted = object.DeletionTimestamp
		}
	})
	return note.String(), err
}
