// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package repo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/listing"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
)

const (
	minimumDelay = time.Minute
	// clockSkew dates a request for now back, so that it is due even if the server's clock is behind.
	clockSkew = 5 * time.Minute
)

type sync struct {
	*session.Session
	scope *listing.Flags

	all, now bool
	runOnce  string
	at       time.Time
	failures terminal.Failures
}

func newSync(s *session.Session) *cobra.Command {
	y := &sync{Session: s}
	cmd := &cobra.Command{
		Use:     "sync [NAME...]",
		Aliases: []string{"reconcile"},
		Short:   "Look for changes that were made in Git",
		Long: `With --now, syncs at once and waits for the outcome.

Otherwise it schedules one sync, at least a minute ahead. That needs --namespace or --all-namespaces, and a repository
that fails does not change the exit code. The output flags are accepted, and have no effect.`,
		Example: `  porchctl repo sync blueprints --now
  porchctl repo sync --all --namespace team --run-once 10m`,
		Args:              y.check,
		ValidArgsFunction: s.Repositories(),
		RunE:              s.Run(y.run),
	}
	y.scope = listing.NewFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&y.all, "all", false, "Sync every repository, or every one that --selector matches.")
	flags.BoolVar(&y.now, "now", false, "Sync at once.")
	flags.StringVar(&y.runOnce, "run-once", "",
		"When to sync: a duration, or an RFC 3339 `TIME`. The default is in one minute.")
	return cmd
}

func (y *sync) check(_ *cobra.Command, names []string) error {
	switch {
	case !y.now && !y.HasNamespace() && !y.scope.AllNamespaces:
		return terminal.KubectlErrorf("namespace must be specified unless --all-namespaces is set")
	case len(names) == 0 && !y.all:
		return terminal.KubectlErrorf("repository name(s) required unless --all is set")
	case y.scope.Labels != "" && !y.all:
		return terminal.KubectlErrorf("--selector needs --all")
	case y.now && y.runOnce != "":
		return terminal.KubectlErrorf("--now cannot be combined with --run-once")
	}
	return y.chooseTime(time.Now())
}

func (y *sync) chooseTime(now time.Time) error {
	earliest := now.Add(minimumDelay)
	var tooEarly string
	if y.now {
		y.at = now.Add(-clockSkew)
		return nil
	} else if y.runOnce == "" {
		y.at = earliest
	} else if delay, err := time.ParseDuration(y.runOnce); err == nil {
		y.at, tooEarly = now.Add(delay), "Duration must be at least 1 minute."
	} else if y.at, err = time.Parse(time.RFC3339, y.runOnce); err == nil {
		tooEarly = "Scheduled time is within 1 minute or in the past."
	} else {
		return terminal.KubectlErrorf(
			"invalid --run-once value %q: it must be a duration such as 10m, or an RFC 3339 time", y.runOnce)
	}
	if y.at.Before(earliest) {
		y.Printf("Warning: %s Sync time adjusted to comply with minimum delay.", tooEarly)
		y.at = earliest
	}
	return nil
}

func (y *sync) run(ctx context.Context, c *cluster.Client, names []string) error {
	repositories, err := y.find(ctx, c, names)
	if err != nil {
		return err
	}
	at := y.at.Format(time.RFC3339)
	request := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"sync":{"runOnceAt":%q}}}`, at))
	var running []*configv1alpha1.Repository
	for _, repository := range repositories {
		switch err := c.Kube.Patch(ctx, repository, request); {
		case err != nil:
			y.fail("Failed to update", repository.Name, err)
		case !y.now:
			y.Printf("Scheduled one-time sync for %q at %s", repository.Name, at)
		case !c.Wait:
			y.Printf("Started a sync of %q", repository.Name)
		default:
			running = append(running, repository)
		}
	}
	for _, repository := range running {
		if err := c.AwaitSync(ctx, repository); err != nil {
			y.fail("Failed to sync", repository.Name, err)
		} else {
			y.Printf("Synced %q", repository.Name)
		}
	}
	if !y.now {
		return nil
	}
	return y.failures.Err()
}

func (y *sync) fail(what, name string, err error) {
	y.Notef("%s repository %q: %v", what, name, err)
	y.failures = append(y.failures, err)
}

func (y *sync) find(ctx context.Context, c *cluster.Client, names []string) ([]*configv1alpha1.Repository, error) {
	if y.all || y.scope.AllNamespaces {
		return y.search(ctx, c, names)
	}
	var found []*configv1alpha1.Repository
	for _, name := range names {
		repository := &configv1alpha1.Repository{}
		if err := c.Kube.Get(ctx, c.Key(name), repository); err != nil {
			y.fail("Error fetching", name, err)
		} else {
			found = append(found, repository)
		}
	}
	return found, nil
}

func (y *sync) search(ctx context.Context, c *cluster.Client, names []string) ([]*configv1alpha1.Repository, error) {
	table, err := c.Table(ctx, cluster.Repositories, y.scope.Query)
	if err != nil {
		return nil, err
	}
	var found []*configv1alpha1.Repository
	for _, row := range table.Rows {
		if object := cluster.RowObject(row); y.all || slices.Contains(names, object.GetName()) {
			repository := &configv1alpha1.Repository{}
			repository.Namespace, repository.Name = object.GetNamespace(), object.GetName()
			found = append(found, repository)
		}
	}
	switch {
	case len(found) > 0:
		return found, nil
	case y.scope.AllNamespaces:
		return nil, terminal.KubectlErrorf("no repositories found across all namespaces")
	}
	return nil, terminal.KubectlErrorf("no repositories found in namespace %q", c.Namespace)
}
