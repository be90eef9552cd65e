// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"errors"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
)

// Refusal is an error that a retry alone will not cure.
type Refusal = rulebook.Refusal

// Invalid is the cause of every refusal that is about the request's inputs, and not about the lifecycle.
const Invalid = rulebook.Invalid

var refuse = rulebook.Refuse

// AsRefusal returns nil for an error that is worth retrying.
func AsRefusal(err error) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return &Refusal{Cause: refusal.Cause, Err: err}
	}
	for _, kind := range []error{store.ErrInvalid, content.ErrInvalidPath, content.ErrTooLarge} {
		if errors.Is(err, kind) {
			return &Refusal{Cause: Invalid, Err: err}
		}
	}
	return nil
}
