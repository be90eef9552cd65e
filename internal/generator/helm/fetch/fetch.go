// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package fetch downloads charts from chart repositories and OCI registries.
package fetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/generator/helm/chart"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/egress"
	"github.com/porch-operator/porch/internal/subprocess"
)

const (
	pullTimeout = 2 * time.Minute
	// maxPulls bounds the indexes and archives that are in memory at once.
	maxPulls         = 4
	maxNamedVersions = 5
	ociScheme        = "oci"
)

// Client pulls charts. It is safe for concurrent use.
type Client struct {
	hosts  egress.Hosts
	pool   *subprocess.Pool
	limits content.Limits
	pulls  *semaphore.Weighted
}

// New returns a client that reads what it downloads in a worker of the pool.
func New(hosts egress.Hosts, pool *subprocess.Pool, limits content.Limits) *Client {
	return &Client{
		hosts: hosts, pool: pool, limits: cmp.Or(limits, content.DefaultLimits), pulls: semaphore.NewWeighted(maxPulls),
	}
}

// Request names a chart. Version may be a range.
type Request struct {
	Repo, Name, Version string
	// Digest is the one that the user trusts, if any. It takes the place of the repository's word.
	Digest      string
	Credentials store.Credentials
	// Previous is the version that the package has, if any, and Dropped is from its lock.
	Previous helm.Source
	Dropped  []string
}

// fault is an error that a retry alone may not cure. Its kind is store.ErrInvalid, ErrNotFound or ErrAuth.
type fault struct {
	kind    error
	message string
}

func faultf(kind error, format string, args ...any) error {
	return &fault{kind: kind, message: fmt.Sprintf(format, args...)}
}

func (f *fault) Error() string { return f.message }
func (f *fault) Unwrap() error { return f.kind }

// Pull downloads and unpacks a chart.
func (c *Client) Pull(ctx context.Context, request Request) (pulled helm.Pulled, err error) {
	err = c.visit(ctx, "pulling", request, func(ctx context.Context, s session) (err error) {
		pulled, err = s.pull(ctx, request)
		return err
	})
	return pulled, err
}

// Versions returns all that the repository has of a chart.
func (c *Client) Versions(ctx context.Context, request Request) (versions []string, err error) {
	err = c.visit(ctx, "listing", request, func(ctx context.Context, s session) (err error) {
		if s.repo.Scheme == ociScheme {
			versions, err = s.registryVersions(ctx, s.repo.JoinPath(request.Name))
		} else {
			_, versions, err = s.entries(ctx, s.repo.JoinPath(indexFile), request.Name)
		}
		return err
	})
	return versions, err
}

// visit runs one piece of work against a chart's repository, and words its failure.
func (c *Client) visit(
	ctx context.Context, action string, request Request, work func(context.Context, session) error,
) error {
	if err := c.pulls.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.pulls.Release(1)
	err := c.connect(ctx, request, work)
	if cause, ok := errors.AsType[*fault](err); ok {
		// The libraries' words around it add nothing.
		err = cause
	} else if refusal, ok := errors.AsType[egress.Refusal](err); ok {
		err = refusal
	}
	if err != nil {
		return fmt.Errorf("%s chart %s from %s: %w", action, request.Name, store.RedactURL(request.Repo), err)
	}
	return nil
}

func (s session) pull(ctx context.Context, request Request) (helm.Pulled, error) {
	found, err := s.download(ctx, request)
	if egress.Unreachable(err) {
		return helm.Pulled{}, egress.Outage{Err: err}
	} else if err != nil {
		return helm.Pulled{}, err
	}
	if err := found.verify(request.Digest); err != nil {
		return helm.Pulled{}, err
	}
	unpacked, err := chart.Unpack(ctx, s.pool, chart.UnpackRequest{
		Archive: found.data, Limits: s.limits, Previous: request.Previous, Dropped: request.Dropped,
	})
	if err != nil {
		return helm.Pulled{}, workerError(err)
	}
	lock := helm.Lock{
		Repo: store.RedactURL(request.Repo), Version: unpacked.Version, Digest: digestOf(found.data),
		Manifest: found.manifest,
		Checksum: helm.Checksum(unpacked.Files), Dropped: unpacked.Dropped,
	}
	if request.Version != lock.Version {
		lock.Requested = cmp.Or(request.Version, "*")
	}
	return helm.Pulled{Lock: lock, Files: unpacked.Files}, nil
}

// archive is a downloaded chart.
type archive struct {
	data []byte
	// manifest is the digest of its OCI manifest, if it has one.
	manifest string
	// listed is the digest that an index.yaml gives, if any.
	listed string
}

func (a archive) verify(trusted string) error {
	switch actual := digestOf(a.data); {
	case trusted != "" && trusted != actual && trusted != a.manifest:
		return faultf(store.ErrInvalid, "the archive's digest is %s, not the %s that was asked for", actual, trusted)
	case trusted == "" && a.listed != "" && a.listed != actual:
		return faultf(store.ErrInvalid, "the archive's digest is %s, and %s says %s. If you trust this archive, "+
			"name its digest with porchctl's --digest, or in the field digest beside the chart's version",
			actual, indexFile, a.listed)
	}
	return nil
}

// session is one download.
type session struct {
	*Client
	transport   http.RoundTripper
	repo        *url.URL
	credentials store.Credentials
}

func (c *Client) connect(ctx context.Context, request Request, work func(context.Context, session) error) error {
	if err := helm.CheckName(request.Name); err != nil {
		return faultf(store.ErrInvalid, "%v", err)
	}
	repo, err := url.Parse(request.Repo)
	if err != nil || repo.Host == "" || repo.Scheme != "http" && repo.Scheme != "https" && repo.Scheme != ociScheme {
		return faultf(store.ErrInvalid, "repo must be an http, https or oci URL")
	}
	s := session{Client: c, repo: repo, credentials: request.Credentials}
	if s.credentials.Username+s.credentials.Password == "" {
		s.credentials.Username = repo.User.Username()
		s.credentials.Password, _ = repo.User.Password()
	}
	repo.User = nil
	transport, err := newTransport(c.hosts, s.credentials)
	if err != nil {
		return err
	}
	defer transport.CloseIdleConnections()
	s.transport = transport

	ctx, cancel := context.WithTimeout(ctx, pullTimeout)
	defer cancel()
	return work(ctx, s)
}

func (s session) download(ctx context.Context, request Request) (archive, error) {
	if s.repo.Scheme == ociScheme {
		return s.fromRegistry(ctx, s.repo.JoinPath(request.Name), request.Version)
	}
	return s.fromRepository(ctx, request.Name, request.Version)
}

// workerError makes it final if a download is beyond the worker, or is not what it should be.
func workerError(err error) error {
	if _, bad := errors.AsType[chart.Fault](err); bad || errors.Is(err, subprocess.ErrMemory) ||
		errors.Is(err, subprocess.ErrOutput) {
		return faultf(store.ErrInvalid, "%v", err)
	}
	return err
}

func pick(wanted string, versions []string) (string, error) {
	if version, ok := helm.Pick(wanted, versions...); ok {
		return version, nil
	}
	newest := helm.NewestFirst(versions)
	if len(newest) == 0 {
		return "", faultf(store.ErrNotFound, "the repository has no such chart")
	}
	return "", faultf(store.ErrNotFound, "no version matches %q; the newest are %s", cmp.Or(wanted, "*"),
		strings.Join(newest[:min(len(newest), maxNamedVersions)], ", "))
}

func digestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// sizeLimit is how large a download may be.
type sizeLimit struct {
	bytes int64
	// what is downloaded, and flag where the limit comes from, if it has one.
	what, flag string
}

func (s session) archiveLimit() sizeLimit {
	return sizeLimit{bytes: s.limits.Bytes, what: "the archive", flag: " (--max-package-bytes)"}
}

func (l sizeLimit) check(size int64) error {
	if size > l.bytes {
		return faultf(store.ErrInvalid, "%s is too large: it has more than the limit of %d bytes%s", l.what, l.bytes,
			l.flag)
	}
	return nil
}

func (l sizeLimit) read(body io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, l.bytes+1))
	return data, cmp.Or(err, l.check(int64(len(data))))
}

// statusError says what a server's answer means for the user.
func statusError(status int, what string) error {
	answer := fmt.Sprintf("%s: %d %s", what, status, http.StatusText(status))
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return faultf(store.ErrAuth, "%s; check the credentials", answer)
	case http.StatusNotFound:
		return faultf(store.ErrNotFound, "%s", answer)
	}
	if egress.Overloaded(status) {
		return egress.Outage{Err: errors.New(answer)}
	}
	return errors.New(answer)
}
