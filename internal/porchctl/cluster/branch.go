// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/porch-operator/porch/internal/revision/apis"
)

// ErrNoBranchRevision means that no revision stands for the branch, so the API does not serve its files.
var ErrNoBranchRevision = errors.New("the package on the Repository's branch cannot be read")

// ReadBranch returns rev's package as the Repository's branch has it, or nil if it is not there.
func (c *Client) ReadBranch(ctx context.Context, rev *Revision) (*Content, error) {
	branch, err := c.branchOf(ctx, rev)
	if err != nil || branch == "" {
		return nil, err
	}
	name := NewName(rev.Repository, rev.Package, branch)
	if name.Check() != nil {
		return nil, ErrNoBranchRevision
	}
	// The files are served from Git, so they are there before a sync has made their object.
	stored, err := c.Read(ctx, name.String())
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return stored, err
}

// branchOf is empty if the user may not read the Repository, and nothing of the package is published.
func (c *Client) branchOf(ctx context.Context, rev *Revision) (string, error) {
	switch repository, err := c.repository(ctx, rev.Repository); {
	case err == nil && repository.Spec.Git != nil:
		return repository.Spec.Git.Branch, nil
	case !apierrors.IsForbidden(err):
		return "", err
	}
	siblings, err := c.ListBoth(ctx, apis.InPackage(rev.Repository, rev.Package))
	for _, sibling := range siblings {
		if sibling.OnBranch() {
			return sibling.Workspace, nil
		} else if sibling.Number != 0 {
			err = ErrNoBranchRevision
		}
	}
	return "", err
}
