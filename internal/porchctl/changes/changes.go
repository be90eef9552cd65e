// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package changes reads what revisions would change, for the commands and the console.
package changes

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lineage"
	"github.com/porch-operator/porch/internal/review"
	"github.com/porch-operator/porch/internal/revision/apis"
)

// atOnce is how many revisions are read side by side.
const atOnce = 8

// Shown is a revision with its change. An approval of it names Tree.
type Shown struct {
	Revision *cluster.Revision
	review.Change
	// Tree came with the very files that Change is about, and may be newer than the Revision's.
	Tree string
	// Base names what those were compared with. It is empty if every file is new.
	Base string
	// Warnings are what a reviewer must know, and the files do not show.
	Warnings []string
}

// Load compares a revision with what publishing it would replace, and a published one with the latest version.
func Load(ctx context.Context, c *cluster.Client, rev *cluster.Revision, options review.Options) (*Shown, error) {
	shown := &Shown{Revision: rev}
	base, err := shown.base(ctx, c)
	if err != nil {
		return nil, err
	}
	return shown, shown.compare(ctx, c, base, options)
}

// LoadAgainst is Load with another base, which may be nil.
func LoadAgainst(
	ctx context.Context, c *cluster.Client, rev *cluster.Revision, base *cluster.Content, options review.Options,
) (*Shown, error) {
	shown := &Shown{Revision: rev}
	return shown, shown.compare(ctx, c, base, options)
}

func (s *Shown) compare(ctx context.Context, c *cluster.Client, base *cluster.Content, options review.Options) error {
	after, err := c.Read(ctx, s.Revision.Name)
	if err != nil {
		return err
	}
	var before content.Files
	if base != nil {
		before, s.Base = base.Files, base.Name
	}
	s.Change, s.Tree = review.Compare(before, after.Files, options), after.Tree
	s.Warnings = append(s.Warnings, Warnings(s.Revision)...)
	return nil
}

// Warnings say why a revision cannot be published as it is.
func Warnings(rev *cluster.Revision) (warnings []string) {
	if rev.ValidationFailed() || rev.RenderFailed() {
		warnings = append(warnings, rev.Failure.Error())
	}
	if len(rev.Outdated) > 0 {
		warnings = append(warnings, fmt.Sprintf("it is Outdated, since the branch has newer work in %s; "+
			"see `porchctl rpkg rebase --help`", strings.Join(rev.Outdated, ", ")))
	}
	return warnings
}

func (s *Shown) base(ctx context.Context, c *cluster.Client) (*cluster.Content, error) {
	rev := s.Revision
	if !rev.State.IsPublished() {
		branch, err := c.ReadBranch(ctx, rev)
		if !errors.Is(err, cluster.ErrNoBranchRevision) {
			return branch, err
		}
		s.Warnings = append(s.Warnings, fmt.Sprintf("%v, so the diff is against its latest version", err))
	}
	siblings, err := c.List(ctx, apis.InPackage(rev.Repository, rev.Package))
	latest := lineage.New(siblings).Latest(rev)
	if err != nil || latest == nil {
		return nil, err
	}
	return c.Read(ctx, latest.Name)
}

// LoadAll is Load for revisions of the client's namespace. It fails unless it can show every one.
func LoadAll(
	ctx context.Context, c *cluster.Client, revisions []*cluster.Revision, options review.Options,
) ([]*Shown, error) {
	c.LearnRepositories(ctx)
	all := make([]*Shown, len(revisions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, rev := range revisions {
		group.Go(func() (err error) {
			if all[i], err = Load(ctx, c, rev, options); err != nil {
				return fmt.Errorf("%s: %w", rev.Name, err)
			}
			return nil
		})
	}
	return all, group.Wait()
}

// Group puts together the revisions that make one change, and have the same findings and warnings. The largest
// group is first.
func Group(all []*Shown) [][]*Shown {
	sites := make([]review.Site, len(all))
	for i, shown := range all {
		rev := shown.Revision
		sites[i] = review.Site{Change: shown.Change, Names: []string{rev.Repository, path.Base(rev.Package)}}
		sites[i].Remarks = append(sites[i].Remarks, shown.Warnings...)
		for _, found := range rev.Findings {
			sites[i].Remarks = append(sites[i].Remarks, FindingText(found))
		}
	}
	places := review.Group(sites)
	groups := make([][]*Shown, len(places))
	for i, group := range places {
		for _, at := range group {
			groups[i] = append(groups[i], all[at])
		}
	}
	return groups
}

// FindingText is a finding in one sentence, with who accepted it.
func FindingText(f porchv1alpha2.Finding) string {
	label := f.Kind
	if f.AcceptedBy != "" {
		label += ", accepted by " + f.AcceptedBy
	}
	found := finding.Finding{File: f.File, Resource: f.Resource, Field: f.Field, Message: f.Message}
	return label + ": " + found.String()
}
