// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariant

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/controller/reconciling"
	"github.com/porch-operator/porch/internal/revision"
)

// open is a draft or a proposal of the variant's.
type open struct {
	downstream
	rev    *revisions.Revision
	read   revisions.Content
	status configv1alpha1.DownstreamTarget
	// aside says that it is kept only for someone's edits, and that the variant goes on without it.
	aside bool
}

// tend takes the revision one step on. It returns nil only if that needs nothing but an approval.
func (o *open) tend(ctx context.Context) (err error) {
	switch rev := o.rev; {
	case !rev.DeletionTimestamp.IsZero():
		return stuck(rev)
	case rev.State == "" && rev.Failure != "" && o.sourceHasPassed():
		// It never got content, and its source cannot be changed.
		return orPending(rev, o.pkg.Delete(ctx, rev))
	case rev.State == "" || rev.Busy:
		return stuck(rev)
	}
	if o.read, err = o.pkg.Read(ctx, o.rev); err != nil {
		return err
	}
	describeTarget(&o.status, o.rev, o.read.Description)
	differs, upstreamErr := o.upstream.Differs(ctx, o.pkg, o.read.Upstream)
	switch {
	case differs:
		return o.replace(ctx, fmt.Sprintf("it was made from %s, and the variant now follows %s",
			o.read.Upstream.Ref, o.upstream.Name), o.setAside)
	case superseded(&o.rev.ObjectMeta) && (errors.Is(upstreamErr, revisions.ErrWentBack) || o.outdated()):
		// The variant may have gone on without it, and a rebase would mix the two.
		return o.setAside(ctx, "the package has moved on since it was made")
	case superseded(&o.rev.ObjectMeta) && upstreamErr != nil:
		return upstreamErr
	case o.outdated():
		return o.replace(ctx, "the branch has newer work on the package", o.rebase)
	}
	if needless, err := o.needless(ctx); err != nil {
		return err
	} else if needless {
		return o.discard(ctx, "the published package has all that the variant asks for")
	}
	return worst(o.customize(ctx), upstreamErr)
}

// sourceHasPassed reports whether a new draft would start from other revisions than this one does.
func (o *open) sourceHasPassed() bool {
	current := o.rev.CopyOf()
	if source := o.rev.Source; source != nil && source.Upgrade != nil {
		current = source.Upgrade.CurrentPackage.Name
	}
	return (o.rev.Upstream != "" && o.rev.Upstream != o.upstream.Name) ||
		(current != "" && o.base != nil && current != o.base.Name && held(&o.rev.ObjectMeta))
}

// outdated holds only where a draft from the base would not be outdated too.
func (o *open) outdated() bool {
	return len(o.read.Outdated) > 0 && o.base != nil && o.base.Tree() == o.read.BranchTree
}

// needless reports whether the variant alone wrote the revision, for a change that has been taken back since.
func (o *open) needless(ctx context.Context) (bool, error) {
	if o.base == nil || o.base.Left || len(o.read.Editors) > 0 {
		return false, nil
	}
	published, err := o.base.Read(ctx)
	if err != nil {
		return false, err
	}
	// What is wrong with the published package is no reason to hold up the draft that may mend it.
	if differs, err := o.upstream.Differs(ctx, o.pkg, published.Upstream); differs || err != nil {
		return false, nil
	}
	if changed, _, err := o.apply(ctx, o.base.Revision, published.Files); err != nil ||
		!changed.Equal(published.Files) {
		return false, nil
	}
	if maker, err := o.pkg.Maker(ctx, o.rev); err != nil || maker != o.holder() {
		return false, err
	}
	editors, err := o.pkg.Editors(ctx, o.rev)
	return len(editors) == 0, err
}

// replace deletes the revision if only the variant wrote it, so that a later pass makes the one that is due.
// If anyone else did, it calls keep.
func (o *open) replace(ctx context.Context, why string, keep func(ctx context.Context, why string) error) error {
	editors, err := o.pkg.Editors(ctx, o.rev)
	switch {
	case err != nil:
		return err
	case len(editors) > 0:
		return keep(ctx, fmt.Sprintf("%s. It has edits by %s", why, strings.Join(editors, ", ")))
	}
	return o.discard(ctx, why)
}

func (o *open) discard(ctx context.Context, why string) error {
	if !deletable(o.rev) {
		return withdrawApproval(ctx, o.pkg, o.rev)
	}
	if err := o.pkg.Delete(ctx, o.rev); err != nil {
		return err
	}
	o.event(corev1.EventTypeNormal, "DraftDeleted", fmt.Sprintf("Deleted %s: %s", o.rev.Name, why))
	return pending(o.rev.Name)
}

func (o *open) setAside(ctx context.Context, why string) error {
	o.aside = true
	return o.supersede(ctx, why+". Save the edits that are still wanted with `porchctl rpkg pull`, delete this "+
		"revision, and make them again in a current draft")
}

func (o *open) awaitRejection(ctx context.Context, why string) error {
	return o.supersede(ctx, why+". Reject it, and the variant brings it up to date and keeps the edits")
}

// supersede keeps the revision from being proposed or published, until release.
func (o *open) supersede(ctx context.Context, why string) error {
	if why = content.Clip(why, revision.MaxMessage); o.rev.Annotations[porchv1alpha2.SupersededAnnotation] != why {
		err := o.pkg.Edit(ctx, o.rev, func(metadata *metav1.ObjectMeta) {
			metav1.SetMetaDataAnnotation(metadata, porchv1alpha2.SupersededAnnotation, why)
		})
		if err != nil {
			return err
		}
		o.event(corev1.EventTypeWarning, configv1alpha1.ReasonSuperseded, o.rev.Name+" is superseded: "+why)
	}
	return reconciling.Waits(configv1alpha1.ReasonSuperseded, "%s is superseded: %s", o.rev.Name, why)
}

// rebase leaves the merge to the server, which makes a finding of each conflict.
func (o *open) rebase(ctx context.Context, why string) error {
	switch {
	case !editable(o.rev):
		return reconciling.Waits(configv1alpha1.ReasonWaitingForApproval,
			"%s is Outdated: %s. Reject it, and the variant rebases it", o.rev.Name, why)
	case o.rev.Annotations[porchv1alpha2.RebaseAnnotation] != "":
		return stuck(o.rev)
	}
	return orPending(o.rev, o.pkg.Edit(ctx, o.rev, func(metadata *metav1.ObjectMeta) {
		metav1.SetMetaDataAnnotation(metadata, porchv1alpha2.RebaseAnnotation, porchv1alpha2.RebaseMerge)
	}))
}

// customize gets the spec's changes into the revision. It lifts the hold only once they are there after a render.
func (o *open) customize(ctx context.Context) error {
	change, err := o.plan(ctx, o.rev, o.read.Files)
	switch {
	case err != nil:
		return err
	case change == nil:
		return o.finish(ctx)
	case !editable(o.rev):
		return o.replace(ctx, "it was proposed before the variant's last change", o.awaitRejection)
	}
	write := func(ctx context.Context, _ string) error { return o.write(ctx, change) }
	if withdraws, err := newVariant(o.variant).Withdraws(o.read.Files); err != nil {
		return err
	} else if withdraws && !held(&o.rev.ObjectMeta) {
		return o.replace(ctx, "it has the output of a function that the variant no longer runs", write)
	}
	return o.write(ctx, change)
}

func (o *open) write(ctx context.Context, change *change) error {
	switch {
	case o.pushedFor != change.inputs:
		o.pushed, o.pushedFor = 0, change.inputs
	case o.pushed >= maxPushes:
		return failed("the pipeline of %s keeps changing what the variant sets, such as the name of an injection point",
			o.rev.Name)
	}
	if err := o.pkg.Write(ctx, o.rev, o.read.Files, change.files, o.authors()); err != nil {
		return err
	}
	o.pushed++
	return pending(o.rev.Name)
}

// finish lets go of a revision that has all the changes, and tells what else keeps it from being approved.
func (o *open) finish(ctx context.Context) error {
	o.pushed, o.pushedFor = 0, ""
	switch rev := o.rev; {
	case held(&rev.ObjectMeta) || superseded(&rev.ObjectMeta):
		return orPending(rev, o.pkg.Edit(ctx, rev, release))
	case rev.Failure != "":
		return stuck(rev)
	case rev.RenderFailure != "":
		return failed("%s does not render: %s", rev.Name, rev.RenderFailure)
	case o.read.OpenFindings > 0:
		return reconciling.Waits(configv1alpha1.ReasonOpenFindings,
			"%s has %d open finding(s), such as %s. Mend the cause, or accept them with `porchctl rpkg accept %[1]s`",
			rev.Name, o.read.OpenFindings, o.read.Findings[0].Finding)
	}
	o.status.Tree = o.rev.Tree
	return nil
}
