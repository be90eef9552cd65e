// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

// write is the one door through which a pass changes its object. What the pass did in Git is recorded even if a
// client has changed the object meanwhile; the client's change then stays unobserved, for the next pass.
func (r *Reconciler) write(ctx context.Context, p *pass, passErr error) error {
	status := newStatus(p, passErr)
	// observed is the generation that the pass answers for. Our own changes to the spec move it on.
	observed := p.object.Generation
	written, err := r.own.WriteStatus(ctx, p.object, func(object revisionObject) (bool, error) {
		current := object.Generation == observed
		if err := r.patchObject(ctx, p, passErr, object, current); err != nil {
			return false, err
		}
		if current {
			observed = object.Generation
		}
		before := object.Status
		object.Status = stamped(keepingHealth(status, before), observed)
		if request := revision.RenderRequest(object); request != "" && request != revision.RenderRequest(p.object) {
			answerLateRequest(p, object)
		}
		return !equality.Semantic.DeepEqual(before, object.Status), nil
	})
	if written != nil {
		r.notify(p, written)
	}
	return err
}

// answerLateRequest deals with a render request that arrived during the pass.
func answerLateRequest(p *pass, object *porchv1alpha2.PackageRevision) {
	pushed, started := revision.PushedCommit(object), p.request.Current
	if p.outcome != nil && p.outcome.Rendered && started != nil && started.Commit == pushed {
		object.Status.ObservedPrrResourceVersion = pushed
		return
	}
	revision.MarkRendering(object)
}

// keepingHealth leaves the health controller's condition as it is stored, for as long as it is about this content.
func keepingHealth(status, stored porchv1alpha2.PackageRevisionStatus) porchv1alpha2.PackageRevisionStatus {
	healthy := meta.FindStatusCondition(stored.Conditions, porchv1alpha2.ConditionHealthy)
	if status.Tree != stored.Tree {
		healthy = nil
	}
	status.Conditions = reconciling.WithCondition(status.Conditions, porchv1alpha2.ConditionHealthy, healthy)
	return status
}

func stamped(status porchv1alpha2.PackageRevisionStatus, generation int64) porchv1alpha2.PackageRevisionStatus {
	status.ObservedGeneration = generation
	status.Conditions = slices.Clone(status.Conditions)
	for i := range status.Conditions {
		status.Conditions[i].ObservedGeneration = generation
	}
	return status
}

// patchObject brings the metadata and the spec in line with Git. current says that the spec is still the pass's.
func (r *Reconciler) patchObject(
	ctx context.Context, p *pass, passErr error, object *porchv1alpha2.PackageRevision, current bool,
) error {
	if p.repository == nil || !object.DeletionTimestamp.IsZero() {
		return nil
	}
	before := object.DeepCopy()
	objects.Own(object, p.repository)
	delete(object.Annotations, porchv1alpha2.AwaitsRepositoryAnnotation)
	// Stripping the finalizer is how one deletes an object and keeps its revision, so an idle pass respects that.
	if p.object.Generation != p.object.Status.ObservedGeneration {
		controllerutil.AddFinalizer(object, porchv1alpha2.Finalizer)
	}
	if p.outcome != nil {
		revision.Label(object, p.latest)
		syncMetadata(p, object)
		clearRequests(p, object)
	}
	if current {
		bindApproval(p, passErr, object)
	}
	if !followHost(p, object) && current && p.request.Current != nil &&
		p.request.To != store.State(object.Spec.Lifecycle) {
		follow(object, p.request.To)
	}
	if current && p.revision != nil && store.State(object.Spec.Lifecycle) == p.revision.State && p.outcome != nil {
		delete(object.Annotations, porchv1alpha2.AdoptsAnnotation)
	}
	if equality.Semantic.DeepEqual(before, object) {
		return nil
	}
	return r.own.Patch(ctx, object, before)
}

// syncMetadata makes the spec mirror the Kptfile, unless the spec has an edit that the Kptfile is yet to get.
func syncMetadata(p *pass, object *porchv1alpha2.PackageRevision) {
	seen, state := p.object, p.revision.State
	editedSince := !equality.Semantic.DeepEqual(seen.Spec.PackageMetadata, object.Spec.PackageMetadata) ||
		!slices.Equal(seen.Spec.ReadinessGates, object.Spec.ReadinessGates)
	if editedSince || (p.request.Metadata != nil && !p.outcome.MetadataDone && !state.IsPublished()) {
		return
	}
	revision.Stamp(object, porchv1alpha2.PendingMetadataAnnotation, "")

	changed := p.revision.Tree != seen.Status.Tree || p.outcome.MetadataDone
	if p.description != nil && p.description.KptfileError == nil && (changed || state == store.Draft) {
		revision.Mirror(object, p.description.Metadata)
	}
}

// follow moves the spec to a state that was reached in Git, where an earlier approval or proposal no longer holds.
func follow(object *porchv1alpha2.PackageRevision, state store.State) {
	object.Spec.Lifecycle = porchv1alpha2.Lifecycle(state)
	revision.WithdrawStamps(object)
}

// notify marks changes with events. A revision that is found in Git as it should be makes none.
func (r *Reconciler) notify(p *pass, object *porchv1alpha2.PackageRevision) {
	event := func(kind, reason, note string) {
		r.Recorder.Eventf(object, nil, kind, reason, "Reconcile", "%s", content.Clip(note, objects.MaxEventNote))
	}
	before, after := &p.object.Status, &object.Status
	// An event costs as much as a status write, so the steps before a publish make none.
	if after.Lifecycle.IsPublished() && before.Lifecycle != after.Lifecycle &&
		(before.Lifecycle != "" || after.CreationSource != "") {
		event(corev1.EventTypeNormal, string(after.Lifecycle),
			fmt.Sprintf("The revision is %s, at %s", after.Lifecycle, p.revision.Ref))
	}
	if reason, note := revision.Announcement(after.LastDecision); reason != "" &&
		!equality.Semantic.DeepEqual(before.LastDecision, after.LastDecision) &&
		(before.Lifecycle != "" || after.CreationSource != "") {
		event(corev1.EventTypeNormal, reason, note)
	}
	if after.MergeConflictCount > before.MergeConflictCount {
		event(corev1.EventTypeWarning, porchv1alpha2.ReasonMergeConflicts,
			fmt.Sprintf("The upgrade met %d conflict(s); see status.mergeConflicts", after.MergeConflictCount))
	}

	if _, by := p.movedFrom(); by != "" {
		event(corev1.EventTypeNormal, "TagAccepted",
			fmt.Sprintf("%s accepted tree %s for %s", by, after.Tree, p.revision.Ref))
	}
	if after.OpenFindings > before.OpenFindings && !after.Lifecycle.IsPublished() {
		event(corev1.EventTypeWarning, porchv1alpha2.ReasonOpenFindings,
			fmt.Sprintf("The revision has %d open finding(s); see status.findings", after.OpenFindings))
	}

	was, is := revision.Condition(p.object, porchv1alpha2.ConditionReady), revision.Condition(object,
		porchv1alpha2.ConditionReady)
	failed := func(ready metav1.Condition) bool {
		return ready.Status == metav1.ConditionFalse && ready.Reason != porchv1alpha2.ReasonPending &&
			ready.Reason != porchv1alpha2.ReasonAwaitingMerge
	}
	switch {
	case failed(is) && is.Reason != was.Reason:
		event(corev1.EventTypeWarning, is.Reason, is.Message)
	case failed(was) && is.Status == metav1.ConditionTrue:
		event(corev1.EventTypeNormal, "Recovered", "The revision is ready again")
	}
}
