// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package revision reads and writes what a PackageRevision object records about Git. The controllers, the webhooks
// and the content server all go by it.
package revision

import (
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
)

// FieldManager marks the operator's own writes.
const FieldManager = "porch-controllers"

const metadataRequestPrefix = "metadata-"

var commitPattern = regexp.MustCompile(`^[0-9a-f]{40}$`)

// NameOf returns the identity of the revision that an object stands for.
func NameOf(object *porchv1alpha2.PackageRevision) Name {
	return Name{
		Repository: object.Spec.RepositoryName,
		Key:        store.Key{Package: object.Spec.PackageName, Workspace: object.Spec.WorkspaceName},
	}
}

// Commit returns the commit at which the controller last saw the revision, or "" if it never has.
func Commit(object *porchv1alpha2.PackageRevision) string {
	if lock := object.Status.SelfLock; lock != nil && lock.Git != nil {
		return lock.Git.Commit
	}
	return object.Annotations[porchv1alpha2.DiscoveredAtAnnotation]
}

// Matches reports whether a snapshot's revision, which may be nil, is the one that the object records.
func Matches(object *porchv1alpha2.PackageRevision, rev *store.Revision) bool {
	pushed, status := PushedCommit(object), &object.Status
	switch {
	case rev == nil:
		return pushed == "" && Commit(object) == ""
	case pushed != "":
		return rev.Commit == pushed
	case status.Tree == "":
		return rev.OnBranch || Commit(object) == "" || Commit(object) == rev.Commit
	}
	return string(status.Lifecycle) == string(rev.State) && status.Revision == rev.Number && SameContent(object, *rev)
}

// SameContent reports whether the revision is at the recorded commit. The branch moves with every publish, so its
// own revision goes by the package's tree.
func SameContent(object *porchv1alpha2.PackageRevision, rev store.Revision) bool {
	return Commit(object) == rev.Commit || (rev.OnBranch && object.Status.Tree == rev.Tree)
}

// RenderRequest returns the render request that is yet to be served, or "".
func RenderRequest(object *porchv1alpha2.PackageRevision) string {
	if request := object.Annotations[porchv1alpha2.RenderRequestAnnotation]; request !=
		object.Status.ObservedPrrResourceVersion {
		return request
	}
	return ""
}

// PushedCommit returns the commit of a content push that the controller is yet to see, or "".
// A push uses its commit as its render request.
func PushedCommit(object *porchv1alpha2.PackageRevision) string {
	if request := RenderRequest(object); commitPattern.MatchString(request) {
		return request
	}
	return ""
}

// MetadataRequest returns a render request for an edit to the spec.
func MetadataRequest(now time.Time) string {
	return metadataRequestPrefix + now.UTC().Format(time.RFC3339Nano)
}

// IsMetadataRequest reports whether MetadataRequest made the request.
func IsMetadataRequest(request string) bool {
	return strings.HasPrefix(request, metadataRequestPrefix)
}

// MarkRendering makes the status say that the pending render request is in progress.
// It reports whether that changed anything.
func MarkRendering(object *porchv1alpha2.PackageRevision) bool {
	request := RenderRequest(object)
	if request == "" || request == object.Status.RenderingPrrResourceVersion {
		return false
	}
	object.Status.RenderingPrrResourceVersion = request
	const message = "The content is being rendered"
	SetCondition(object, porchv1alpha2.ConditionReady, metav1.ConditionFalse, porchv1alpha2.ReasonPending, message)
	SetCondition(object, porchv1alpha2.ConditionRendered, metav1.ConditionUnknown, porchv1alpha2.ReasonPending, message)
	return true
}

// SetCondition sets a condition at the object's generation. Stalled follows Ready.
func SetCondition(
	object *porchv1alpha2.PackageRevision, kind string, status metav1.ConditionStatus, reason, message string,
) {
	condition := metav1.Condition{
		Type:               kind,
		Status:             status,
		Reason:             reason,
		Message:            content.Clip(message, MaxMessage),
		ObservedGeneration: object.Generation,
	}
	meta.SetStatusCondition(&object.Status.Conditions, condition)
	if kind == porchv1alpha2.ConditionReady {
		SetStalled(&object.Status.Conditions, condition, isFailure(reason))
	}
}

// Condition returns the condition of that type, which is empty if the object has none.
func Condition(object *porchv1alpha2.PackageRevision, kind string) metav1.Condition {
	if condition := meta.FindStatusCondition(object.Status.Conditions, kind); condition != nil {
		return *condition
	}
	return metav1.Condition{}
}

// MaxMessage bounds the message of a condition.
const MaxMessage = 8192
