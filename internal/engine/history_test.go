// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/test/harness/gittest"
)

func (w *world) remove(name string) {
	w.t.Helper()
	w.Expect(w.engine.Delete(w.t.Context(), w.repo, w.get(name), engine.Deletion{Proposed: true})).To(Succeed())
}

func TestNoNumberIsUsedTwiceWhileThePackageExists(t *testing.T) {
	w := newWorld(t)
	w.release("one", fresh(), nil)
	w.release("two", copyOf("one"), texts{"file.txt": "two"})
	w.remove("two")
	w = w.reopened("main")
	w.release("two", copyOf("main"), nil)
	w.Expect(w.get("two").Number).To(Equal(3))

	w.commit("main", "main", "By hand", texts{"app/file.txt": "by hand"})
	w.bare.Git("tag", "app/v7", "main")
	w.sync()
	w.remove("v7")
	w = w.reopened("main")
	w.release("after", copyOf("main"), nil)
	w.Expect(w.get("after").Number).To(Equal(8))

	for _, name := range []string{"one", "two", "after", "main"} {
		w.remove(name)
	}
	w.release("anew", fresh(), texts{"file.txt": "anew"})
	w.Expect(w.reopened("main").get("anew")).To(And(HaveField("Number", 1), HaveField("MovedFrom", "")))
}

func TestGitShowsATagThatWasMoved(t *testing.T) {
	w := newWorld(t)
	w.release("one", fresh(), nil)
	w.release("two", copyOf("one"), texts{"file.txt": "approved"})
	approved, message := w.get("two"), w.bare.Git("log", "-1", "--format=%B", "app/v2")
	w.commit("main", "plain", "By hand", texts{"app/file.txt": "other"})
	w.commit("main", "amended", message, texts{"app/file.txt": "other"})
	w.commit("main", "harmless", "By hand", texts{"README.md": "other"})

	for _, target := range []string{"plain", "amended", "app/v1"} {
		w.bare.Git("tag", "--force", "app/v2", target)
		rebuilt := w.reopened("main")
		w.Expect(rebuilt.get("two")).
			To(And(HaveField("MovedFrom", approved.Tree), HaveField("PublishedBy", "")), target)
		_, err := w.engine.Advance(t.Context(), rebuilt.repo, engine.Request{
			Key: keyOf("site.one"), Source: cloneOf("two"), Origins: rebuilt, To: store.Draft,
		})
		w.Expect(err).To(MatchError(ContainSubstring("moved with git")))
	}
	w.bare.Git("tag", "--force", "app/v2", "harmless")
	w.Expect(w.reopened("main").get("two")).To(And(HaveField("MovedFrom", ""), HaveField("PublishedBy", "bob")))
}

func TestABranchThatHasTagsIsNotCreatedAgain(t *testing.T) {
	w := newWorld(t)
	w.release("one", fresh(), nil)
	w.draft("open", copyOf("one"), texts{"file.txt": "x"})
	w.bare.Git("update-ref", "-d", "refs/heads/main")
	refs, open := w.bare.Refs(), w.get("open")

	for _, req := range []engine.Request{
		{Key: keyOf("other.one"), Source: fresh(), To: store.Draft},
		{Key: open.Key, Current: &open, To: store.Published},
	} {
		w.Expect(w.engine.Advance(t.Context(), w.repo, req)).Error().To(MatchError(store.ErrNoBranch))
	}
	w.Expect(w.repo.EnsureBranch(t.Context())).Error().To(MatchError(ContainSubstring("from a backup")))
	w.Expect(w.bare.Refs()).To(Equal(refs))
}

func TestRevisionsFollowTheirBranch(t *testing.T) {
	old := newWorld(t)
	old.release("one", fresh(), nil)
	old.draft("open", copyOf("one"), nil)
	old.commit("drafts/app/open", "drafts/app/open", "By hand", texts{"app/file.txt": "x"})
	old.bare.Git("branch", "trunk", "main")
	old.Expect(old.reopened("trunk").repo.Revisions(t.Context(), "app")).To(ConsistOf(HaveField("OnBranch", true)))

	old.bare.Git("update-ref", "-d", "refs/heads/main")
	renamed := old.reopened("trunk")
	renamed.Expect(renamed.get("one").PublishedBy).To(Equal("bob"))
	renamed.ask("open", engine.Request{})
	renamed.Expect(renamed.approve("open")).To(Succeed())
}

func TestOnlyPathsThatCanBeCheckedOutArePublished(t *testing.T) {
	w := newWorld(t)
	long := strings.Repeat("é", 128)
	w.draft("one", fresh(), texts{strings.Repeat("a", 255): "fits"})
	for name, file := range map[string]content.File{
		long: {}, long + "/file": {}, strings.Repeat(strings.Repeat("d", 200)+"/", 19) + "file": {},
		"link": {Mode: content.Symlink},
	} {
		files := w.files("one")
		files[name] = file
		w.Expect(w.engine.Edit(t.Context(), w.repo, w.get("one"), engine.Push{Files: files})).Error().
			To(MatchError(content.ErrInvalidPath))
	}

	w.bare.Pipe("commit refs/heads/drafts/app/one\ncommitter A <a@example.com> 1 +0000\ndata 4\nLong\n"+
		"from refs/heads/drafts/app/one^0\nM 644 inline app/"+long+"\ndata 1\nx\n", "fast-import", "--quiet")
	w.sync()
	w.push("one", "ann", texts{"Docs/a.txt": "a", "docs/b.txt": "b"})
	w.Expect(w.describe("one").Findings).
		To(ConsistOf(And(HaveField("Kind", finding.Collision), HaveField("File", "docs"))))
	w.acceptAll("one")
	w.Expect(w.approve("one")).To(refusedAs(rulebook.Invalid, "over 255 bytes"))

	w.ask("one", engine.Request{})
	files := w.files("one")
	delete(files, long)
	delete(files, "Docs/a.txt")
	w.Expect(w.engine.Edit(t.Context(), w.repo, w.get("one"), engine.Push{Files: files})).NotTo(BeZero())
	w.ask("one", engine.Request{})
	w.Expect(w.describe("one").Findings).To(BeEmpty())
	w.Expect(w.approve("one")).To(Succeed())
	gittest.Clone(t, w.url)
}
