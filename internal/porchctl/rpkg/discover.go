// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lineage"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

const (
	towardsUpstream = "upstream"
	revisionHeader  = "PACKAGE REVISION"
)

var directions = []string{towardsUpstream, "downstream"}

// discover lists the upgrades that are possible.
func discover(ctx context.Context, s *session.Session, c *cluster.Client, direction string, names []string) error {
	index, err := lineage.Load(ctx, c)
	if err != nil {
		return err
	}
	named := make([]*cluster.Revision, len(names))
	for i, name := range names {
		if named[i] = index.Named(name); named[i] == nil {
			return unknownRevision(name)
		}
	}
	all := slices.DeleteFunc(slices.Clone(index.Revisions), func(rev *cluster.Revision) bool { return !c.Covers(rev) })
	switch {
	case direction != towardsUpstream:
		return s.Print(downstreamUpdates(index, all, named))
	case len(named) > 0:
		return s.Print(upstreamUpdates(index, named))
	}
	return s.Print(upstreamUpdates(index, all))
}

func upstreamUpdates(index *lineage.Index, revisions []*cluster.Revision) string {
	rows := append(make([][]string, 0, 1+len(revisions)), []string{
		revisionHeader, "UPSTREAM REPOSITORY", "UPSTREAM UPDATES",
	})
	for _, rev := range revisions {
		repository, updates := "", "No update available"
		if origin, err := index.Origin(rev); err == nil {
			var versions []string
			for _, update := range index.Updates(origin) {
				versions = append(versions, update.Version())
			}
			if repository = origin.Repository; len(versions) > 0 {
				updates = strings.Join(versions, ", ")
			}
		}
		rows = append(rows, []string{rev.Name, repository, updates})
	}
	return terminal.Table(rows)
}

// downstreamUpdates covers the named upstreams, or all if there are none.
func downstreamUpdates(index *lineage.Index, downstreams, upstreams []*cluster.Revision) string {
	var rows [][]string
	for _, rev := range downstreams {
		origin, err := index.Origin(rev)
		if err != nil {
			continue
		}
		for _, update := range index.Updates(origin) {
			if len(upstreams) == 0 || slices.Contains(upstreams, update) {
				rows = append(rows, []string{update.Name, rev.Name, origin.Version + "->" + update.Version()})
			}
		}
	}
	if len(rows) == 0 {
		return "All downstream packages are up to date.\n"
	}
	slices.SortFunc(rows, slices.Compare)
	return terminal.Table(slices.Insert(rows, 0, []string{revisionHeader, "DOWNSTREAM PACKAGE", "DOWNSTREAM UPDATE"}))
}
