// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import "github.com/porch-operator/porch/internal/function"

// Has reports whether a function of this name is built in.
func Has(name string) bool {
	_, _, err := (&runtime{prefix: function.DefaultImagePrefix}).resolve(name, "")
	return err == nil
}
