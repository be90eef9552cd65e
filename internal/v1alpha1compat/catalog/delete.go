// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// maxDependents bounds those that are read again from the store.
const maxDependents = 20

// CheckDelete asks the rulebook, and gives its refusal the words that v1alpha1 clients look for.
func (c *Catalog) CheckDelete(ctx context.Context, repo Repository, entry Entry, who rulebook.Actor) (err error) {
	facts := rulebook.Facts{ProposedBy: entry.Record.DeletionProposedBy}
	if entry.Revision.State != store.Published {
		if facts.Dependents, err = c.Locator.Dependents(ctx, entry.Record.Key.Namespace,
			entry.Record.Key.Name); err != nil {
			return err
		}
	}
	switch refusal := rulebook.Decide(who, entry.Revision.State, rulebook.Absent, facts, repo.Policy.Policy); {
	case refusal == nil:
		return nil
	case refusal.Cause == rulebook.DeletionNotProposed:
		return rulebook.Refuse(refusal.Cause, "published PackageRevisions must be proposed for deletion "+
			"by setting spec.lifecycle to 'DeletionProposed' prior to deletion")
	case refusal.Cause == rulebook.InUse:
		return rulebook.Refuse(refusal.Cause, "cannot delete package revision, it is referenced as upstream by: %s",
			strings.Join(facts.Dependents[:min(len(facts.Dependents), maxDependents)], ", "))
	default:
		return refusal
	}
}

// Delete removes a revision that has passed CheckDelete, or marks it while it has finalizers. It returns the record
// that stays, or nil.
func (c *Catalog) Delete(
	ctx context.Context, repo Repository, entry Entry, who rulebook.Actor,
) (*metastore.Record, error) {
	record := entry.Record
	if len(record.Metadata.Finalizers) == 0 {
		deletion := engine.Deletion{Approval: engine.Approval{By: who, ProposedBy: record.DeletionProposedBy}}
		if record.Deleted != nil {
			deletion.Approval.Tree = record.DeletedTree
		}
		push := func() error { return c.Engine.Delete(ctx, repo.Repository, *entry.Revision, deletion) }
		_, err := c.Write(ctx, repo, entry.Revision.Key, record, push, nil)
		return nil, err
	}
	if record.Deleted != nil {
		return record, nil
	}
	marked := record.Clone()
	marked.Deleted = new(metav1.Now().Rfc3339Copy())
	marked.DeletedBy, marked.DeletedByApprover = who.Name, who.MayApprove
	if entry.Revision.State.IsPublished() {
		marked.DeletedTree = entry.Revision.Tree
	}
	return c.Store.Put(ctx, marked)
}

// Dependents implements lookup.V1alpha1. While the store is down it goes by what this replica last knew.
func (c *Catalog) Dependents(ctx context.Context, upstream client.ObjectKey) ([]string, error) {
	if !c.Mirror.Filled() {
		return nil, c.checkAllMigrated(ctx, upstream.Namespace)
	}
	records, err := c.Mirror.Dependents(ctx, upstream)
	var names []string
	for _, record := range records {
		// The mirror may still have one that was deleted a moment ago.
		if len(names) < maxDependents && c.Mirror.Following() {
			if live, err := c.Store.Get(ctx, record.Key); err == nil {
				record = live
			}
		}
		if record.Visible() && record.Deleted == nil {
			names = append(names, record.Key.Name)
		}
	}
	return names, err
}

// checkAllMigrated fails if a namespace may have v1alpha1 revisions.
func (c *Catalog) checkAllMigrated(ctx context.Context, namespace string) error {
	var repositories configv1alpha1.RepositoryList
	if err := c.Locator.Cache.List(ctx, &repositories, client.InNamespace(namespace),
		client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	for i := range repositories.Items {
		if repository := &repositories.Items[i]; !repository.Migrated() {
			return fmt.Errorf("%w, and Repository %s is on v1alpha1", metastore.ErrUnavailable, repository.Name)
		}
	}
	return nil
}
