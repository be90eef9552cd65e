// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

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
		return s.Print(downstreamUpdates(s, index, all, named))
	case len(named) > 0:
		return s.Print(upstreamUpdates(index, named, chartUpdates(ctx, c, index, named)))
	}
	return s.Print(upstreamUpdates(index, all, chartUpdates(ctx, c, index, index.Current())))
}

// maxChartVersions are listed for one chart.
const maxChartVersions = 5

// chartUpdates returns the last two cells for each revision with a chart. A clone follows its blueprint instead.
func chartUpdates(
	ctx context.Context, c *cluster.Client, index *lineage.Index, revisions []*cluster.Revision,
) map[*cluster.Revision][]string {
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(atOnce)
	cells := map[*cluster.Revision][]string{}
	for _, rev := range revisions {
		if _, err := index.Origin(rev); err == nil {
			continue
		}
		group.Go(func() error {
			charts, err := c.Charts(ctx, rev.Name)
			var repositories, updates []string
			if err != nil && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
				updates = append(updates, "Unknown: "+err.Error())
			}
			for _, chart := range charts {
				if repositories = append(repositories, chart.Repo); chart.Error != "" {
					updates = append(updates, "Unknown: "+chart.Error)
				} else if newer := chart.Newer; len(newer) > maxChartVersions {
					updates = append(updates, fmt.Sprintf("chart %s %s and %d older", chart.Name,
						strings.Join(newer[:maxChartVersions], ", "), len(newer)-maxChartVersions))
				} else if len(newer) > 0 {
					updates = append(updates, "chart "+chart.Name+" "+strings.Join(newer, ", "))
				}
			}
			mu.Lock()
			defer mu.Unlock()
			cells[rev] = []string{strings.Join(slices.Compact(repositories), ", "), strings.Join(updates, "; ")}
			return nil
		})
	}
	_ = group.Wait()
	return cells
}

func upstreamUpdates(
	index *lineage.Index, revisions []*cluster.Revision, charts map[*cluster.Revision][]string,
) string {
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
		} else if upstream := upstreamOf(rev); upstream != "" {
			updates = "Upstream not found: " + upstream
		}
		if cells := charts[rev]; cells != nil {
			repository, updates = cmp.Or(cells[0], repository), cmp.Or(cells[1], updates)
		}
		rows = append(rows, []string{rev.Name, repository, updates})
	}
	return terminal.Table(rows)
}

// upstreamOf names what a revision came from, and is empty if that is nothing.
func upstreamOf(rev *cluster.Revision) string {
	return cmp.Or(rev.UpstreamLock.Repo, rev.Follows())
}

// downstreamUpdates covers the named upstreams, or all if there are none.
func downstreamUpdates(s *session.Session, index *lineage.Index, downstreams, upstreams []*cluster.Revision) string {
	var rows [][]string
	which := "All"
	for _, rev := range downstreams {
		origin, err := index.Origin(rev)
		if err != nil {
			if upstream := upstreamOf(rev); upstream != "" {
				s.Notef("Warning: %s may have updates. Upstream not found: %s", rev.Name, upstream)
				which = "The other"
			}
			continue
		}
		for _, update := range index.Updates(origin) {
			if len(upstreams) == 0 || slices.Contains(upstreams, update) {
				rows = append(rows, []string{update.Name, rev.Name, origin.Version + "->" + update.Version()})
			}
		}
	}
	if len(rows) == 0 {
		return which + " downstream packages are up to date.\n"
	}
	slices.SortFunc(rows, slices.Compare)
	return terminal.Table(slices.Insert(rows, 0, []string{revisionHeader, "DOWNSTREAM PACKAGE", "DOWNSTREAM UPDATE"}))
}
