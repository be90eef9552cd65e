// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

// destination is where a clone goes: a new package, or a directory of a draft.
type destination struct {
	*session.Session
	repository, workspace, subpackage string
}

func newDestination(s *session.Session, cmd *cobra.Command) *destination {
	d := &destination{Session: s}
	flags := cmd.Flags()
	flags.StringVar(&d.repository, repositoryFlag, "",
		"Repository of the new package. Required without --subpackage-dir.")
	flags.StringVar(&d.workspace, workspaceFlag, "v1", "Workspace of the new draft.")
	flags.StringVar(&d.subpackage, subpackageFlag, "", "Put it into this `DIR` of the draft that PACKAGE then names.")
	session.CompleteFlag(cmd, repositoryFlag, s.Repositories())
	return d
}

func (d *destination) check(cmd *cobra.Command, _ []string) error {
	switch flags := cmd.Flags(); {
	case flags.Changed(subpackageFlag) && (flags.Changed(repositoryFlag) || flags.Changed(workspaceFlag)):
		return errors.New("--repository and --workspace cannot be combined with --subpackage-dir")
	case d.subpackage != "":
		return nil
	case d.repository == "":
		return errors.New("--repository is required to specify downstream repository")
	case d.workspace == "":
		return errors.New("--workspace is required to specify downstream workspace name")
	}
	return nil
}

// receive makes the clone that a draft without a name describes.
func (d *destination) receive(ctx context.Context, c *cluster.Client, target string, wanted cluster.Draft) error {
	if d.subpackage == "" {
		wanted.Name = cluster.NewName(d.repository, target, d.workspace)
		return create(ctx, d.Session, c, wanted)
	}
	if wanted.OCIImage != "" {
		return errors.New("OCI upstream is not supported for a subpackage")
	}
	rev, err := c.ChangeSubpackage(ctx, target, porchv1alpha2.SubpackageOperation{
		SubpackageDir: d.subpackage, CloneFrom: wanted.Source.CloneFrom,
	})
	if err != nil {
		return err
	}
	d.Printf("subpackage cloned into directory %q in package revision %q", d.subpackage, rev.Name)
	return outcome(d.Session, rev)
}

func newClone(s *session.Session) *cobra.Command {
	var git porchv1alpha2.GitPackage
	cmd := &cobra.Command{
		Use:   "clone SOURCE PACKAGE",
		Short: "Start a package from another",
		Long: `Starts a package from another, and records that as its upstream.

SOURCE is a published revision, or a Git URL. A URL may end in .git/DIRECTORY@REF. A directory without
a Kptfile may hold a chart, a kustomization or plain manifests.`,
		Example: `  porchctl rpkg clone blueprints.web.first shop --repository deployments
  porchctl rpkg clone https://git.example.com/catalog.git/redis@v2 cache --repository blueprints
  porchctl rpkg clone blueprints.cache.v1 deployments.shop.v1 --subpackage-dir cache`,
		ValidArgsFunction: session.Positions(s.Revisions(published)),
	}
	d := newDestination(s, cmd)
	cmd.Args = cobra.MatchAll(func(_ *cobra.Command, args []string) error {
		if len(args) != 2 {
			return fmt.Errorf("SOURCE_PACKAGE and NAME are required positional arguments; %d provided", len(args))
		}
		return nil
	}, d.check)
	cmd.RunE = s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
		wanted, err := cloneOf(args[0], git)
		if err != nil {
			return err
		}
		return d.receive(ctx, c, args[1], wanted)
	})
	flags := cmd.Flags()
	flags.StringVar(&git.Directory, "directory", "", "Directory of the package at a Git URL. The default is /.")
	flags.StringVar(&git.Ref, "ref", "", "Tag, branch or commit at a Git URL. The default is main.")
	flags.StringVar(&git.SecretRef.Name, "secret-ref", "", "`NAME` of a Secret with the credentials for a Git URL.")
	return cmd
}

// cloneOf reads a source. git holds the flags that go with a URL.
func cloneOf(source string, git porchv1alpha2.GitPackage) (cluster.Draft, error) {
	upstream := &porchv1alpha2.UpstreamPackage{}
	wanted := cluster.Draft{Source: porchv1alpha2.PackageSource{CloneFrom: upstream}}
	switch {
	case strings.HasPrefix(source, "oci://"):
		wanted.OCIImage = source
	case !strings.ContainsAny(source, "/:"):
		upstream.UpstreamRef = &porchv1alpha2.PackageRevisionRef{Name: source}
	default:
		repo, directory, ref := splitGitURL(source)
		if directory != "" && git.Directory != "" && strings.Trim(directory, "/") != strings.Trim(git.Directory, "/") {
			return wanted, fmt.Errorf("directory %s specified by --directory contradicts directory %s specified by "+
				"SOURCE_PACKAGE", git.Directory, directory)
		}
		if ref != "" && git.Ref != "" && ref != git.Ref {
			return wanted, fmt.Errorf("ref %s specified by --ref contradicts ref %s specified by SOURCE_PACKAGE",
				git.Ref, ref)
		}
		git.Repo, git.Directory, git.Ref = repo, cmp.Or(directory, git.Directory, "/"), cmp.Or(ref, git.Ref, "main")
		upstream.Type, upstream.Git = string(configv1alpha1.RepositoryTypeGit), &git
	}
	return wanted, nil
}

// gitURL skips the host, whose name may end in .git too.
var gitURL = regexp.MustCompile(`^((?:[a-z+]+://[^/]*/|[^/:]+:(?:[^/]|/[^/])).*?\.git)(/[^@]*)?(?:@(.*))?$`)

// splitGitURL reads URL.git/DIRECTORY@REF. A part that is absent is empty.
func splitGitURL(source string) (repo, directory, ref string) {
	parts := gitURL.FindStringSubmatch(source)
	if parts == nil {
		return source, "", ""
	}
	return parts[1], strings.TrimSuffix(parts[2], "/"), parts[3]
}
