// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/store"
)

var _ engine.ChartOrigins = origins{}

func (o origins) ChartCredentials(ctx context.Context, chart engine.Chart) (store.Credentials, error) {
	if chart.Secret == "" {
		chart.Secret = o.importedWith(ctx, chart)
	}
	if err := o.locator.CheckSecretUse(ctx, o.namespace, SecretUse{chart.Secret, chart.Repo}, o.mayGet); err != nil {
		return store.Credentials{}, err
	}
	// What is no image pull Secret is read as a Repository's is, which also reports one that is missing.
	secret := &corev1.Secret{}
	key := client.ObjectKey{Namespace: o.namespace, Name: chart.Secret}
	if chart.Secret == "" || o.locator.Live.Get(ctx, key, secret) != nil ||
		secret.Type != corev1.SecretTypeDockerConfigJson {
		return o.locator.remote(o.namespace, chart.Repo, "", chart.Secret, true).Credentials(ctx)
	}
	login, err := registryLogin(secret, hostOf(chart.Repo))
	if err != nil {
		return store.Credentials{}, fmt.Errorf("%w: cannot use Secret %q: %w", store.ErrAuth, secret.Name, err)
	}
	credentials, err := o.locator.remote(o.namespace, chart.Repo, "", "", true).Credentials(ctx)
	credentials.Username, credentials.Password, credentials.BearerToken = login.Username, login.Password,
		login.RegistryToken
	return credentials, err
}

// importedWith returns the Secret of the revision that imported the chart, if that is left. The repo must be the same,
// so that an edit to the package cannot send the Secret elsewhere.
func (o origins) importedWith(ctx context.Context, chart engine.Chart) string {
	siblings, _ := o.locator.Revisions(ctx, o.namespace, ByPackage, PackageKey(o.repository, o.pkg))
	for i := range siblings {
		source := siblings[i].Spec.Source
		if source == nil || source.CloneFrom == nil || source.CloneFrom.Helm == nil {
			continue
		}
		imported := source.CloneFrom.Helm
		if imported.SecretRef.Name != "" && store.PlaceOf(imported.Repo) == store.PlaceOf(chart.Repo) {
			return imported.SecretRef.Name
		}
	}
	return ""
}

func registryLogin(secret *corev1.Secret, host string) (authn.AuthConfig, error) {
	var config struct{ Auths map[string]authn.AuthConfig }
	if json.Unmarshal(content.Decode(secret.Data[corev1.DockerConfigJsonKey]), &config) != nil {
		return authn.AuthConfig{}, fmt.Errorf("its %s is not a Docker configuration", corev1.DockerConfigJsonKey)
	}
	for server, login := range config.Auths {
		if hostOf(server) == host {
			return login, nil
		}
	}
	return authn.AuthConfig{}, fmt.Errorf("it has no login for %s", host)
}

// hostOf takes a URL, with or without its scheme. Docker Hub has several names.
func hostOf(url string) string {
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	if end := strings.IndexAny(url, "/?#"); end >= 0 {
		url = url[:end]
	}
	host := strings.ToLower(url[strings.LastIndex(url, "@")+1:])
	if strings.HasSuffix(host, ".docker.io") {
		return "docker.io"
	}
	return host
}
