// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package reconciling

import (
	"errors"
	"fmt"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
)

// Cure is what ends a Trouble.
type Cure int

const (
	// Retry is for what may pass by itself, with no event to tell of it.
	Retry Cure = iota
	// Watch is for a dependency, whose change brings the next pass.
	Watch
	// Edit is for what lasts until someone changes the object.
	Edit
)

// Trouble is why a pass did not get to its end.
type Trouble struct {
	Cure Cure
	// Reason is for the object's condition, as the error's text is.
	Reason string
	Err    error
	// LookAgain, with Watch, covers a change that no watch may report.
	LookAgain time.Duration
}

func (t *Trouble) Error() string { return t.Err.Error() }

func (t *Trouble) Unwrap() error { return t.Err }

// NeedsEdit returns trouble that is not tried again.
func NeedsEdit(reason, format string, args ...any) error {
	return &Trouble{Cure: Edit, Reason: reason, Err: fmt.Errorf(format, args...)}
}

// Waits returns trouble that lasts until a watched object changes.
func Waits(reason, format string, args ...any) error {
	return &Trouble{Cure: Watch, Reason: reason, Err: fmt.Errorf(format, args...)}
}

// Rule classifies an error that arose outside the controller.
type Rule struct {
	Is     error
	Cure   Cure
	Reason string
}

// Classify returns nil for nil. An error that is no Trouble and fits no rule is retried, under the given reason.
func Classify(err error, reason string, rules ...Rule) *Trouble {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Trouble](err); ok {
		return &Trouble{Cure: known.Cure, Reason: known.Reason, Err: err, LookAgain: known.LookAgain}
	}
	for _, rule := range rules {
		if errors.Is(err, rule.Is) {
			return &Trouble{Cure: rule.Cure, Reason: rule.Reason, Err: err}
		}
	}
	return &Trouble{Cure: Retry, Reason: reason, Err: err}
}

// Result is how a pass ends that met this trouble, which may be nil, and then wrote its status.
func Result(trouble *Trouble, writeErr error) (ctrl.Result, error) {
	if writeErr != nil {
		writeErr = fmt.Errorf("writing the status: %w", writeErr)
	}
	switch {
	case trouble == nil:
		return ctrl.Result{}, writeErr
	case trouble.Cure == Retry || writeErr != nil:
		return ctrl.Result{}, errors.Join(trouble.Err, writeErr)
	}
	return ctrl.Result{RequeueAfter: trouble.LookAgain}, nil
}
