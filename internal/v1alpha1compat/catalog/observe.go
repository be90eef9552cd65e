// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
	"github.com/porch-operator/porch/internal/v1alpha1compat/migration"
)

// Bounds on what a package's author can put into a record.
const (
	maxSeenBytes = 64 << 10
	maxText      = 1024
)

// sighting is a revision in a snapshot. The zero value is one that the snapshot does not have.
type sighting struct {
	rev    *store.Revision
	latest bool
}

func (s sighting) same(other sighting) bool {
	if s.rev == nil || other.rev == nil {
		return s.rev == other.rev
	}
	return s.latest == other.latest && s.rev.State == other.rev.State && s.rev.Tree == other.rev.Tree
}

// look returns the revisions of a package.
func (r Repository) look(ctx context.Context, pkg string) (map[store.Key]sighting, error) {
	revisions, err := r.Revisions(ctx, pkg)
	return r.sightings(revisions), err
}

// sightings leaves out the revisions that have no valid name.
func (r Repository) sightings(revisions []store.Revision) map[store.Key]sighting {
	found, latest := make(map[store.Key]sighting, len(revisions)), map[string]*store.Revision{}
	for i := range revisions {
		rev := &revisions[i]
		if (revision.Name{Repository: r.ID.Name, Key: rev.Key}).Check() != nil {
			continue
		}
		found[rev.Key] = sighting{rev: rev}
		// Tags 3 and v3 have one number.
		if best := latest[rev.Package]; rev.Number > 0 &&
			(best == nil || cmp.Or(rev.Number-best.Number, cmp.Compare(rev.Workspace, best.Workspace)) > 0) {
			latest[rev.Package] = rev
		}
	}
	for _, rev := range latest {
		found[rev.Key] = sighting{rev, true}
	}
	return found
}

// agrees reports whether a record, which may be nil, has the revision as it was sighted. The branch moves with every
// publish, so its own revision goes by the tree.
func (r Repository) agrees(rec *metastore.Record, s sighting) bool {
	if !rec.Visible() || s.rev == nil {
		return !rec.Visible() && s.rev == nil
	}
	seen, rev := rec.Seen, s.rev
	if seen.Status.SelfLock == nil || seen.Status.SelfLock.Git == nil {
		return false
	}
	lock := seen.Status.SelfLock.Git
	if !seen.HasTrail && !rev.State.IsPublished() {
		return false
	}
	// A merge reaches the branch before the tag that names its approver.
	if rev.OnBranch && r.Policy.ByPullRequest && seen.Status.PublishedBy != content.Clip(rev.PublishedBy, maxText) {
		return false
	}
	return seen.State == rev.State && seen.Tree == rev.Tree && seen.Latest == s.latest &&
		seen.Status.Deployment == r.Deployment &&
		lock.Repo == r.URL && lock.Ref == rev.Ref && (rev.OnBranch || lock.Commit == rev.Commit)
}

// observe writes what Git holds into a record.
func (r Repository) observe(ctx context.Context, s sighting, into *metastore.Record) error {
	rev := *s.rev
	var seen metastore.Seen
	var recorded []store.Event
	if into.Seen != nil && into.Seen.Tree == rev.Tree && rev.State.IsPublished() {
		seen = *into.Seen
		setDraft(&seen.Status, engine.Description{})
	} else {
		// A package that can never be read is still listed, and reading its content says why.
		description, err := r.Describe(ctx, rev)
		if err != nil && !errors.Is(err, content.ErrTooLarge) && !errors.Is(err, content.ErrInvalidPath) {
			return err
		}
		seen, recorded = Summarize(description), description.Decisions
	}
	seen.State, seen.Number, seen.OnBranch, seen.Tree, seen.Latest = rev.State, rev.Number, rev.OnBranch,
		rev.Tree, s.latest
	lock := r.Lock(rev)
	seen.Status.SelfLock = &porchv1alpha1.Locator{Type: "git", Git: (*porchv1alpha1.GitLock)(&lock)}
	seen.Status.Deployment = r.Deployment
	seen.Status.PublishedBy, seen.Status.PublishedAt = content.Clip(rev.PublishedBy, maxText),
		metav1.NewTime(rev.PublishedAt).Rfc3339Copy()
	if rev.State.IsPublished() {
		into.Decisions = nil
	}
	seen.Status.LastDecision = (*porchv1alpha1.Decision)(revision.LastDecision(rev, recorded, into.Decisions))
	setMoved(&seen, into.Seen, rev)
	keepPullRequest(&seen, into.Seen, rev)
	into.Seen = &seen

	if rev.State != store.Proposed {
		into.ProposedBy, into.ProposedTree, into.MergeAsked = "", "", metastore.MergeApproval{}
	}
	if rev.State != store.DeletionProposed {
		into.DeletionProposedBy = ""
	}
	creation, err := r.Creation(ctx, rev)
	into.Task = cmp.Or(migration.FromNote(creation), into.Task)
	return err
}

// Summarize returns the parts of Seen that come from the Kptfile and from a draft's commits.
func Summarize(description engine.Description) metastore.Seen {
	summary := description.Summary
	seen := metastore.Seen{HasTrail: true, Status: porchv1alpha1.PackageRevisionStatus{
		UpstreamLock: &porchv1alpha1.Locator{},
	}}
	if lock := summary.Upstream; lock != nil {
		seen.Status.UpstreamLock = &porchv1alpha1.Locator{Type: "git", Git: &porchv1alpha1.GitLock{
			Repo: content.Clip(store.RedactURL(lock.Repo), maxText), Directory: content.Clip(lock.Directory, maxText),
			Ref: content.Clip(lock.Ref, maxText), Commit: content.Clip(lock.Commit, maxText),
		}}
	}
	for _, gate := range summary.Gates {
		seen.Gates = append(seen.Gates, porchv1alpha1.ReadinessGate{ConditionType: gate})
	}
	for _, condition := range summary.Conditions {
		condition.Message = content.Clip(condition.Message, maxText)
		seen.Status.Conditions = append(seen.Status.Conditions, porchv1alpha1.Condition(condition))
	}
	if summary.Labels != nil || summary.Annotations != nil {
		seen.Metadata = &porchv1alpha1.PackageMetadata{Labels: summary.Labels, Annotations: summary.Annotations}
	}
	setDraft(&seen.Status, description)
	// What is left out is nil, which an update takes as no change. The guards read the Kptfile itself.
	if tooLarge(seen) {
		seen.Metadata = nil
	}
	if tooLarge(seen) {
		seen.Gates, seen.Status.Conditions, seen.Status.MergeConflicts = nil, nil, nil
	}
	for tooLarge(seen) && len(seen.Status.Findings) > 1 {
		seen.Status.Findings = seen.Status.Findings[:len(seen.Status.Findings)/2]
	}
	return seen
}

// setDraft sets what only an unpublished revision has.
func setDraft(status *porchv1alpha1.PackageRevisionStatus, description engine.Description) {
	status.Authors, status.Editors = revision.Names(description.Authors), revision.Names(description.Editors)
	status.Findings, status.OpenFindings = nil, description.OpenFindings
	for _, found := range revision.Findings(description.Findings) {
		status.Findings = append(status.Findings, porchv1alpha1.Finding(found))
	}
	report := description.Merge
	status.MergeConflicts, status.MergeConflictCount = nil, report.Total
	for _, conflict := range report.Conflicts {
		for _, text := range []*string{
			&conflict.File, &conflict.Resource, &conflict.Field, &conflict.Base, &conflict.Local, &conflict.Upstream,
		} {
			*text = content.Clip(*text, maxText)
		}
		status.MergeConflicts = append(status.MergeConflicts, porchv1alpha1.MergeConflict(conflict))
	}
}

func tooLarge(seen metastore.Seen) bool {
	encoded, err := json.Marshal(seen)
	return err != nil || len(encoded) > maxSeenBytes
}
