// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariant

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/apis"
)

const workspacePrefix = "packagevariant-"

// downstream is the package that a pass keeps current.
type downstream struct {
	*pass
	pkg   *revisions.Package
	owned []*revisions.Revision
	// base is nil if nothing is published.
	base *revisions.Base
}

// ensureDownstream tends the open revisions or, if none of them is to be published, the published one.
func (p *pass) ensureDownstream(ctx context.Context) error {
	d, err := p.openDownstream(ctx)
	if err != nil {
		return err
	}
	d.noteHealth()
	p.status.DownstreamTargets = nil
	var asideTargets []configv1alpha1.DownstreamTarget
	var asideErr error
	for _, rev := range d.owned {
		if rev.State.IsPublished() {
			continue
		}
		o := &open{downstream: d, rev: rev, status: newTarget(rev)}
		revErr := o.tend(ctx)
		if o.status.Superseded = superseded(&rev.ObjectMeta); o.aside {
			asideTargets, asideErr = append(asideTargets, o.status), worst(asideErr, revErr)
		} else {
			p.status.DownstreamTargets, err = append(p.status.DownstreamTargets, o.status), worst(err, revErr)
		}
	}
	switch {
	case len(p.status.DownstreamTargets) > 0:
	case d.base != nil && (len(d.owned) > 0 || p.lastPublished(d.pkg) != ""):
		err = d.tendPublished(ctx)
	case len(asideTargets) == 0:
		err = d.clone(ctx)
	}
	p.status.DownstreamTargets = append(p.status.DownstreamTargets, asideTargets...)
	return worst(err, asideErr)
}

func (p *pass) openDownstream(ctx context.Context) (d downstream, err error) {
	d.pass = p
	place := p.variant.Spec.Downstream
	if d.pkg, err = p.Catalog.Open(ctx, p.variant.Namespace, place.Repo, place.Package); err != nil {
		return d, err
	}
	if err = d.pkg.Complete(ctx); err != nil {
		return d, err
	}
	if d.base, err = d.pkg.Base(ctx); err != nil {
		return d, err
	}
	d.owned, err = d.claim(ctx)
	return d, err
}

func newTarget(rev *revisions.Revision) configv1alpha1.DownstreamTarget {
	return configv1alpha1.DownstreamTarget{Name: rev.Name, Lifecycle: cmp.Or(rev.State, rev.Wanted)}
}

func (d downstream) clone(ctx context.Context) error {
	if !d.pkg.Exists() {
		return d.create(ctx, revisions.Draft{Upstream: d.upstream.Name}, "a clone of "+d.upstream.Name)
	}
	if len(d.owned) > 0 {
		// Git no longer has it, and its object is about to follow.
		return stuck(d.owned[0])
	}
	advice := "set spec.adoptionPolicy to adoptExisting to take it over"
	if d.variant.Spec.AdoptionPolicy == configv1alpha1.AdoptionPolicyAdoptExisting {
		advice = "it has no revision to adopt"
	}
	for i := range d.pkg.Revisions {
		if rival, _ := d.rival(ctx, &d.pkg.Revisions[i]); rival != "" {
			advice = "it belongs to the PackageVariant " + rival
		}
	}
	return failed("`clone` cannot create a new revision for package %q that already exists in repo %q; "+
		"make subsequent revisions using `copy` (%s)", d.pkg.Name, d.pkg.Repository.Name, advice)
}

// tendPublished makes the draft that the package on the branch calls for. It returns nil only if there is none to make.
func (d downstream) tendPublished(ctx context.Context) error {
	base := d.base
	d.status.DownstreamTargets = []configv1alpha1.DownstreamTarget{newTarget(base.Revision)}
	if d.owns(base.Revision) && !base.DeletionTimestamp.IsZero() {
		return stuck(base.Revision)
	}
	if d.owns(base.Revision) && base.Wanted == porchv1alpha2.LifecycleDeletionProposed {
		return orPending(base.Revision, d.restore(ctx))
	}
	read, err := base.Read(ctx)
	if err != nil {
		return err
	}
	describeTarget(&d.status.DownstreamTargets[0], base.Revision, read.Description)
	d.status.DownstreamTargets[0].PublishedAt = base.PublishedAt()
	differs, upstreamErr := d.upstream.Differs(ctx, d.pkg, read.Upstream)
	switch {
	case differs:
		return d.create(ctx, revisions.Draft{
			Upstream: d.upstream.Name, Current: base.Name, OldUpstream: d.upstream.Locked(read.Upstream),
			ConflictPolicy: d.variant.Spec.ConflictPolicy,
		}, "an upgrade to "+d.upstream.Name)
	case base.Left:
		return d.create(ctx, revisions.Draft{Current: base.Name},
			"a copy of "+base.Name+", since the package is not on the branch")
	}
	switch change, err := d.plan(ctx, base.Revision, read.Files); {
	case err != nil:
		return err
	case change != nil:
		return d.create(ctx, revisions.Draft{Current: base.Name}, "a copy of "+base.Name)
	case upstreamErr != nil:
		return upstreamErr
	case base.Failure != "" && d.owns(base.Revision):
		return stuck(base.Revision)
	}
	d.notePublished()
	return nil
}

// authors are those whose changes to the spec are in no published revision yet.
func (p *pass) authors() []string {
	return revision.SpecEditorsOf(p.variant).Since(p.status.PublishedGeneration)
}

// notePublished is for a package that needs nothing. Only a publication lets the spec's editors off, since an edit that
// has made no draft so far may still make one.
func (d downstream) notePublished() {
	for _, before := range d.variant.Status.DownstreamTargets {
		if before.Name == d.base.Name && !before.Lifecycle.IsPublished() {
			d.status.PublishedGeneration = d.variant.Generation
		}
	}
}

// restore withdraws the deletion of the base, and with it that of the package's directory on the branch.
func (d downstream) restore(ctx context.Context) error {
	for _, rev := range d.owned {
		proposed := rev.Wanted == porchv1alpha2.LifecycleDeletionProposed && rev.DeletionTimestamp.IsZero()
		if proposed && d.pkg.OnBranch(rev) && rev != d.base.Revision {
			if err := d.pkg.SetLifecycle(ctx, rev, porchv1alpha2.LifecyclePublished); err != nil {
				return err
			}
		}
	}
	return d.pkg.SetLifecycle(ctx, d.base.Revision, porchv1alpha2.LifecyclePublished)
}

func orPending(rev *revisions.Revision, err error) error {
	return cmp.Or(err, pending(rev.Name))
}

// create makes a draft that is held from its first moment.
func (d downstream) create(ctx context.Context, draft revisions.Draft, what string) error {
	if state := d.upstream.Stored.State; draft.Upstream != "" && !state.IsPublished() {
		return reconciling.Waits(configv1alpha1.ReasonWaitingForUpstream,
			"upstream %s is %s; it is used once it is published", d.upstream.Name, state)
	}
	if err := d.upstream.Accepted(); draft.Upstream != "" && err != nil {
		return err
	}
	draft.Workspace = d.nextWorkspace()
	d.adopt(&draft.ObjectMeta)
	metav1.SetMetaDataAnnotation(&draft.ObjectMeta, porchv1alpha2.HoldAnnotation, d.holder())
	revision.SetOnBehalfOf(&draft.ObjectMeta, d.authors())

	name := d.pkg.NameOf(draft.Workspace).String()
	if err := d.pkg.Create(ctx, draft); apierrors.IsAlreadyExists(err) {
		return pending(name)
	} else if err != nil {
		return err
	}
	d.pushed, d.pushedFor = 0, ""
	d.event(corev1.EventTypeNormal, "DraftCreated", fmt.Sprintf("Created %s, %s", name, what))
	created := &revisions.Revision{View: apis.View{Workspace: draft.Workspace}}
	d.recordOwned(d.pkg, append(slices.Clone(d.owned), created), d.lastPublished(d.pkg))
	d.status.DownstreamTargets = []configv1alpha1.DownstreamTarget{
		{Name: name, Lifecycle: porchv1alpha2.LifecycleDraft},
	}
	return pending(name)
}

// nextWorkspace passes over that of a published revision whose tag is missing, since the tag may come back.
func (d downstream) nextWorkspace() string {
	highest := workspaceNumber(d.lastPublished(d.pkg))
	for i := range d.pkg.Revisions {
		highest = max(highest, workspaceNumber(d.pkg.Revisions[i].Workspace))
	}
	return workspacePrefix + strconv.Itoa(highest+1)
}

// workspaceNumber is 0 for a workspace that is not named as a variant's are.
func workspaceNumber(workspace string) int {
	suffix, ok := strings.CutPrefix(workspace, workspacePrefix)
	if number, err := strconv.ParseInt(suffix, 10, 32); ok && err == nil {
		return max(int(number), 0)
	}
	return 0
}
