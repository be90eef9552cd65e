// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import (
	"context"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// checkRemotes looks only at the URLs that a write brings, so that an older object keeps working.
// For a create, old is empty.
func (o Options) checkRemotes(
	ctx context.Context, old, object *porchv1alpha2.PackageRevision, user authenticationv1.UserInfo,
) error {
	mayGet := o.Locator.AskCluster(user, object.Namespace)
	for _, remote := range revision.Remotes(revision.NewWork(old, object)) {
		if store.HoldsPassword(remote.URL, remote.Secret != "") {
			return fmt.Errorf("%s %w", remote.Field, store.ErrPassword)
		}
		if remote.URL == "" {
			continue
		}
		use := lookup.SecretUse{Secret: remote.Secret, URL: remote.URL}
		if err := o.Locator.CheckSecretUse(ctx, object.Namespace, use, mayGet); err != nil {
			return fmt.Errorf("%s: %w", remote.Field, err)
		}
	}
	return nil
}

// sameSource allows one change: that the credentials leave a URL, for a Secret or for none.
func sameSource(old, source *porchv1alpha2.PackageSource) bool {
	if equality.Semantic.DeepEqual(old, source) {
		return true
	}
	if old == nil || source == nil {
		return false
	}
	before, after := old.DeepCopy(), source.DeepCopy()
	url, secret := urlOf(before)
	_, newSecret := urlOf(after)
	if url == nil || store.RedactURL(*url) == *url {
		return false
	}
	*url = store.RedactURL(*url)
	if secret != nil && newSecret != nil {
		*secret = *newSecret
	}
	return equality.Semantic.DeepEqual(before, after)
}

func urlOf(source *porchv1alpha2.PackageSource) (*string, *porchv1alpha2.SecretRef) {
	switch clone := source.CloneFrom; {
	case source.Init != nil:
		return &source.Init.Site, nil
	case clone != nil && clone.Git != nil:
		return &clone.Git.Repo, &clone.Git.SecretRef
	case clone != nil && clone.Helm != nil:
		return &clone.Helm.Repo, &clone.Helm.SecretRef
	}
	return nil, nil
}
