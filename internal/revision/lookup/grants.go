// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"encoding/json"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

// GrantSecrets stamps an object with the Secrets that its user may get. The controller that fetches never sees the
// user, and admission cannot decide alone, since the URL of an upgrade is in the package. For a create, old is empty.
func (l *Locator) GrantSecrets(
	ctx context.Context, old, object *porchv1alpha2.PackageRevision, user authenticationv1.UserInfo,
) error {
	work := revision.NewWork(old, object)
	if work.Source == nil && work.SubpackageOperation == nil {
		return nil
	}
	var grants []SecretUse
	if old.Status.CreationSource == "" {
		// The source is yet to be fetched, for whoever asked for it.
		grants = grantsOf(old)
	}
	mayGet := l.AskCluster(user, object.Namespace)
	for _, use := range l.possibleUses(ctx, object, work) {
		if slices.Contains(grants, use) {
			continue
		}
		if allowed, err := mayGet(ctx, use); err != nil {
			return err
		} else if allowed {
			grants = append(grants, use)
		}
	}
	var encoded []byte
	if len(grants) > 0 {
		encoded, _ = json.Marshal(grants) // strings always encode
	}
	revision.Stamp(object, porchv1alpha2.SecretGrantsAnnotation, string(encoded))
	return nil
}

// possibleUses are the Secrets that the work names, and those that the package was first fetched with.
func (l *Locator) possibleUses(
	ctx context.Context, object *porchv1alpha2.PackageRevision, work porchv1alpha2.PackageRevisionSpec,
) []SecretUse {
	remotes := revision.Remotes(work)
	key := PackageKey(object.Spec.RepositoryName, object.Spec.PackageName)
	siblings, _ := l.Revisions(ctx, object.Namespace, ByPackage, key)
	for i := range siblings {
		if source := siblings[i].Spec.Source; source != nil && source.CloneFrom != nil {
			remotes = append(remotes, revision.Remotes(porchv1alpha2.PackageRevisionSpec{Source: source})...)
		}
	}
	var uses []SecretUse
	for _, remote := range remotes {
		if store.HoldsPassword(remote.URL, true) {
			// That of an older revision must not spread.
			remote.URL = store.RedactURL(remote.URL)
		}
		if remote.Secret != "" {
			uses = append(uses, SecretUse{remote.Secret, remote.URL})
		}
	}
	return uses
}

func grantsOf(object *porchv1alpha2.PackageRevision) []SecretUse {
	var grants []SecretUse
	if json.Unmarshal([]byte(object.Annotations[porchv1alpha2.SecretGrantsAnnotation]), &grants) != nil {
		return nil
	}
	return grants
}

// granted is the MayGet of an object's source and subpackage operation. A grant holds only for its own URL, if it has
// one, so one user's edit lends nothing to another's.
func granted(object *porchv1alpha2.PackageRevision) MayGet {
	return func(_ context.Context, use SecretUse) (bool, error) {
		return slices.ContainsFunc(grantsOf(object), func(grant SecretUse) bool {
			return grant.Secret == use.Secret && (grant.URL == "" || store.PlaceOf(grant.URL) == store.PlaceOf(use.URL))
		}), nil
	}
}
