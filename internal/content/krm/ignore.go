// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package krm

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/porch-operator/porch/internal/content"
)

// IgnoreFile lists the files that a package hides from its pipeline.
const IgnoreFile = ".krmignore"

// ignoreRules are the lines of a .krmignore, which has the syntax of .gitignore.
//
// go-git's gitignore does not fit, because it would uncover files that Git and stored packages hide: it lets "!dir/"
// bring back every ignored file below dir, takes "[!a]" for a list of two letters, and tries "**" at only one depth.
type ignoreRules []ignoreRule

type ignoreRule struct {
	glob string
	// anchored matches the whole path, and not just its last segment.
	anchored, negated, dirOnly bool
}

var literalBraces = strings.NewReplacer("{", `\{`, "}", `\}`)

func parseIgnoreRules(file content.File) ignoreRules {
	if file.Mode == content.Symlink {
		return nil
	}
	var rules ignoreRules
	for line := range strings.Lines(content.Text(file.Data)) {
		if line = strings.TrimRight(line, " \t\r\n"); line == "" || line[0] == '#' {
			continue
		}
		var rule ignoreRule
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.dirOnly = strings.CutSuffix(line, "/")
		rule.anchored = strings.Contains(line, "/")
		if strings.HasSuffix(line, "/**") {
			line += "/*" // Everything in the directory, but not the directory.
		}
		rule.glob = literalBraces.Replace(strings.TrimPrefix(strings.TrimPrefix(line, "./"), "/"))
		rules = append(rules, rule)
	}
	return rules
}

// hides reports whether the file, or a directory above it, is ignored.
func (rules ignoreRules) hides(file string) bool {
	for name := file; name != Root; name = path.Dir(name) {
		if rules.match(name, name != file) {
			return true
		}
	}
	return false
}

func (rules ignoreRules) match(name string, isDir bool) bool {
	for _, rule := range slices.Backward(rules) {
		subject := name
		if !rule.anchored {
			subject = path.Base(name)
		}
		if (isDir || !rule.dirOnly) && doublestar.MatchUnvalidated(rule.glob, subject) {
			return !rule.negated
		}
	}
	return false
}
