// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision/apis"
)

// pinned returns the API that the user asked for, or nil.
func (c *Client) pinned() revisionAPI {
	switch c.APIVersion {
	case "":
		return nil
	case c.v1alpha2.version():
		return c.v1alpha2
	}
	return c.v1alpha1
}

// covered returns the APIs that a list covers.
func (c *Client) covered() []revisionAPI {
	if api := c.pinned(); api != nil {
		return []revisionAPI{api}
	}
	return []revisionAPI{c.v1alpha1, c.v1alpha2}
}

// Covers reports whether a revision is on an API version that the client uses.
func (c *Client) Covers(rev *Revision) bool { return slices.Contains(c.covered(), rev.api) }

// apiOf reads which API serves a Repository. Not every user may.
func (c *Client) apiOf(ctx context.Context, name string) (revisionAPI, error) {
	repository, err := c.repository(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case repository.Migrated():
		return c.v1alpha2, nil
	}
	return c.v1alpha1, nil
}

func (c *Client) repository(ctx context.Context, name string) (*configv1alpha1.Repository, error) {
	if known, ok := c.repositories.Load(name); ok {
		return known.(*configv1alpha1.Repository), nil
	}
	repository := &configv1alpha1.Repository{}
	err := c.Kube.Get(ctx, c.Key(name), repository)
	if err == nil {
		c.repositories.Store(name, repository)
	}
	return repository, err
}

// LearnRepositories saves a command that covers many of them a request for each, if the user may list them.
func (c *Client) LearnRepositories(ctx context.Context) {
	var list configv1alpha1.RepositoryList
	_ = c.Kube.List(ctx, &list, client.InNamespace(c.Namespace))
	for i := range list.Items {
		c.repositories.Store(list.Items[i].Name, &list.Items[i])
	}
}

// Get reads a revision.
func (c *Client) Get(ctx context.Context, name string) (*Revision, error) {
	if api := c.pinned(); api != nil {
		return api.get(ctx, name)
	}
	return c.find(ctx, name)
}

// find looks in both APIs. A rollback leaves v1alpha2 objects behind, so finding one does not settle it.
func (c *Client) find(ctx context.Context, name string) (*Revision, error) {
	newer, newerErr := c.v1alpha2.get(ctx, name)
	var serving revisionAPI
	if newerErr == nil {
		if serving, _ = c.apiOf(ctx, newer.Repository); serving == c.v1alpha2 {
			return newer, nil
		}
	} else if !apierrors.IsNotFound(newerErr) {
		return nil, newerErr
	}
	older, err := c.v1alpha1.get(ctx, name)
	switch {
	case err == nil:
		return older, nil
	case newerErr == nil && (apierrors.IsNotFound(err) || (serving == nil && !isLeftover(newer))):
		return newer, nil
	case apierrors.IsNotFound(err):
		return nil, newerErr
	}
	return nil, err
}

func isLeftover(rev *Revision) bool { return rev.failedWith(porchv1alpha2.ReasonNotMigrated) }

// submit creates a draft in the API that serves its repository.
func (c *Client) submit(ctx context.Context, draft Draft) (*Revision, error) {
	if api := c.pinned(); api != nil {
		return api.create(ctx, draft)
	}
	api, err := c.apiOf(ctx, draft.Name.Repository)
	if err == nil {
		return api.create(ctx, draft)
	} else if !apierrors.IsForbidden(err) {
		return nil, err
	}
	rev, err := c.v1alpha1.create(ctx, draft)
	if !c.pointsToV1alpha2(ctx, draft, err) {
		return rev, err
	}
	rev, newerErr := c.v1alpha2.create(ctx, draft)
	if apierrors.IsForbidden(newerErr) && !apierrors.IsGone(err) {
		// Admission refuses a repository that is not migrated, and then the first answer was the real one.
		return nil, errors.Join(err, newerErr)
	}
	return rev, newerErr
}

// pointsToV1alpha2 reads v1alpha1's answer to a create. That is 410 for a migrated repository, 503 without its
// database, and 404 if it is turned off.
func (c *Client) pointsToV1alpha2(ctx context.Context, draft Draft, err error) bool {
	if !apierrors.IsNotFound(err) {
		return apierrors.IsGone(err) || apierrors.IsServiceUnavailable(err) || errors.Is(err, apis.ErrNeedsV1alpha2)
	}
	// It is also 404 for a Repository that is missing, for which a v1alpha2 object would be left waiting.
	_, err = c.v1alpha1.list(ctx, client.InNamespace(c.Namespace), InPackagesNamed(draft.Name.Package))
	return err != nil
}

// InPackagesNamed selects the revisions of the packages that have a name, in any repository.
func InPackagesNamed(pkg string) client.MatchingFields {
	return client.MatchingFields{apis.PackageField: pkg}
}

// List returns the namespace's revisions, in the order of their names.
func (c *Client) List(ctx context.Context, options ...client.ListOption) ([]*Revision, error) {
	return c.listIn(ctx, c.covered(), options...)
}

// ListBoth is List across both APIs whatever the user asked for, since an upstream may be in either.
func (c *Client) ListBoth(ctx context.Context, options ...client.ListOption) ([]*Revision, error) {
	return c.listIn(ctx, []revisionAPI{c.v1alpha1, c.v1alpha2}, options...)
}

func (c *Client) listIn(
	ctx context.Context, versions []revisionAPI, options ...client.ListOption,
) ([]*Revision, error) {
	var all []*Revision
	err := c.inEach(versions, func(api revisionAPI) error {
		revisions, err := api.list(ctx, append(options, client.InNamespace(c.Namespace))...)
		all = append(all, revisions...)
		return err
	})
	if len(versions) > 1 {
		all = slices.DeleteFunc(all, isLeftover)
	}
	// Of two with one name, the v1alpha1 revision is first, and the other is a leftover that is yet to be marked.
	order := func(a, b *Revision) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}
	slices.SortStableFunc(all, order)
	return slices.CompactFunc(all, func(a, b *Revision) bool { return order(a, b) == 0 }), err
}

// inEach fails only if no API answers. One may be turned off, which is silent, or down, which gets a warning.
func (c *Client) inEach(versions []revisionAPI, read func(revisionAPI) error) error {
	errs := make([]error, len(versions))
	for i, api := range versions {
		errs[i] = read(api)
	}
	if !slices.Contains(errs, nil) {
		slices.Reverse(errs)
		return errs[max(0, slices.IndexFunc(errs, func(err error) bool { return !apierrors.IsNotFound(err) }))]
	}
	for i, err := range errs {
		if client.IgnoreNotFound(err) != nil {
			c.console.Notef("Warning: %s package revisions are left out: %v", versions[i].version(), err)
		}
	}
	return nil
}
