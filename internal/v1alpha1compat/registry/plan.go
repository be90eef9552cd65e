// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"cmp"
	"context"
	"errors"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/access"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// takeRequests removes the annotations that ask for something, since this API does that before it replies.
func takeRequests(sent *porchv1alpha1.PackageRevision) {
	delete(sent.Annotations, porchv1alpha2.AcknowledgeConflictsAnnotation)
	delete(sent.Annotations, porchv1alpha2.RebaseAnnotation)
	delete(sent.Annotations, porchv1alpha2.ApprovedByRolloutAnnotation)
	delete(sent.Annotations, porchv1alpha2.MessageAnnotation)
	if sent.Spec.Lifecycle.IsPublished() {
		delete(sent.Annotations, porchv1alpha2.ReviewedTreeAnnotation)
	}
}

// plan is nil if the update leaves Git alone.
func (u *update) plan(ctx context.Context, request engine.Request, rewrite engine.Rewrite) (*engine.Plan, error) {
	if request.To == request.Current.State && request.Render == engine.RenderLater && len(request.Acceptances) == 0 {
		return nil, nil
	}
	plan, err := u.catalog.Engine.Plan(ctx, u.repo.Repository, request, rewrite)
	if err != nil {
		return nil, err
	}
	if !plan.Empty() {
		if err := checkNotSuspended(u.repo.Object); err != nil {
			return nil, err
		}
	}
	outcome, edited := plan.Outcome(), request.Current.State == store.Draft && request.To == store.Draft
	switch refusal, failure := outcome.Refusal, outcome.Verdict.Failure; {
	case u.asksToMerge() && request.Current.State == store.Proposed && !u.dryRun:
		// The host may have merged it already, and then there is more to say.
		return plan, checkNotSuspended(u.repo.Object)
	case refusal != nil && request.To == store.Published && !plan.Empty() && !u.dryRun:
		// The proposal had never been rendered. It stays a proposal, now with what is to be reviewed.
		_, err := u.catalog.Write(ctx, u.repo, request.Key, u.entry.Record, pushOf(ctx, plan), nil)
		return nil, cmp.Or(err, error(refusal))
	case refusal != nil && request.To == store.Proposed && request.Current.State == store.Proposed:
		// Other findings may stay open beside the accepted ones.
	case refusal != nil && refusal.Cause == rulebook.RenderFailed:
		return nil, renderFailure(refusal, false)
	case refusal != nil:
		return nil, refusal
	case failure != nil && edited && !u.toleratesFailure(request):
		return nil, renderFailure(failure, false)
	}
	return plan, nil
}

// toleratesFailure lets a draft that does not render be held, be rebased, or be given leave to store such content.
func (u *update) toleratesFailure(request engine.Request) bool {
	changed := func(key string) bool { return u.old.Annotations[key] != u.sent.Annotations[key] }
	marked := changed(porchv1alpha1.PushOnRenderFailureAnnotation) || changed(porchv1alpha2.SupersededAnnotation)
	return holder(u.old.Annotations) != "" || request.Rebase != "" || (marked && editedKptfile(u.old, u.sent) == nil)
}

func (u *update) request(ctx context.Context) (engine.Request, engine.Rewrite, error) {
	record, sent := u.entry.Record, u.sent.Annotations
	request := engine.Request{
		Key:        u.entry.Revision.Key,
		Current:    u.entry.Revision,
		Editor:     userOf(ctx),
		OnBehalfOf: revision.OnBehalfOf(sent),
		Rebase:     engine.Rebase(sent[porchv1alpha2.RebaseAnnotation]),
		To:         store.State(u.sent.Spec.Lifecycle),
		Hold:       cmp.Or(holder(u.old.Annotations), holder(sent)),
		Superseded: sent[porchv1alpha2.SupersededAnnotation],
		Approval: engine.Approval{
			// Only the approval subresource publishes, and RBAC has let the user through to that.
			By:           rulebook.Actor{Name: userOf(ctx), MayApprove: u.approval},
			ProposedBy:   record.ProposedBy,
			ProposedTree: record.ProposedTree,
			Tree:         cmp.Or(revision.ReviewedTree(sent), u.reviewed),
		},
	}
	message, err := revision.TakeMessage(sent)
	if err != nil {
		return request, nil, apierrors.NewBadRequest(err.Error())
	}
	u.decisions = revision.Decide(record.Decisions, request.Current.State, request.To, userOf(ctx), message)
	request.Decisions = u.decisions
	request.PullRequest = u.entry.Request().PullRequest
	if request.To == store.DeletionProposed || (request.To == store.Proposed && u.old.Spec.Lifecycle == draft) {
		request.Approval.ProposedBy = userOf(ctx)
	}
	if request.To != store.Published {
		request.Approval.Tree = ""
	}
	if u.rollout = revision.RolloutOf(sent); !u.approval || userOf(ctx) != u.repo.Operator {
		u.rollout = revision.Rollout{}
	} else {
		request.Approval.By.Rollout, request.Approval.Upstream = u.rollout.Set, u.rollout.Upstream
		request.Origins = originsOf(u.catalog, u.repo, request.Key, porchv1alpha1.Task{})
	}
	if err := u.addRequests(ctx, &request); err != nil {
		return request, nil, err
	}
	takeRequests(u.sent)
	if u.old.Spec.Lifecycle != draft || record.Deleted != nil {
		return request, nil, nil
	}
	rewrite := editedKptfile(u.old, u.sent)
	// Controllers must be able to let go of a draft that does not render, so owners and finalizers alone ask for none.
	metadata := metastore.MetadataOf(u.sent.ObjectMeta)
	relabelled := !maps.Equal(record.Metadata.Labels, metadata.Labels) ||
		!maps.Equal(record.Metadata.Annotations, metadata.Annotations)
	if rewrite != nil || request.Operation != nil || relabelled || record.Metadata.Equal(metadata) {
		request.Render = engine.RenderUnlessPassed
	}
	return request, rewrite, nil
}

// addRequests adds what changes a draft's files, or accepts its findings.
func (u *update) addRequests(ctx context.Context, request *engine.Request) error {
	const accept = porchv1alpha2.AcknowledgeConflictsAnnotation
	if value := u.sent.Annotations[accept]; value != "" {
		findings := make([]porchv1alpha2.Finding, len(u.old.Status.Findings))
		for i, found := range u.old.Status.Findings {
			findings[i] = porchv1alpha2.Finding(found)
		}
		ids, err := revision.Accepted(value, findings)
		if err != nil {
			return apierrors.NewBadRequest(err.Error())
		}
		// A value that the record has from format 1 is nobody's word on today's findings.
		if len(ids) > 0 && value != u.old.Annotations[accept] {
			request.Acceptances = []finding.Acceptance{{By: userOf(ctx), IDs: ids}}
		}
	}
	if _, task := splitTasks(u.sent); task != nil && u.old.Spec.Lifecycle == draft && u.entry.Record.Deleted == nil {
		source := sourceOf(*task)
		request.Operation = &engine.Operation{
			ID: "v1alpha1:" + u.entry.Revision.Commit, Dir: subpackageDir(*task), Clone: source.Clone,
			Upgrade: source.Upgrade,
		}
		request.Origins = originsOf(u.catalog, u.repo, request.Key, *task)
	}
	if refusal := rulebook.DecideRebase(request.To); refusal != nil && request.Rebase != "" {
		return refusal
	}
	editsKptfile := u.old.Spec.Lifecycle == draft && editedKptfile(u.old, u.sent) != nil
	if request.Operation == nil && request.Rebase == "" && request.Acceptances == nil && !editsKptfile {
		return nil
	}
	if request.Current.State.IsPublished() {
		request.Acceptances = nil
		return u.checkMovedTag(ctx)
	}
	who, err := u.catalog.Locator.Access.Editor(ctx, access.UserOf(ctx), u.entry.Record.Key)
	if refusal := rulebook.DecideEdit(who, store.Draft); refusal != nil {
		return refusal
	}
	return err
}

func (u *update) checkMovedTag(ctx context.Context) error {
	who, err := u.catalog.Locator.Access.Approver(ctx, access.UserOf(ctx), u.entry.Record.Key)
	if refusal := rulebook.DecideMovedTag(who, u.repo.Policy.Policy); refusal != nil && err == nil {
		return refusal
	}
	u.acceptsMove = true
	return err
}

// renderFailure has the words that v1alpha1 clients look for.
func renderFailure(failure error, pushed bool) error {
	outcome := "Package NOT pushed to remote. Fix locally (until 'kpt fn render' succeeds) and retry."
	if pushed {
		outcome = "Package pushed to remote despite render failure."
	}
	message := "error rendering package in kpt function pipeline. " + outcome + " Details: " + failure.Error()
	return &engine.Refusal{Cause: rulebook.RenderFailed, Err: errors.New(message)}
}
