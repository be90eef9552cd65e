// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fetch

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/porch-operator/porch/internal/store"
)

// chartLayers are the media types of a chart's archive, now and in Helm's first releases.
var chartLayers = []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}

// fromRegistry downloads a chart from its repository in an OCI registry.
func (s session) fromRegistry(ctx context.Context, location *url.URL, wanted string) (found archive, err error) {
	err = s.inRegistry(location, func(puller *remote.Puller, repository name.Repository) (err error) {
		found, err = s.readRegistry(ctx, puller, repository, wanted)
		return err
	})
	return found, err
}

func (s session) registryVersions(ctx context.Context, location *url.URL) (versions []string, err error) {
	err = s.inRegistry(location, func(puller *remote.Puller, repository name.Repository) (err error) {
		versions, err = listVersions(ctx, puller, repository)
		return err
	})
	return versions, err
}

func (s session) inRegistry(location *url.URL, read func(*remote.Puller, name.Repository) error) error {
	registry, err := name.NewRegistry(location.Host)
	if err != nil {
		return faultf(store.ErrInvalid, "%v", err)
	}
	auth, through := authn.Anonymous, s.transport
	if c := s.credentials; location.Host == s.repo.Host && c.Username+c.Password+c.BearerToken != "" {
		auth = authn.FromConfig(authn.AuthConfig{
			Username: c.Username, Password: c.Password, RegistryToken: c.BearerToken,
		})
		// The client falls back to plain HTTP for a private address.
		through = loginGuard{through}
	}
	puller, err := remote.NewPuller(remote.WithTransport(through), remote.WithAuth(auth))
	if err != nil {
		return err
	}
	repository := registry.Repo(strings.Trim(location.Path, "/"))
	err = read(puller, repository)
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		return statusError(answer.StatusCode, repository.Name())
	}
	return err
}

func (s session) readRegistry(
	ctx context.Context, puller *remote.Puller, repository name.Repository, wanted string,
) (archive, error) {
	descriptor, err := findManifest(ctx, puller, repository, wanted)
	if err != nil {
		return archive{}, err
	}
	manifest, err := v1.ParseManifest(strings.NewReader(string(descriptor.Manifest)))
	if err != nil {
		return archive{}, faultf(store.ErrInvalid, "reading the manifest: %v", err)
	}
	at := slices.IndexFunc(manifest.Layers,
		func(layer v1.Descriptor) bool { return slices.Contains(chartLayers, string(layer.MediaType)) })
	if at < 0 {
		return archive{}, faultf(store.ErrInvalid, "%s is not a Helm chart: it has no layer of type %s",
			repository.Name(), chartLayers[0])
	}
	if err := s.archiveLimit().check(manifest.Layers[at].Size); err != nil {
		return archive{}, err
	}
	layer, err := puller.Layer(ctx, repository.Digest(manifest.Layers[at].Digest.String()))
	if err != nil {
		return archive{}, err
	}
	// The reader checks the digest.
	body, err := layer.Compressed()
	if err != nil {
		return archive{}, err
	}
	defer func() { _ = body.Close() }()
	data, err := s.archiveLimit().read(body)
	return archive{data: data, manifest: descriptor.Digest.String()}, err
}

// findManifest asks for one version by its tag, since a registry may forbid listing them. A tag has "_" for "+".
func findManifest(
	ctx context.Context, puller *remote.Puller, repository name.Repository, wanted string,
) (*remote.Descriptor, error) {
	get := func(version string) (*remote.Descriptor, error) {
		return puller.Get(ctx, repository.Tag(strings.ReplaceAll(version, "+", "_")))
	}
	wanted = strings.ReplaceAll(wanted, "_", "+")
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(wanted, "v")); err == nil {
		descriptor, err := get(wanted)
		if answer, ok := errors.AsType[*transport.Error](err); !ok ||
			!errors.Is(statusError(answer.StatusCode, ""), store.ErrNotFound) {
			return descriptor, err
		}
	}
	tags, err := listVersions(ctx, puller, repository)
	if err != nil {
		return nil, err
	}
	version, err := pick(wanted, tags)
	if err != nil {
		return nil, err
	}
	return get(version)
}

func listVersions(ctx context.Context, puller *remote.Puller, repository name.Repository) ([]string, error) {
	tags, err := puller.List(ctx, repository)
	for i, tag := range tags {
		tags[i] = strings.ReplaceAll(tag, "_", "+")
	}
	return tags, err
}
