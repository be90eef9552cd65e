// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/apis"
)

type rollback struct {
	*session.Session
	selector, workspace, to string
}

func newRollback(s *session.Session) *cobra.Command {
	r := &rollback{Session: s}
	cmd := &cobra.Command{
		Use:   "rollback REVISION",
		Short: "Start a revision that takes a package back to an earlier one",
		Long: `Makes a draft with the content of an earlier revision, and the labels of the latest. It is proposed
and approved like any other, and no tag moves.

Name the revision to go back to. Given the latest one, or REPOSITORY.PACKAGE, or a selector, it goes back to the last
revision with other content, or to the one that --to names.`,
		Example: `  porchctl rpkg rollback deployments.shop
  porchctl rpkg rollback deployments.shop --to v3
  porchctl rpkg rollback -l region=eu`,
		ValidArgsFunction: session.Positions(s.Revisions(published)),
		Args: func(cmd *cobra.Command, names []string) error {
			if strings.TrimSpace(r.selector) == "" {
				return needsRevision(1)(cmd, names)
			} else if len(names) > 0 {
				return errNamesAndSelector
			}
			return nil
		},
		RunE: s.Run(r.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&r.to, "to", "", "Number or workspace of the `REVISION` to go back to.")
	flags.StringVarP(&r.selector, "selector", "l", "",
		"In place of a name: every package that has a published revision whose labels match.")
	flags.StringVar(&r.workspace, workspaceFlag, "", "Workspace of the new draft. The default is rollback-N.")
	return cmd
}

func (r *rollback) run(ctx context.Context, c *cluster.Client, names []string) error {
	if len(names) == 1 {
		named, err := findPackage(ctx, c, names[0])
		if err != nil {
			return err
		}
		rev, text, err := r.rollBack(ctx, c, named, named.Name == names[0])
		if err != nil {
			return err
		}
		r.Printf("%s %s", rev.Name, text)
		return outcome(r.Session, rev)
	}
	selected, err := inState(published).list(ctx, r.Session, c, r.selector)
	if err != nil {
		return err
	}
	packages := map[string]*cluster.Revision{}
	for _, rev := range selected {
		packages[rev.PackageKey()] = rev
	}
	targets := make([]target, 0, len(packages))
	for _, key := range slices.Sorted(maps.Keys(packages)) {
		targets = append(targets, target{key, key})
	}
	return forEach(r.Session, targets, func(key string) (report, error) {
		rev, text, err := r.rollBack(ctx, c, packages[key], false)
		if err != nil {
			return report{}, err
		}
		return report{text: "-> " + rev.Name + " " + text}, rev.Err()
	})
}

// findPackage returns the revision of that name, or else any of the package of that name.
func findPackage(ctx context.Context, c *cluster.Client, name string) (*cluster.Revision, error) {
	rev, err := c.GetSettled(ctx, name)
	repository, pkg, _ := strings.Cut(name, ".")
	if pkg == "" || !apierrors.IsNotFound(err) && !apierrors.IsBadRequest(err) {
		return rev, err
	}
	if found, _ := c.List(ctx, apis.InPackage(repository, strings.ReplaceAll(pkg, ".", "/"))); len(found) > 0 {
		return found[0], nil
	}
	return nil, err
}

// rollBack makes the draft for the package of a revision. If that is meant, and is not the latest, it is the source.
func (r *rollback) rollBack(
	ctx context.Context, c *cluster.Client, of *cluster.Revision, meant bool,
) (_ *cluster.Revision, text string, _ error) {
	all, err := c.List(ctx, apis.InPackage(of.Repository, of.Package))
	if err != nil {
		return nil, "", err
	}
	tags := slices.DeleteFunc(slices.Clone(all), func(rev *cluster.Revision) bool { return rev.Release() == "" })
	slices.SortFunc(tags, func(a, b *cluster.Revision) int { return b.Release().Compare(a.Release()) })
	if len(tags) == 0 || meant && !of.State.IsPublished() {
		return nil, "", fmt.Errorf("%s is not published", of.Name)
	}
	latest, to := tags[0], r.to
	if meant && to == "" && of.Name != latest.Name && !of.OnBranch() {
		to = of.Name
	}
	source, err := earlier(tags, to)
	if err != nil {
		return nil, "", err
	}
	labels := maps.Clone(latest.Labels)
	maps.DeleteFunc(labels, func(key, _ string) bool {
		return revision.IsManagedLabel(key) || strings.HasPrefix(key, "kpt.dev/")
	})
	rev, err := c.Create(ctx, cluster.Draft{
		Name:   cluster.NewName(of.Repository, of.Package, cmp.Or(r.workspace, nextRollback(all))),
		Source: porchv1alpha2.PackageSource{CopyFrom: &porchv1alpha2.PackageCopySpec{Name: source.Name}},
		Labels: labels,
	})
	for _, owner := range latest.OwnerReferences {
		if err == nil && owner.Kind == "PackageVariant" && source.UpstreamLock != latest.UpstreamLock {
			r.Notef("Warning: the PackageVariant %s will draft its upgrade again, unless its upstream is changed too",
				owner.Name)
		}
	}
	return rev, fmt.Sprintf("created, to go back from %s to %s", latest.Version(), source.Version()), err
}

// earlier picks from a package's tags, which have the latest first.
func earlier(tags []*cluster.Revision, to string) (*cluster.Revision, error) {
	index := slices.IndexFunc(tags, func(rev *cluster.Revision) bool { return rev.Tree != tags[0].Tree })
	if to != "" {
		if index = slices.IndexFunc(tags, func(rev *cluster.Revision) bool {
			return strconv.Itoa(rev.Number) == strings.TrimPrefix(to, "v")
		}); index < 0 {
			index = slices.IndexFunc(tags, func(rev *cluster.Revision) bool {
				return rev.Workspace == to || rev.Name == to
			})
		}
	}
	switch {
	case index < 0 && to == "":
		return nil, errors.New("the package has no earlier revision with other content")
	case index < 0:
		return nil, fmt.Errorf("the package has no published revision %q", to)
	case index == 0:
		return nil, fmt.Errorf("%s is the package's latest revision", tags[0].Version())
	}
	return tags[index], nil
}

func nextRollback(revisions []*cluster.Revision) string {
	for n := 1; ; n++ {
		workspace := "rollback-" + strconv.Itoa(n)
		if !slices.ContainsFunc(revisions, func(rev *cluster.Revision) bool { return rev.Workspace == workspace }) {
			return workspace
		}
	}
}
