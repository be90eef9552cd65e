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
	"strings"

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
		Long: `Writes a revision's files to DIR, with a .KptRevisionMetadata that push needs. Without DIR, it prints the
YAML and JSON files as a ResourceList.

DIR must be new, or hold an earlier pull of the same revision. Then all but a .git in it is replaced. If DIR has
edits or new files that were not pushed, the command names them and changes nothing.`,
		Example: `  porchctl rpkg pull deployments.shop.v1 shop
  porchctl rpkg pull deployments.shop.v1 | sed 's/nginx:1.27/nginx:1.28/' | porchctl rpkg push deployments.shop.v1 -`,
		Args:              needsRevision(2),
		ValidArgsFunction: session.Positions(s.Revisions(), session.Directories),
		RunE: s.Run(func(ctx context.Context, c *cluster.Client, args []string) error {
			stored, err := c.ReadSettled(ctx, args[0])
			if err != nil {
				return err
			}
			metadata := folder.NewMetadata(stored.ObjectMeta, stored.Files, stored.Files)
			if len(args) == 1 || args[1] == standardStream {
				stream, err := folder.EncodeStream(metadata, stored.Files)
				if err != nil {
					return err
				}
				return s.Print(string(stream))
			}
			dir := args[1]
			if !force {
				if err := checkReplaceable(dir, stored); err != nil {
					return err
				}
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
	cmd.Flags().BoolVar(&force, "force", false, "Replace whatever DIR holds, unpushed edits too.")
	return cmd
}

// namedEdits is how many of them a refusal lists.
const namedEdits = 50

// checkReplaceable lets a pull replace only an earlier pull of the same revision, with nothing unpushed in it.
func checkReplaceable(dir string, stored *cluster.Content) error {
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// Metadata that is missing or damaged vouches for no file.
	earlier, _ := folder.ReadMetadata(dir)
	edits, err := earlier.Unpushed(dir, stored.Files)
	if err != nil {
		return err
	}
	if more := len(edits) - namedEdits; more > 0 {
		edits = append(edits[:namedEdits], fmt.Sprintf("... and %d more", more))
	}
	list := strings.Join(edits, "\n  ")
	if earlier.Object.Name != stored.Name || earlier.Object.Namespace != stored.Namespace {
		if list != "" {
			list = ", which loses:\n  " + list
		}
		return fmt.Errorf("directory %q already exists, please delete the directory and retry; "+
			"you may overwrite the directory with --force%s", dir, list)
	}
	if list != "" {
		return fmt.Errorf("directory %q has changes that were not pushed, so nothing was pulled:\n  %s\n"+
			"Push them, pull into a new directory, or discard them with --force", dir, list)
	}
	return nil
}
