// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
)

func (r *repository) TreeAt(ctx context.Context, pkg, commit string) (string, error) {
	return read(ctx, r, func(*snapshot) (string, error) {
		at := plumbing.NewHash(commit)
		if !plumbing.IsHash(commit) {
			at = r.complete(commit)
		}
		s, held, err := r.hasCommit(ctx, at)
		if err != nil {
			return "", err
		}
		if held {
			// An agent that follows an annotated tag may name that.
			if found, err := objects.Peel(s.disk, at); err != nil {
				return "", err
			} else if found != nil {
				tree, err := packageTree(s.disk, found.TreeHash, r.dir(pkg))
				return treeID(tree), err
			}
		}
		return "", fmt.Errorf("commit %s: %w", commit, store.ErrNotFound)
	})
}

// complete returns the zero hash unless exactly one commit of the branch starts so.
func (v view) complete(start string) (found hash) {
	matches := 0
	v.consult(func(log *branchLog) {
		for commit := range log.commits {
			if strings.HasPrefix(commit.String(), start) {
				found, matches = commit, matches+1
			}
		}
	})
	if matches != 1 {
		return hash{}
	}
	return found
}

func (r *repository) LatestCommits(ctx context.Context, pkg, tree string, limit int) ([]store.Dated, error) {
	return read(ctx, r, func(s *snapshot) (commits []store.Dated, _ error) {
		for at := s.refs[r.branchRef()]; len(commits) < limit && s.disk.Has(at); {
			commit, err := objects.ReadCommit(s.disk, at)
			if err != nil {
				return nil, err
			}
			if held, err := packageTree(s.disk, commit.TreeHash, r.dir(pkg)); err != nil || treeID(held) != tree {
				return commits, err
			}
			commits = append(commits, store.Dated{Commit: at.String(), At: commit.Committer.When})
			if len(commit.ParentHashes) == 0 {
				break
			}
			at = commit.ParentHashes[0]
		}
		return commits, nil
	})
}
