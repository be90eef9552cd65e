// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package host

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// acting matches what a host would act on in a pull request or a commit message. Its one group that matches is the
// character before which a break defuses it.
var acting = regexp.MustCompile(`(?i)` +
	// A mention.
	`(?:^|[^\w])@([\w-])|` +
	// A keyword that closes or reopens an issue, before a number, a URL or a Jira key.
	`(?:c(l)os(?:e[sd]?|ing)|f(i)x(?:e[sd]|ing)?|r(e)(?:solv(?:e[sd]?|ing)|open(?:s|ed)?)|i(m)plement(?:s|ed|ing)?)` +
	`\b:?\s*(?:issues?\s*)?(?:[\w./-]*[#!]\d|https?:|\[?\w+-\d|\[issue:)|` +
	// A word to the host's CI.
	`\[(s)kip[ _-](?:ci|actions)]|\[(c)i[ _-]skip]|\[(n)o ci]|\[(a)ctions skip]|s(k)ip-checks:`)

func defuse(text string, replace func(char byte) string) string {
	var out strings.Builder
	for {
		match := acting.FindStringSubmatchIndex(text)
		if match == nil {
			return out.String() + text
		}
		at := 2
		for match[at] < 0 {
			at += 2
		}
		// The rest of the match may start another.
		out.WriteString(text[:match[at]] + replace(text[match[at]]))
		text = text[match[at]+1:]
	}
}

// Inert returns text that reads the same, and that no host acts on. It breaks words with a space of no width.
func Inert(text string) string {
	return defuse(text, func(char byte) string { return "\u200b" + string([]byte{char}) })
}

// InertJSON is Inert for JSON, whose values stay exactly what they were.
func InertJSON(encoded string) string {
	return defuse(encoded, func(char byte) string {
		if char > unicode.MaxASCII {
			return string([]byte{char})
		}
		return fmt.Sprintf(`\u%04x`, char)
	})
}

// Literal returns text as a Markdown code block, for after an empty line. It is indented, since text can end a fence,
// and older GitLabs run a quick action inside some.
func Literal(text string) string {
	printable := strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r != '\n' && (unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control)):
			return ' '
		}
		return r
	}, strings.TrimRight(text, "\r\n"))
	return "    " + strings.ReplaceAll(Inert(printable), "\n", "\n    ") + "\n"
}
