// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/session"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
	"github.com/porch-operator/porch/internal/revision/apis"
)

// atOnce is how many changes are in flight. The server puts those that arrive together into one push.
const atOnce = 16

// target is a revision to change. Targets in one lane take turns.
type target struct{ name, lane string }

// report is the line about a revision, after its name.
type report struct {
	text string
	// aside sends it to stderr.
	aside bool
}

// inOrder keeps to the user's order, on which revision numbers and the deletion guard depend.
func inOrder(names []string) []target {
	targets := make([]target, len(names))
	for i, name := range names {
		targets[i].name = name
	}
	return targets
}

// selected gives each package a lane.
func selected(ctx context.Context, c *cluster.Client, selector string, state porchv1alpha2.Lifecycle) ([]target, error) {
	parsed, err := labels.Parse(selector)
	if err != nil {
		return nil, fmt.Errorf("invalid --selector: %w", err)
	}
	inState := client.MatchingFields{apis.LifecycleField: string(state)}
	revisions, err := c.List(ctx, client.MatchingLabelsSelector{Selector: parsed}, inState)
	targets := make([]target, len(revisions))
	for i, rev := range revisions {
		targets[i] = target{rev.Name, rev.PackageKey()}
	}
	return targets, err
}

// forEach carries on after a failure, and reports in the order of the targets.
func forEach(s *session.Session, targets []target, change func(name string) (report, error)) error {
	type result struct {
		report
		err  error
		done chan struct{}
	}
	results, last, slots := make([]*result, len(targets)), map[string]*result{}, make(chan struct{}, atOnce)
	for i, t := range targets {
		r, previous := &result{done: make(chan struct{})}, last[t.lane]
		results[i], last[t.lane] = r, r
		go func() {
			defer close(r.done)
			if previous != nil {
				<-previous.done
			}
			slots <- struct{}{}
			r.report, r.err = change(t.name)
			<-slots
		}()
	}
	var failures terminal.Failures
	for i, r := range results {
		switch <-r.done; {
		case r.err != nil:
			s.Notef("%s failed (%v)", targets[i].name, r.err)
			failures = append(failures, r.err)
		case r.aside:
			s.Notef("%s %s", targets[i].name, r.text)
		default:
			s.Printf("%s %s", targets[i].name, r.text)
		}
	}
	return failures.Err()
}
