// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review

import (
	"regexp"
	"strings"
)

// These read text that does not parse: a template, a manifest with a mistake, or one inside a string or a comment.
var (
	mentionsSecret = regexp.MustCompile(
		`(?i)\bkind\W{1,8}Secret(List)?\b|\b(stringData|secretGenerator)\W{0,2}:|` + regexp.QuoteMeta(recordingPrefix))
	// valuesStart matches up to where secret values may begin.
	valuesStart = regexp.MustCompile(`(?i)(\b(data|stringData|literals)|` +
		regexp.QuoteMeta(recordingPrefix) + `[\w.-]*)(\\?["'])?[ \t]*(:|=|\r?$)`)
	// valuesEnd is what follows them in a manifest. Indentation alone cannot tell, since it may be the mistake.
	valuesEnd = regexp.MustCompile(
		"^[\\s#-]*\"?(apiVersion|kind|metadata|type|immutable|info|pipeline|upstream)\"?:|^\\s*```|^---\\s*$")
	comment = regexp.MustCompile(`(?m)(^|[ \t])#[^\r\n]*`)
	// harmlessComment is one that kpt or Helm wrote.
	harmlessComment = regexp.MustCompile(`^[ \t]?#( (kpt-set|kpt-merge|Source): |\s*$)`)
)

// hideLines hides whole lines, from a field that holds a Secret's values to the next field that is known not to.
func (s *secrets) hideLines(text string) string {
	if !mentionsSecret.MatchString(text) {
		return text
	}
	var out strings.Builder
	// depth is the indentation of the field whose values are being read, or -1.
	depth := -1
	for whole := range strings.Lines(text) {
		line := strings.TrimRight(whole, "\r\n")
		indent := len(line) - len(strings.TrimLeft(line, " \t#"))
		if indent <= depth && valuesEnd.MatchString(line) {
			depth = -1
		}
		shown := len(line)
		if depth >= 0 {
			shown = indent
		} else if field := valuesStart.FindStringIndex(line); field != nil {
			shown, depth = field[1], len(line)-len(strings.TrimLeft(line, " \t#-"))
		}
		rest := strings.TrimSpace(line[shown:])
		if rest == "" {
			out.WriteString(whole)
			continue
		}
		start := shown + strings.Index(line[shown:], rest)
		out.WriteString(line[:start] + s.placeholder(rest) + whole[len(line):])
	}
	return out.String()
}

// hideComments hides those of a Secret, where an old or a decoded value is often kept, and a Secret that is
// commented out.
func (s *secrets) hideComments(text string, isSecret bool) string {
	if !isSecret && !mentionsSecret.MatchString(strings.Join(comment.FindAllString(text, -1), "\n")) {
		return text
	}
	return comment.ReplaceAllStringFunc(text, func(found string) string {
		if harmlessComment.MatchString(found) {
			return found
		}
		before, words, _ := strings.Cut(found, "#")
		return before + "# " + s.placeholder(words)
	})
}
