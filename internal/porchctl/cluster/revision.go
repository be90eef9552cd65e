// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/apis"
)

// revisionAPI is what differs between the API versions. Writes return once the server has accepted them.
type revisionAPI interface {
	version() string
	// numberField selects by revision number.
	numberField() string
	decode(object *unstructured.Unstructured) (*Revision, error)
	get(ctx context.Context, name string) (*Revision, error)
	list(ctx context.Context, options ...client.ListOption) ([]*Revision, error)
	// create also waits, if the client does.
	create(ctx context.Context, draft Draft) (*Revision, error)
	move(ctx context.Context, rev *Revision, move Move) (*Revision, error)
	// changeSubpackage also waits, if the client does.
	changeSubpackage(ctx context.Context, rev *Revision, operation porchv1alpha2.SubpackageOperation) (*Revision, error)
	// request sets an annotation that asks for work on a draft. It also waits, if the client does.
	request(ctx context.Context, rev *Revision, request request) (*Revision, error)
	// settle waits until the server has acted on all that was asked of the revision.
	settle(ctx context.Context, rev *Revision) (*Revision, error)
	// awaitDeletion waits until the server has acted on a delete.
	awaitDeletion(ctx context.Context, rev *Revision) error
}

// Draft is a revision to create.
type Draft struct {
	Name   revision.Name
	Source porchv1alpha2.PackageSource
	Labels map[string]string
	// OCIImage is the upstream of a clone from a registry, which only v1alpha1 has a field for.
	OCIImage string
}

func (d Draft) in(namespace string) apis.Draft {
	metadata := metav1.ObjectMeta{Namespace: namespace, Labels: d.Labels}
	return apis.Draft{Metadata: metadata, Name: d.Name, Source: d.Source}
}

// Revision is a PackageRevision of either API version.
type Revision struct {
	apis.View
	// SubpackagesFollow names the upstreams of subpackage operations.
	SubpackagesFollow []string
	UnmetGates        []string
	Merge             Merge
	// Outdated are files with newer work on the branch, where the API tells.
	Outdated []string
	// Failure is why the server could not do what was last asked, or nil.
	Failure *Failure
	// AwaitingMerge is why the Git host has not carried out an approval, which stands.
	AwaitingMerge string
	// Steps are the functions of a render that ran in the background.
	Steps []kptfile.Step

	api    revisionAPI
	object client.Object
}

// Merge is the outcome of a draft's upgrades.
type Merge struct {
	// Conflicts are the first of Total.
	Conflicts []porchv1alpha2.MergeConflict
	Total     int
}

// Failure is a Ready condition that is False for good.
type Failure struct{ Reason, Message string }

func (f *Failure) Error() string { return f.Message }

// Err returns Failure as an error.
func (r *Revision) Err() error {
	if r.Failure == nil {
		return nil
	}
	return r.Failure
}

func (r *Revision) failedWith(reason string) bool {
	return r.Failure != nil && r.Failure.Reason == reason
}

// RenderFailed reports whether the stored content does not render.
func (r *Revision) RenderFailed() bool { return r.failedWith(porchv1alpha2.ReasonRenderFailed) }

// ValidationFailed reports whether one of the Repository's validators refuses the stored content.
func (r *Revision) ValidationFailed() bool { return r.failedWith(porchv1alpha2.ReasonValidationFailed) }

// PackageKey identifies the revision's package within its namespace.
func (r *Revision) PackageKey() string { return r.Repository + "/" + r.Package }

// DerivedName is the name of the revision's files. An object of v1alpha2 may have another.
func (r *Revision) DerivedName() string {
	return NewName(r.Repository, r.Package, r.Workspace).String()
}

// Version spells the revision for people: its number, else its workspace.
func (r *Revision) Version() string {
	switch {
	case r.Number > 0:
		return fmt.Sprintf("v%d", r.Number)
	case r.Number < 0:
		return r.Workspace
	}
	return fmt.Sprintf("(draft %q)", r.Workspace)
}

// NewName identifies a revision.
func NewName(repository, pkg, workspace string) revision.Name {
	name := revision.Name{Repository: repository}
	name.Package, name.Workspace = pkg, workspace
	return name
}

// isTrue is the status of a Kptfile condition that meets its gate.
const isTrue = string(metav1.ConditionTrue)
