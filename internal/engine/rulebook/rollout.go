// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rulebook

import "slices"

// RolloutFacts are what matters when a rollout approves.
type RolloutFacts struct {
	// Editors wrote to the draft themselves.
	Editors []string
	// Accepted counts the findings that someone has accepted.
	Accepted int
	// Blueprint names the Repository of the draft's upstream.
	Blueprint string
	// Beyond says how the draft differs from the last approved revision by more than the upstream's move.
	Beyond string
}

// automatic takes the place of the rules on who may approve. Nobody reads what a rollout publishes.
func automatic(all Facts, policy Policy) *Refusal {
	switch facts := all.Rollout; {
	case all.Unsettled:
		return Refuse(ContentChanged, "a rollout's approval must name a tree")
	case len(facts.Editors) > 0:
		return Refuse(NotPermitted, "it has edits by %s", list(facts.Editors, ", "))
	case facts.Accepted > 0:
		return Refuse(NotPermitted, "it has %d accepted finding(s)", facts.Accepted)
	case !policy.NeedsApprover():
	case facts.Blueprint != "" && !slices.Contains(policy.AutomaticFrom, facts.Blueprint):
		return Refuse(NotPermitted, "the Repository has an approval policy, and its spec.approval.automaticFrom "+
			"does not list %q", facts.Blueprint)
	case facts.Beyond != "":
		return Refuse(NotPermitted, "the Repository's approval policy lets a rollout publish only the upstream's "+
			"move, and %s", facts.Beyond)
	}
	return nil
}
