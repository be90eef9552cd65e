// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"crypto/sha256"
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
// api is the root of the host's API, if a Repository names one.
func (l *Locator) remote(namespace, url, api, secretName string, useCABundle bool) store.Remote {
	return store.Remote{URL: url, Secret: secretName, Credentials: func(
		ctx context.Context,
	) (credentials store.Credentials, err error) {
		secret := &corev1.Secret{}
		if secretName != "" {
			if secret, err = l.secret(ctx, namespace, secretName); err != nil {
				return credentials, err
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
				credentials.Source += " " + bundle.Name
				credentials.Version += " " + bundle.ResourceVersion
			}
		}
		if isApp(secret) {
			return l.appLogin(ctx, secret, url, api, credentials)
		}
		return credentials, nil
	}}
}

// secret fails with store.ErrAuth for one that is missing, so that it is tried again.
func (l *Locator) secret(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	err := l.Live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, secret)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%w: %w", store.ErrAuth, err)
	} else if err != nil {
		return nil, fmt.Errorf("reading Secret %q: %w", name, err)
	}
	return secret, nil
}

// word reads a value that was perhaps read from a file, and so ends in a line break.
func word(secret *corev1.Secret, key string) string {
	return strings.TrimSpace(string(content.Decode(secret.Data[key])))
}

// password keeps the spaces, which may belong to it.
func password(secret *corev1.Secret) string {
	text := string(content.Decode(secret.Data[corev1.BasicAuthPasswordKey]))
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return text[:end]
	}
	return text
}

func file(secret *corev1.Secret, key string) []byte {
	return []byte(content.Text(secret.Data[key]))
}

func parseSecret(secret *corev1.Secret) (store.Credentials, error) {
	credentials := store.Credentials{
		Username:    word(secret, corev1.BasicAuthUsernameKey),
		Password:    password(secret),
		BearerToken: word(secret, bearerKey),
		Identity:    file(secret, identityKey),
		KnownHosts:  file(secret, hostsKey),
		CA:          file(secret, caKey),
		ClientCert:  file(secret, corev1.TLSCertKey),
		ClientKey:   file(secret, corev1.TLSPrivateKeyKey),
		Proxy:       word(secret, proxyKey),
		Source:      secret.Name,
		Version:     string(secret.UID) + secret.ResourceVersion,
	}
	// Many Secrets may hold one token, and the host counts by that.
	credentials.Account = fmt.Sprintf("%s/%x", secret.Namespace, sha256.Sum256(fmt.Appendf(nil, "%q", []string{
		credentials.Username, credentials.Password, credentials.BearerToken, string(credentials.Identity),
		word(secret, appIDKey), word(secret, appInstallationKey), word(secret, appOwnerKey),
	})))
	var problem string
	switch {
	case secret.Type == corev1.SecretTypeBasicAuth, credentials.BearerToken != "", isApp(secret):
	case len(credentials.Identity) > 0:
		if len(credentials.KnownHosts) == 0 {
			problem = "it has identity and no known_hosts; host keys are always verified"
		}
	case credentials.Username != "" || credentials.Password != "":
		problem = "it has no bearerToken, and username and password need the type " + string(corev1.SecretTypeBasicAuth)
	case len(credentials.CA) == 0 && len(credentials.ClientCert) == 0 && credentials.Proxy == "":
		problem = "it has none of the keys username, password, bearerToken, identity, ca.crt, tls.crt, proxy " +
			"and githubAppID"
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
