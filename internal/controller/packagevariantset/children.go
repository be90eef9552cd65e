// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
)

// writers bounds the writes that one set has in flight.
const writers = 8

var setKind = configv1alpha2.SchemeGroupVersion.WithKind("PackageVariantSet")

// listChildren fills p.children with cached objects, which must not be changed.
func (p *pass) listChildren(ctx context.Context) error {
	var list configv1alpha1.PackageVariantList
	err := p.List(ctx, &list, client.InNamespace(p.set.Namespace), client.MatchingFields{
		variantsBySet: string(p.set.UID),
	}, client.UnsafeDisableDeepCopy)
	p.children = make(map[string]*configv1alpha1.PackageVariant, len(list.Items))
	for i := range list.Items {
		p.children[list.Items[i].Name] = &list.Items[i]
	}
	return err
}

// converge creates, updates and deletes children. A child that is not wanted may be that of a target
// that failed, so none is deleted unless all went well.
func (p *pass) converge(ctx context.Context, wanted map[string]variant) {
	p.each(slices.Sorted(maps.Keys(wanted)), func(name string) (*configv1alpha1.PackageVariant, error) {
		return p.apply(ctx, name, wanted[name])
	})
	if len(p.problems) > 0 {
		return
	}
	p.each(slices.Sorted(maps.Keys(p.children)), func(name string) (*configv1alpha1.PackageVariant, error) {
		child := p.children[name]
		if _, ok := wanted[name]; ok || !child.DeletionTimestamp.IsZero() {
			return child, nil
		}
		return nil, client.IgnoreNotFound(p.Delete(ctx, child.DeepCopy(), client.Preconditions{UID: &child.UID}))
	})
}

// each runs a write for every name, and then records the children as they have become.
func (p *pass) each(names []string, write func(name string) (*configv1alpha1.PackageVariant, error)) {
	children, errs := make([]*configv1alpha1.PackageVariant, len(names)), make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(writers)
	for i, name := range names {
		group.Go(func() error {
			children[i], errs[i] = write(name)
			return errs[i]
		})
	}
	if err := group.Wait(); err != nil {
		p.retry = err
	}
	for i, name := range names {
		switch {
		case errs[i] != nil:
			p.fail(configv1alpha2.ReasonUnexpectedError, fmt.Sprintf("PackageVariant %s: %v", name, errs[i]))
		case children[i] == nil:
			delete(p.children, name)
		default:
			p.children[name] = children[i]
		}
	}
}

// apply returns the child as it is afterwards. One that is terminating is made again once it has gone.
func (p *pass) apply(ctx context.Context, name string, v variant) (*configv1alpha1.PackageVariant, error) {
	child := p.children[name]
	if child == nil {
		var err error
		if child, err = p.create(ctx, name, v); err != nil {
			return nil, err
		}
	}
	// The spec is replaced whole, so a status that the cache is yet to see makes no conflict.
	metadata := metav1.ObjectMeta{Labels: maps.Clone(child.Labels), Annotations: maps.Clone(child.Annotations)}
	for key := range child.Spec.Labels {
		delete(metadata.Labels, key)
	}
	p.mark(&metadata, v)
	var changes []operation
	if !equality.Semantic.DeepEqual(child.Spec, v.spec) {
		revision.SetOnBehalfOf(&metadata, p.causers(child, v))
		changes = append(changes, operation{opAdd, "/spec", v.spec})
		if len(child.Annotations) > 0 {
			// The cache may lack an earlier credit, which would then stay.
			const key = porchv1alpha2.OnBehalfOfAnnotation
			changes = append(changes, operation{opAdd, pointer(annotationsPath, key), metadata.Annotations[key]})
		}
	}
	changes = slices.Concat(changes, mapChanges("/metadata/labels", child.Labels, metadata.Labels),
		mapChanges(annotationsPath, child.Annotations, metadata.Annotations))
	if !child.DeletionTimestamp.IsZero() || len(changes) == 0 {
		return child, nil
	}
	patch, err := json.Marshal(append([]operation{{"test", "/metadata/uid", child.UID}}, changes...))
	if err != nil {
		return nil, err
	}
	updated := &configv1alpha1.PackageVariant{ObjectMeta: metav1.ObjectMeta{Namespace: child.Namespace, Name: name}}
	return updated, p.Patch(ctx, updated, client.RawPatch(types.JSONPatchType, patch))
}

// mark gives a child the template's labels, and the set's own marks.
func (p *pass) mark(metadata *metav1.ObjectMeta, v variant) {
	delete(metadata.Labels, configv1alpha2.WaveLabel)
	for key, value := range v.spec.Labels {
		// The variant reports a label that its revisions cannot have.
		if len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(value)) == 0 {
			metav1.SetMetaDataLabel(metadata, key, value)
		}
	}
	metav1.SetMetaDataLabel(metadata, configv1alpha2.PackageVariantSetLabel, string(p.set.UID))
	if v.wave != "" {
		metav1.SetMetaDataLabel(metadata, configv1alpha2.WaveLabel, v.wave)
	}
	for key, on := range map[string]bool{
		configv1alpha2.RollingBackAnnotation: v.returning, configv1alpha2.PinnedAnnotation: v.pinned,
	} {
		if delete(metadata.Annotations, key); on {
			metav1.SetMetaDataAnnotation(metadata, key, "true")
		}
	}
}

// causers names who causes a change to a child's spec. With no new edit of the set, a label or the like has brought
// another part of it into play, which any of its editors may have written. So may a change that a rollout held back.
func (p *pass) causers(child *configv1alpha1.PackageVariant, v variant) []string {
	var since int64
	switch waves := p.seen.Rollout; {
	case waves == nil && p.seen.ObservedGeneration < p.set.Generation:
		since = p.seen.ObservedGeneration
	case waves != nil && !v.pinned && sameContent(&child.Spec, &v.spec) &&
		child.Spec.ConflictPolicy == v.spec.ConflictPolicy:
		since = waves.CompletedGeneration
	}
	return revision.SpecEditorsOf(p.set).Since(since)
}

// sameContent reports whether two specs make the same of an upstream revision.
func sameContent(a, b *configv1alpha1.PackageVariantSpec) bool {
	return equality.Semantic.DeepEqual(*a, withContent(*a, b))
}

// withContent returns a spec that makes the changes to a package that another does.
func withContent(
	spec configv1alpha1.PackageVariantSpec, of *configv1alpha1.PackageVariantSpec,
) configv1alpha1.PackageVariantSpec {
	spec.PackageContext, spec.Pipeline, spec.Injectors = of.PackageContext, of.Pipeline, of.Injectors
	return spec
}

func (p *pass) create(ctx context.Context, name string, v variant) (*configv1alpha1.PackageVariant, error) {
	child := &configv1alpha1.PackageVariant{Spec: *v.spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		Namespace:       p.set.Namespace,
		Name:            name,
		Finalizers:      []string{configv1alpha1.PackageVariantFinalizer},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(p.set, setKind)},
	}}
	p.mark(&child.ObjectMeta, v)
	revision.SetOnBehalfOf(&child.ObjectMeta, revision.SpecEditorsOf(p.set).Since(0))
	err := p.Create(ctx, child)
	if !apierrors.IsAlreadyExists(err) {
		return child, err
	}
	// The cache may be behind our own create.
	existing := &configv1alpha1.PackageVariant{}
	if err := p.Live.Get(ctx, client.ObjectKeyFromObject(child), existing); err != nil {
		return nil, err
	}
	if existing.Labels[configv1alpha2.PackageVariantSetLabel] != string(p.set.UID) {
		return nil, errors.New("it already exists, and does not belong to this set")
	}
	return existing, nil
}
