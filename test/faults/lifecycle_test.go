// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
)

func (u *user) move(ctx context.Context, s shown, to api.Lifecycle) {
	u.send(ctx, s, operation{to: to})
}

// send moves a revision by an update, which holds only for the object as it was seen.
func (u *user) send(ctx context.Context, s shown, o operation) {
	o.verb, o.user, o.from, o.seen, o.tree = move, u.id, s.wanted, s.steadyCommit(), s.tree
	u.version.setLifecycle(s.object, o.to)
	if o.rebase {
		s.annotate(api.RebaseAnnotation, api.RebaseMerge)
	}
	decides := o.from == api.LifecycleProposed && !o.rebase && (o.isApproval() || u.may(approverRole))
	_ = u.ledger.do(s.key, o, func() error {
		if decides && u.version.aggregated() {
			return u.anyRoute().SubResource(porchv1alpha1.ApprovalSubresource).Update(ctx, s.object)
		}
		return u.revisionRoute().Update(ctx, s.object)
	})
}

// approve names its tree in one of two ways: by the object's status, or by the files that the user has read.
func (u *user) approve(ctx context.Context, s shown) {
	if !u.guarded || u.percent(60) {
		u.move(ctx, s, api.LifecyclePublished)
		return
	}
	resources, err := u.read(ctx, s.key)
	if err != nil {
		return
	}
	o := operation{
		verb: move, user: u.id, from: s.wanted, to: api.LifecyclePublished,
		tree: resources.Annotations[porchv1alpha1.TreeAnnotation],
	}
	// The patch has no resourceVersion, so only the annotation binds it.
	patch := mergePatch(`{"metadata":{"annotations":{%q:%q}},"spec":{"lifecycle":%q}}`,
		api.ReviewedTreeAnnotation, o.tree, o.to)
	pause(ctx, u.rng, reviewTime)
	_ = u.ledger.do(s.key, o, func() error {
		if u.version.aggregated() {
			return u.anyRoute().SubResource(porchv1alpha1.ApprovalSubresource).Patch(ctx, s.object, patch)
		}
		return u.revisionRoute().Patch(ctx, s.object, patch)
	})
}

func (u *user) accept(ctx context.Context, s shown) {
	s.annotate(api.AcknowledgeConflictsAnnotation, "true")
	_ = u.ledger.do(s.key, operation{verb: accept, user: u.id}, func() error {
		return u.revisionRoute().Update(ctx, s.object)
	})
}

// remove tries again after a conflict, since admission records the approver of a deletion on the object.
func (u *user) remove(ctx context.Context, s shown) {
	if !apierrors.IsConflict(u.tryRemove(ctx, s)) || s.wanted != api.LifecycleDeletionProposed {
		return
	}
	if again, err := u.get(ctx, s.key); err == nil {
		_ = u.tryRemove(ctx, again)
	}
}

func (u *user) tryRemove(ctx context.Context, s shown) error {
	unchanged := client.Preconditions{ResourceVersion: new(s.object.GetResourceVersion())}
	o := operation{verb: remove, user: u.id, from: s.wanted, seen: s.steadyCommit(), tree: s.tree}
	if s.object.GetDeletionTimestamp() != nil {
		// Anyone may repeat a deletion that is under way, which approves nothing.
		o.tree = ""
	}
	return u.ledger.do(s.key, o, func() error { return u.revisionRoute().Delete(ctx, s.object, unchanged) })
}

func (s shown) annotate(name, value string) {
	s.object.SetAnnotations(labels.Merge(s.object.GetAnnotations(), labels.Set{name: value}))
}

func (s shown) steadyCommit() string {
	if s.trouble != "" {
		return ""
	}
	return s.commit
}
