// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/terminal"
	"github.com/porch-operator/porch/internal/revision/apis"
	planner "github.com/porch-operator/porch/internal/rollout"
)

const barWidth = 20

// getCurrent is Get for someone who may have published the blueprint a moment ago.
func getCurrent(ctx context.Context, c *cluster.Client, name string) (*Set, error) {
	set, err := Get(ctx, c, name)
	if err != nil || !c.Wait || set.Spec.Upstream == nil || !set.Spec.Upstream.Latest {
		return set, err
	}
	revisions, err := c.List(ctx, apis.InPackage(set.Spec.Upstream.Repo, set.Spec.Upstream.Package))
	if err != nil {
		return nil, err
	}
	newest := 0
	for _, rev := range revisions {
		newest = max(newest, rev.Number)
	}
	generation := set.Generation
	set, err = c.AwaitSet(ctx, set, func(set *Set) string {
		if status := set.Status.Rollout; set.Generation == generation && status != nil && status.Target != nil &&
			status.Target.Revision > 0 && status.Target.Revision < newest &&
			status.Target.Name == set.Status.Upstream &&
			status.Phase != configv1alpha2.RolloutBlocked {
			return "the operator has not seen the newest revision yet"
		}
		return unseen(set)
	})
	if err != nil {
		return nil, err
	}
	return set, checkHasRollout(set)
}

func statusOf(set *Set) *planner.Status { return cmp.Or(set.Status.Rollout, &planner.Status{}) }

func nameOf(rev *planner.Revision) string {
	return cmp.Or(rev, &planner.Revision{Name: "none"}).Name
}

// overview has no line that a terminal is likely to wrap.
func overview(set *Set) string {
	status := statusOf(set)
	head := [][]string{
		{"Rollout:", set.Name}, {"Phase:", cmp.Or(string(status.Phase), "not started")},
		{"Target:", nameOf(status.Target)}, {"Stable:", nameOf(status.Stable)},
	}
	if status.Pinned > 0 {
		head = append(head, []string{"Pinned:", fmt.Sprintf("%d site(s)", status.Pinned)})
	}
	rows := append(make([][]string, 0, 1+len(status.Waves)),
		[]string{"WAVE", "PROGRESS", "DONE", "AWAITING", "FAILED", "PHASE"})
	for _, w := range status.Waves {
		rows = append(rows, []string{
			w.Name, bar(w), fmt.Sprintf("%d/%d", w.Done, w.Sites), strconv.Itoa(int(w.AwaitingApproval)),
			strconv.Itoa(int(w.Failed)), string(w.Phase),
		})
	}
	return terminal.Table(head) + "\n" + terminal.Table(rows)
}

// bar has # for the sites that are done, x for those that failed, and > for those under way. One site always shows.
func bar(w configv1alpha2.WaveStatus) string {
	var text strings.Builder
	for _, part := range []struct {
		mark string
		upTo int32
	}{{"#", w.Done}, {"x", w.Done + w.Failed}, {">", w.Started}, {".", w.Sites}} {
		width := int(part.upTo * barWidth / max(w.Sites, 1))
		if part.mark == "x" && w.Failed > 0 {
			width = min(max(width, text.Len()+1), barWidth)
		}
		text.WriteString(strings.Repeat(part.mark, max(width-text.Len(), 0)))
	}
	return fmt.Sprintf("[%-*s]", barWidth, text.String())
}

func waitingLine(set *Set) string {
	if waiting := statusOf(set).WaitingFor; waiting != "" {
		return "\n" + terminal.OneLine(waiting) + "\n"
	}
	return ""
}

// watch prints each change until the rollout has ended, and fails unless it has completed.
func watch(ctx context.Context, out *terminal.Console, c *cluster.Client, set *Set) error {
	var shown string
	var printErr error
	inPlace := out.OutIsTerminal() && out.Interactive()
	set, err := c.AwaitSet(ctx, set, func(set *Set) string {
		text, before := overview(set), "\n"
		if inPlace {
			before = fmt.Sprintf("\x1b[%dA\x1b[J", strings.Count(shown, "\n"))
		} else {
			text += waitingLine(set)
		}
		if shown == "" {
			before = ""
		}
		if text != shown {
			shown, printErr = text, out.Print(before+text)
		}
		switch status := statusOf(set); {
		case printErr != nil, set.Spec.Rollout == nil:
		case unseen(set) != "":
			return unseen(set)
		case status.Phase != configv1alpha2.RolloutCompleted && !status.Stalled():
			return cmp.Or(status.WaitingFor, string(status.Phase))
		}
		return ""
	})
	if err = cmp.Or(err, printErr); err != nil {
		return err
	}
	if status := statusOf(set); set.Spec.Rollout != nil && status.Phase != configv1alpha2.RolloutCompleted {
		return errors.New(terminal.OneLine(status.WaitingFor))
	}
	return checkHasRollout(set)
}
