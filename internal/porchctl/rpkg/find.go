// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/search"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

func newFind(s *session.Session) *cobra.Command {
	var query search.Query
	cmd := &cobra.Command{
		Use:   "find",
		Short: "Find the packages that have an image, a kind, or a resource of your own description",
		Long: `Searches the latest published revision of each package. A resource must match all that you give. If a
package cannot be read, the rest is still searched, and the exit code is 1.`,
		Example: `  porchctl rpkg find --image nginx -A
  porchctl rpkg find --kind Deployment --expr 'object.spec.replicas < 2'`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := newScope(cmd)
	cmd.Flags().StringVar(&query.Image, "image", "", "Part of an image's name, such as nginx or nginx:1.25.")
	cmd.Flags().StringVar(&query.Kind, "kind", "", "Kind of the resource, in any case.")
	cmd.Flags().StringVar(&query.Expr, "expr", "",
		"`CEL` that is true of the resource, which is called object. One that lacks a field does not match.")
	cmd.RunE = s.Run(func(ctx context.Context, c *cluster.Client, _ []string) error {
		result, err := search.Find(ctx, flags.client(c), query)
		switch {
		case err != nil:
		case flags.output == outputJSON:
			err = printJSON(s, result.Matches)
		case len(result.Matches) == 0:
			s.Notef("No resources found.")
		default:
			rows := make([][]string, 1, 1+len(result.Matches))
			rows[0] = flags.row("NAMESPACE", "REVISION", "FILE", "RESOURCE")
			if query.Image != "" {
				rows[0] = append(rows[0], "IMAGE")
			}
			for _, m := range result.Matches {
				rows = append(rows,
					flags.row(m.Namespace, m.Revision, m.File, m.Kind+"/"+m.Name, strings.Join(m.Images, ", ")))
			}
			err = s.Print(terminal.Table(rows))
		}
		if err != nil {
			return err
		}
		return terminal.Failures(result.Problems).Err()
	})
	return cmd
}
