// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lineage"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/revision/apis"
)

var (
	strategies = []string{
		string(porchv1alpha2.ResourceMerge), string(porchv1alpha2.FastForward),
		string(porchv1alpha2.ForceDeleteReplace), string(porchv1alpha2.CopyMerge),
	}
	conflictPolicies = []string{
		string(porchv1alpha2.ConflictPolicyUpstream), string(porchv1alpha2.ConflictPolicyLocal),
		string(porchv1alpha2.ConflictPolicyBlock),
	}
)

type upgrade struct {
	*session.Session
	workspace, subpackage, strategy, policy, discover, gitRef string
	target                                                    upgradeTarget
}

func newUpgrade(s *session.Session) *cobra.Command {
	u := &upgrade{Session: s}
	cmd := &cobra.Command{
		Use:   "upgrade REVISION",
		Short: "Merge a newer upstream into a package",
		Long: `Starts a draft that has both the edits of a published revision and the changes of a newer upstream, and
prints where they conflict. Each conflict is a finding, which holds the draft until "rpkg accept", unless
--conflict-policy settles it.

With --discover it only lists the upgrades that are possible, for the named revisions or for all.`,
		Example: `  porchctl rpkg upgrade deployments.shop.v1 --workspace v2
  porchctl rpkg upgrade deployments.shop.v1 --workspace v2 --to v2.1.0
  porchctl rpkg upgrade deployments.site.v3 --subpackage-dir cache
  porchctl rpkg upgrade --discover upstream`,
		Args:              u.check,
		ValidArgsFunction: s.Revisions(),
		RunE:              s.Run(u.run),
	}
	flags := cmd.Flags()
	flags.StringVar(&u.workspace, workspaceFlag, "", "Workspace of the new draft. Required without --subpackage-dir.")
	flags.IntVar(&u.target.number, "revision", 0,
		"Number of the upstream revision to move to. The default is the latest.")
	flags.StringVar(&u.target.named, "to", "",
		"Upstream `VERSION` to move to, even an older one: v2.1.0, say, or a workspace or a revision's name.")
	flags.StringVar(&u.gitRef, "ref", "", "Tag, branch or commit to move to, for a package that was cloned by URL.")
	flags.StringVar(&u.strategy, "strategy", strategies[0],
		"resource-merge, fast-forward, force-delete-replace or copy-merge.")
	flags.StringVar(&u.policy, "conflict-policy", "",
		"Who wins a conflict: upstream or local. The server's default, block, takes upstream and makes it a finding.")
	flags.StringVar(&u.subpackage, subpackageFlag, "", "Upgrade only this `DIR` of the draft that REVISION then names.")
	flags.StringVar(&u.discover, "discover", "",
		"upstream lists the updates of each revision; downstream lists the revisions that each could update.")
	session.CompleteFlag(cmd, "strategy", session.Choices(strategies...))
	session.CompleteFlag(cmd, "conflict-policy", session.Choices(conflictPolicies...))
	session.CompleteFlag(cmd, "discover", session.Choices(directions...))
	return cmd
}

func (u *upgrade) check(cmd *cobra.Command, args []string) error {
	if u.discover != "" {
		return checkChoice("--discover", u.discover, directions)
	}
	switch err := needs("SOURCE_PACKAGE_REVISION", 1)(cmd, args); {
	case err != nil:
		return err
	case u.target.number < 0:
		return errors.New("revision must be positive (and not main)")
	case u.target.number != 0 && u.target.named != "":
		return errors.New("give --revision or --to, not both")
	case u.gitRef != "" && u.target != (upgradeTarget{}):
		return errors.New("--ref cannot be combined with --revision or --to")
	case u.workspace == "" && u.subpackage == "":
		return errors.New("workspace is required")
	case u.workspace != "" && u.subpackage != "":
		return errors.New("--workspace cannot be combined with --subpackage-dir")
	}
	return cmp.Or(checkChoice("strategy", cmp.Or(u.strategy, strategies[0]), strategies),
		checkChoice("conflict policy", cmp.Or(u.policy, conflictPolicies[0]), conflictPolicies))
}

func unknownRevision(name string) error {
	return fmt.Errorf("could not find package revision %s", name)
}

func (u *upgrade) run(ctx context.Context, c *cluster.Client, args []string) error {
	if u.discover != "" {
		return discover(ctx, u.Session, c, u.discover, args)
	}
	current, err := c.GetSettled(ctx, args[0])
	if apierrors.IsNotFound(err) {
		return unknownRevision(args[0])
	} else if err != nil {
		return err
	}
	merge := u.whole
	if u.subpackage != "" {
		merge = u.part
	}
	upgraded, err := merge(ctx, c, current)
	if err != nil {
		return err
	}
	return mergeOutcome(u.Session, upgraded)
}

func (u *upgrade) whole(ctx context.Context, c *cluster.Client, current *cluster.Revision) (*cluster.Revision, error) {
	if !current.Wanted.IsPublished() {
		return nil, fmt.Errorf("to upgrade a package, it must be in a published state, not %q", current.Wanted)
	}
	spec, err := u.spec(ctx, c, current, current.Name)
	if err != nil {
		return nil, err
	}
	upgraded, err := c.Create(ctx, cluster.Draft{
		Name:   cluster.NewName(current.Repository, current.Package, u.workspace),
		Source: porchv1alpha2.PackageSource{Upgrade: spec},
	})
	if err == nil {
		u.Printf("%s upgraded to %s", current.Name, upgraded.Name)
	}
	return upgraded, err
}

func (u *upgrade) part(ctx context.Context, c *cluster.Client, parent *cluster.Revision) (*cluster.Revision, error) {
	stored, err := c.Read(ctx, parent.Name)
	if err != nil {
		return nil, err
	}
	file, ok := stored.Files[path.Join(u.subpackage, krm.KptfileName)]
	if !ok {
		return nil, fmt.Errorf("subpackage %q not found in package %q", u.subpackage, parent.Name)
	}
	summary, err := kptfile.Summarize(file.Data)
	if err != nil {
		return nil, err
	}
	// A subpackage has no object, so only its lock tells of its upstream.
	subpackage := &cluster.Revision{View: apis.View{Repository: parent.Repository, Package: parent.Package}}
	subpackage.Name = parent.Name + "/" + u.subpackage
	if summary.Upstream != nil {
		subpackage.UpstreamLock = porchv1alpha2.GitLock(*summary.Upstream)
	}
	spec, err := u.spec(ctx, c, subpackage, parent.Name)
	if err != nil {
		return nil, err
	}
	upgraded, err := c.ChangeSubpackage(ctx, parent.Name, porchv1alpha2.SubpackageOperation{
		SubpackageDir: u.subpackage, Upgrade: spec,
	})
	if err == nil {
		u.Printf("independent subpackage in directory %q in package %q upgraded", u.subpackage, parent.Name)
	}
	return upgraded, err
}

// spec upgrades a package, which is the revision named current or a subpackage of that.
func (u *upgrade) spec(
	ctx context.Context, c *cluster.Client, pkg *cluster.Revision, current string,
) (*porchv1alpha2.PackageUpgradeSpec, error) {
	spec := &porchv1alpha2.PackageUpgradeSpec{
		CurrentPackage: porchv1alpha2.PackageRevisionRef{Name: current},
		GitRef:         u.gitRef,
		Strategy:       porchv1alpha2.PackageMergeStrategy(u.strategy),
		ConflictPolicy: porchv1alpha2.ConflictPolicy(u.policy),
	}
	if u.gitRef != "" {
		return spec, nil
	}
	index, origin, err := lineage.Trace(ctx, c, pkg)
	if err != nil {
		if pkg.UpstreamLock.Repo != "" && pkg.Follows() == "" {
			u.Hintf("To move to a tag, branch or commit of %s, name it with --ref.", pkg.UpstreamLock.Repo)
		}
		return nil, err
	}
	upstream, err := u.target.find(ctx, c, index, origin)
	if err != nil {
		return nil, err
	}
	spec.NewUpstream.Name = upstream.Name
	// Without an old upstream, the server merges from the commit in the lock.
	if !origin.Moved {
		spec.OldUpstream.Name = origin.Name
	}
	return spec, nil
}
