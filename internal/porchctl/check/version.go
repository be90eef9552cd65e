// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package check

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/version"
)

// versionTimeout is short, since a script that asks for porchctl's version may have no way to its cluster.
const versionTimeout = 3 * time.Second

// NewVersion returns "porchctl version".
func NewVersion(s *session.Session) *cobra.Command {
	var clientOnly bool
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print the versions of porchctl and of the server",
		Long:    "If the server does not answer, it says so on stderr, and the exit code is still 0.",
		Example: "  porchctl version",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			if s.Printf("Version: %s\nGit commit: %s", version.String(), version.Commit()); clientOnly {
				return
			}
			switch found, err := serverBuild(cmd.Context(), s); {
			case err == nil:
				s.Printf("Server version: %s\nServer Git commit: %s", found.version, found.commit)
			case !errors.Is(err, session.ErrNoCluster):
				s.Notef("Warning: the server's version is unknown: %v", err)
			}
		},
	}
	s.Connects(cmd)
	cmd.Flags().BoolVar(&clientOnly, "client", false, "Print only porchctl's, and ask no server.")
	return cmd
}

func serverBuild(ctx context.Context, s *session.Session) (build, error) {
	config, _, err := s.Connection()
	if err != nil {
		return build{}, err
	}
	remote, err := connect(config)
	if err != nil {
		return build{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	return remote.build(ctx)
}
