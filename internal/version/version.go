// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package version says which release a binary is.
package version

import (
	"runtime/debug"
	"strings"
)

const dirty = " (dirty)"

// The aggregated API's answers say in these headers which release gave them.
const (
	Header       = "Porch-Version"
	CommitHeader = "Porch-Commit"
)

// These are set by the linker. See LDFLAGS in the Makefile.
var stamped, stampedCommit string

// Commit returns the stamped commit, else the one that Go recorded in a checkout, else "unknown".
func Commit() string {
	if stampedCommit != "" {
		return strings.Replace(stampedCommit, "-dirty", dirty, 1)
	}
	revision, changes := "unknown", ""
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				revision = setting.Value
			case setting.Key == "vcs.modified" && setting.Value == "true":
				changes = dirty
			}
		}
	}
	return revision + changes
}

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
