// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariant

import (
	"context"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
)

// holderPrefix starts the hold annotation of a variant's draft. Another hold is not ours to lift.
const holderPrefix = "PackageVariant "

var variantKind = configv1alpha1.SchemeGroupVersion.WithKind("PackageVariant")

func isVariant(owner metav1.OwnerReference) bool {
	return schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == variantKind.GroupKind()
}

func (p *pass) isSelf(owner metav1.OwnerReference) bool { return owner.UID == p.variant.UID }

func (p *pass) owns(rev *revisions.Revision) bool {
	return slices.ContainsFunc(rev.OwnerReferences, p.isSelf)
}

// own makes the variant an owner, in place of any that is gone, and the controller unless there is one.
func (p *pass) own(metadata *metav1.ObjectMeta) {
	metadata.OwnerReferences = slices.DeleteFunc(metadata.OwnerReferences, isVariant)
	metadata.OwnerReferences = append(metadata.OwnerReferences, metav1.OwnerReference{
		APIVersion: variantKind.GroupVersion().String(),
		Kind:       variantKind.Kind,
		Name:       p.variant.Name,
		UID:        p.variant.UID,
		Controller: new(metav1.GetControllerOf(metadata) == nil),
	})
}

func (p *pass) disown(metadata *metav1.ObjectMeta) {
	metadata.OwnerReferences = slices.DeleteFunc(metadata.OwnerReferences, p.isSelf)
	// Whoever asks for orphans takes them over. Otherwise nobody has said that a superseded revision is wanted.
	if p.orphaning {
		release(metadata)
	} else if held(metadata) {
		delete(metadata.Annotations, porchv1alpha2.HoldAnnotation)
	}
}

// adopt is own, with the spec's labels and annotations.
func (p *pass) adopt(metadata *metav1.ObjectMeta) {
	p.own(metadata)
	annotations := maps.Clone(p.variant.Spec.Annotations)
	// A finding is accepted by someone who has seen it.
	delete(annotations, porchv1alpha2.AcknowledgeConflictsAnnotation)
	metadata.Labels = merged(metadata.Labels, p.variant.Spec.Labels)
	metadata.Annotations = merged(metadata.Annotations, annotations)
}

func merged(base, over map[string]string) map[string]string {
	if base == nil {
		return maps.Clone(over)
	}
	maps.Copy(base, over)
	return base
}

// holder is the hold on the variant's drafts, which Git keeps as their maker.
func (p *pass) holder() string { return holderPrefix + p.variant.Name }

func superseded(metadata *metav1.ObjectMeta) bool {
	return metadata.Annotations[porchv1alpha2.SupersededAnnotation] != ""
}

func held(metadata *metav1.ObjectMeta) bool {
	return strings.HasPrefix(metadata.Annotations[porchv1alpha2.HoldAnnotation], holderPrefix)
}

func release(metadata *metav1.ObjectMeta) {
	delete(metadata.Annotations, porchv1alpha2.SupersededAnnotation)
	if held(metadata) {
		delete(metadata.Annotations, porchv1alpha2.HoldAnnotation)
	}
}

// rival returns the name of another variant that owns a revision, or "".
func (p *pass) rival(ctx context.Context, rev *revisions.Revision) (string, error) {
	for _, owner := range rev.OwnerReferences {
		if !isVariant(owner) || p.isSelf(owner) {
			continue
		}
		other := &configv1alpha1.PackageVariant{}
		err := p.Get(ctx, client.ObjectKey{Namespace: rev.Namespace, Name: owner.Name}, other)
		if client.IgnoreNotFound(err) != nil || other.UID == owner.UID {
			return owner.Name, err
		}
	}
	return "", nil
}

func placeOf(pkg *revisions.Package) configv1alpha1.Downstream {
	return configv1alpha1.Downstream{Repo: pkg.Repository.Name, Package: pkg.Name}
}

// recorded returns the status's entry for a package, or nil.
func (p *pass) recorded(place configv1alpha1.Downstream) *configv1alpha1.OwnedPackage {
	for i := range p.status.OwnedPackages {
		if p.status.OwnedPackages[i].Downstream == place {
			return &p.status.OwnedPackages[i]
		}
	}
	return nil
}

// moved returns the recorded workspaces if the package's revisions have had other objects since, whose owners
// may not have come along.
func (p *pass) moved(pkg *revisions.Package) []string {
	if was := p.recorded(placeOf(pkg)); was != nil &&
		(was.APIVersion != pkg.APIVersion() || was.RepositoryUID != pkg.Repository.UID) {
		return was.Workspaces
	}
	return nil
}

// record replaces the status's entry for a package. An entry without workspaces is left out.
func (p *pass) record(entry configv1alpha1.OwnedPackage) {
	slices.Sort(entry.Workspaces)
	switch was := p.recorded(entry.Downstream); {
	case len(entry.Workspaces) == 0 && entry.LastPublished == "":
		p.status.OwnedPackages = slices.DeleteFunc(p.status.OwnedPackages, func(o configv1alpha1.OwnedPackage) bool {
			return o.Downstream == entry.Downstream
		})
	case was != nil:
		*was = entry
	default:
		p.status.OwnedPackages = append(p.status.OwnedPackages, entry)
	}
}

func (p *pass) lastPublished(pkg *revisions.Package) string {
	if entry := p.recorded(placeOf(pkg)); entry != nil {
		return entry.LastPublished
	}
	return ""
}

func (p *pass) recordOwned(pkg *revisions.Package, owned []*revisions.Revision, lastPublished string) {
	entry := configv1alpha1.OwnedPackage{
		Downstream: placeOf(pkg), RepositoryUID: pkg.Repository.UID, APIVersion: pkg.APIVersion(),
		LastPublished: lastPublished,
	}
	for _, rev := range owned {
		entry.Workspaces = append(entry.Workspaces, rev.Workspace)
	}
	p.record(entry)
}

// claim returns the variant's revisions, after taking those that are its own or are to be adopted.
func (d downstream) claim(ctx context.Context) ([]*revisions.Revision, error) {
	var owned []*revisions.Revision
	var lastPublished string
	if d.base != nil {
		lastPublished = d.lastPublished(d.pkg)
	}
	for i := range d.pkg.Revisions {
		rev := &d.pkg.Revisions[i]
		if err := d.take(ctx, rev); err != nil {
			return nil, err
		}
		if !d.owns(rev) {
			if rev.Workspace == lastPublished && rev.DeletionTimestamp.IsZero() {
				lastPublished = ""
			}
			continue
		}
		owned = append(owned, rev)
		if rev.State.IsPublished() && workspaceNumber(rev.Workspace) > workspaceNumber(lastPublished) {
			lastPublished = rev.Workspace
		}
	}
	slices.SortFunc(owned, func(a, b *revisions.Revision) int { return strings.Compare(a.Name, b.Name) })
	d.recordOwned(d.pkg, owned, lastPublished)
	return owned, nil
}

func (d downstream) take(ctx context.Context, rev *revisions.Revision) error {
	if d.owns(rev) || !rev.DeletionTimestamp.IsZero() {
		return nil
	}
	if rival, err := d.rival(ctx, rev); err != nil || rival != "" {
		return err
	}
	if slices.Contains(d.moved(d.pkg), rev.Workspace) {
		return d.pkg.Edit(ctx, rev, d.own)
	}
	if d.variant.Spec.AdoptionPolicy != configv1alpha1.AdoptionPolicyAdoptExisting {
		if made, err := d.made(ctx, rev); err != nil || !made {
			return err
		}
	}
	return d.pkg.Edit(ctx, rev, d.adopt)
}

// made reports whether Git shows a revision to be the work of a variant of this name. Upstream Porch and format 1
// record no maker, and then it goes by the workspace and the upstream.
func (d downstream) made(ctx context.Context, rev *revisions.Revision) (bool, error) {
	if workspaceNumber(rev.Workspace) == 0 {
		return false, nil
	}
	if maker, err := d.pkg.Maker(ctx, rev); err != nil || maker != "" {
		return maker == d.holder(), err
	}
	lock, err := d.pkg.Lock(ctx, rev)
	if err != nil {
		return false, err
	}
	return d.upstream.IsPackageOf(ctx, lock)
}
