// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/generator/helm/chart"
	"github.com/porch-operator/porch/internal/store"
)

const indexFile = "index.yaml"

var indexLimit = sizeLimit{bytes: 64 << 20, what: indexFile}

// fromRepository downloads a chart that an index.yaml lists.
func (s session) fromRepository(ctx context.Context, name, wanted string) (archive, error) {
	indexURL := s.repo.JoinPath(indexFile)
	entry, err := s.findEntry(ctx, indexURL, name, wanted)
	if err != nil {
		return archive{}, err
	}
	location, err := indexURL.Parse(entry.URLs[0])
	if err != nil {
		return archive{}, faultf(store.ErrInvalid, "%s gives version %s a URL that is not valid", indexFile,
			entry.Version)
	}
	if location.Scheme == ociScheme {
		repository, tag, _ := strings.Cut(location.Path, ":")
		if location.Path = repository; tag == "" {
			tag = entry.Version
		}
		return s.fromRegistry(ctx, location, tag)
	}
	if location.RawQuery == "" && location.Host == s.repo.Host {
		location.RawQuery = s.repo.RawQuery
	}
	data, err := s.get(ctx, location, s.archiveLimit())
	if err != nil {
		return archive{}, err
	}
	found := archive{data: data}
	if entry.Digest != "" {
		found.listed = "sha256:" + strings.TrimPrefix(strings.ToLower(entry.Digest), "sha256:")
	}
	return found, nil
}

// entries returns those of a chart that can be downloaded, and their versions.
func (s session) entries(ctx context.Context, indexURL *url.URL, name string) ([]chart.IndexEntry, []string, error) {
	index, err := s.get(ctx, indexURL, indexLimit)
	if err != nil {
		return nil, nil, err
	}
	entries, err := chart.ReadIndex(ctx, s.pool, index, name)
	if err != nil {
		return nil, nil, workerError(fmt.Errorf("%s: %w", indexFile, err))
	}
	entries = slices.DeleteFunc(entries,
		func(entry chart.IndexEntry) bool { return entry.Removed || len(entry.URLs) == 0 })
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
	}
	return entries, versions, nil
}

func (s session) findEntry(ctx context.Context, indexURL *url.URL, name, wanted string) (chart.IndexEntry, error) {
	entries, versions, err := s.entries(ctx, indexURL, name)
	if err != nil {
		return chart.IndexEntry{}, err
	}
	version, err := pick(wanted, versions)
	if err != nil {
		return chart.IndexEntry{}, err
	}
	return entries[slices.Index(versions, version)], nil
}

func (s session) get(ctx context.Context, location *url.URL, limit sizeLimit) ([]byte, error) {
	// A query may hold a signature.
	shown := location.Scheme + "://" + location.Host + "/" + strings.TrimPrefix(location.Path, "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location.String(), nil)
	if err != nil {
		return nil, faultf(store.ErrInvalid, "%s is not a valid URL", shown)
	}
	if limit != indexLimit {
		// Some servers call a .tgz an encoded tar file, which the transport would then unzip.
		request.Header.Set("Accept-Encoding", "identity")
	}
	response, err := (&http.Client{Transport: s}).Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("%s: %w", shown, failure.Err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, statusError(response.StatusCode, shown)
	}
	if err := limit.check(response.ContentLength); err != nil {
		return nil, err
	}
	return limit.read(response.Body)
}

// RoundTrip gives the credentials to the repository's own server, and to no other that an index or a redirect names.
func (s session) RoundTrip(request *http.Request) (*http.Response, error) {
	to := request.URL
	sameHost := strings.EqualFold(to.Hostname(), s.repo.Hostname()) && store.PortOf(to) == store.PortOf(s.repo)
	if to.Scheme == s.repo.Scheme && sameHost {
		request = request.Clone(request.Context())
		if token := s.credentials.BearerToken; token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		} else if s.credentials.Username+s.credentials.Password != "" {
			request.SetBasicAuth(s.credentials.Username, s.credentials.Password)
		}
	}
	return loginGuard{s.transport}.RoundTrip(request)
}
