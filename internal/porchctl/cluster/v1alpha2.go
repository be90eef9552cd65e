// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/apis"
)

// v1alpha2API is the CRD. A controller acts on its objects in the background.
type v1alpha2API struct{ c *Client }

func (v1alpha2API) version() string { return porchv1alpha2.SchemeGroupVersion.Version }

func (v1alpha2API) numberField() string { return "status.revision" }

func (a v1alpha2API) decode(from *unstructured.Unstructured) (*Revision, error) {
	object := &porchv1alpha2.PackageRevision{}
	return a.result(object, runtime.DefaultUnstructuredConverter.FromUnstructured(from.Object, object))
}

func (a v1alpha2API) get(ctx context.Context, name string) (*Revision, error) {
	object := &porchv1alpha2.PackageRevision{}
	return a.result(object, a.c.Kube.Get(ctx, a.c.Key(name), object))
}

func (a v1alpha2API) list(ctx context.Context, options ...client.ListOption) ([]*Revision, error) {
	list := &porchv1alpha2.PackageRevisionList{}
	err := a.c.Kube.List(ctx, list, options...)
	revisions := make([]*Revision, len(list.Items))
	for i := range list.Items {
		revisions[i] = a.convert(&list.Items[i])
	}
	return revisions, err
}

func (a v1alpha2API) create(ctx context.Context, draft Draft) (*Revision, error) {
	if draft.OCIImage != "" {
		return nil, errors.New("OCI upstream is not supported in v1alpha2")
	}
	if err := a.checkNewPackage(ctx, draft); err != nil {
		return nil, err
	}
	object := draft.in(a.c.Namespace).V1alpha2()
	if err := a.c.Kube.Create(ctx, object); err != nil || !a.c.Wait {
		return a.result(object, err)
	}
	return a.awaitSource(ctx, object)
}

// awaitSource is settle for a new draft.
func (a v1alpha2API) awaitSource(ctx context.Context, object *porchv1alpha2.PackageRevision) (*Revision, error) {
	object, err := a.c.awaitUnlessStuck(ctx, object, pendingWork)
	if err != nil {
		return nil, err
	}
	rev := a.convert(object)
	if !retrying(object) || revision.Commit(object) != "" {
		return a.settle(ctx, rev)
	}
	rev.Failure = &Failure{Reason: porchv1alpha2.ReasonFailed, Message: pendingWork(object)}
	return rev, nil
}

// checkNewPackage keeps to v1alpha1's rule, which this API's server leaves to its clients.
func (a v1alpha2API) checkNewPackage(ctx context.Context, draft Draft) error {
	command, name := "init", draft.Name
	if draft.Source.CloneFrom != nil {
		command = "clone"
	} else if draft.Source.Init == nil {
		return nil
	}
	siblings, err := a.list(ctx, client.InNamespace(a.c.Namespace), apis.InPackage(name.Repository, name.Package))
	if err == nil && len(siblings) > 0 {
		return terminal.KubectlErrorf(
			"`%s` cannot create a new revision for package %q that already exists in repo %q; "+
				"make subsequent revisions using `copy`", command, name.Package, name.Repository)
	}
	return err
}

func (a v1alpha2API) move(ctx context.Context, rev *Revision, move Move) (*Revision, error) {
	object := rev.object.(*porchv1alpha2.PackageRevision).DeepCopy()
	object.Spec.Lifecycle = move.To
	move.annotate(&object.ObjectMeta)
	return a.result(object, a.c.Kube.Update(ctx, object, move.options()))
}

func (a v1alpha2API) changeSubpackage(
	ctx context.Context, rev *Revision, operation porchv1alpha2.SubpackageOperation,
) (*Revision, error) {
	object := rev.object.(*porchv1alpha2.PackageRevision).DeepCopy()
	if revision.PendingOperation(object) != nil && rev.Failure == nil {
		return nil, fmt.Errorf("another subpackage operation is still to run in %s", rev.Name)
	}
	object.Spec.SubpackageOperation = operation.DeepCopy()
	if clone := object.Spec.SubpackageOperation.CloneFrom; clone != nil && revision.PendingOperation(object) == nil {
		// The server takes a repeated value as done, though the directory may have been removed since.
		clone.Type = toggled(clone)
	}
	if err := a.c.Kube.Update(ctx, object); err != nil {
		return nil, err
	}
	rev, err := a.c.Settle(ctx, a.convert(object))
	if err != nil {
		return nil, err
	}
	if rev.failedWith(porchv1alpha2.ReasonFailed) &&
		revision.PendingOperation(rev.object.(*porchv1alpha2.PackageRevision)) != nil {
		// Left in the spec, it would keep the draft from being ready.
		withdraw := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"subpackageOperation":null}}`))
		return nil, errors.Join(rev.Failure, a.c.Kube.Patch(ctx, rev.object, withdraw))
	}
	return rev, nil
}

// toggled spells the optional type of a clone the other way.
func toggled(clone *porchv1alpha2.UpstreamPackage) string {
	switch {
	case clone.Type != "":
		return ""
	case clone.Helm != nil:
		return "helm"
	}
	return "git"
}

func (a v1alpha2API) settle(ctx context.Context, rev *Revision) (*Revision, error) {
	return a.result(await(ctx, a.c, rev.object.(*porchv1alpha2.PackageRevision),
		&porchv1alpha2.PackageRevisionList{}, pendingWork))
}

// pendingWork is empty once Ready is the controller's last word on the current spec and content.
func pendingWork(object *porchv1alpha2.PackageRevision) string {
	ready := revision.Condition(object, porchv1alpha2.ConditionReady)
	aboutContent := ready.Reason == porchv1alpha2.ReasonReady || ready.Reason == porchv1alpha2.ReasonRenderFailed
	// A hold keeps Ready pending for as long as its holder likes.
	onlyHeld := object.Annotations[porchv1alpha2.HoldAnnotation] != "" && revision.RenderRequest(object) == "" &&
		revision.Condition(object, porchv1alpha2.ConditionRendered).Status == metav1.ConditionTrue
	switch {
	case ready.ObservedGeneration != object.Generation:
		return notActedOn
	case hasRequest(object) && !slices.Contains(stuckReasons, ready.Reason):
		return notActedOn
	case ready.Reason == porchv1alpha2.ReasonPending && onlyHeld:
		return ""
	case ready.Reason == porchv1alpha2.ReasonPending, ready.Reason == porchv1alpha2.ReasonTransientRetry:
		return cmp.Or(ready.Message, ready.Reason)
	case aboutContent && revision.RenderRequest(object) != "":
		return "a render is due"
	}
	return ""
}

const notActedOn = "the controller has not acted on it yet"

// awaitDeletion does not wait for other controllers' finalizers.
func (a v1alpha2API) awaitDeletion(ctx context.Context, rev *Revision) error {
	held := func(object *porchv1alpha2.PackageRevision) bool {
		return slices.Contains(object.Finalizers, porchv1alpha2.Finalizer)
	}
	object, err := await(ctx, a.c, rev.object.(*porchv1alpha2.PackageRevision), &porchv1alpha2.PackageRevisionList{},
		func(object *porchv1alpha2.PackageRevision) string {
			switch {
			case object.DeletionTimestamp.IsZero():
				return notActedOn
			case !held(object):
				return ""
			case revision.Condition(object, porchv1alpha2.ConditionReady).Status == metav1.ConditionTrue:
				return notActedOn
			}
			return pendingWork(object)
		})
	switch {
	case errors.Is(err, errGone):
		return nil
	case err == nil && held(object):
		*rev = *a.convert(object)
		return rev.Err()
	}
	return err
}

func (a v1alpha2API) result(object *porchv1alpha2.PackageRevision, err error) (*Revision, error) {
	if err != nil {
		return nil, err
	}
	return a.convert(object), nil
}

func (a v1alpha2API) convert(object *porchv1alpha2.PackageRevision) *Revision {
	status := &object.Status
	rev := &Revision{
		View:  apis.FromV1alpha2(object),
		Merge: Merge{Conflicts: status.MergeConflicts, Total: status.MergeConflictCount},
		Steps: newSteps(status.RenderSteps), Outdated: status.OutdatedFiles,
		api: a, object: object,
	}
	for _, upstream := range status.SubpackageUpstreams {
		rev.SubpackagesFollow = append(rev.SubpackagesFollow, upstream.Name)
	}
	rev.UnmetGates = slices.DeleteFunc(revision.Gates(object), func(gate string) bool {
		return slices.ContainsFunc(status.PackageConditions, func(c porchv1alpha2.PackageCondition) bool {
			return c.Type == gate && c.Status == isTrue
		})
	})
	ready := revision.Condition(object, porchv1alpha2.ConditionReady)
	switch {
	case ready.Status != metav1.ConditionFalse || ready.Reason == porchv1alpha2.ReasonPending ||
		pendingWork(object) != "":
	case ready.Reason == porchv1alpha2.ReasonAwaitingMerge:
		rev.AwaitingMerge = ready.Message
	default:
		rev.Failure = &Failure{Reason: ready.Reason, Message: ready.Message}
	}
	return rev
}

func newSteps(recorded []porchv1alpha2.RenderStep) []kptfile.Step {
	steps := make([]kptfile.Step, len(recorded))
	for i, step := range recorded {
		steps[i] = kptfile.Step{Name: step.Name, Image: step.Image, ExitCode: step.ExitCode, Stderr: step.Stderr}
		for _, result := range step.Results {
			steps[i].Results = append(steps[i].Results, function.Result{
				Message: result.Message, Severity: result.Severity,
				ResourceRef: &function.ResourceRef{Name: result.Resource}, Field: &function.Field{Path: result.Field},
			})
		}
	}
	return steps
}
