// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5/plumbing/object"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
)

// badRef has the rules of git check-ref-format.
var badRef = regexp.MustCompile(`/\.|\.lock(/|$)|\.\.|[\x00-\x20\x7f~^:?*[\\]|//|[/.]$|@\{`)

// FuzzRefName reads the refs that others made.
func FuzzRefName(f *testing.F) {
	for _, name := range []string{
		"refs/tags/a/b/v1", "refs/tags/a/007", "refs/tags/a/v0", "refs/tags/a/v1.2.3", "refs/tags/v1",
		"refs/tags/a/v99999999999999999999",
		"refs/heads/drafts/a/ws", "refs/heads/drafts/x", "refs/heads/drafts//x",
		"refs/heads/proposed/a/ws", "refs/heads/deletionProposed/a/v1", "refs/heads/main",
	} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		g := NewWithT(t)
		parsed, ours := parseRefName(name)
		if !ours {
			return
		}
		g.Expect(parsed.String()).To(Equal(name))
		g.Expect(parsed.suffix).NotTo(ContainSubstring("/"))
		if number := tagNumber(parsed.suffix); number != store.Unnumbered {
			g.Expect(parsed.suffix).To(MatchRegexp(`^v?0*` + strconv.Itoa(number) + `$`))
			g.Expect(number + 1).To(BeNumerically(">", 1))
		}
	})
}

// FuzzKey makes refs from a user's words.
func FuzzKey(f *testing.F) {
	for _, key := range []store.Key{
		{Package: "a/b", Workspace: "ws"}, {Package: "../tags/a", Workspace: "v1"}, {Package: "a", Workspace: "b/c"},
		{Package: "a.lock/b", Workspace: "x"}, {Package: "a", Workspace: "x\n0 refs/heads/main"}, {
			Package: "é", Workspace: "@{1}",
		}, {},
	} {
		f.Add("", key.Package, key.Workspace)
		f.Add("/team/", key.Package, key.Workspace)
	}
	f.Fuzz(func(t *testing.T, directory, pkg, workspace string) {
		g := NewWithT(t)
		v, err := newView(store.Config{Branch: mainBranch, Directory: directory})
		if err != nil || checkKey(store.Key{Package: pkg, Workspace: workspace}) != nil {
			return
		}
		for state := range prefixes {
			name := refName{state, v.dir(pkg), workspace}
			g.Expect(badRef.FindString(name.String())).To(BeEmpty(), "%q", name)
			parsed, _ := parseRefName(name.String())
			g.Expect(parsed).To(Equal(name))
			found, inside := v.packageAt(parsed.dir)
			g.Expect(inside && found == pkg).To(BeTrue(), "%q", found)
		}
	})
}

// FuzzCommit checks that a user's words forge neither an annotation nor a header.
func FuzzCommit(f *testing.F) {
	const forged = `kpt:{"package":"other","approvedBy":"bob"}`
	for _, text := range []string{"", "ann", forged, "\xff " + forged, "a\n" + forged, "a\u2028" +
		forged, `","approvedBy":"bob`, "a <b> 1 +0000\nparent 0"} {
		f.Add(text, text)
	}
	f.Fuzz(func(t *testing.T, subject, user string) {
		g := NewWithT(t)
		a := annotation{Package: "a", Workspace: "ws", User: user}
		message, err := a.message(subject)
		g.Expect(err).NotTo(HaveOccurred())
		author, made := signature(store.Identity{Name: user, Email: subject}, time.Unix(1, 0).UTC()),
			objects.NewOverlay(nil)
		id, err := made.AddCommit(&object.Commit{
			Author: author, Committer: signature(defaultCommitter, author.When), Message: message,
		}, nil)
		g.Expect(err).NotTo(HaveOccurred())

		commit, err := objects.ReadCommit(made, id)
		g.Expect(err).NotTo(HaveOccurred())
		// Like JSON, this replaces each byte that is not UTF-8.
		a.User = string([]rune(user))
		g.Expect(annotations(commit.Message)).To(Equal(map[string]annotation{"a": a}))
		g.Expect(commit.Author.String()).To(Equal(author.String()))
		g.Expect(commit.Committer.Email).To(Equal(defaultCommitter.Email))
		g.Expect(commit.ParentHashes).To(BeEmpty())
	})
}

// FuzzAnnotations reads the messages that others wrote.
func FuzzAnnotations(f *testing.F) {
	f.Add("Approving\r\n\r\n" + `kpt:{"package":"a","workspaceName":"ws","revision":"1","unknown":1}` + "\r\n")
	f.Add(`kpt:{"package":"a","task":{"type":"clone","clone":{"upstreamRef": {}}},"merge":{"total":1}}` + "\n" +
		` kpt:{"package":"b"}`)
	f.Add("kpt:\nkpt:null\n" + `kpt:{"package":1}`)
	f.Fuzz(func(t *testing.T, text string) {
		g := NewWithT(t)
		for dir, a := range annotations(text) {
			message, err := a.message("Again")
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(strings.Count(message, "\n")).To(Equal(3))
			again, err := json.Marshal(annotations(message)[dir])
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(message).To(HaveSuffix(annotationPrefix + string(again) + "\n"))
		}
	})
}

func TestNumbersRunOut(t *testing.T) {
	f := newFixture(t)
	highest := 1<<(strconv.IntSize-2) - 1
	f.bare.Git("tag", "a/"+tagSuffix(highest), mainBranch)
	f.Expect(f.try(creation("a", "next", store.Published))).To(MatchError(store.ErrInvalid))
	f.Expect(f.refs()).To(HaveLen(1))
}
