// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"k8s.io/client-go/util/retry"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lifecycle"
	"github.com/porch-operator/porch/internal/porchctl/rollout"
	"github.com/porch-operator/porch/internal/review"
)

// seen is a revision as a page showed it. A decision is about that, and nothing later.
type seen struct {
	namespace, name string
	state           porchv1alpha2.Lifecycle
	tree            string
	// lane is the package.
	lane string
}

func seenAs(rev *cluster.Revision, tree string) seen {
	return seen{rev.Namespace, rev.Name, rev.State, tree, packageKeyOf(rev)}
}

func (s seen) String() string {
	return strings.Join([]string{s.namespace, s.name, string(s.state), s.tree, s.lane}, " ")
}

func parseSeen(text string) (seen, error) {
	parts := strings.SplitN(text, " ", 5)
	if len(parts) < 5 || slices.Contains(parts, "") {
		return seen{}, invalid("The page does not say which content it showed. Load it again.")
	}
	return seen{parts[0], parts[1], porchv1alpha2.Lifecycle(parts[2]), parts[3], parts[4]}, nil
}

type verb string

const (
	approve verb = "approve"
	reject  verb = "reject"
	propose verb = "propose"
	// approveWave proposes and approves drafts that a rollout waits for.
	approveWave verb = "approve-wave"

	approved = "Approved"
)

var pastTense = map[verb]string{approve: approved, approveWave: approved, reject: "Rejected", propose: "Proposed"}

// decision is what one click asks for.
type decision struct {
	lifecycle.Request
	verb    verb
	awaited waveDrafts
}

func (s *server) decide(v *visit) (outcome, error) {
	d, items := &decision{verb: verb(v.PostFormValue("verb")), awaited: waveDrafts{}}, v.PostForm["item"]
	if d.Message = strings.TrimSpace(v.typed("message")); pastTense[d.verb] == "" || len(items) == 0 {
		return outcome{}, invalid("Select at least one revision.")
	}
	all, lanes, clients := make([]seen, len(items)), make([]string, len(items)), map[string]*cluster.Client{}
	for i, item := range items {
		one, err := parseSeen(item)
		if err != nil {
			return outcome{}, err
		}
		all[i], lanes[i], clients[one.namespace] = one, one.lane, s.client.In(one.namespace)
	}
	if d.verb == approveWave {
		for _, c := range clients {
			awaited, err := awaitedIn(v.ctx, c)
			if err != nil {
				return outcome{}, err
			}
			maps.Copy(d.awaited, awaited)
		}
	}
	held := make([]string, len(all))
	return d.report(all, held, lifecycle.InLanes(lanes, func(i int) error {
		c := clients[all[i].namespace]
		return retry.RetryOnConflict(cluster.ConflictBackoff, func() error {
			rev, err := c.GetSettled(v.ctx, all[i].name)
			if err == nil {
				err = d.on(v.ctx, c, rev, all[i])
				held[i] = rev.AwaitingMerge
			}
			return err
		})
	}))
}

// report waits for the results. held then says why the Git host has not carried out an approval.
func (d *decision) report(all []seen, held []string, results []<-chan error) (outcome, error) {
	failed, did := &problem{Status: http.StatusConflict}, pastTense[d.verb]
	for i, result := range results {
		if err := <-result; err != nil {
			trouble := explain(err)
			failed.Items, failed.Cure = append(failed.Items, all[i].name+": "+trouble.Detail), trouble.Cure
		}
	}
	switch done := len(all) - len(failed.Items); {
	case done == 0:
		failed.Title = "Nothing was " + strings.ToLower(did)
		return outcome{}, failed
	case done < len(all):
		failed.Title, failed.Cure = fmt.Sprintf("%s %d of %d, and not these:", did, done, len(all)), ""
		return outcome{}, failed
	}
	text := did + " " + review.Count(len(all), "revision") + "."
	if len(all) == 1 {
		text = did + " " + all[0].name + "."
	}
	if at := slices.IndexFunc(held, func(why string) bool { return why != "" }); at >= 0 {
		text += " " + all[at].name + ": " + held[at]
	}
	return outcome{Text: text}, nil
}

// on tells rev if the Git host holds an approval back.
func (d *decision) on(ctx context.Context, c *cluster.Client, rev *cluster.Revision, shown seen) (err error) {
	switch {
	case rev.Tree != shown.tree:
		return changedSince("its content has changed since you opened the page")
	case rev.State != shown.state:
		return changedSince(fmt.Sprintf("it is %s now", rev.State))
	case d.verb == propose:
		err = d.Propose(ctx, c, rev)
	case d.verb == reject:
		err = d.Reject(ctx, c, rev)
	case d.verb == approveWave && d.awaited[keyOf(rev)] == "":
		return changedSince("its rollout no longer waits for it")
	case d.verb == approveWave:
		done := rollout.Approve(ctx, c, []rollout.Draft{{Name: rev.Name, Tree: shown.tree}}, d.Message)[0]
		rev.AwaitingMerge, err = done.AwaitingMerge, done.Err
	case shown.state == deletionProposed:
		err = c.Delete(ctx, rev, d.DryRun)
	default:
		// The server checks the tree too, so nothing can slip in between.
		err = d.Publish(ctx, c, rev, shown.tree)
	}
	if errors.Is(err, lifecycle.ErrGatesUnmet) {
		return fmt.Errorf("%w: %s", err, strings.Join(rev.UnmetGates, ", "))
	}
	return err
}
