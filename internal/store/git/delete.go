// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"context"
	"errors"
	"fmt"

	"github.com/porch-operator/porch/internal/store"
)

func (r *repository) Delete(ctx context.Context, rev store.Revision, approval store.Approval) error {
	_, err := r.submit(ctx, 0, func(p *planner) error { return p.delete(rev, approval) })
	if !errors.Is(err, store.ErrRefused) || !rev.State.IsPublished() || rev.OnBranch {
		return err
	}
	if r.deleteTag == nil {
		return fmt.Errorf("%w. If the tag is protected, set spec.git.provider so that the host's API is asked, "+
			"or delete the tag %s on the host", err, rev.Ref)
	}
	if byHost := r.deleteByHost(ctx, rev); byHost != nil {
		return fmt.Errorf("%w. The host's API did not delete it either: %w. Allow that, or delete the tag %s "+
			"on the host", err, byHost, rev.Ref)
	}
	return nil
}

func (p *planner) delete(seen store.Revision, approval store.Approval) error {
	current, err := p.expect(seen.Key, &seen)
	if current == nil {
		return err
	}
	p.remove(current.withKept(current.leftovers)...)
	if current.State == store.DeletionProposed {
		p.remove(p.markOf(current.Revision))
	}
	if !current.OnBranch {
		p.remove(current.ref.refName)
		p.retire(current.ref)
		return nil
	}
	dir := p.dir(seen.Package)
	a := annotation{Removed: dir, Branch: p.branch, ProposedBy: approval.ProposedBy, ApprovedBy: approval.ApprovedBy}
	message, err := a.message("Delete " + dir)
	if err != nil {
		return err
	}
	commit, err := p.commit(dir, hash{}, approval.Author, message, p.state.refs[p.branchRef()])
	p.move(p.branchRef(), commit)
	return err
}

// deleteByHost keeps the tag's number before the tag goes, and the mark until it has gone.
func (r *repository) deleteByHost(ctx context.Context, rev store.Revision) error {
	present := false
	_, err := r.submit(ctx, 0, func(p *planner) error {
		current, err := p.expect(rev.Key, &rev)
		if present = current != nil; present {
			p.remove(current.leftovers...)
			p.retire(current.ref)
		}
		return err
	})
	if err == nil && present {
		err = r.deleteTag(ctx, rev.Ref)
	}
	if err != nil {
		return err
	}
	// Connecting for this push also brings the snapshot up to date.
	_, err = r.submit(ctx, 0, func(p *planner) error { return p.mark(rev, store.Published) })
	return err
}
