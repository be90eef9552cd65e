// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"

	"github.com/spf13/cobra"

	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/folder"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

// standardStream stands for stdin or stdout, in place of a directory.
const standardStream = "-"

func newPull(s *session.Session) *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:     "pull REVISION [DIR]",
		Aliases: []string{"source", "read"},
		Short:   "Fetch a revision's files",
		Long: `Writes a revision's files to DIR, with a .KptRevisionMetadata that push needs. Without DIR, it prints the YAML and
JSON files as a ResourceList.

DIR must be new, or hold an earlier pull of the same revision. Then all but a .git in it is replaced, local edits too.`,
		Example: `  porchctl rpkg pull deployments.shop.v1 shop
  porchctl rpkg pull deployments.shop.v1 | sed 's/nginx:1.27/nginx:1.28/' | porchctl rpkg push deployments.shop.v1 -`,
		Args:              needsRevision(2),
		ValidArgsFunction: session.Positions(s.Revisions(), session.Directories),
		RunE: s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
			stored, err := c.ReadSettled(ctx, args[0])
			if err != nil {
				return err
			}
			metadata := folder.NewMetadata(stored.ObjectMeta, stored.Files)
			if len(args) == 1 || args[1] == standardStream {
				stream, err := folder.EncodeStream(metadata, stored.Files)
				if err != nil {
					return err
				}
				return s.Print(string(stream))
			}
			dir := args[1]
			if !force && isTaken(dir, metadata) {
				return fmt.Errorf("directory %q already exists, please delete the directory and retry; you may overwrite the directory with --force", dir)
			}
			// The package's own file of that name could be a link, and ours would be written through it.
			files := maps.Clone(stored.Files)
			delete(files, folder.MetadataName)
			if err := folder.Replace(dir, files); err != nil {
				return err
			}
			return metadata.Write(dir)
		}),
	}
	cmd.Flags().BoolVar(&force, "force", false, "Replace whatever DIR holds.")
	return cmd
}

func isTaken(dir string, pulled folder.Metadata) bool {
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return false
	}
	earlier, err := folder.ReadMetadata(dir)
	return err != nil || earlier.Object.Name != pulled.Object.Name || earlier.Object.Namespace != pulled.Object.Namespace
}
