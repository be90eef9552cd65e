// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
)

const (
	maxMessageBytes = 2000
	// maxDecisions are kept in the cluster. Git gets them with the next commit.
	maxDecisions = 8
)

// TakeMessage removes the message from an object's annotations, so that it is never taken for a later one.
func TakeMessage(annotations map[string]string) (string, error) {
	message := strings.TrimSpace(content.Text([]byte(annotations[porchv1alpha2.MessageAnnotation])))
	if delete(annotations, porchv1alpha2.MessageAnnotation); len(message) > maxMessageBytes {
		return "", fmt.Errorf("the message in %s has more than the limit of %d bytes", porchv1alpha2.MessageAnnotation,
			maxMessageBytes)
	}
	return message, nil
}

// Decide adds the decision that a user's change of state is, if it is one. A create comes from no state.
func Decide(known []store.Event, from, to store.State, user, message string) []store.Event {
	// An approval is of use only until it has been carried out, or withdrawn.
	if !to.IsPublished() {
		known = slices.DeleteFunc(slices.Clone(known), func(e store.Event) bool {
			return e.Action == store.ActionPublished
		})
	}
	decision := store.Event{User: user, At: time.Now().UTC().Truncate(time.Millisecond), Message: message}
	switch {
	case from == to:
		return known
	case to == store.Draft && from != "":
		decision.Action = store.ActionRejected
	case to == store.Proposed && !from.IsPublished():
		decision.Action = store.ActionProposed
	case to == store.Published && from != "" && !from.IsPublished() && message != "":
		decision.Action = store.ActionPublished
	default:
		return known
	}
	return append(slices.Clip(known[max(0, len(known)+1-maxDecisions):]), decision)
}

// Decisions returns the latest that admission has seen, oldest first.
func Decisions(object *porchv1alpha2.PackageRevision) []store.Event {
	return decodeList[store.Event](object.Annotations[porchv1alpha2.DecisionsAnnotation])
}

// SetDecisions is the inverse of Decisions.
func SetDecisions(object *porchv1alpha2.PackageRevision, decisions []store.Event) {
	var encoded []byte
	if len(decisions) > 0 {
		encoded, _ = json.Marshal(decisions) // strings and times of today always encode
	}
	Stamp(object, porchv1alpha2.DecisionsAnnotation, string(encoded))
}

// LastDecision is the one that explains a revision's state, of those that Git has and the cluster knows, or nil.
func LastDecision(rev store.Revision, recorded, known []store.Event) *porchv1alpha2.Decision {
	last := store.Event{Action: store.ActionPublished, User: rev.PublishedBy, At: rev.PublishedAt, Message: rev.Message}
	explains := rev.Message != ""
	if all := slices.Concat(recorded, store.Unrecorded(known, recorded, rev.State)); !rev.State.IsPublished() {
		if explains = len(all) > 0; explains {
			last = all[len(all)-1]
			explains = (last.Action == store.ActionProposed) == (rev.State == store.Proposed)
		}
	}
	if !explains {
		return nil
	}
	return &porchv1alpha2.Decision{
		Action: string(last.Action), User: content.Clip(last.User, maxMessageBytes),
		Time: metav1.NewTime(last.At).Rfc3339Copy(), Message: content.Clip(last.Message, maxMessageBytes),
	}
}

// Announcement returns the reason and the note of an event about a decision. They are empty for one that says
// nothing that the state does not, since an event costs a write.
func Announcement(decision *porchv1alpha2.Decision) (reason, note string) {
	if decision == nil || (decision.Message == "" && decision.Action != porchv1alpha2.ActionRejected) {
		return "", ""
	}
	reason = map[string]string{
		porchv1alpha2.ActionProposed: "Proposed", porchv1alpha2.ActionRejected: "Rejected",
		porchv1alpha2.ActionPublished: "Approved",
	}[decision.Action]
	note = strings.TrimSuffix(reason+" by "+decision.User, " by ") + ": " + content.Visible(decision.Message)
	return reason, strings.TrimSuffix(note, ": ")
}
