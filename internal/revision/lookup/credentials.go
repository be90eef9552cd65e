// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
)

const (
	caKey       = "ca.crt"
	bearerKey   = "bearerToken"
	identityKey = "identity"
	hostsKey    = "known_hosts"
	proxyKey    = "proxy"
)

// caBundleSecret is the name of the Secret whose ca.crt a whole namespace trusts.
func caBundleSecret(namespace string) string {
	return namespace + "-ca-bundle"
}

// +kubebuilder:rbac:groups="",resources=secrets,verbs=get

// remote reads its Secrets uncached at each use: no cache holds their data, and a rotation applies at once.
func (l *Locator) remote(namespace, url, secretName string, useCABundle bool) store.Remote {
	return store.Remote{URL: url, Secret: secretName, Credentials: func(
		ctx context.Context,
	) (store.Credentials, error) {
		var credentials store.Credentials
		if secretName != "" {
			secret := &corev1.Secret{}
			err := l.Live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: secretName}, secret)
			if apierrors.IsNotFound(err) {
				return credentials, fmt.Errorf("%w: %w", store.ErrAuth, err)
			} else if err != nil {
				return credentials, fmt.Errorf("reading Secret %q: %w", secretName, err)
			}
			if credentials, err = parseSecret(secret); err != nil {
				return credentials, err
			}
		}
		if useCABundle {
			bundle := &corev1.Secret{}
			err := l.Live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: caBundleSecret(namespace)}, bundle)
			if client.IgnoreNotFound(err) != nil {
				return credentials, fmt.Errorf("reading the CA bundle: %w", err)
			}
			if ca := bundle.Data[caKey]; len(ca) > 0 {
				credentials.CA = slices.Concat(credentials.CA, []byte("\n"+content.Text(ca)))
			}
		}
		return credentials, nil
	}}
}

func parseSecret(secret *corev1.Secret) (store.Credentials, error) {
	// Most values were read from a file, and so end in a line break.
	value := func(key string) string { return string(content.Decode(secret.Data[key])) }
	file := func(key string) []byte { return []byte(content.Text(secret.Data[key])) }
	// Spaces may belong to a password.
	password := value(corev1.BasicAuthPasswordKey)
	if end := strings.IndexAny(password, "\r\n"); end >= 0 {
		password = password[:end]
	}
	credentials := store.Credentials{
		Username:    strings.TrimSpace(value(corev1.BasicAuthUsernameKey)),
		Password:    password,
		BearerToken: strings.TrimSpace(value(bearerKey)),
		Identity:    file(identityKey),
		KnownHosts:  file(hostsKey),
		CA:          file(caKey),
		ClientCert:  file(corev1.TLSCertKey),
		ClientKey:   file(corev1.TLSPrivateKeyKey),
		Proxy:       strings.TrimSpace(value(proxyKey)),
	}
	var problem string
	switch {
	case secret.Type == corev1.SecretTypeBasicAuth, credentials.BearerToken != "":
	case len(credentials.Identity) > 0:
		if len(credentials.KnownHosts) == 0 {
			problem = "it has identity and no known_hosts; host keys are always verified"
		}
	case credentials.Username != "" || credentials.Password != "":
		problem = "it has no bearerToken, and username and password need the type " + string(corev1.SecretTypeBasicAuth)
	case len(credentials.CA) == 0 && len(credentials.ClientCert) == 0 && credentials.Proxy == "":
		problem = "it has none of the keys username, password, bearerToken, identity, ca.crt, tls.crt and proxy"
	}
	if problem != "" {
		return store.Credentials{}, fmt.Errorf("%w: cannot use Secret %q of type %s: %s", store.ErrAuth, secret.Name,
			secret.Type, problem)
	}
	return credentials, nil
}

// SecretUsers returns the Repositories that read a Secret.
func (l *Locator) SecretUsers(ctx context.Context, secret client.Object) []client.ObjectKey {
	options := []client.ListOption{client.InNamespace(secret.GetNamespace()), client.UnsafeDisableDeepCopy}
	if !l.UseCABundle || secret.GetName() != caBundleSecret(secret.GetNamespace()) {
		options = append(options, client.MatchingFields{repositoriesBySecret: secret.GetName()})
	}
	var repositories configv1alpha1.RepositoryList
	if err := l.Cache.List(ctx, &repositories, options...); err != nil {
		log.FromContext(ctx).
			Error(err, "Cannot look up the users of a Secret", "secret", client.ObjectKeyFromObject(secret))
	}
	keys := make([]client.ObjectKey, len(repositories.Items))
	for i := range repositories.Items {
		keys[i] = client.ObjectKeyFromObject(&repositories.Items[i])
	}
	return keys
}
