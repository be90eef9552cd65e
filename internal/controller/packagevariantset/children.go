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
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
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
func (p *pass) converge(ctx context.Context, wanted map[string]configv1alpha1.PackageVariantSpec) {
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
func (p *pass) apply(
	ctx context.Context, name string, spec configv1alpha1.PackageVariantSpec,
) (*configv1alpha1.PackageVariant, error) {
	child := p.children[name]
	if child == nil {
		var err error
		if child, err = p.create(ctx, name, spec); err != nil {
			return nil, err
		}
	}
	if !child.DeletionTimestamp.IsZero() || equality.Semantic.DeepEqual(child.Spec, spec) {
		return child, nil
	}
	// The spec is replaced whole, so a status that the cache is yet to see makes no conflict.
	patch, err := json.Marshal([]operation{
		{"test", "/metadata/uid", child.UID}, {opAdd, "/spec", spec}, p.creditEditors(child),
	})
	if err != nil {
		return nil, err
	}
	updated := &configv1alpha1.PackageVariant{ObjectMeta: metav1.ObjectMeta{Namespace: child.Namespace, Name: name}}
	return updated, p.Patch(ctx, updated, client.RawPatch(types.JSONPatchType, patch))
}

// creditEditors names who causes a change to a child's spec. With no new edit of the set, a label or the like has
// brought another part of it into play, which any of its editors may have written.
func (p *pass) creditEditors(child *configv1alpha1.PackageVariant) operation {
	var since int64
	if observed := p.set.Status.ObservedGeneration; observed < p.set.Generation {
		since = observed
	}
	var credit metav1.ObjectMeta
	revision.SetOnBehalfOf(&credit, revision.SpecEditorsOf(p.set).Since(since))
	if len(child.Annotations) == 0 {
		return operation{opAdd, "/metadata/annotations", credit.Annotations}
	}
	const key = porchv1alpha2.OnBehalfOfAnnotation
	return operation{opAdd, "/metadata/annotations/" + strings.ReplaceAll(key, "/", "~1"), credit.Annotations[key]}
}

const opAdd = "add"

// operation is one step of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

func (p *pass) create(
	ctx context.Context, name string, spec configv1alpha1.PackageVariantSpec,
) (*configv1alpha1.PackageVariant, error) {
	child := &configv1alpha1.PackageVariant{Spec: *spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		Namespace:       p.set.Namespace,
		Name:            name,
		Labels:          map[string]string{configv1alpha2.PackageVariantSetLabel: string(p.set.UID)},
		Finalizers:      []string{configv1alpha1.PackageVariantFinalizer},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(p.set, setKind)},
	}}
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
