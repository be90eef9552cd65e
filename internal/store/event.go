// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package store

import (
	"slices"
	"time"
)

// Action is what someone did to a revision.
type Action string

const (
	ActionCreated   Action = "created"
	ActionEdited    Action = "edited"
	ActionProposed  Action = "proposed"
	ActionRejected  Action = "rejected"
	ActionPublished Action = "published"
	// ActionOmitted stands for events that were too many to keep.
	ActionOmitted Action = "omitted"
)

// Event is one entry of a revision's log. A proposal, a rejection or a publication is also called a decision.
type Event struct {
	Action  Action    `json:"action"`
	User    string    `json:"user,omitempty"`
	At      time.Time `json:"at"`
	Message string    `json:"message,omitempty"`
}

// Same reports whether two records are of one event.
func (e Event) Same(other Event) bool {
	return e.Action == other.Action && e.User == other.User && e.At.Equal(other.At)
}

// Unrecorded returns the proposals and rejections that Git is yet to get, of those that the cluster knows. A draft's
// last proposal is left out, since it has not been carried out.
func Unrecorded(known, recorded []Event, state State) (pending []Event) {
	for _, event := range known {
		if event.Action != ActionPublished && !slices.ContainsFunc(recorded, event.Same) {
			pending = append(pending, event)
		}
	}
	if state == Draft {
		pending, _ = CutProposal(pending)
	}
	return pending
}

// CutProposal takes a proposal off the end of some decisions. It comes after the edits that go with them.
func CutProposal(decisions []Event) (earlier, proposal []Event) {
	end := len(decisions)
	if end > 0 && decisions[end-1].Action == ActionProposed {
		end--
	}
	return decisions[:end:end], decisions[end:]
}
