// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// The parts of a spec that PendingMetadataAnnotation may list.
const (
	PendingLabels      = "labels"
	PendingAnnotations = "annotations"
	PendingGates       = "readinessGates"
)

// Pending returns the parts of the spec that are yet to be written to the Kptfile.
func Pending(object *porchv1alpha2.PackageRevision) []string {
	return strings.FieldsFunc(object.Annotations[porchv1alpha2.PendingMetadataAnnotation], func(r rune) bool {
		return r == ','
	})
}

// AddPending adds to Pending.
func AddPending(object *porchv1alpha2.PackageRevision, parts []string) {
	all := slices.Concat(Pending(object), parts)
	slices.Sort(all)
	Stamp(object, porchv1alpha2.PendingMetadataAnnotation, strings.Join(slices.Compact(all), ","))
}

// Editors returns the users who changed the draft through the API, the latest last.
func Editors(object *porchv1alpha2.PackageRevision) []string {
	return decodeList[string](object.Annotations[porchv1alpha2.EditedByAnnotation])
}

// AddEditor makes the user the latest of Editors.
func AddEditor(object *porchv1alpha2.PackageRevision, user string) {
	others := slices.DeleteFunc(Editors(object), func(editor string) bool { return editor == user })
	list, _ := json.Marshal(append(others, user)) // strings always encode
	Stamp(object, porchv1alpha2.EditedByAnnotation, string(list))
}

// Stamp sets an annotation, or removes it if the value is empty.
func Stamp(object *porchv1alpha2.PackageRevision, key, value string) {
	if value == "" {
		delete(object.Annotations, key)
		return
	}
	metav1.SetMetaDataAnnotation(&object.ObjectMeta, key, value)
}

// Gates returns the condition types of spec.readinessGates. It is never nil.
func Gates(object *porchv1alpha2.PackageRevision) []string {
	gates := make([]string, 0, len(object.Spec.ReadinessGates))
	for _, gate := range object.Spec.ReadinessGates {
		gates = append(gates, gate.ConditionType)
	}
	return gates
}

// Metadata returns spec.packageMetadata, which is empty if it is unset.
func Metadata(object *porchv1alpha2.PackageRevision) porchv1alpha2.PackageMetadata {
	if object.Spec.PackageMetadata == nil {
		return porchv1alpha2.PackageMetadata{}
	}
	return *object.Spec.PackageMetadata
}

// IsManagedLabel reports whether the controller keeps the label.
func IsManagedLabel(key string) bool {
	return key == porchv1alpha2.RepositoryLabel || key == porchv1alpha2.LatestRevisionLabel ||
		key == configv1alpha1.ShardLabel || strings.HasPrefix(key, porchv1alpha2.KptfileLabelPrefix)
}

// PendingOperation returns spec.subpackageOperation if it is yet to be carried out.
func PendingOperation(object *porchv1alpha2.PackageRevision) *porchv1alpha2.SubpackageOperation {
	if operation := object.Spec.SubpackageOperation; operation != nil &&
		OperationHash(operation) != object.Status.LastSubpackageOperationHash {
		return operation
	}
	return nil
}

// OperationHash identifies a subpackage operation. Commits and objects store it, so a field that is added to the
// operation must be left out of its JSON when it is unset.
func OperationHash(operation *porchv1alpha2.SubpackageOperation) string {
	encoded, _ := json.Marshal(operation) // an API type always encodes
	return fmt.Sprintf("sha256:%x", sha256.Sum256(encoded))
}

// WithdrawStamps removes the stamps of the steps that spec.lifecycle has gone back on.
func WithdrawStamps(object *porchv1alpha2.PackageRevision) {
	if !object.Spec.Lifecycle.IsPublished() {
		delete(object.Annotations, porchv1alpha2.ApprovedByAnnotation)
		delete(object.Annotations, porchv1alpha2.ApprovedTreeAnnotation)
		delete(object.Annotations, porchv1alpha2.ApprovedByRolloutAnnotation)
		delete(object.Annotations, porchv1alpha2.ApprovedAsEditorAnnotation)
	}
	if object.Spec.Lifecycle != porchv1alpha2.LifecycleDeletionProposed {
		delete(object.Annotations, porchv1alpha2.DeletionProposedByAnnotation)
		delete(object.Annotations, porchv1alpha2.DeletionApprovedByAnnotation)
	}
	if object.Spec.Lifecycle == porchv1alpha2.LifecycleDraft {
		delete(object.Annotations, porchv1alpha2.ProposedByAnnotation)
	}
}
