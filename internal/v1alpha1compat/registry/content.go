// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/prr"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
)

// Metadata implements prr.Extension.
func (r Registry) Metadata(
	ctx context.Context, object *configv1alpha1.Repository,
) (map[store.Key]metav1.ObjectMeta, error) {
	repo, err := r.Catalog.Open(object)
	if err != nil {
		return nil, err
	}
	scope, err := r.Catalog.Whole(ctx, repo)
	if err != nil {
		return nil, err
	}
	metadata := make(map[store.Key]metav1.ObjectMeta, len(scope.Records))
	for _, record := range scope.Records {
		if record.Visible() {
			metadata[record.Name().Key] = catalog.PackageRevision(record).ObjectMeta
		}
	}
	return metadata, scope.CatchUp(ctx)
}

// Render implements prr.Extension.
func (r Registry) Render(ctx context.Context, found lookup.Found, push engine.Push, dryRun bool) (prr.Rendered, error) {
	repo, key := catalog.Repository{Repository: found.Store, Object: found.Repository}, found.Revision.Key
	entry, err := r.Catalog.Current(ctx, repo, key, nil)
	if err != nil {
		return prr.Rendered{}, err
	}
	if entry.Revision == nil || entry.Record.Version.String() != found.Metadata.ResourceVersion {
		return prr.Rendered{}, store.ErrConflict
	}
	request := engine.Request{
		Key: key, Current: entry.Revision, Editor: push.User, OnBehalfOf: push.OnBehalfOf,
		Decisions: entry.Record.Decisions,
		To:        store.Draft, Render: engine.RenderAlways,
		StoreFailedRender: !dryRun && found.Metadata.Annotations[porchv1alpha1.PushOnRenderFailureAnnotation] == set,
	}
	plan, err := r.Catalog.Engine.Plan(ctx, repo.Repository, request, func(content.Files) (content.Files, error) {
		return push.Files, nil
	})
	if err != nil {
		return prr.Rendered{}, err
	}
	failure := plan.Outcome().Verdict.Failure
	if !dryRun && (failure == nil || request.StoreFailedRender) {
		if entry, err = r.Catalog.Write(ctx, repo, key, entry.Record, pushOf(ctx, plan), nil); err != nil {
			return prr.Rendered{}, err
		}
	}
	if failure != nil {
		return prr.Rendered{}, renderFailure(failure, request.StoreFailedRender)
	}
	outcome := plan.Outcome()
	rendered := prr.Rendered{
		Metadata: found.Metadata, Tree: outcome.Verdict.Tree,
		Status: renderStatus(slices.Concat(outcome.Steps, outcome.ValidatorSteps)),
	}
	if failure := outcome.Validation.Failure; failure != nil {
		rendered.Status.Err = failure.Error()
	}
	// After a write that followed ours at once, the old version makes the client read again before its next one.
	if entry.Revision != nil && entry.Revision.Tree == rendered.Tree {
		rendered.Metadata = catalog.PackageRevision(entry.Record).ObjectMeta
	}
	rendered.Files, err = plan.Files(ctx)
	return rendered, err
}

// renderStatus describes a render that passed. It is empty if no function ran.
func renderStatus(steps []kptfile.Step) porchv1alpha1.RenderStatus {
	var list porchv1alpha1.ResultList
	for _, step := range steps {
		if step.Skipped {
			continue
		}
		item := porchv1alpha1.Result{Image: step.Image, Stderr: step.Stderr, ExitCode: step.ExitCode}
		for _, result := range step.Results {
			item.Results = append(item.Results, resultItem(result))
		}
		list.Items = append(list.Items, item)
	}
	if len(list.Items) > 0 {
		list.APIVersion, list.Kind, list.Name = "kpt.dev/v1", "FunctionResultList", "fnresults"
	}
	return porchv1alpha1.RenderStatus{Result: list}
}

func resultItem(result function.Result) porchv1alpha1.ResultItem {
	item := porchv1alpha1.ResultItem{
		Message: result.Message, Severity: result.Severity, Tags: result.Tags,
		Field: (*porchv1alpha1.Field)(result.Field), File: (*porchv1alpha1.File)(result.File),
	}
	if ref := result.ResourceRef; ref != nil {
		item.ResourceRef = &porchv1alpha1.ResourceIdentifier{TypeMeta: metav1.TypeMeta{
			APIVersion: ref.APIVersion, Kind: ref.Kind,
		}, Name: ref.Name, Namespace: ref.Namespace}
	}
	return item
}
