// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package host_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store/host"
)

// acts is written from the hosts' documentation, and apart from the product's own pattern.
var acts = regexp.MustCompile(`(?i)(^|[\s(])@[a-z0-9]|\[(skip ci|ci skip)]|` +
	`\b(close[sd]?|closing|fix(e[sd]|ing)?|resolve[sd]?|implements?):? +` +
	`(issues? +)?(([\w-]+/[\w-]+)?#\d|https?://|GH-\d)`)

var hostile = []string{
	"@ann", "cc @org/team, (@bob) @@c", "Closes #1", "FIXES: owner/repo#22",
	"resolved https://host.example/a/b/issues/3",
	"fix fix #1 fixes #2", "implements issue #4", "closes GH-5", "[skip ci]", "/close", "text\r/merge\r\n/approve",
	"```\n/close\n```", "a\u2028/close", "\ffixes #1", "\n@ann", "<!-- @ann --> \\@b",
}

func FuzzTextStaysText(f *testing.F) {
	for _, text := range hostile {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip()
		}
		g := NewWithT(t)
		plain := func(text string) string { return strings.ReplaceAll(text, "\u200b", "") }
		g.Expect(acts.FindString(host.Inert(text))).To(BeEmpty())
		g.Expect(plain(host.Inert(text))).To(Equal(plain(text)))

		block := host.Literal(text)
		g.Expect(acts.FindString(block)).To(BeEmpty())
		g.Expect(block).To(MatchRegexp(`\A(    [^\n\r\x{2028}]*\n)+\z`))

		encoded, err := json.Marshal(text)
		g.Expect(err).NotTo(HaveOccurred())
		inert, decoded := host.InertJSON(string(encoded)), ""
		g.Expect(acts.FindString(inert)).To(BeEmpty())
		g.Expect(json.Unmarshal([]byte(inert), &decoded)).To(Succeed())
		g.Expect(decoded).To(Equal(text))
	})
}

func TestHarmlessTextKeepsItsBytes(t *testing.T) {
	for _, text := range []string{
		"ann@example.com", "Update fixture-1", "Publish resolver-2/fix-3", "Fix the limit", "image@sha256:1", "See #1",
	} {
		NewWithT(t).Expect(host.Inert(text)).To(Equal(text))
	}
}
