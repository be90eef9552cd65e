// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package function

import "errors"

type unavailableError struct{ error }

func (e unavailableError) Unwrap() error { return e.error }

// Unavailable marks an error as the fault of the install, and not of the package, so that the render is retried.
// It leaves nil as it is.
func Unavailable(err error) error {
	if err == nil {
		return nil
	}
	return unavailableError{err}
}

// IsUnavailable reports whether Unavailable has marked an error.
func IsUnavailable(err error) bool {
	_, marked := errors.AsType[unavailableError](err)
	return marked
}
