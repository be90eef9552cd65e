// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package version

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheStampWins(t *testing.T) {
	g := NewWithT(t)
	g.Expect(String()).NotTo(BeEmpty())
	stamped, stampedCommit = "v1.2.3", "abc-dirty"
	t.Cleanup(func() { stamped, stampedCommit = "", "" })
	g.Expect(Commit()).To(Equal("abc (dirty)"))
	g.Expect(String()).To(Equal("v1.2.3"))
}

// "go install COMMAND@VERSION" refuses a module with either directive.
func TestTheCommandsInstallFromAURL(t *testing.T) {
	NewWithT(t).Expect(os.ReadFile("../../go.mod")).NotTo(MatchRegexp(`(?m)^(replace|exclude)\b`))
}
