// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package session

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
)

// completionTimeout is how long a shell may hang on the Tab key.
const completionTimeout = 10 * time.Second

// Repositories completes the names of Repositories.
func (s *Session) Repositories() cobra.CompletionFunc {
	return s.complete(func(ctx context.Context, c *cluster.Client) ([]string, error) {
		table, err := c.Table(ctx, cluster.Repositories, cluster.Query{})
		if err != nil {
			return nil, err
		}
		return collect(table.Rows, func(row metav1.TableRow) string { return cluster.RowObject(row).GetName() }), nil
	})
}

// Revisions completes the names of revisions in these states, or in any if none is given.
func (s *Session) Revisions(states ...porchv1alpha2.Lifecycle) cobra.CompletionFunc {
	return s.complete(func(ctx context.Context, c *cluster.Client) ([]string, error) {
		revisions, err := c.List(ctx)
		revisions = slices.DeleteFunc(revisions, func(rev *cluster.Revision) bool {
			return len(states) > 0 && !slices.Contains(states, rev.Wanted)
		})
		return collect(revisions, func(rev *cluster.Revision) string { return rev.Name }), err
	})
}

func collect[T any](items []T, name func(T) string) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return names
}

func (s *Session) complete(list func(context.Context, *cluster.Client) ([]string, error)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		var names []string
		c, err := s.Client()
		if err == nil {
			names, err = list(ctx, c)
		}
		if err != nil {
			cobra.CompErrorln(err.Error())
		}
		return slices.DeleteFunc(names, func(name string) bool {
			return !strings.HasPrefix(name, prefix) || slices.Contains(args, name)
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

// Positions completes each argument in its own way, and no more arguments than that.
func Positions(each ...cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(each) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return each[len(args)](cmd, args, prefix)
	}
}

// Directories completes the names of directories.
func Directories(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// Choices completes fixed values.
func Choices(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}

// CompleteFlag sets how a flag's value is completed.
func CompleteFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
}
