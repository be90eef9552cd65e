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
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/revision/apis"
)

const workspacePrefix = "packagevariant-"

// downstream is the package that a pass keeps current.
type downstream struct {
	*pass
	pkg   *revisions.Package
	owned []*revisions.Revision
}

func (p *pass) ensureDownstream(ctx context.Context) error {
	spec := &p.variant.Spec
	pkg, err := p.Catalog.Open(ctx, p.variant.Namespace, spec.Downstream.Repo, spec.Downstream.Package)
	if err != nil {
		return err
	}
	exists, err := pkg.Complete(ctx)
	if err != nil {
		return err
	}
	d := downstream{pass: p, pkg: pkg}
	if d.owned, err = p.claim(ctx, pkg, spec.AdoptionPolicy == configv1alpha1.AdoptionPolicyAdoptExisting); err != nil {
		return err
	}
	targets := d.targets()
	p.status.DownstreamTargets = make([]configv1alpha1.DownstreamTarget, len(targets))
	if len(targets) == 0 {
		return d.clone(ctx, exists || len(pkg.Revisions) > 0)
	}
	for i, rev := range targets {
		p.status.DownstreamTargets[i] = configv1alpha1.DownstreamTarget{Name: rev.Name, Lifecycle: cmp.Or(rev.State, rev.Wanted)}
		err = worst(err, d.tend(ctx, rev, &p.status.DownstreamTargets[i]))
	}
	return err
}

// targets are the open revisions or, if there is none, the newest published one.
func (d downstream) targets() []*revisions.Revision {
	var open, newest []*revisions.Revision
	for _, rev := range d.owned {
		if !rev.State.IsPublished() {
			open = append(open, rev)
		} else if rev.Number > 0 && (newest == nil || rev.Number > newest[0].Number) {
			newest = []*revisions.Revision{rev}
		}
	}
	if open != nil {
		return open
	}
	return newest
}

func (d downstream) clone(ctx context.Context, exists bool) error {
	if !exists {
		return d.create(ctx, revisions.Draft{Upstream: d.upstream.Name}, "a clone of "+d.upstream.Name)
	}
	advice := "set spec.adoptionPolicy to adoptExisting to take it over"
	if d.variant.Spec.AdoptionPolicy == configv1alpha1.AdoptionPolicyAdoptExisting {
		advice = "it has no draft or numbered revision to adopt"
	}
	for i := range d.pkg.Revisions {
		if rival, _ := d.rival(ctx, &d.pkg.Revisions[i]); rival != "" {
			advice = "it belongs to the PackageVariant " + rival
		}
	}
	return failed("`clone` cannot create a new revision for package %q that already exists in repo %q; make subsequent revisions using `copy` (%s)",
		d.pkg.Name, d.pkg.Repository.Name, advice)
}

// tend takes one target one step on. It returns nil only if the target needs nothing more.
func (d downstream) tend(ctx context.Context, rev *revisions.Revision, status *configv1alpha1.DownstreamTarget) error {
	switch {
	case rev.Failure != "" && rev.Upstream != "" && rev.Upstream != d.upstream.Name && rev.DeletionTimestamp.IsZero():
		// It never got content, and its source cannot be changed.
		return orPending(rev, d.pkg.Delete(ctx, rev))
	case rev.State == "" || rev.Busy || !rev.DeletionTimestamp.IsZero():
		return stuck(rev)
	case rev.Wanted == porchv1alpha2.LifecycleDeletionProposed:
		return orPending(rev, d.restore(ctx, rev))
	}
	files, description, err := d.pkg.Read(ctx, rev)
	if err != nil {
		return err
	}
	describeTarget(status, rev, description)
	outdated, upstreamErr := d.upstream.Differs(ctx, description.Upstream)
	if outdated && rev.State.IsPublished() {
		return d.create(ctx, revisions.Draft{
			Upstream: d.upstream.Name, Current: rev.Name, OldUpstream: d.upstream.Locked(description.Upstream), ConflictPolicy: d.variant.Spec.ConflictPolicy,
		}, "an upgrade to "+d.upstream.Name)
	}
	if err := d.customize(ctx, rev, files); err != nil {
		return err
	}
	switch {
	case rev.Failure != "":
		return stuck(rev)
	case rev.RenderFailure != "":
		return failed("%s does not render: %s", rev.Name, rev.RenderFailure)
	case outdated:
		return reconciling.Waits(configv1alpha1.ReasonWaitingForApproval,
			"cannot update upstream of downstream %q when it is not published; the upgrade to %s follows once it is published or deleted", rev.Name, d.upstream.Name)
	}
	return upstreamErr
}

// restore withdraws the deletion of a target, and with it that of the package's directory on the branch.
func (d downstream) restore(ctx context.Context, target *revisions.Revision) error {
	for _, rev := range d.owned {
		if d.pkg.OnBranch(rev) && rev.Wanted == porchv1alpha2.LifecycleDeletionProposed && rev.DeletionTimestamp.IsZero() {
			if err := d.pkg.SetLifecycle(ctx, rev, porchv1alpha2.LifecyclePublished); err != nil {
				return err
			}
		}
	}
	return d.pkg.SetLifecycle(ctx, target, porchv1alpha2.LifecyclePublished)
}

// customize gets the spec's changes into a target. It lifts the hold only once they are there after a render.
func (d downstream) customize(ctx context.Context, rev *revisions.Revision, files content.Files) error {
	change, err := d.plan(ctx, rev, files)
	switch {
	case err != nil:
		return err
	case change == nil:
		d.pushed, d.pushedFor = 0, ""
		if held(&rev.ObjectMeta) && !rev.State.IsPublished() {
			return orPending(rev, d.pkg.Edit(ctx, rev, release))
		}
		return nil
	case rev.State.IsPublished():
		return d.create(ctx, revisions.Draft{Current: rev.Name}, "a copy of "+rev.Name)
	case !editable(rev):
		return reconciling.Waits(configv1alpha1.ReasonWaitingForApproval,
			"%s is Proposed, so its content cannot change; the variant's changes follow once it is published, rejected or deleted", rev.Name)
	case d.pushedFor != change.inputs:
		d.pushed, d.pushedFor = 0, change.inputs
	case d.pushed >= maxPushes:
		return failed("the pipeline of %s keeps changing what the variant sets, such as the name of an injection point", rev.Name)
	}
	if err := d.pkg.Write(ctx, rev, files, change.files); err != nil {
		return err
	}
	d.pushed++
	return pending(rev.Name)
}

func editable(rev *revisions.Revision) bool {
	return rev.Wanted == porchv1alpha2.LifecycleDraft && rev.State == porchv1alpha2.LifecycleDraft
}

func orPending(rev *revisions.Revision, err error) error {
	if err != nil {
		return err
	}
	return pending(rev.Name)
}

// create makes a draft that is held from its first moment.
func (d downstream) create(ctx context.Context, draft revisions.Draft, what string) error {
	if state := d.upstream.Stored.State; draft.Upstream != "" && !state.IsPublished() {
		return reconciling.Waits(configv1alpha1.ReasonWaitingForUpstream, "upstream %s is %s; it is used once it is published", d.upstream.Name, state)
	}
	draft.Workspace = d.nextWorkspace()
	d.adopt(&draft.ObjectMeta)
	metav1.SetMetaDataAnnotation(&draft.ObjectMeta, porchv1alpha2.HoldAnnotation, holderPrefix+d.variant.Name)

	name := d.pkg.NameOf(draft.Workspace).String()
	if err := d.pkg.Create(ctx, draft); apierrors.IsAlreadyExists(err) {
		return pending(name)
	} else if err != nil {
		return err
	}
	d.event(corev1.EventTypeNormal, "DraftCreated", fmt.Sprintf("Created %s, %s", name, what))
	created := &revisions.Revision{View: apis.View{Workspace: draft.Workspace}}
	d.recordOwned(d.pkg, append(slices.Clone(d.owned), created))
	d.status.DownstreamTargets = []configv1alpha1.DownstreamTarget{{Name: name, Lifecycle: porchv1alpha2.LifecycleDraft}}
	return pending(name)
}

func (d downstream) nextWorkspace() string {
	highest := 0
	for i := range d.pkg.Revisions {
		if suffix, ok := strings.CutPrefix(d.pkg.Revisions[i].Workspace, workspacePrefix); ok {
			if number, err := strconv.ParseInt(suffix, 10, 32); err == nil {
				highest = max(highest, int(number))
			}
		}
	}
	return workspacePrefix + strconv.Itoa(highest+1)
}
