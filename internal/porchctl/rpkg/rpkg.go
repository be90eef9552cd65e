// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package rpkg is the commands of "porchctl rpkg". Each is written once, for both API versions.
package rpkg

import (
	"errors"

	"github.com/spf13/cobra"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

const (
	draft            = porchv1alpha2.LifecycleDraft
	proposed         = porchv1alpha2.LifecycleProposed
	published        = porchv1alpha2.LifecyclePublished
	deletionProposed = porchv1alpha2.LifecycleDeletionProposed

	repositoryFlag = "repository"
	workspaceFlag  = "workspace"
	subpackageFlag = "subpackage-dir"
)

var errTooManyArguments = errors.New("too many arguments")

// NewCommand returns the group.
func NewCommand(s *session.Session) *cobra.Command {
	group := s.Group(&cobra.Command{
		Use:     "rpkg",
		Aliases: []string{"rpackage"},
		Short:   "Create, edit, review and publish package revisions",
		Example: "  porchctl rpkg get --namespace team",
	},
		newGet(s), newLog(s), newFind(s), newTree(s), newDeps(s),
		newInit(s), newClone(s), newCopy(s), newUpgrade(s), newConflicts(s), newImportChart(s), newUpgradeChart(s),
		newRollback(s), newImport(s), newPull(s), newExport(s), newRender(s), newDiff(s), newPush(s),
		newRebase(s), newAccept(s), newPropose(s), newApprove(s), newReject(s), newProposeDelete(s), newDelete(s),
	)
	group.PersistentFlags().StringVar(&s.APIVersion, "api-version", "",
		"Use only v1alpha1 or v1alpha2. The default is $PORCHCTL_API_VERSION, else whichever serves the repository.")
	session.CompleteFlag(group, "api-version", session.Choices("v1alpha1", "v1alpha2"))
	return group
}

// needs accepts up to most arguments, and names the first if it is missing.
func needs(first string, most int) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) == 0 || args[0] == "":
			return errors.New(first + " is a required positional argument")
		case len(args) > most:
			return errTooManyArguments
		}
		return nil
	}
}

// needsRevision is needs for a command that starts with a revision's name.
func needsRevision(most int) cobra.PositionalArgs { return needs("PACKAGE_REVISION", most) }

// required fails with a message if a flag's value is empty.
func required(value *string, message string) cobra.PositionalArgs {
	return func(*cobra.Command, []string) error {
		if *value == "" {
			return errors.New(message)
		}
		return nil
	}
}

// addLimits adds the flags that bound a local package. They have the server's names and defaults.
func addLimits(cmd *cobra.Command, limits *content.Limits) {
	cmd.Flags().Int64Var(&limits.Bytes, "max-package-bytes", content.DefaultLimits.Bytes,
		"Refuse a larger local package.")
	cmd.Flags().IntVar(&limits.Files, "max-package-files", content.DefaultLimits.Files,
		"Refuse a local package with more files.")
}
