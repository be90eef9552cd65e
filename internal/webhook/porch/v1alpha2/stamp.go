// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// stamper records on an object what only admission can see: who did what, and to which content.
type stamper struct {
	Options
	decoder admission.Decoder
}

// Handle implements admission.Handler.
func (s *stamper) Handle(ctx context.Context, req admission.Request) admission.Response {
	if s.fromOperator(req) {
		return disownSpec(req.Object.Raw)
	}
	object, old := &porchv1alpha2.PackageRevision{}, &porchv1alpha2.PackageRevision{}
	err := s.decoder.Decode(req, object)
	if req.Operation == admissionv1.Update {
		err = errors.Join(err, s.decoder.DecodeRaw(req.OldObject, old))
	}
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	before, beforeErr := json.Marshal(mutablePart(object))
	adopts := completeSpec(old, object)
	who := rulebook.Actor{Name: req.UserInfo.Username}
	if isApproval(old, object) {
		// A policy may be set before the approval is carried out, so the permission is recorded in any case.
		approver, err := s.Locator.Access.Approver(ctx, req.UserInfo, client.ObjectKeyFromObject(old))
		if err != nil {
			return admission.Errored(http.StatusInternalServerError, err)
		}
		who.MayApprove = approver.MayApprove
	}
	var rollout revision.Rollout
	if who.Name == s.Locator.Access.Operator {
		rollout = revision.RolloutOf(object.Annotations)
	} else {
		object.Annotations = revision.KeepVariantAnnotations(old.Annotations, object.Annotations)
	}
	message, err := revision.TakeMessage(object.Annotations)
	if err != nil {
		return admission.Denied(err.Error())
	}
	stamp(old, object, who)
	if isApproval(old, object) {
		revision.Stamp(object, porchv1alpha2.ApprovedByRolloutAnnotation, rollout.String())
	}
	// An object with no source only finds what Git has.
	if req.Operation == admissionv1.Update || object.Spec.Source != nil {
		revision.SetDecisions(object, revision.Decide(revision.Decisions(object), store.State(old.Spec.Lifecycle),
			store.State(object.Spec.Lifecycle), who.Name, message))
	}
	if delete(object.Annotations, porchv1alpha2.AdoptsAnnotation); adopts {
		revision.Stamp(object, porchv1alpha2.AdoptsAnnotation, "true")
	}
	if req.Operation == admissionv1.Create {
		s.stampEarly(ctx, object, req.Namespace)
	}
	if err := s.Locator.GrantSecrets(ctx, old, object, req.UserInfo); err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	after, afterErr := json.Marshal(mutablePart(object))
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(before, after)
}

// stampEarly tells an object that waits for its Repository from one whose Repository went before its first pass.
func (s *stamper) stampEarly(ctx context.Context, object *porchv1alpha2.PackageRevision, namespace string) {
	key := client.ObjectKey{Namespace: namespace, Name: object.Spec.RepositoryName}
	repository := &configv1alpha1.Repository{}
	if s.Locator.Cache.Get(ctx, key, repository, client.UnsafeDisableDeepCopy) != nil {
		revision.Stamp(object, porchv1alpha2.AwaitsRepositoryAnnotation, "true")
	}
	revision.LabelShard(&object.ObjectMeta, repository)
}

// stamp handles a user's write. For a create, old is empty.
func stamp(old, object *porchv1alpha2.PackageRevision, who rulebook.Actor) {
	created, user := old.UID == "", who.Name
	restore(old, object)
	if created {
		revision.Stamp(object, porchv1alpha2.CreatedByAnnotation, user)
		controllerutil.AddFinalizer(object, porchv1alpha2.Finalizer)
		// A bad name is for the schema to refuse, with the field's own name.
		if len(validation.IsValidLabelValue(object.Spec.RepositoryName)) == 0 {
			revision.Label(object, false)
		}
	}
	const draft = porchv1alpha2.LifecycleDraft
	if (created && object.Spec.Source != nil) ||
		(!created && (old.Spec.Lifecycle == draft || object.Spec.Lifecycle == draft)) {
		stampEdits(old, object, user)
	}
	stampAcceptance(old, object, user)
	stampTransition(old, object, who)
}

// restore puts back the metadata that is the operator's, whatever the client sent.
func restore(old, object *porchv1alpha2.PackageRevision) {
	if isReplaced(object) {
		restoreReplaced(old, object)
	}
	for _, key := range revision.Stamps {
		revision.Stamp(object, key, old.Annotations[key])
	}
	maps.DeleteFunc(object.Labels, func(key, _ string) bool { return revision.IsManagedLabel(key) })
	for key, value := range old.Labels {
		if revision.IsManagedLabel(key) {
			metav1.SetMetaDataLabel(&object.ObjectMeta, key, value)
		}
	}
}

func restoreReplaced(old, object *porchv1alpha2.PackageRevision) {
	if controllerutil.ContainsFinalizer(old, porchv1alpha2.Finalizer) {
		controllerutil.AddFinalizer(object, porchv1alpha2.Finalizer)
	}
	if len(object.OwnerReferences) == 0 {
		object.OwnerReferences = slices.DeleteFunc(slices.Clone(old.OwnerReferences),
			func(owner metav1.OwnerReference) bool {
				return !lookup.IsRepository(owner, old.Spec.RepositoryName)
			})
	}
	if object.Annotations[porchv1alpha2.RenderRequestAnnotation] == "" {
		revision.Stamp(object, porchv1alpha2.RenderRequestAnnotation,
			old.Annotations[porchv1alpha2.RenderRequestAnnotation])
	}
}

// stampEdits marks the parts of the spec that a user changed, which tells them from changes to the Kptfile.
func stampEdits(old, object *porchv1alpha2.PackageRevision, user string) {
	created := old.UID == ""
	changed := func(before, after map[string]string) bool {
		return after != nil && (created || !maps.Equal(before, after))
	}
	var parts []string
	before, after := revision.Metadata(old), revision.Metadata(object)
	if changed(before.Labels, after.Labels) {
		parts = append(parts, revision.PendingLabels)
	}
	if changed(before.Annotations, after.Annotations) {
		parts = append(parts, revision.PendingAnnotations)
	}
	if !slices.Equal(old.Spec.ReadinessGates, object.Spec.ReadinessGates) {
		parts = append(parts, revision.PendingGates)
	}
	revision.AddPending(object, parts)
	if created {
		return
	}
	if len(parts) > 0 && revision.RenderRequest(object) == "" {
		revision.Stamp(object, porchv1alpha2.RenderRequestAnnotation, revision.MetadataRequest(time.Now()))
	}
	rebases := changedAnnotation(old, object, porchv1alpha2.RebaseAnnotation) != ""
	if len(parts) > 0 || hasNewOperation(old, object) || rebases {
		revision.AddEditor(object, user)
	}
}

// stampAcceptance names the findings that are open at this moment, so that no later one is covered.
func stampAcceptance(old, object *porchv1alpha2.PackageRevision, user string) {
	value := changedAnnotation(old, object, porchv1alpha2.AcknowledgeConflictsAnnotation)
	// A value that makes no sense is for validation to refuse.
	if ids, _ := revision.Accepted(value, old.Status.Findings); len(ids) > 0 {
		revision.AddAcceptance(object, finding.Acceptance{By: user, IDs: ids})
	}
}

func stampTransition(old, object *porchv1alpha2.PackageRevision, who rulebook.Actor) {
	from, to := old.Spec.Lifecycle, object.Spec.Lifecycle
	revision.WithdrawStamps(object)
	if (from == porchv1alpha2.LifecycleDraft && to != from) || (from == "" && to == porchv1alpha2.LifecycleProposed) {
		revision.Stamp(object, porchv1alpha2.ProposedByAnnotation, who.Name)
	}
	if to == porchv1alpha2.LifecycleDeletionProposed && from != to {
		revision.Stamp(object, porchv1alpha2.DeletionProposedByAnnotation, who.Name)
	}
	if !isApproval(old, object) {
		return
	}
	tree := revision.ReviewedTree(object.Annotations)
	delete(object.Annotations, porchv1alpha2.ReviewedTreeAnnotation)
	// A draft that was found in Git gets its first render on the way to the proposal.
	if contentSettled(object) && (old.Status.Lifecycle == from || old.Status.CreationSource != "") {
		tree = cmp.Or(tree, old.Status.Tree)
	}
	revision.Stamp(object, porchv1alpha2.ApprovedByAnnotation, who.Name)
	revision.Stamp(object, porchv1alpha2.ApprovedTreeAnnotation, tree)
	stampPermission(object, who)
}

func stampPermission(object *porchv1alpha2.PackageRevision, who rulebook.Actor) {
	delete(object.Annotations, porchv1alpha2.ApprovedAsEditorAnnotation)
	if !who.MayApprove {
		revision.Stamp(object, porchv1alpha2.ApprovedAsEditorAnnotation, "true")
	}
}

func isApproval(old, object *porchv1alpha2.PackageRevision) bool {
	return old.UID != "" && !old.Spec.Lifecycle.IsPublished() && object.Spec.Lifecycle.IsPublished()
}

// disownSpec keeps the operator from owning any of the spec. What it writes there only mirrors Git, and must never
// make a user's server-side apply conflict.
func disownSpec(raw []byte) admission.Response {
	// A first sync calls this for every revision, so it decodes no more than it needs.
	var object struct {
		Metadata struct {
			ManagedFields []struct {
				Manager, Subresource string
				FieldsV1             struct {
					Spec *struct{} `json:"f:spec"`
				}
			}
		}
	}
	if err := json.Unmarshal(raw, &object); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	var patch []webhook.JSONPatchOp
	for i, entry := range object.Metadata.ManagedFields {
		if entry.Manager == revision.FieldManager && entry.Subresource == "" && entry.FieldsV1.Spec != nil {
			patch = append(patch, webhook.JSONPatchOp{
				Operation: "remove", Path: fmt.Sprintf("/metadata/managedFields/%d/fieldsV1/f:spec", i),
			})
		}
	}
	return admission.Patched("", patch...)
}
