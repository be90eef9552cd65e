// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"

	"github.com/spf13/cobra"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

const (
	workspaceUsage   = "Workspace of the new draft. Required."
	workspaceMissing = "--workspace is required to specify workspace name"
)

func newInit(s *session.Session) *cobra.Command {
	var repository, workspace string
	var spec porchv1alpha2.PackageInitSpec
	cmd := &cobra.Command{
		Use:     "init PACKAGE",
		Short:   "Start an empty package",
		Example: `  porchctl rpkg init web --repository blueprints --workspace first --description "A web server"`,
		Args: cobra.MatchAll(needs("PACKAGE_NAME", 1),
			required(&repository, "--repository is required to specify target repository"), required(&workspace,
				workspaceMissing)),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
			return create(ctx, s, c, cluster.Draft{
				Name:   cluster.NewName(repository, args[0], workspace),
				Source: porchv1alpha2.PackageSource{Init: &spec},
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&repository, repositoryFlag, "", "Repository of the package. Required.")
	flags.StringVar(&workspace, workspaceFlag, "", workspaceUsage)
	flags.StringVar(&spec.Description, "description", "sample description",
		"Description for the Kptfile and the README.")
	flags.StringSliceVar(&spec.Keywords, "keywords", nil, "Keywords for the Kptfile, with commas between them.")
	flags.StringVar(&spec.Site, "site", "", "URL of the package's home page.")
	session.CompleteFlag(cmd, repositoryFlag, s.Repositories())
	return cmd
}

func newCopy(s *session.Session) *cobra.Command {
	return withCopy(s, &cobra.Command{
		Use:     "copy REVISION",
		Aliases: []string{"edit"},
		Short:   "Start a package's next revision from a published one",
		Example: "  porchctl rpkg copy blueprints.web.first --workspace second",
	}, nil)
}

// withCopy completes a command that copies a revision, and moves its chart to another version if one is given.
func withCopy(s *session.Session, cmd *cobra.Command, chart *porchv1alpha2.HelmChartUpgrade) *cobra.Command {
	var workspace string
	cmd.Flags().StringVar(&workspace, workspaceFlag, "", workspaceUsage)
	cmd.Args = cobra.MatchAll(needs("SOURCE_PACKAGE", 1), required(&workspace, workspaceMissing))
	cmd.ValidArgsFunction = session.Positions(s.Revisions(published, deletionProposed))
	cmd.RunE = s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
		source, err := c.GetSettled(ctx, args[0])
		if err != nil {
			return err
		}
		return create(ctx, s, c, cluster.Draft{
			Name: cluster.NewName(source.Repository, source.Package, workspace),
			Source: porchv1alpha2.PackageSource{
				CopyFrom: &porchv1alpha2.PackageCopySpec{Name: source.Name, Helm: chart},
			},
		})
	})
	return cmd
}

// create says that a draft exists even if it does not render, since a push can mend it.
func create(ctx context.Context, s *session.Session, c *cluster.Client, wanted cluster.Draft) error {
	rev, err := c.Create(ctx, wanted)
	if err != nil {
		return err
	}
	s.Printf("%s created", rev.Name)
	return outcome(s, rev)
}
