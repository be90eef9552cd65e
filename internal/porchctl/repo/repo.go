// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package repo is the commands of "porchctl repo".
package repo

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/listing"
	"github.com/porch-operator/porch/internal/porchctl/session"
)

// NewCommand returns the group.
func NewCommand(s *session.Session) *cobra.Command {
	return s.Group(&cobra.Command{
		Use:     "repo",
		Aliases: []string{"repository"},
		Short:   "Register and sync Git repositories",
		Example: "  porchctl repo get --namespace team",
	}, newRegister(s), newGet(s), newUpdate(s), newSync(s), newUnregister(s))
}

func newGet(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "get [NAME...]",
		Aliases: []string{"ls", "list"},
		Short:   "List repositories",
		Example: `  porchctl repo get
  porchctl repo get blueprints -o yaml`,
		ValidArgsFunction: s.Repositories(),
	}
	flags := listing.NewFlags(cmd)
	flags.AddColumns = addStanding
	cmd.RunE = s.Run(func(ctx context.Context, c *cluster.Client, names []string) error {
		return flags.Show(s.Console, names, func(query cluster.Query) (*metav1.Table, error) {
			return c.Table(ctx, cluster.Repositories, query)
		})
	})
	return cmd
}

// addStanding appends to upstream's columns the API that serves each Repository, and why it is not ready.
func addStanding(table *metav1.Table, _ bool) {
	listing.AddColumns(table, []string{"API", "Reason"}, func(repository *configv1alpha1.Repository) []string {
		api, reason := porchv1alpha1.SchemeGroupVersion.Version, ""
		if repository.Migrated() {
			api = porchv1alpha2.SchemeGroupVersion.Version
		}
		ready := meta.FindStatusCondition(repository.Status.Conditions, configv1alpha1.RepositoryReady)
		if ready != nil && ready.Status != metav1.ConditionTrue {
			reason = ready.Reason + ": " + ready.Message
		}
		return []string{api, reason}
	})
}
