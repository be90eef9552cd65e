// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/store"
)

// RegisteredAt returns the Repositories of a namespace that have a URL.
func (l *Locator) RegisteredAt(ctx context.Context, namespace, url string) ([]configv1alpha1.Repository, error) {
	var list configv1alpha1.RepositoryList
	err := l.Cache.List(ctx, &list, client.InNamespace(namespace),
		client.MatchingFields{repositoriesByURL: NormalURL(url)})
	return list.Items, err
}

// LockedFiles returns the files that an upstreamLock points to, or nil if no Repository in the namespace has its URL.
func (l *Locator) LockedFiles(ctx context.Context, namespace string, lock kptfile.Lock) (content.Files, error) {
	if registered, err := l.RegisteredAt(ctx, namespace, lock.Repo); err != nil || len(registered) == 0 {
		return nil, err
	}
	return l.Origins(&porchv1alpha2.PackageRevision{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}}).
		Locked(ctx, lock)
}

// withCure says what to do about a locked commit that is gone, as it is after the upstream's history was rewritten.
func withCure(lock kptfile.Lock, err error) error {
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return fmt.Errorf("%w. Nothing shows that %s still has the content that the package was made from. Push that "+
		"commit to the upstream again, under any ref; or, if you know that the content is the same, publish a copy of "+
		"the package whose Kptfile has the present commit of %[2]s in upstreamLock.git.commit", err, lock.Ref)
}
