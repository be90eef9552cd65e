// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
)

// LockedFiles returns the files that an upstreamLock points to, or nil if no Repository in the namespace has its URL.
func (l *Locator) LockedFiles(ctx context.Context, namespace string, lock kptfile.Lock) (content.Files, error) {
	var registered configv1alpha1.RepositoryList
	err := l.Cache.List(ctx, &registered, client.InNamespace(namespace), client.MatchingFields{repositoriesByURL: NormalURL(lock.Repo)})
	if err != nil || len(registered.Items) == 0 {
		return nil, err
	}
	return l.Origins(&porchv1alpha2.PackageRevision{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}}).Locked(ctx, lock)
}
