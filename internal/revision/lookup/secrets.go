// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/egress"
)

// SecretUse is the sending of a Secret to a URL.
type SecretUse struct {
	Secret string `json:"secret"`
	URL    string `json:"url,omitempty"`
}

// MayGet reports whether the user who asked for a use may get its Secret.
type MayGet func(ctx context.Context, use SecretUse) (bool, error)

// SecretRefusal is a use that CheckSecretUse does not allow. It is a store.ErrAuth, which is tried again.
type SecretRefusal struct {
	SecretUse
}

func (SecretRefusal) Unwrap() error { return store.ErrAuth }

func (r SecretRefusal) Error() string {
	return fmt.Sprintf("the Secret %q may not be sent to host %q. A Secret is used only if the user who asks may get "+
		"it, or a Repository names it for that URL, or its annotation %s lists the host",
		r.Secret, store.PlaceOf(r.URL).Host, porchv1alpha2.AllowedHostsAnnotation)
}

// AskCluster is the MayGet of a user who is making a request.
func (l *Locator) AskCluster(user authenticationv1.UserInfo, namespace string) MayGet {
	return func(ctx context.Context, use SecretUse) (bool, error) {
		return l.Access.May(ctx, user, authorizationv1.ResourceAttributes{
			Verb: "get", Resource: "secrets", Namespace: namespace, Name: use.Secret,
		})
	}
}

// NoSecrets is the MayGet of work that no user has asked for.
func NoSecrets(context.Context, SecretUse) (bool, error) { return false, nil }

// CheckSecretUse keeps a user who may not read a Secret from having it sent to a server of their choice.
// Its refusal does not tell whether the Secret exists.
func (l *Locator) CheckSecretUse(ctx context.Context, namespace string, use SecretUse, mayGet MayGet) error {
	if use.Secret == "" {
		return nil
	}
	if allowed, err := mayGet(ctx, use); allowed || err != nil {
		return err
	}
	if allowed, err := l.repositoryNames(ctx, namespace, use); allowed || err != nil {
		return err
	}
	if allowed, err := l.secretListsHost(ctx, namespace, use); allowed || err != nil {
		return err
	}
	return SecretRefusal{use}
}

func (l *Locator) secretListsHost(ctx context.Context, namespace string, use SecretUse) (bool, error) {
	secret := &corev1.Secret{}
	err := l.Live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: use.Secret}, secret)
	if client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("reading Secret %q: %w", use.Secret, err)
	}
	var hosts egress.Hosts
	if err := hosts.Set(secret.Annotations[porchv1alpha2.AllowedHostsAnnotation]); err != nil {
		return false, fmt.Errorf("%w; in that annotation, %w", SecretRefusal{use}, err)
	}
	place := store.PlaceOf(use.URL)
	return place.Host != "" && hosts.Lists(place.Host, place.Port), nil
}

// repositoryNames reads uncached, since a Repository and a clone of its URL often come from one file.
func (l *Locator) repositoryNames(ctx context.Context, namespace string, use SecretUse) (bool, error) {
	var repositories configv1alpha1.RepositoryList
	if err := l.Live.List(ctx, &repositories, client.InNamespace(namespace)); err != nil {
		return false, fmt.Errorf("looking for the Repositories that name Secret %q: %w", use.Secret, err)
	}
	for i := range repositories.Items {
		git := repositories.Items[i].Spec.Git
		if git != nil && git.SecretRef.Name == use.Secret && store.PlaceOf(git.Repo) == store.PlaceOf(use.URL) {
			return true, nil
		}
	}
	return false, nil
}
