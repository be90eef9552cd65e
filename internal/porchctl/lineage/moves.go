// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lineage

import (
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/revision"
)

// moves knows where the repository at a lock's URL has gone. Its URLs are normal ones.
type moves struct {
	// present has the URLs that revisions are at, and byCommit the one that has a commit.
	present  map[string]bool
	byCommit map[string]string
	to       map[string][]string
}

// newMoves needs no record of a move, which a rebuild from Git loses: the repository that has a lock's commit has the
// history that the lock's URL had. That then holds for all locks with the URL.
func newMoves(revisions []*cluster.Revision) moves {
	m := moves{present: map[string]bool{}, byCommit: map[string]string{}, to: map[string][]string{}}
	for _, rev := range revisions {
		if url := revision.NormalURL(rev.SelfLock.Repo); rev.SelfLock.Commit != "" {
			m.present[url], m.byCommit[rev.SelfLock.Commit] = true, url
		}
	}
	for _, rev := range revisions {
		m.add(revision.NormalURL(rev.UpstreamLock.Repo), m.holder(rev.UpstreamLock))
	}
	return m
}

func (m moves) add(from, to string) {
	if to != "" && to != from && !slices.Contains(m.to[from], to) {
		m.to[from] = append(m.to[from], to)
	}
}

// holder is empty unless the lock's URL has gone, and another has its commit.
func (m moves) holder(lock porchv1alpha2.GitLock) string {
	if m.present[revision.NormalURL(lock.Repo)] {
		return ""
	}
	return m.byCommit[lock.Commit]
}

// from returns the URLs that a lock's repository may be at.
func (m moves) from(lock porchv1alpha2.GitLock) []string {
	urls := m.to[revision.NormalURL(lock.Repo)]
	if holder := m.holder(lock); holder != "" {
		return append([]string{holder}, urls...)
	}
	return urls
}

// read adds the moves that Repositories record. Not every user may read those.
func (m moves) read(ctx context.Context, c *cluster.Client) {
	var repositories configv1alpha1.RepositoryList
	if c.Kube.List(ctx, &repositories, client.InNamespace(c.Namespace)) != nil {
		return
	}
	for i := range repositories.Items {
		// Just after a move, a revision may still show any of them.
		urls := revision.URLsOf(&repositories.Items[i])
		for _, from := range urls {
			for _, to := range urls {
				m.add(from, to)
			}
		}
	}
}
