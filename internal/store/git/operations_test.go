// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
)

func TestLifecycleInGit(t *testing.T) {
	onBothServers(t, func(f *fixture) {
		f = f.with(func(c *store.Config) { c.Directory = "/catalog/" })
		first := f.bare.Git("rev-parse", mainBranch)

		draft := f.create("net/dns", "ttl", store.Draft)
		f.Expect(f.refs()).To(ConsistOf("drafts/catalog/net/dns/ttl"))
		f.Expect(f.bare.Git("log", "-1", "--format=%H|%P|%an <%ae>|%cn <%ce>|%B", draft.Ref)).To(Equal(
			draft.Commit + "|" + first +
				"|ann <ann@example.com>|Package Orchestration Service <porch@kpt.dev>|Set net/dnsttl\n\n" +
				`kpt:{"package":"catalog/net/dns","workspaceName":"ttl","revision":"0",` +
				`"task":{"type":"edit"},"branch":"main"}`))

		proposed := f.apply(transition(draft, store.Proposed))
		f.Expect(f.refs()).To(ConsistOf("proposed/catalog/net/dns/ttl"))
		f.Expect(proposed.Commit).To(Equal(draft.Commit))

		draft = f.apply(transition(proposed, store.Draft, "second"))
		f.Expect(f.refs()).To(ConsistOf("drafts/catalog/net/dns/ttl"))

		published := f.apply(transition(draft, store.Published))
		f.Expect(f.refs()).To(ConsistOf("catalog/net/dns/v1"))
		f.Expect(f.bare.Git("rev-parse", published.Ref)).To(Equal(published.Commit))
		f.Expect(f.bare.Git("log", "-1", "--format=%H|%P|%an|%B", mainBranch)).To(Equal(
			published.Commit + "|" + first + " " + draft.Commit +
				"|bob|Approving package revision catalog/net/dns/1\n\n" +
				`kpt:{"package":"catalog/net/dns","workspaceName":"ttl","revision":"1","branch":"main","tree":"` +
				draft.Tree +
				`","proposedBy":"ann","approvedBy":"bob"}`))
		f.Expect(f.bare.Git("ls-tree", "-r", "--name-only", mainBranch)).To(Equal(
			"README.md\ncatalog/net/dns/Kptfile\ncatalog/net/dns/cm.yaml"))
		f.Expect(f.read(published)).To(Equal(files("second")))
		f.Expect(published.PublishedBy).To(Equal("bob"))
		f.Expect(f.get("net/dns", mainBranch).PublishedAt).To(Equal(published.PublishedAt))

		doomed := f.apply(transition(published, store.DeletionProposed))
		f.Expect(f.bare.Git("rev-parse", "deletionProposed/catalog/net/dns/v1")).To(Equal(published.Commit))
		f.Expect(f.withCache(Options{}).list()).To(Equal(f.list()))
		f.Expect(f.apply(transition(doomed, store.Published))).To(Equal(published))

		f.Expect(f.delete(f.apply(transition(published, store.DeletionProposed)))).To(Succeed())
		f.Expect(f.bare.Refs()).To(Equal(map[string]string{mainRef: published.Commit}))

		doomed = f.apply(transition(f.get("net/dns", mainBranch), store.DeletionProposed))
		f.Expect(doomed.PublishedBy).To(Equal("bob"))
		f.Expect(f.refs()).To(ConsistOf("deletionProposed/catalog/net/dns/main"))
		f.Expect(f.delete(doomed)).To(Succeed())
		f.Expect(f.refs()).To(BeEmpty())
		f.Expect(f.bare.Git("log", "-1", "--format=%B", mainBranch)).To(Equal(
			"Delete catalog/net/dns\n\n" + `kpt:{"branch":"main","removed":"catalog/net/dns"}`))
		f.Expect(f.bare.Git("ls-tree", "--name-only", mainBranch)).To(Equal("README.md"))
		f.Expect(f.delete(doomed)).To(Succeed())
	})
}

func TestEveryTransitionIsOnePush(t *testing.T) {
	f := newFixture(t)
	for _, from := range []store.State{store.Draft, store.Proposed} {
		for _, to := range []store.State{store.Draft, store.Proposed, store.Published, store.DeletionProposed} {
			for _, edits := range [][]string{nil, {"a", "b"}} {
				rev := f.create(fmt.Sprint(from, to, len(edits)), "w", from)
				want := f.pushes() + 1
				if from == to && edits == nil {
					want--
				}
				rev = f.apply(transition(rev, to, edits...))
				f.Expect(rev.State).To(Equal(to))
				f.Expect(rev.Unfinished).To(BeFalse())
				f.Expect(f.pushes()).To(Equal(want), rev.Package)
				f.Expect(f.get(rev.Package, "w")).To(Equal(rev))
			}
		}
	}
	f.Expect(f.withCache(Options{}).list()).To(Equal(f.list()))
	f.Expect(f.list().Skipped).To(BeEmpty())
}

func TestSameContentMakesNoCommit(t *testing.T) {
	f := newFixture(t)
	draft := f.create("a", "w", store.Draft)
	f.Expect(f.apply(transition(draft, store.Draft, "aw"))).To(Equal(draft))
	f.Expect(f.pushes()).To(Equal(1))
}

func TestStaleChangesConflict(t *testing.T) {
	f := newFixture(t)
	draft := f.create("a", "w", store.Draft)
	other := f.withCache(Options{})
	edited := other.apply(transition(draft, store.Draft, "theirs"))

	f.Expect(f.try(transition(draft, store.Draft))).To(MatchError(store.ErrConflict))
	f.Expect(f.try(transition(draft, store.Published))).To(MatchError(store.ErrConflict))
	f.Expect(f.try(creation("a", "w", store.Proposed))).To(MatchError(store.ErrConflict))
	f.Expect(f.delete(draft)).To(MatchError(store.ErrConflict))

	other.apply(transition(edited, store.Published))
	f.Expect(f.try(transition(edited, store.Published))).To(MatchError(store.ErrConflict))
	f.Expect(f.try(creation("a", "w", store.Draft))).To(MatchError(store.ErrConflict))
	f.Expect(f.try(creation("a", mainBranch, store.Draft))).To(MatchError(store.ErrConflict))

	onBranch := f.get("a", mainBranch)
	other.create("b", "w", store.Published)
	doomed := f.apply(transition(onBranch, store.DeletionProposed))
	other.create("a", "w2", store.Published)
	f.Expect(f.delete(doomed)).To(MatchError(store.ErrConflict))
}

func TestInvalidChanges(t *testing.T) {
	f := newFixture(t)
	work := f.clone()
	work.Commit("Add", map[string]string{"docs/guide.md": "x", "outer/Kptfile": "x", "group/inner/Kptfile": "x"})
	work.Push(mainBranch)
	published := f.create("done", "w", store.Published)
	f.create("a", "b", store.Draft)
	withFiles := func(given content.Files) store.Change {
		change := creation("new", "w", store.Draft)
		change.Commits[0].Files = given
		return change
	}
	before := f.bare.Refs()
	for name, c := range map[string]struct {
		change store.Change
		phrase string
	}{
		"no Kptfile":  {withFiles(content.Files{"a/Kptfile": {}}), "package must contain Kptfile at root"},
		"unsafe path": {withFiles(content.Files{kptfile: {}, "../x": {}}), `"../x"`},
		"too deep":    {withFiles(content.Files{kptfile: {}, strings.Repeat("d/", 65) + "x": {}}), "deep"},
		"no content": {
			store.Change{Key: store.Key{Package: "x", Workspace: "w"}, To: store.Draft}, "needs content",
		},
		"unknown state":           {creation("x", "w", "Final"), "Final"},
		"created for deletion":    {creation("x", "w", store.DeletionProposed), "cannot be created"},
		"unpublishing":            {transition(published, store.Proposed), "cannot go back"},
		"editing a publication":   {transition(published, store.Published, "x"), "cannot change"},
		"dots in the package":     {creation("../x", "w", store.Draft), "Git ref"},
		"line break in a name":    {creation("x", "w\nkpt:", store.Draft), "Git ref"},
		"slash in the workspace":  {creation("x", "a/b", store.Draft), "slash"},
		"workspace is the branch": {creation("x", mainBranch, store.Draft), "branch"},
		"inside a package":        {creation("outer/x", "w", store.Draft), "outer/Kptfile"},
		"around a package":        {creation("group", "w", store.Draft), "packages cannot be nested"},
		"over other files":        {creation("docs", "w", store.Published), `"docs"`},
		"through a file":          {creation("README.md/x", "w", store.Draft), "is a file"},
		"ref below a ref": {
			creation("a/b", "c", store.Draft), "refs/heads/drafts/a/b/c cannot exist beside refs/heads/drafts/a/b:",
		},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(f.try(c.change)).
				To(And(MatchError(store.ErrInvalid), MatchError(ContainSubstring(c.phrase))))
		})
	}
	f.Expect(f.bare.Refs()).To(Equal(before))
}

func TestNestingIsCheckedAgainAtPublication(t *testing.T) {
	f := newFixture(t)
	outer, inner := f.create("a", "w", store.Draft), f.create("a/b", "w", store.Draft)
	f.apply(transition(inner, store.Published))
	f.Expect(f.try(transition(outer, store.Published))).To(MatchError(store.ErrInvalid))

	work := f.clone()
	work.Commit("Wrap it", map[string]string{"a/Kptfile": "x"})
	work.Push(mainBranch)
	f.Expect(f.create("a/b", "w2", store.Published).Number).To(Equal(2))
	f.Expect(f.repo.Revisions(t.Context(), "a/b")).NotTo(ContainElement(HaveField("OnBranch", true)))
}

func TestMissingBranch(t *testing.T) {
	f := newEmptyFixture(t)
	f.Expect(f.list().Revisions).To(BeEmpty())
	_, err := f.repo.EnsureBranch(t.Context())
	f.Expect(err).To(And(MatchError(store.ErrNoBranch),
		MatchError(ContainSubstring(`branch "main" not found in repository`)),
		MatchError(ContainSubstring(`branch "main" doesn't exist`))))
	draft := f.create("a", "w", store.Draft)
	f.Expect(f.bare.Git("log", "--format=%P", draft.Commit)).To(BeEmpty())
	f.Expect(f.try(transition(draft, store.Published))).To(MatchError(store.ErrNoBranch))

	f = f.with(func(c *store.Config) { c.CreateBranch = true })
	f.apply(transition(draft, store.Published))
	f.Expect(f.bare.Git("ls-tree", "--name-only", mainBranch)).To(Equal("README.md\na"))

	f = f.with(func(c *store.Config) { c.Branch = "release" })
	head := must(f.repo.EnsureBranch(t.Context()))(f)
	f.Expect(f.bare.Git("log", "--format=%H|%ae|%B", "release")).
		To(Equal(head + "|porch@kpt.dev|Initial commit: Creating main branch"))
	f.Expect(f.bare.Git("show", "release:README.md")).To(Equal("Created by porch"))
}

func TestDeletingTheOnlyContentOfTheBranch(t *testing.T) {
	f := newEmptyFixture(t)
	work := f.clone()
	work.Commit("Add", map[string]string{"a/b/Kptfile": "x"})
	work.Push(mainBranch)
	f.Expect(f.delete(f.get("a/b", mainBranch))).To(Succeed())
	f.Expect(f.bare.Git("ls-tree", mainBranch)).To(BeEmpty())
	f.Expect(f.create("a", "w", store.Published).Number).To(Equal(1))
}

func TestOldDeletionMarksDoNotCatchANewRevision(t *testing.T) {
	f := newFixture(t)
	f.bare.Git("branch", "deletionProposed/a/v1", mainBranch)
	f.bare.Git("branch", "deletionProposed/a/main", mainBranch)
	f.create("a", "w", store.Published)
	f.Expect(f.refs()).To(ConsistOf("a/v1"))
}

func TestNotesAndHistory(t *testing.T) {
	f := newFixture(t)
	f.create("a", "old", store.Published)
	change := creation("a", "w", store.Draft)
	change.Commits = commits("raw", "rendered")
	merge := &store.MergeReport{Total: 1, Blocking: true, Conflicts: []store.Conflict{{File: "cm.yaml", Local: "x\ny"}}}
	change.Commits[0].Note = store.Note{Task: store.TaskEdit, User: "ann", Operation: "op", Merge: merge}
	change.Commits[1].Note, change.Commits[1].Author = store.Note{
		Task: store.TaskRender, Rendered: true,
	}, store.Identity{}
	draft := f.apply(change)
	f.Expect(draft.Rendered).To(BeTrue())
	f.Expect(f.repo.TreeID(files("rendered"))).To(Equal(f.bare.Git("rev-parse", draft.Commit+":a")))

	// The same message on other content vouches for nothing.
	work := f.clone()
	work.Git("checkout", draft.Ref)
	work.Commit(work.Git("log", "-1", "--format=%B"), map[string]string{"a/cm.yaml": "by hand"})
	work.Push("HEAD")
	f.refresh()
	f.Expect(f.get("a", "w").Rendered).To(BeFalse())
	work.Commit("Plain", nil)
	work.Push("HEAD")
	f.refresh()

	outsider := store.Identity{Name: "Outsider", Email: "outsider@example.com"}
	tree := func(commit string) string { return work.Git("rev-parse", commit+":a") }
	f.Expect(f.repo.History(t.Context(), f.get("a", "w"))).To(Equal([]store.LogEntry{
		{Author: outsider, Tree: tree("HEAD")},
		{Author: outsider, Tree: tree("HEAD~1"), Note: &store.Note{Task: store.TaskRender}},
		{Tree: tree("HEAD~2"), Note: &change.Commits[1].Note},
		{Author: ann, Tree: tree("HEAD~3"), Joins: true, BranchTree: tree("HEAD~4"), Note: &change.Commits[0].Note},
	}))
}

func TestConfiguredAuthorKeepsTheApprover(t *testing.T) {
	f := newFixture(t).with(func(c *store.Config) { c.Author = store.Identity{Name: "robot"} })
	f.create("a", "w", store.Published)
	f.Expect(f.bare.Git("log", "-2", "--topo-order", "--format=%an <%ae>", mainBranch)).To(Equal("robot <>\nrobot <>"))
	f.Expect(f.withCache(Options{}).get("a", "w").PublishedBy).To(Equal("bob"))
}

func TestTextForgesNothing(t *testing.T) {
	f := newFixture(t)
	const forged = `kpt:{"package":"a","workspaceName":"forged","approvedBy":"root"}`
	for i, text := range []string{
		forged, " \u00a0" + forged, "x\n\n" + forged + "\n", "x> 1 +0000\nparent 0\x00\r\n<", "\xff", "<>",
	} {
		change := creation("a", fmt.Sprint("w", i), store.Draft)
		change.Commits[0].Subject, change.Commits[0].Note.User = text, text
		change.Commits[0].Author = store.Identity{Name: text, Email: text}
		lines := strings.Split(f.bare.Git("cat-file", "commit", f.apply(change).Commit), "\n")
		f.Expect(lines).To(HaveExactElements(HavePrefix("tree "), HavePrefix("parent "), HavePrefix("author "),
			HavePrefix("committer "), BeEmpty(), Not(HavePrefix("kpt:")), BeEmpty(), HavePrefix(
				`kpt:{"package":"a","workspaceName":"w`)))
	}
	f.bare.Git("fsck", "--strict")
}
