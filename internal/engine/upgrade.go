// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/merge"
)

func (w *work) upgrade(ctx context.Context, upgrade Upgrade) (change, error) {
	local, err := w.published(ctx, "current package", upgrade.Current)
	if err != nil {
		return change{}, err
	}
	options, err := w.mergeInputs(ctx, upgrade, local.files)
	if err != nil {
		return change{}, err
	}
	w.sources = append(w.sources, inheritance{local.files, local.repo})
	if local.repo.ID == w.repo.ID && local.rev.Package == w.req.Package {
		w.trail.Base = local.rev.Tree
	}
	options.Deployment = w.repo.Deployment
	ctx, done, err := w.engine.rendering(ctx, options.Base, options.Local, options.Upstream)
	if err != nil {
		return change{}, err
	}
	defer done()
	files, conflicts, err := merge.Upgrade(ctx, w.engine.options.Renderer, options)
	w.relocked = err == nil && kptfile.SameButUpstream(local.files, files)
	if err = cmp.Or(ctx.Err(), mergeFailure(err)); err != nil {
		return change{}, err
	}
	subject := fmt.Sprintf("Upgrade %s to %s", w.req.Package, options.Lock.Ref)
	return w.locking(mergeChange(subject, files, conflicts, upgrade.contested()), options.Lock, options.Upstream)
}

func (w *work) upgradeSubpackage(
	ctx context.Context, parent content.Files, dir string, upgrade Upgrade,
) (change, error) {
	local := parent.Sub(dir)
	if _, ok := local[krm.KptfileName]; !ok {
		return change{}, refuse(Invalid, "subpackage %q not found in package %s", dir, w.req.Package)
	}
	repo, rev, err := w.req.Origins.Revision(ctx, upgrade.Current)
	if err != nil {
		return change{}, fmt.Errorf("current package: %w", err)
	}
	if repo.ID != w.repo.ID || rev.Key != w.req.Key {
		return change{}, refuse(Invalid, "current package must be this draft, not %q", upgrade.Current)
	}
	options, err := w.mergeInputs(ctx, upgrade, local)
	if err != nil {
		return change{}, err
	}
	ctx, done, err := w.engine.rendering(ctx, options.Base, parent, options.Upstream)
	if err != nil {
		return change{}, err
	}
	defer done()
	files, conflicts, err := merge.UpgradeSubpackage(ctx, w.engine.options.Renderer, parent, dir, options)
	subject := fmt.Sprintf("Upgrade subpackage %s to %s", dir, options.Lock.Ref)
	return mergeChange(subject, files, conflicts, upgrade.contested()), cmp.Or(ctx.Err(), mergeFailure(err))
}

// mergeFailure refuses the upgrade, unless a function was out of reach: that is worth another try.
func mergeFailure(err error) error {
	if function.IsUnavailable(err) {
		return err
	}
	return invalid(err)
}

func (w *work) mergeInputs(ctx context.Context, upgrade Upgrade, local content.Files) (merge.Options, error) {
	base, err := w.mergeBase(ctx, upgrade, local)
	if err != nil {
		return merge.Options{}, err
	}
	upstream, err := w.newUpstream(ctx, upgrade, local)
	w.inheritFromUpstream(upstream)
	return merge.Options{
		Base:        base,
		Upstream:    upstream.files,
		Local:       local,
		Lock:        upstream.lock,
		Strategy:    upgrade.Strategy,
		PreferLocal: upgrade.Winner == LocalWins,
	}, err
}

func (w *work) newUpstream(ctx context.Context, upgrade Upgrade, local content.Files) (origin, error) {
	if upgrade.GitRef == "" {
		return w.published(ctx, "new upstream", upgrade.New)
	}
	summary, err := kptfile.Summarize(local[krm.KptfileName].Data)
	if err != nil || summary.Upstream == nil {
		return origin{}, refuse(Invalid, "gitRef needs a URL, and the current package's Kptfile has no upstreamLock")
	}
	place := w.req.Origins.ClonedFrom(ctx, *summary.Upstream)
	place.Ref = upgrade.GitRef
	from, err := w.upstream(ctx, Upstream{Git: &place})
	if err != nil && place.Copy != nil {
		place.Copy.Ref = upgrade.GitRef
		if copied, copyErr := w.upstream(ctx, Upstream{Git: place.Copy}); copyErr == nil {
			return copied, nil
		}
	}
	return from, err
}

func (w *work) mergeBase(ctx context.Context, upgrade Upgrade, local content.Files) (content.Files, error) {
	if upgrade.Old != "" {
		base, err := w.published(ctx, "old upstream", upgrade.Old)
		return base.files, err
	}
	summary, err := kptfile.Summarize(local[krm.KptfileName].Data)
	if err != nil {
		return nil, refuse(Invalid, "current package: %w", err)
	}
	if summary.Upstream == nil || summary.Upstream.Commit == "" {
		return nil, refuse(Invalid,
			"old upstream: the current package's Kptfile has no upstreamLock, so oldUpstream is needed")
	}
	files, err := w.lockedFiles(ctx, *summary.Upstream, upgrade.New)
	if err != nil {
		return nil, fmt.Errorf("old upstream, commit %s of the Kptfile's upstreamLock: %w",
			summary.Upstream.Commit, err)
	}
	return files, nil
}
