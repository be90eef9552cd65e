// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"fmt"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/store/host"
)

// Flux posts any event that is no error as a success. Only one of them means that it has applied the commit.
const (
	fluxPrefix    = "kustomization/"
	fluxSucceeded = "reconciliation succeeded"
)

// fluxWaits tell Flux's statuses under a name of the user's choice.
var fluxWaits = []string{"dependency not ready", "health check canceled", "progressing"}

// OfStatuses gives the verdict of the commit statuses whose names have a prefix. They are those of the commits that
// hold the revision, newest commit first. Each name is one agent, and all must agree.
func OfStatuses(prefix string, statuses []host.Status) Verdict {
	// An agent does not repeat itself, so silence proves nothing.
	verdict := Verdict{Reason: notSynced, Message: "is on no commit that has this content", Unsure: true}
	worstLast, heard := []string{notSynced, healthy, progressing, failed}, map[string]bool{}
	for _, status := range statuses {
		if !strings.HasPrefix(status.Name, prefix) || heard[status.Name] {
			continue
		}
		r := reportOf(status)
		// A new look at a later commit leaves the verdict on an earlier one standing.
		heard[status.Name] = !r.unsure
		if r.unsure && slices.ContainsFunc(statuses, func(other host.Status) bool {
			return other.Name == status.Name && !reportOf(other).unsure
		}) {
			continue
		}
		if slices.Index(worstLast, r.reason) > slices.Index(worstLast, verdict.Reason) {
			verdict = Verdict{Reason: r.reason, Message: r.text(true)}
		}
	}
	verdict.Source = fmt.Sprintf("Commit status %q", prefix)
	return verdict
}

func reportOf(status host.Status) report {
	said := strings.ToLower(strings.TrimSpace(status.Description))
	detail := status.Name + ": " + status.Description
	switch {
	case status.Verdict == host.Failure:
		return report{reason: failed, words: "is a failure", detail: detail}
	case status.Verdict != host.Success, slices.Contains(fluxWaits, said),
		strings.HasPrefix(status.Name, fluxPrefix) && said != fluxSucceeded:
		return report{reason: progressing, words: "is not final", detail: detail, unsure: true}
	}
	return report{reason: healthy, words: "is a success"}
}
