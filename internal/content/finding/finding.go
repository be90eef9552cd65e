// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package finding is the one way to say "this would lose or break something". Renders and merges report findings,
// Git keeps them, and a revision with an open one is neither proposed nor published.
package finding

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Kind is the sort of a finding.
type Kind string

// These say what is wrong with the content as it is. Each render reports them anew, so they go with their cause.
const (
	// FunctionError is a result of severity error, from a function that passed.
	FunctionError Kind = "FunctionError"
	// Collision is two things that claim one resource or one path.
	Collision Kind = "Collision"
	// InvalidResource is a resource that its schema refuses.
	InvalidResource Kind = "InvalidResource"
	// DroppedValue is a chart value that the package still sets, and that has no effect since the chart dropped it.
	DroppedValue Kind = "DroppedValue"
)

// These say what a change lost. Only that change reports them, so they stay with the draft.
const (
	// MergeConflict is a place that both sides of an upgrade or a rebase changed.
	MergeConflict Kind = "MergeConflict"
	// LostEdit is a hand edit that a generator or a new chart replaced.
	LostEdit Kind = "LostEdit"
	// SecretChanged is a stored secret that got a new value unasked.
	SecretChanged Kind = "SecretChanged"
)

// TagMoved is the one finding of a published revision: its tag was moved with git.
const TagMoved Kind = "TagMoved"

// Recurs reports whether every render reports such a finding for as long as its cause is there.
func (k Kind) Recurs() bool {
	return k == FunctionError || k == Collision || k == InvalidResource || k == DroppedValue
}

// Finding is one thing that a person must see to, or accept. Commits store it as JSON.
type Finding struct {
	Kind Kind   `json:"kind"`
	File string `json:"file,omitempty"`
	// Resource is a kind and a name, and Field a dotted path in it.
	Resource string `json:"resource,omitempty"`
	Field    string `json:"field,omitempty"`
	// Message says what is wrong and names the cure. It never holds a secret's value.
	Message string `json:"message"`
	// Cause tells two findings of one kind and place apart, and is the same in every render. The default is Message.
	Cause string `json:"-"`
}

// ID is the same wherever, and whenever, the same thing is found.
func (f Finding) ID() string {
	parts := []string{string(f.Kind), f.File, f.Resource, f.Field, cmp.Or(f.Cause, f.Message)}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// String gives the place, and then the message.
func (f Finding) String() string {
	parts := []string{f.File, f.Resource, f.Field, f.Message}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// Acceptance is a user's yes to the findings with these IDs.
type Acceptance struct {
	By  string   `json:"by"`
	IDs []string `json:"ids"`
}
