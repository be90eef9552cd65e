// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/revision"
)

// finalize holds the variant until Git has done what its deletion policy asks.
func (p *pass) finalize(ctx context.Context) error {
	if !controllerutil.ContainsFinalizer(p.variant, configv1alpha1.PackageVariantFinalizer) {
		return nil
	}
	if err := p.retireAll(ctx, nil); err != nil {
		return err
	}
	return client.IgnoreNotFound(p.editFinalizers(ctx, controllerutil.RemoveFinalizer))
}

// retireAll applies the deletion policy to every package of the variant's but one, which may be nil.
func (p *pass) retireAll(ctx context.Context, keep *configv1alpha1.Downstream) error {
	places, err := p.places(ctx)
	if err != nil {
		return err
	}
	if wanted := p.variant.Spec.Downstream; keep == nil && wanted != nil && !slices.Contains(places, *wanted) &&
		p.ownsAny(ctx, *wanted) {
		places = append(places, *wanted)
	}
	if places = slices.DeleteFunc(places, func(place configv1alpha1.Downstream) bool {
		return keep != nil && place == *keep
	}); len(places) == 0 {
		return nil
	}
	if p.orphaning, err = p.mustOrphan(ctx); err != nil {
		return err
	}
	var mistakes Mistakes
	if mistakes.CheckPolicies("spec", "", p.variant.Spec.DeletionPolicy); len(mistakes) > 0 && !p.orphaning {
		return invalid(mistakes[0])
	}
	for _, place := range places {
		err = worst(err, p.retire(ctx, place))
	}
	return err
}

// places are the packages in which the variant may own something.
func (p *pass) places(ctx context.Context) ([]configv1alpha1.Downstream, error) {
	var places []configv1alpha1.Downstream
	add := func(repo, pkg string) {
		if place := (configv1alpha1.Downstream{Repo: repo, Package: pkg}); !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	for _, owned := range p.status.OwnedPackages {
		add(owned.Repo, owned.Package)
	}
	// The status that upstream Porch wrote has only these.
	for _, target := range p.status.DownstreamTargets {
		if name, err := revision.ParseName(target.Name); err == nil && len(p.status.OwnedPackages) == 0 {
			add(name.Repository, name.Package)
		}
	}
	found, err := p.Locator.Revisions(ctx, p.variant.Namespace, revisionsByVariant, string(p.variant.UID))
	for i := range found {
		add(found[i].Spec.RepositoryName, found[i].Spec.PackageName)
	}
	return places, err
}

// ownsAny finds a draft whose create was the last thing before a crash, and so is in no record.
// A package that cannot be listed must not hold up a variant that never made anything.
func (p *pass) ownsAny(ctx context.Context, place configv1alpha1.Downstream) bool {
	pkg, err := p.Catalog.Open(ctx, p.variant.Namespace, place.Repo, place.Package)
	return err == nil && slices.ContainsFunc(pkg.Revisions, func(rev revisions.Revision) bool { return p.owns(&rev) })
}

// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get,resourceNames=packagevariants.config.porch.kpt.dev;packagevariantsets.config.porch.kpt.dev

// mustOrphan also holds if the variant goes only because something around it does.
func (p *pass) mustOrphan(ctx context.Context) (bool, error) {
	if p.variant.Spec.DeletionPolicy == configv1alpha1.DeletionPolicyOrphan ||
		controllerutil.ContainsFinalizer(p.variant, metav1.FinalizerOrphanDependents) {
		return true, nil
	}
	crds := []string{"packagevariants.config.porch.kpt.dev"}
	if p.variant.Labels[configv1alpha2.PackageVariantSetLabel] != "" {
		crds = append(crds, "packagevariantsets.config.porch.kpt.dev")
	}
	return p.Locator.Dismantling(ctx, p.variant.Namespace, crds...)
}

func (p *pass) retire(ctx context.Context, place configv1alpha1.Downstream) error {
	pkg, err := p.Catalog.Open(ctx, p.variant.Namespace, place.Repo, place.Package)
	if errors.Is(err, revisions.ErrNoRepository) || (errors.Is(err, revisions.ErrNotServed) && p.orphaning) {
		p.record(configv1alpha1.OwnedPackage{Downstream: place})
		return nil
	}
	// Orphaning needs no Git, so it is the way out when the remote is lost.
	if err == nil && !p.orphaning {
		err = pkg.Complete(ctx)
	}
	if err != nil {
		return err
	}
	// In a foreground deletion the garbage collector races us to the owner references.
	ours := p.moved(pkg)
	if _, foreground := p.foreground.Load(p.variant.UID); foreground && p.recorded(place) != nil {
		ours = p.recorded(place).Workspaces
	}
	var left []*revisions.Revision
	for i := range pkg.Revisions {
		rev := &pkg.Revisions[i]
		unclaimed := slices.Contains(ours, rev.Workspace) && !slices.ContainsFunc(rev.OwnerReferences, isVariant)
		if !p.owns(rev) && !unclaimed {
			continue
		}
		revErr := p.retireRevision(ctx, pkg, rev)
		if err = worst(err, revErr); revErr != nil || p.owns(rev) {
			left = append(left, rev)
		}
	}
	if err == nil || p.moved(pkg) == nil {
		p.recordOwned(pkg, left, "")
	}
	return err
}

// retireRevision takes a revision one step on, and returns nil once it is where the policy wants it.
func (p *pass) retireRevision(ctx context.Context, pkg *revisions.Package, rev *revisions.Revision) error {
	const deletionProposed = porchv1alpha2.LifecycleDeletionProposed
	switch {
	case p.orphaning:
		return p.orphan(ctx, pkg, rev)
	case rev.Wanted == deletionProposed && rev.State == deletionProposed:
		if p.variant.DeletionTimestamp.IsZero() {
			return nil
		}
		// It stays for a person to delete.
		return p.orphan(ctx, pkg, rev)
	case !rev.DeletionTimestamp.IsZero():
	case deletable(rev) && !rev.State.IsPublished():
		return p.retireDraft(ctx, pkg, rev)
	case rev.Wanted != porchv1alpha2.LifecyclePublished || rev.State == "":
	case rev.State.IsPublished():
		return orPending(rev, pkg.SetLifecycle(ctx, rev, deletionProposed))
	default:
		return withdrawApproval(ctx, pkg, rev)
	}
	return stuck(rev)
}

// retireDraft deletes a draft or a proposal, unless a person has edited it.
func (p *pass) retireDraft(ctx context.Context, pkg *revisions.Package, rev *revisions.Revision) error {
	editors, err := pkg.Editors(ctx, rev)
	if err != nil {
		return err
	}
	people := slices.DeleteFunc(editors, func(user string) bool {
		return strings.HasPrefix(user, serviceaccount.ServiceAccountUsernamePrefix)
	})
	if len(people) == 0 {
		return orPending(rev, pkg.Delete(ctx, rev))
	}
	if err := p.orphan(ctx, pkg, rev); err != nil {
		return err
	}
	note := content.Clip(fmt.Sprintf("PackageVariant %s no longer wants %s, which is kept for the edits by %s",
		p.variant.Name, rev.Name, strings.Join(people, ", ")), objects.MaxEventNote)
	// The variant is often about to go, so the revision gets the event too.
	for _, regarding := range []runtime.Object{p.variant, pkg.Reference(rev)} {
		p.Recorder.Eventf(regarding, nil, corev1.EventTypeWarning, "Orphaned", "Orphan", "%s", note)
	}
	return nil
}

// orphan must come before the variant goes, or the garbage collector may take the revision with it.
func (p *pass) orphan(ctx context.Context, pkg *revisions.Package, rev *revisions.Revision) error {
	if !p.owns(rev) && !held(&rev.ObjectMeta) && (!p.orphaning || !superseded(&rev.ObjectMeta)) {
		return nil
	}
	return client.IgnoreNotFound(pkg.Edit(ctx, rev, p.disown))
}
