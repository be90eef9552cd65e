// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"cmp"
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/prr"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

// Get implements rest.Getter. The garbage collector takes a 404 for an owner's deletion. So it is told of every
// revision that exists, also of one that has moved to v1alpha2 or is yet to get a record.
func (r *revisions) Get(ctx context.Context, name string, _ *metav1.GetOptions) (runtime.Object, error) {
	object, missing := r.get(ctx, name)
	if !apierrors.IsNotFound(missing) || !prr.OnlyMetadata(ctx) {
		return object, missing
	}
	key := keyOf(ctx, name)
	if successor, _ := r.catalog.Object(ctx, key); successor == nil {
		if _, err := r.catalog.Locator.Find(ctx, key.Namespace, name); errors.Is(err, lookup.ErrNotFound) {
			// A draft of upstream's database is not in Git until it has been imported.
			parsed, _ := revision.ParseName(name)
			return nil, fail(name, cmp.Or(r.checkImported(ctx, parsed.Repository), missing))
		} else if err != nil {
			return nil, apierrors.NewServiceUnavailable(err.Error())
		}
	}
	identity := metav1.ObjectMeta{Namespace: key.Namespace, Name: name, UID: prr.UID(key.Namespace, name)}
	return &porchv1alpha1.PackageRevision{ObjectMeta: identity}, nil
}
