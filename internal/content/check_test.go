// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package content_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
)

func TestCheckPath(t *testing.T) {
	g := NewWithT(t)
	for _, name := range []string{"Kptfile", "a/b.yaml", ".gitignore", ".github/x", "a..b", "é/ü.yaml", "a b:c",
		strings.Repeat("a/", content.MaxDepth) + "b"} {
		g.Expect(content.CheckPath(name)).To(Succeed())
	}
	for _, name := range []string{
		"", ".", "/a", "a/", "a//b", "./a", "..", "a/../b", `a\..\b`, "a\x00", "\xff", strings.Repeat("a", 5000),
		strings.Repeat("a/", content.MaxDepth+1) + "b",
		".git", "a/.git/b", ".GIT/b", "git~1/b", ".git./b", ".git::$INDEX_ALLOCATION/b", `a\.git\b`, ".g\u200cit/b",
	} {
		g.Expect(content.CheckPath(name)).To(MatchError(content.ErrInvalidPath), "%q", name)
	}
}

func TestLimits(t *testing.T) {
	g := NewWithT(t)
	files := content.Files{"a": {Data: []byte("123")}, "b": {Data: []byte("4")}}
	g.Expect(content.Limits{Bytes: 4, Files: 2}.Check(files)).To(Succeed())
	g.Expect(content.Limits{Bytes: 3, Files: 2}.Check(files)).
		To(And(MatchError(content.ErrTooLarge), MatchError(ContainSubstring(`"a"`))))
	g.Expect(content.Limits{Bytes: 4, Files: 1}.Check(files)).To(MatchError(content.ErrTooLarge))

	files["a/b/c"] = content.File{}
	g.Expect(content.DefaultLimits.Check(files)).To(MatchError(ContainSubstring(`"a" is a file`)))
}
