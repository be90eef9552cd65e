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

var variantKind = configv1alpha1.GroupVersion.WithKind("PackageVariant")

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
	release(metadata)
}

// adopt is own, with the spec's labels and annotations.
func (p *pass) adopt(metadata *metav1.ObjectMeta) {
	p.own(metadata)
	metadata.Labels, metadata.Annotations = merged(metadata.Labels, p.variant.Spec.Labels), merged(metadata.Annotations, p.variant.Spec.Annotations)
}

func merged(base, over map[string]string) map[string]string {
	if base == nil {
		return maps.Clone(over)
	}
	maps.Copy(base, over)
	return base
}

func held(metadata *metav1.ObjectMeta) bool {
	return strings.HasPrefix(metadata.Annotations[porchv1alpha2.HoldAnnotation], holderPrefix)
}

func release(metadata *metav1.ObjectMeta) {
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
	if was := p.recorded(placeOf(pkg)); was != nil && (was.APIVersion != pkg.APIVersion() || was.RepositoryUID != pkg.Repository.UID) {
		return was.Workspaces
	}
	return nil
}

// record replaces the status's entry for a package. An entry without workspaces is left out.
func (p *pass) record(entry configv1alpha1.OwnedPackage) {
	slices.Sort(entry.Workspaces)
	switch was := p.recorded(entry.Downstream); {
	case len(entry.Workspaces) == 0:
		p.status.OwnedPackages = slices.DeleteFunc(p.status.OwnedPackages, func(o configv1alpha1.OwnedPackage) bool { return o.Downstream == entry.Downstream })
	case was != nil:
		*was = entry
	default:
		p.status.OwnedPackages = append(p.status.OwnedPackages, entry)
	}
}

func (p *pass) recordOwned(pkg *revisions.Package, owned []*revisions.Revision) {
	entry := configv1alpha1.OwnedPackage{Downstream: placeOf(pkg), RepositoryUID: pkg.Repository.UID, APIVersion: pkg.APIVersion()}
	for _, rev := range owned {
		entry.Workspaces = append(entry.Workspaces, rev.Workspace)
	}
	p.record(entry)
}

// claim returns the variant's revisions of a package, after taking back those that moved, and adopting if asked to.
func (p *pass) claim(ctx context.Context, pkg *revisions.Package, adopting bool) ([]*revisions.Revision, error) {
	moved := p.moved(pkg)
	var owned []*revisions.Revision
	for i := range pkg.Revisions {
		rev, take := &pkg.Revisions[i], p.adopt
		ours := slices.Contains(moved, rev.Workspace)
		if ours {
			take = p.own
		}
		if !p.owns(rev) && (ours || adopting) && rev.DeletionTimestamp.IsZero() {
			rival, err := p.rival(ctx, rev)
			if err == nil && rival == "" {
				err = pkg.Edit(ctx, rev, take)
			}
			if err != nil {
				return nil, err
			}
		}
		if p.owns(rev) {
			owned = append(owned, rev)
		}
	}
	slices.SortFunc(owned, func(a, b *revisions.Revision) int { return strings.Compare(a.Name, b.Name) })
	p.recordOwned(pkg, owned)
	return owned, nil
}
