// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"errors"
	"fmt"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
)

// Cause is why the engine refused.
type Cause int

const (
	// Invalid means that the request, or something that it names, must change.
	Invalid Cause = iota
	RenderFailed
	GateNotMet
	ContentChanged
	SelfApproval
	MergeConflicts
)

// Refusal is an error that a retry alone will not cure.
type Refusal struct {
	Cause Cause
	Err   error
}

func (r *Refusal) Error() string { return r.Err.Error() }
func (r *Refusal) Unwrap() error { return r.Err }

func refuse(cause Cause, format string, args ...any) *Refusal {
	return &Refusal{Cause: cause, Err: fmt.Errorf(format, args...)}
}

// AsRefusal returns nil for an error that is worth retrying.
func AsRefusal(err error) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return &Refusal{Cause: refusal.Cause, Err: err}
	}
	if errors.Is(err, store.ErrInvalid) || errors.Is(err, content.ErrInvalidPath) || errors.Is(err, content.ErrTooLarge) {
		return &Refusal{Cause: Invalid, Err: err}
	}
	return nil
}
