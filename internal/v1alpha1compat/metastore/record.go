// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package metastore

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

// InternalPrefix starts the labels, annotations and finalizers that clients neither see nor set.
const InternalPrefix = "internal.porch.kpt.dev/"

// Record is what is kept about one revision. Readers share it, so change only a Clone.
type Record struct {
	Key        Key
	Repository string
	Version    Version
	Metadata   Metadata
	Details
	// Leaving says that Kubernetes is deleting the object that holds the record.
	Leaving bool
	// Foreign says that upstream Porch wrote that object, and we have not yet.
	Foreign bool
	// held says that our finalizer keeps that object.
	held bool
}

// Metadata is what clients attach to a revision.
type Metadata struct {
	Labels      map[string]string       `json:"labels,omitempty"`
	Annotations map[string]string       `json:"annotations,omitempty"`
	Owners      []metav1.OwnerReference `json:"owners,omitempty"`
	Finalizers  []string                `json:"finalizers,omitempty"`
}

// Details are what the server keeps. Pointers and slices are replaced, and never written through.
type Details struct {
	Created metav1.MicroTime `json:"created"`
	// Deleted is when a delete was accepted that finalizers hold up.
	Deleted *metav1.Time `json:"deleted,omitempty"`
	// DeletedBy made that delete. DeletedByApprover says that they may approve, and DeletedTree is the
	// published content that they saw.
	DeletedTree       string `json:"deletedTree,omitempty"`
	DeletedBy         string `json:"deletedBy,omitempty"`
	DeletedByApprover bool   `json:"deletedByApprover,omitempty"`
	// Orphaned says that the garbage collector found all owners gone.
	Orphaned bool `json:"orphaned,omitempty"`
	// Questioned is when the record was last stored anew to learn whether the garbage collector takes it again.
	Questioned *metav1.Time `json:"questioned,omitempty"`
	// Stranded says that the record was Leaving when we adopted it, which tells nothing about its owners.
	Stranded           bool                        `json:"stranded,omitempty"`
	ManagedFields      []metav1.ManagedFieldsEntry `json:"managedFields,omitempty"`
	Task               *porchv1alpha1.Task         `json:"task,omitempty"`
	ProposedBy         string                      `json:"proposedBy,omitempty"`
	ProposedTree       string                      `json:"proposedTree,omitempty"`
	DeletionProposedBy string                      `json:"deletionProposedBy,omitempty"`
	// Decisions are the latest proposals and rejections, which Git may not have yet.
	Decisions []store.Event `json:"decisions,omitempty"`
	// MergeAsked is an approval that the Git host was asked to carry out.
	MergeAsked MergeApproval `json:"mergeAsked,omitzero"`
	// Health is nil unless a GitOps agent's verdict is kept for the revision.
	Health *Health `json:"health,omitempty"`
	// Seen is nil until the revision has been found in Git. Clients do not see such a record.
	Seen *Seen `json:"seen,omitempty"`
	// Inherited is set if a rollback left a v1alpha2 object behind.
	Inherited *Inherited `json:"inherited,omitempty"`
}

// Seen is a disposable note of the revision as Git last had it. With it a change in Git gets a Version, a replica
// can tell that its snapshot is behind, and a list needs no Git.
type Seen struct {
	State    store.State `json:"state"`
	Number   int         `json:"number,omitempty"`
	OnBranch bool        `json:"onBranch,omitempty"`
	Latest   bool        `json:"latest,omitempty"`
	Tree     string      `json:"tree"`
	// MovedFrom is the tree that a tag should hold, while it has been moved to another with git.
	MovedFrom string `json:"movedFrom,omitempty"`
	// HasTrail is false in format 1, whose Status lacks a draft's authors and findings.
	HasTrail bool `json:"hasTrail,omitempty"`

	Gates    []porchv1alpha1.ReadinessGate       `json:"gates,omitempty"`
	Metadata *porchv1alpha1.PackageMetadata      `json:"metadata,omitempty"`
	Status   porchv1alpha1.PackageRevisionStatus `json:"status"`
}

// MergeApproval says who approved which tree.
type MergeApproval struct {
	By   string `json:"by"`
	Tree string `json:"tree"`
	// Rollout is zero unless By is the operator, for an automatic wave.
	Rollout revision.Rollout `json:"rollout,omitzero"`
}

// Health is the condition Healthy, and the content that it is about.
type Health struct {
	Tree      string           `json:"tree"`
	Condition metav1.Condition `json:"condition"`
}

// Healthy returns the condition of a visible record, or nil if there is none for its present content.
func (r *Record) Healthy() *metav1.Condition {
	if r.Health == nil || r.Health.Tree != r.Seen.Tree {
		return nil
	}
	return &r.Health.Condition
}

// Inherited is a v1alpha2 object's metadata, as the record last took it over. Either side's later changes are
// the difference from it.
type Inherited struct {
	UID             types.UID `json:"uid"`
	ResourceVersion string    `json:"resourceVersion"`
	Metadata        Metadata  `json:"metadata"`
}

// Visible reports whether the record, which may be nil, stands for a revision that clients see.
func (r *Record) Visible() bool {
	return r != nil && r.Seen != nil
}

// Name is the revision that a record is for. It is empty if the record's name stands for none.
func (r *Record) Name() revision.Name {
	name, _ := revision.ParseName(r.Key.Name)
	return name
}

// Reserved reports whether the record, which may be nil, is that of a create whose push has not been seen.
// Any other record that is not Visible waits to be adopted.
func (r *Record) Reserved() bool {
	return r != nil && r.Seen == nil && r.Task != nil
}

// Clone returns a record whose fields may be replaced.
func (r *Record) Clone() *Record {
	clone := *r
	return &clone
}

// Equal reports whether both records say the same, whatever their versions.
func (r *Record) Equal(other *Record) bool {
	return r.Metadata.Equal(other.Metadata) && equality.Semantic.DeepEqual(r.Details, other.Details)
}

// Renewed returns the record as one that is yet to be created.
func (r *Record) Renewed() *Record {
	renewed := &Record{Key: r.Key, Repository: r.Repository, Metadata: r.Metadata, Details: r.Details}
	renewed.Orphaned, renewed.Stranded = false, false
	return renewed
}

// MetadataOf returns a copy of an object's metadata, without what the server computes or hides.
func MetadataOf(object metav1.ObjectMeta) Metadata {
	reserved := func(key string) bool { return strings.HasPrefix(key, InternalPrefix) }
	m := Metadata{
		Labels:      maps.Clone(object.Labels),
		Annotations: maps.Clone(object.Annotations),
		Owners:      slices.Clone(object.OwnerReferences),
		Finalizers: slices.DeleteFunc(slices.Clone(object.Finalizers), func(name string) bool {
			return reserved(name) || name == metav1.FinalizerDeleteDependents ||
				name == metav1.FinalizerOrphanDependents
		}),
	}
	maps.DeleteFunc(m.Labels, func(key, _ string) bool {
		return reserved(key) || key == porchv1alpha1.LatestRevisionLabel
	})
	maps.DeleteFunc(m.Annotations, func(key, _ string) bool { return reserved(key) })
	return m
}

// CopyTo replaces an object's metadata.
func (m Metadata) CopyTo(object *metav1.ObjectMeta) {
	object.Labels, object.Annotations = maps.Clone(m.Labels), maps.Clone(m.Annotations)
	object.OwnerReferences, object.Finalizers = slices.Clone(m.Owners), slices.Clone(m.Finalizers)
}

// Equal takes an empty map or slice for a missing one.
func (m Metadata) Equal(other Metadata) bool {
	return equality.Semantic.DeepEqual(m, other)
}

// Merge returns m with the changes that lead from one value to another. What these leave alone stays.
func (m Metadata) Merge(from, to Metadata) Metadata {
	return Metadata{
		Labels:      mergeMap(m.Labels, from.Labels, to.Labels),
		Annotations: mergeMap(m.Annotations, from.Annotations, to.Annotations),
		Owners: mergeList(m.Owners, from.Owners, to.Owners, func(owner metav1.OwnerReference) string {
			return string(owner.UID)
		}),
		Finalizers: mergeList(m.Finalizers, from.Finalizers, to.Finalizers, func(name string) string { return name }),
	}
}

func mergeMap(into, from, to map[string]string) map[string]string {
	merged := make(map[string]string, len(into))
	maps.Copy(merged, into)
	for key := range from {
		if _, kept := to[key]; !kept {
			delete(merged, key)
		}
	}
	for key, value := range to {
		if before, had := from[key]; !had || before != value {
			merged[key] = value
		}
	}
	return merged
}

func mergeList[T any](into, from, to []T, id func(T) string) []T {
	if equality.Semantic.DeepEqual(into, from) {
		return to
	}
	index := func(list []T, item T) int {
		return slices.IndexFunc(list, func(other T) bool { return id(other) == id(item) })
	}
	merged := slices.DeleteFunc(slices.Clone(into), func(item T) bool {
		return index(from, item) >= 0 && index(to, item) < 0
	})
	for _, item := range to {
		if i := index(from, item); i >= 0 && equality.Semantic.DeepEqual(from[i], item) {
			continue
		}
		if i := index(merged, item); i >= 0 {
			merged[i] = item
		} else {
			merged = append(merged, item)
		}
	}
	return merged
}

// RepositoryKey is the key of the record's Repository.
func (r *Record) RepositoryKey() Key {
	return Key{Namespace: r.Key.Namespace, Name: r.Repository}
}

// upstream names the revision that this one was cloned from, or upgraded to, if any.
func (r *Record) upstream() string {
	if r.Task == nil {
		return ""
	}
	return r.Task.UpstreamName()
}
