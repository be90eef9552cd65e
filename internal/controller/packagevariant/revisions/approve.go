// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revisions

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/memory"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/apis"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

// Judge says beforehand what the engine would make of an approval.
type Judge interface {
	CheckApproval(context.Context, engine.Repository, engine.Request) (*engine.Refusal, error)
}

// Draft returns the open revision of that name and content. It fails with ErrBehind if there is none any more.
func (p *Package) Draft(name, tree string) (*Revision, error) {
	for i := range p.Revisions {
		if rev := &p.Revisions[i]; rev.Name == name && rev.Tree == tree && !rev.State.IsPublished() {
			return rev, nil
		}
	}
	return nil, p.behind()
}

// Check returns why a rollout may not approve a revision, or nil.
func (p *Package) Check(ctx context.Context, judge Judge, rev *Revision, by revision.Rollout) (*engine.Refusal, error) {
	key := p.NameOf(rev.Workspace).Key
	stored, err := lookup.Current(ctx, p.git, key, rev.describes)
	if err != nil {
		return nil, err
	}
	if !rev.describes(stored) || stored.State.IsPublished() {
		return nil, p.behind()
	}
	ctx, end := memory.Begin(ctx, rev.Namespace)
	defer end()
	subject := apis.Draft{Metadata: metav1.ObjectMeta{Namespace: rev.Namespace}, Name: p.NameOf(rev.Workspace)}
	return judge.CheckApproval(ctx, p.git, engine.Request{
		Key: key, Current: stored, Origins: p.catalog.locator.Origins(subject.V1alpha2()),
		Hold:       rev.Annotations[porchv1alpha2.HoldAnnotation],
		Superseded: rev.Annotations[porchv1alpha2.SupersededAnnotation],
		Approval: engine.Approval{
			By: rulebook.Actor{Name: p.git.Operator, Rollout: by.Set}, Tree: rev.Tree, Upstream: by.Upstream,
		},
	})
}

// Rejected reports whether someone has sent back what a rollout proposed.
func (r *Revision) Rejected() bool {
	return r.Wanted == porchv1alpha2.LifecycleDraft && r.Annotations[configv1alpha2.ProposedTreeAnnotation] == r.Tree
}

// Propose proposes a draft for a rollout, and leaves anything else as it is.
func (p *Package) Propose(ctx context.Context, rev *Revision) error {
	if rev.Wanted != porchv1alpha2.LifecycleDraft {
		return nil
	}
	object, patch := p.transition(rev, porchv1alpha2.LifecycleProposed, metav1.ObjectMeta{
		ResourceVersion: rev.ResourceVersion,
		Annotations:     map[string]string{configv1alpha2.ProposedTreeAnnotation: rev.Tree},
	})
	return failedTo("proposing", rev, p.catalog.client.Patch(ctx, object, patch))
}

// +kubebuilder:rbac:groups=porch.kpt.dev,resources=packagerevisions/approval,verbs=patch

// Approve approves a proposal for a rollout. The tree that it names guards it, so it need not wait for the proposal.
func (p *Package) Approve(ctx context.Context, rev *Revision, by revision.Rollout) error {
	object, patch := p.transition(rev, porchv1alpha2.LifecyclePublished, metav1.ObjectMeta{
		Annotations: map[string]string{
			porchv1alpha2.ReviewedTreeAnnotation: rev.Tree, porchv1alpha2.ApprovedByRolloutAnnotation: by.String(),
		},
	})
	if p.Repository.Migrated() {
		return failedTo("approving", rev, p.catalog.client.Patch(ctx, object, patch))
	}
	return failedTo("approving", rev, p.catalog.client.SubResource("approval").Patch(ctx, object, patch))
}

func (p *Package) transition(
	rev *Revision, to porchv1alpha2.Lifecycle, metadata metav1.ObjectMeta,
) (client.Object, client.Patch) {
	var patch struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     struct {
			Lifecycle porchv1alpha2.Lifecycle `json:"lifecycle"`
		} `json:"spec"`
	}
	patch.Metadata, patch.Spec.Lifecycle = metadata, to
	encoded, _ := json.Marshal(patch) // strings always encode
	return p.api.object(metav1.ObjectMeta{Namespace: rev.Namespace, Name: rev.Name}),
		client.RawPatch(client.Merge.Type(), encoded)
}
