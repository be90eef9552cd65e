// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

const (
	versionUsage = "Version of the chart, or a semver range. The default is the newest that is not a pre-release."
	digestUsage  = "Take only the archive with this `DIGEST` (sha256:...), whatever the repository's index says."
)

func newImportChart(s *session.Session) *cobra.Command {
	var chart porchv1alpha2.HelmChart
	cmd := &cobra.Command{
		Use:   "import-chart URL CHART PACKAGE",
		Short: "Start a package from a Helm chart",
		Long: `Starts a package that holds a Helm chart, its values, and a pipeline that renders it. It needs v1alpha2.

URL is that of a chart repository, or oci://REGISTRY/PATH without the chart's name.`,
		Example: "  porchctl rpkg import-chart https://charts.example.com podinfo web --repository " +
			"blueprints --version 6.x",
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	d := newDestination(s, cmd)
	cmd.Args = cobra.MatchAll(func(_ *cobra.Command, args []string) error {
		if len(args) != 3 {
			return fmt.Errorf("URL, CHART and PACKAGE are required positional arguments; %d provided", len(args))
		}
		return nil
	}, d.check)
	cmd.RunE = s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
		chart.Repo, chart.Chart = args[0], args[1]
		return d.receive(ctx, c, args[2], cluster.Draft{
			Source: porchv1alpha2.PackageSource{CloneFrom: &porchv1alpha2.UpstreamPackage{Helm: &chart}},
		})
	})
	cmd.Flags().StringVar(&chart.Version, "version", "", versionUsage)
	cmd.Flags().StringVar(&chart.Digest, "digest", "", digestUsage)
	cmd.Flags().BoolVar(&chart.StoreGeneratedSecrets, "store-generated-secrets", false,
		"Let the passwords and keys that the chart generates be stored in Git.")
	cmd.Flags().StringVar(&chart.SecretRef.Name, "secret-ref", "",
		"`NAME` of a Secret with the credentials for the URL.")
	return cmd
}

func newUpgradeChart(s *session.Session) *cobra.Command {
	var chart porchv1alpha2.HelmChartUpgrade
	cmd := withCopy(s, &cobra.Command{
		Use:   "upgrade-chart REVISION",
		Short: "Start a revision with another version of a Helm chart",
		Long: "Copies a published revision, and moves its chart to another version. Values and functions " +
			"stay. It needs v1alpha2.",
		Example: "  porchctl rpkg upgrade-chart blueprints.web.v1 --workspace v2 --version 6.14.1",
	}, &chart)
	flags := cmd.Flags()
	flags.StringVar(&chart.Version, "version", "", versionUsage)
	flags.StringVar(&chart.Digest, "digest", "", digestUsage)
	flags.StringVar(&chart.Chart, "chart", "", "`NAME` of the chart, if the package has several.")
	flags.StringVar(&chart.SecretRef.Name, "secret-ref", "",
		"`NAME` of a Secret with credentials. The default is that of the import.")
	return cmd
}
