// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rpkg

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestSplitGitURL(t *testing.T) {
	for source, want := range map[string][3]string{
		"https://example.com/a.git":               {"https://example.com/a.git", "", ""},
		"https://example.com/a.git/":              {"https://example.com/a.git", "", ""},
		"https://example.com/a.git@v1":            {"https://example.com/a.git", "", "v1"},
		"https://example.com/a.git/x/y@x/y/v1":    {"https://example.com/a.git", "/x/y", "x/y/v1"},
		"https://user@example.git/a.github.git/x": {"https://user@example.git/a.github.git", "/x", ""},
		"https://example.git/a":                   {"https://example.git/a", "", ""},
		"git@example.com:team/a.git/x@main":       {"git@example.com:team/a.git", "/x", "main"},
		"git@example.com:a.git":                   {"git@example.com:a.git", "", ""},
	} {
		repo, directory, ref := splitGitURL(source)
		NewWithT(t).Expect([3]string{repo, directory, ref}).To(Equal(want), source)
	}
}
