// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rulebook

import (
	"fmt"
	"strings"
)

// maxListed bounds the items that a refusal names.
const maxListed = 20

// Cause is why something was refused.
type Cause int

const (
	// Invalid means that the request, or something that it names, must change.
	Invalid Cause = iota
	InvalidTransition
	Held
	Superseded
	RenderFailed
	ValidationFailed
	OpenFindings
	GateNotMet
	ContentChanged
	Outdated
	NotPermitted
	SelfApproval
	InUse
	DeletionNotProposed
	// AwaitingMerge is the Git host's answer, and not the rulebook's.
	AwaitingMerge
)

// Refusal is an error that a retry alone will not cure.
type Refusal struct {
	Cause Cause
	Err   error
}

func (r *Refusal) Error() string { return r.Err.Error() }
func (r *Refusal) Unwrap() error { return r.Err }

// Refuse formats a Refusal.
func Refuse(cause Cause, format string, args ...any) *Refusal {
	return &Refusal{Cause: cause, Err: fmt.Errorf(format, args...)}
}

func list(items []string, separator string) string {
	text := strings.Join(items[:min(len(items), maxListed)], separator)
	if more := len(items) - maxListed; more > 0 {
		text += fmt.Sprintf("%s... (%d more)", separator, more)
	}
	return text
}
