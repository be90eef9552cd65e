// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/rollout"
	"github.com/porch-operator/porch/internal/store"
)

// selection is what an upstream field means in one pass.
type selection struct {
	// Upstream is nil if the field has a mistake, which is reported under the reason.
	*revisions.Upstream
	mistake error
	reason  string
}

// selectUpstream fails only with what may pass by itself.
func (p *pass) selectUpstream(ctx context.Context, want configv1alpha1.Upstream) (selection, error) {
	if known, ok := p.selections[want]; ok {
		return known, nil
	}
	upstream, err := p.Catalog.Upstream(ctx, p.set.Namespace, want)
	selected := selection{Upstream: upstream, mistake: err}
	switch {
	case errors.Is(err, revisions.ErrNoUpstream):
		selected.reason = configv1alpha2.ReasonUpstreamNotFound
	case errors.Is(err, revisions.ErrAmbiguous):
		selected.reason = configv1alpha1.ReasonValidationError
	case err != nil:
		return selected, err
	}
	p.selections[want] = selected
	return selected, nil
}

// ownUpstream returns a target's upstream with its defaults, or nil.
func ownUpstream(spec *configv1alpha2.PackageVariantSetSpec, target *configv1alpha2.Target) *configv1alpha1.Upstream {
	if target.Upstream == nil || spec.Upstream == nil {
		return nil
	}
	own := *target.Upstream
	own.Repo, own.Package = cmp.Or(own.Repo, spec.Upstream.Repo), cmp.Or(own.Package, spec.Upstream.Package)
	return &own
}

// pinnable returns the tagged revision that an upstream field means. If there is none, it says why.
func (p *pass) pinnable(
	ctx context.Context, want configv1alpha1.Upstream,
) (_ *rollout.Revision, whyNot string, _ error) {
	selected, err := p.selectUpstream(ctx, want)
	switch {
	case err != nil:
		return nil, "", err
	case selected.mistake != nil:
		return nil, selected.mistake.Error(), nil
	case !selected.Stored.State.IsPublished():
		return nil, fmt.Sprintf("upstream %s is %s; it is rolled out once it is published", selected.Name,
			selected.Stored.State), nil
	case selected.Accepted() != nil:
		return nil, selected.Accepted().Error(), nil
	case selected.TagWorkspace() == "":
		return nil, fmt.Sprintf("%s has content that no published revision has, and only those are rolled out",
			selected.Name), nil
	case selected.Stored.OnBranch:
		return p.pinnable(ctx, configv1alpha1.Upstream{
			Repo: want.Repo, Package: want.Package, WorkspaceName: selected.TagWorkspace(),
		})
	}
	stored := selected.Stored
	return &rollout.Revision{
		Name: selected.Name, Repo: want.Repo, Package: want.Package, WorkspaceName: stored.Workspace,
		Revision: stored.Number, Tree: stored.Tree,
	}, "", nil
}

// pin selects a revision for good.
func pin(rev *rollout.Revision) *configv1alpha1.Upstream {
	return &configv1alpha1.Upstream{Repo: rev.Repo, Package: rev.Package, WorkspaceName: rev.WorkspaceName}
}

// older reports whether a revision comes before another of the same package.
func older(a, b *rollout.Revision) bool {
	version := func(rev *rollout.Revision) revision.Version {
		return revision.VersionOf(store.Revision{Key: store.Key{Workspace: rev.WorkspaceName}, Number: rev.Revision})
	}
	return a.Repo == b.Repo && a.Package == b.Package && a.Tree != b.Tree && version(a).Compare(version(b)) < 0
}
