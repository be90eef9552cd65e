// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package links_test checks that a reader can reach every page of the manual, and follow every link.
package links_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
)

const index = "docs/README.md"

var (
	checkout = os.DirFS("../../..")

	fenced  = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	code    = regexp.MustCompile("`[^`\n]*`")
	link    = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// GitHub leaves these out of a heading's anchor.
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	g := NewWithT(t)
	top, err := fs.Glob(checkout, "*.md")
	g.Expect(err).NotTo(HaveOccurred())
	for _, page := range slices.Concat(top, manual(g)) {
		for _, problem := range brokenLinks(g, checkout, page) {
			t.Errorf("%s: %s", page, problem)
		}
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	g := NewWithT(t)
	listed := targets(g, checkout, index)
	for _, page := range manual(g) {
		if page != index && !slices.Contains(listed, target{file: page}) {
			t.Errorf("%s does not list %s", index, page)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	g := NewWithT(t)
	pages := fstest.MapFS{
		"a/one.md": {Data: []byte("# One\n[a](#one) [b](../two.md#whats-in-specgit) [c](../two.md#same-1) [d](../a)\n" +
			"[e](https://example.com) `[f](code.md)` [g](two.md) [h](../two.md#comment) [i](#two)\n")},
		"two.md": {Data: []byte("# What's in `spec.git`\n## Same\n## Same\n```sh\n# comment\n```\n")},
	}
	g.Expect(brokenLinks(g, pages, "a/one.md")).To(ConsistOf(
		"there is no a/two.md", "two.md has no heading #comment", "a/one.md has no heading #two"))
}

func manual(g Gomega) []string {
	var pages []string
	g.Expect(fs.WalkDir(checkout, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return err
	})).To(Succeed())
	return pages
}

func brokenLinks(g Gomega, files fs.FS, page string) []string {
	var problems []string
	for _, to := range targets(g, files, page) {
		if _, err := fs.Stat(files, to.file); err != nil {
			problems = append(problems, "there is no "+to.file)
		} else if to.anchor != "" && !slices.Contains(anchors(g, files, to.file), to.anchor) {
			problems = append(problems, to.file+" has no heading #"+to.anchor)
		}
	}
	return problems
}

// target is where a link leads. Its file is relative to the checkout.
type target struct{ file, anchor string }

func targets(g Gomega, files fs.FS, page string) []target {
	var found []target
	for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(prose(g, files, page), ""), -1) {
		switch file, anchor, _ := strings.Cut(match[1], "#"); {
		case file == "":
			found = append(found, target{page, anchor})
		case !strings.Contains(file, ":"):
			found = append(found, target{path.Join(path.Dir(page), file), anchor})
		}
	}
	return found
}

func anchors(g Gomega, files fs.FS, page string) []string {
	headings := heading.FindAllStringSubmatch(prose(g, files, page), -1)
	found := make([]string, 0, len(headings))
	for _, match := range headings {
		plain := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		anchor := plain
		for n := 1; slices.Contains(found, anchor); n++ {
			anchor = fmt.Sprintf("%s-%d", plain, n)
		}
		found = append(found, anchor)
	}
	return found
}

// prose returns a page without its blocks of code.
func prose(g Gomega, files fs.FS, page string) string {
	text, err := fs.ReadFile(files, page)
	g.Expect(err).NotTo(HaveOccurred())
	return fenced.ReplaceAllString(string(text), "")
}
