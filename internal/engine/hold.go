// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

// Held refuses to propose a draft that someone is still preparing.
func Held(holder string) error {
	return refuse(Invalid, "the draft is held by %s, which removes the annotation porch.kpt.dev/hold when it has finished", holder)
}
