// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package version says which release a binary is.
package version

import "runtime/debug"

// stamped is set by the linker. See LDFLAGS in the Makefile.
var stamped string

// String returns the stamped version, else the one that "go install" recorded, else "devel".
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
