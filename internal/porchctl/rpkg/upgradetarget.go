// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lineage"
	"github.com/porch-operator/porch/internal/revision"
)

// upgradeTarget is the upstream revision that an upgrade is asked to move to. Without a field, it is the latest.
type upgradeTarget struct {
	number int
	named  string
}

func (d upgradeTarget) find(
	ctx context.Context, c *cluster.Client, index *lineage.Index, origin lineage.Origin,
) (*cluster.Revision, error) {
	place := fmt.Sprintf("package %s in repo %s", origin.Package, origin.Repository)
	published := slices.DeleteFunc(index.Package(origin.Revision), func(rev *cluster.Revision) bool {
		return rev.Number == 0
	})
	if d != (upgradeTarget{}) {
		for _, matches := range d.readings() {
			if i := slices.IndexFunc(published, matches); i >= 0 {
				return published[i], nil
			}
		}
		if d.number > 0 {
			return nil, fmt.Errorf("revision %d does not exist for %s", d.number, place)
		}
		return nil, fmt.Errorf("%s has no published revision %q", place, d.named)
	}
	latest := index.Latest(origin.Revision)
	if latest == nil {
		return nil, fmt.Errorf("failed to find latest published revision for %s", place)
	}
	return latest, checkForward(ctx, c, origin, latest)
}

// readings are the ways to take what was typed, best first: one revision's workspace may be another's version.
func (d upgradeTarget) readings() []func(*cluster.Revision) bool {
	if d.number > 0 {
		return []func(*cluster.Revision) bool{func(rev *cluster.Revision) bool { return rev.Number == d.number }}
	}
	version := revision.ParseVersion(d.named)
	return []func(*cluster.Revision) bool{
		func(rev *cluster.Revision) bool { return version != "" && rev.Release() == version },
		func(rev *cluster.Revision) bool { return slices.Contains([]string{rev.Name, rev.Workspace}, d.named) },
		func(rev *cluster.Revision) bool { return version != "" && rev.Release().Compare(version) == 0 },
	}
}

// checkForward refuses a latest revision that is, or may be, older than what the package has.
func checkForward(ctx context.Context, c *cluster.Client, origin lineage.Origin, latest *cluster.Revision) error {
	has := fmt.Sprintf("the package has %s of %s", origin.Version, origin.PackageKey())
	if origin.Taken != "" {
		if latest.Release().Compare(origin.Taken) >= 0 {
			return nil
		}
		return fmt.Errorf("%s, which is newer than the latest, %s; to go back, add --to %[2]s", has, latest.Version())
	}
	// What has no version cannot be placed among the tags, but nothing is newer than the branch.
	branch, err := c.ReadBranch(ctx, latest)
	if errors.Is(err, cluster.ErrNoBranchRevision) {
		return fmt.Errorf("%s, which may be newer than the latest version, %s; choose with --to", has, latest.Version())
	} else if err != nil || branch == nil {
		return err
	}
	tagged, err := c.Read(ctx, latest.Name)
	if err != nil || tagged.Files.Equal(branch.Files) {
		return err
	}
	return fmt.Errorf("%s, which may be newer than the latest version, %s; choose with --to %[2]s or --to %s",
		has, latest.Version(), branch.Revision.Workspace)
}
