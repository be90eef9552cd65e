// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
)

func TestDiscovery(t *testing.T) {
	f := newFixture(t)
	work := f.clone()
	work.Commit("Add", map[string]string{
		"a/Kptfile": "x", "a/sub/Kptfile": "x", "net/dns/Kptfile": "x", "tool/main.go": "x",
	})
	for _, tag := range []string{"v0.3.0", "tool/v1.2.3", "a/v1", "a/stable", "a/main", "a/sub/4"} {
		work.Git("tag", tag)
	}
	work.Git("tag", "a/blob", "HEAD:a/Kptfile")
	work.Git("tag", "a/v9", "HEAD~")
	work.Commit("Approve\n\nkpt:{broken\nkpt:"+`{"package":"a","workspaceName":"early"}`+"\r\n  kpt:"+
		`{"package":"a","workspaceName":"w","task":{"type":"init","init":{"description":"d"}},"new":1}`, nil)
	work.Git("tag", "--annotate", "--message", "Release", "a/v2")
	work.Git("tag", "a/v10")
	work.Commit("More", nil)
	work.Push("--tags", mainBranch)
	for _, branch := range []string{
		"feature", "drafts/x", "drafts/tool/w", "drafts/a/main", "drafts/a/w", "drafts/a/new", "proposed/net/dns/w",
		"deletionProposed/a/v1", "deletionProposed/a/stable", "deletionProposed/gone/v1",
	} {
		f.bare.Git("branch", branch, mainBranch)
	}

	f.Expect(f.summary()).To(ConsistOf(
		"a v1 1 DeletionProposed", "a w 2 Published", "a stable -1 DeletionProposed", "a new 0 Draft",
		"a main -1 Published",
		"a/sub 4 4 Published", "net/dns w 0 Proposed", "net/dns main -1 Published"))
	f.Expect(f.list().Skipped).To(Equal([]store.Skipped{
		{Ref: "drafts/x", Reason: "its name has no package"},
		{Ref: "a/v10", Reason: `a/v2 already has the workspace "w"`},
		{Ref: "a/main", Reason: `its workspace "main" is the name of the repository's branch`},
		{Ref: "drafts/a/main", Reason: `its workspace "main" is the name of the repository's branch`},
		{Ref: "drafts/a/w", Reason: `a/v2 already has the workspace "w"`},
		{Ref: "drafts/tool/w", Reason: "its commit has no tool/Kptfile"},
	}))
	f.Expect(f.get("a", "w").Commit).To(Equal(f.bare.Git("rev-parse", "a/v2^{}")))
	f.Expect(f.get("a", mainBranch).PublishedBy).To(Equal("outsider@example.com"))
	f.Expect(f.get("net/dns", mainBranch).PublishedBy).To(BeEmpty())
	f.Expect(f.pushes()).To(BeNumerically("<=", 2), "only the test pushes")

	f.Expect(f.create("a", "next", store.Published).Number).To(Equal(11))
	f.Expect(f.try(creation("tool", "w", store.Draft))).To(MatchError(store.ErrInvalid))
	f.Expect(f.delete(f.get("a", "w"))).To(Succeed())
	f.Expect(f.refs()).To(ContainElement("drafts/a/w"), "a draft with work of its own is no leftover")
}

func TestLeftovers(t *testing.T) {
	f := newFixture(t)
	proposed := f.create("a", "w", store.Proposed)
	f.bare.Git("branch", "drafts/a/w", proposed.Commit)
	f.refresh()
	f.Expect(f.get("a", "w")).To(And(HaveField("State", store.Proposed), HaveField("Unfinished", true)))

	published := f.apply(transition(f.apply(transition(proposed, store.Draft)), store.Published))
	f.bare.Git("branch", "proposed/a/w", proposed.Commit)
	f.refresh()
	f.Expect(f.get("a", "w")).To(And(HaveField("State", store.Published), HaveField("Unfinished", true)))
	f.Expect(f.list().Skipped).To(BeEmpty())
	f.Expect(f.delete(published)).To(Succeed())
	f.Expect(f.refs()).To(BeEmpty())
}

func TestDirectoriesShareARemote(t *testing.T) {
	f := newFixture(t)
	in := func(dir string) *fixture {
		return f.with(func(c *store.Config) { c.Name, c.Directory = dir, "sites/"+dir })
	}
	east, eastern := in("east"), in("eastern")
	east.create("web", "w", store.Published)
	eastern.create("dns", "w", store.Draft)
	requests := f.server.Requests(repoName)
	f.Expect(east.summary()).To(ConsistOf("web w 1 Published", "web main -1 Published"))
	f.Expect(eastern.summary()).To(ConsistOf("dns w 0 Draft"))
	f.Expect(east.repo.Revisions(t.Context(), "../eastern/dns")).To(BeEmpty())
	f.Expect(f.server.Requests(repoName)).To(Equal(requests))
	f.Expect(in("west").summary()).To(BeEmpty())
	f.Expect(f.server.Requests(repoName)).To(Equal(requests+1), "a new directory costs a listing, and no download")
}

func TestSubscribers(t *testing.T) {
	f := newFixture(t)
	f.withCache(Options{}).create("a", "w", store.Published)
	var mu sync.Mutex
	var events []string
	f.cache.Subscribe(func(id store.ID, keys []store.Key) {
		mu.Lock()
		defer mu.Unlock()
		for _, key := range keys {
			events = append(events, id.Name+" "+key.Package+" "+key.Workspace)
		}
	})
	heard := func() (got []string) {
		f.refresh()
		mu.Lock()
		defer mu.Unlock()
		got, events = events, nil
		return got
	}
	f.with(func(c *store.Config) { c.Name, c.Directory = "net", "net" })
	f.Expect(heard()).To(BeEmpty())

	dns := f.create("net/dns", "w", store.Published)
	f.Expect(heard()).To(ConsistOf("blueprints net/dns w", "blueprints net/dns main", "net dns w", "net dns main"))
	f.cache.Close(store.ID{Namespace: f.config.Namespace, Name: "net"})

	work := f.clone()
	work.Commit("Edit", map[string]string{"a/cm.yaml": "outside", "notes.md": "x"})
	work.Push(mainBranch, "main:refs/tags/v1.0.0")
	f.Expect(heard()).To(ConsistOf("blueprints a main"))

	f.bare.Git("tag", "--force", "a/v1", mainBranch)
	f.Expect(heard()).To(ConsistOf("blueprints a w"))
	f.Expect(f.read(f.get("a", "w"))).To(Equal(files("outside")))

	f.apply(transition(dns, store.DeletionProposed))
	f.Expect(heard()).To(ConsistOf("blueprints net/dns w"))

	work.Commit("Wrap", map[string]string{"net/Kptfile": "x"})
	work.Push(mainBranch)
	f.Expect(heard()).To(ConsistOf("blueprints net main", "blueprints net/dns main"))
	f.Expect(heard()).To(BeEmpty())
}

func TestRewoundBranch(t *testing.T) {
	f := newFixture(t)
	first := f.create("a", "w1", store.Published)
	change := creation("a", "w2", store.Published)
	change.Approval.ApprovedBy = "cyd"
	second := f.apply(change)
	f.Expect(f.get("a", mainBranch).PublishedBy).To(Equal("cyd"))

	f.bare.Git("update-ref", mainRef, first.Commit)
	f.refresh()
	f.Expect(f.get("a", mainBranch).PublishedBy).To(Equal("bob"))
	f.Expect(f.read(store.Revision{Key: second.Key, Commit: second.Commit})).To(Equal(files("aw2")))
}

func TestFilesRoundTrip(t *testing.T) {
	f := newFixture(t)
	// Other packages keep their entries, even with a submodule or a mode that Git no longer writes.
	blob := f.bare.Git("rev-parse", "main:README.md")
	other := f.bare.Pipe("100664 blob "+blob+"\ta.b\n160000 commit "+strings.Repeat("1", 40)+"\ta0\n", "mktree")
	f.bare.Git("update-ref", mainRef, f.bare.Git("commit-tree", "-m", "Odd", other))
	f.bare.Git("config", "receive.fsckObjects", "false")
	want := content.Files{
		kptfile: {Data: []byte("\ufeffkind: Kptfile\r\n")}, "empty": {Data: []byte{}}, "x.png": {
			Data: []byte{0x89, 0, 0xff},
		},
		"x/run.sh": {Data: []byte("#!/bin/sh"), Mode: content.Executable}, "x0": {
			Data: []byte("../../etc"), Mode: content.Symlink,
		},
		"x/ü n\ni": {Data: []byte("name")},
	}
	change := creation("a", "w", store.Published)
	change.Commits[0].Files = want
	rev := f.apply(change)

	f.Expect(f.withCache(Options{}).read(rev)).To(Equal(want))
	f.Expect(f.bare.Git("ls-tree", "-r", "--format=%(objectmode) %(path)", mainBranch)).To(And(
		ContainSubstring("100755 a/x/run.sh"), ContainSubstring("120000 a/x0"), ContainSubstring("160000 a0")))
	f.Expect(f.bare.Git("cat-file", "tree", mainBranch)).To(HavePrefix("100664 a.b\x00"))
	f.bare.Git("fsck")
}

func TestUnreadablePackagesFailAlone(t *testing.T) {
	f := newFixture(t).withCache(Options{Limits: content.Limits{Bytes: 1000, Files: 3}})
	tree := func(entries ...string) string { return f.bare.Pipe(strings.Join(entries, "\n")+"\n", "mktree") }
	file := func(name, text string) string {
		return "100644 blob " + f.bare.Pipe(text, "hash-object", "-w", "--stdin") + "\t" + name
	}
	pkg := func(name string, entries ...string) string {
		return "040000 tree " + tree(append(entries, file(kptfile, ""))...) + "\t" + name
	}
	bomb := f.bare.Pipe("", "mktree")
	for range 30 {
		bomb = tree("040000 tree "+bomb+"\ta", "040000 tree "+bomb+"\tb")
	}
	f.bare.Git("update-ref", mainRef, f.bare.Git("commit-tree", "-m", "Odd", tree(
		pkg("good"), pkg("large", file("big.bin", strings.Repeat("x", 1001))), pkg("many", file("a", ""),
			file("b", ""), file("c", "")),
		pkg("linked", "160000 commit "+strings.Repeat("1", 40)+"\tlib"), pkg("unsafe", file(".GIT", "")),
		pkg("bomb", "040000 tree "+bomb+"\tx"),
	)))

	f.Expect(f.read(f.get("good", mainBranch))).To(HaveKey(kptfile))
	for name, c := range map[string]struct {
		kind   error
		phrase string
	}{
		"large": {content.ErrTooLarge, "big.bin"}, "many": {content.ErrTooLarge, "3 files"},
		"linked": {content.ErrInvalidPath, "submodule"}, "unsafe": {content.ErrInvalidPath, ".GIT"},
		"bomb": {content.ErrTooLarge, "directories"},
	} {
		_, err := f.repo.Files(t.Context(), f.get(name, mainBranch))
		f.Expect(err).To(And(MatchError(c.kind), MatchError(ContainSubstring(c.phrase))), name)
	}
	f.Expect(f.try(transition(f.create("new", "w", store.Draft), store.Draft, strings.Repeat("x", 1001)))).
		To(And(MatchError(store.ErrInvalid), MatchError(content.ErrTooLarge)))
}

func TestDeltasOfEverySize(t *testing.T) {
	for name, size := range map[string]int{"in memory": 100 << 10, "through files": 9 << 20} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t).withCache(Options{MemoryBytes: 1})
			noise := make([]byte, size)
			_, _ = rand.Read(noise)
			version := func(i int) string { return string(noise[i*1000:]) + fmt.Sprint(i) + string(noise[:i*500]) }
			work := f.clone()
			for i := 1; i <= 3; i++ {
				work.Commit("Edit", map[string]string{"a/Kptfile": "x", "a/data": version(i)})
				work.Git("tag", fmt.Sprint("a/v", i))
			}
			work.Push("--tags")
			for i := 1; i <= 3; i++ {
				data := f.read(f.get("a", fmt.Sprint("v", i)))["data"].Data
				f.Expect(sha256.Sum256(data)).To(Equal(sha256.Sum256([]byte(version(i)))))
			}
			f.Expect(filepath.Glob(filepath.Join(f.cache.root, "*", "spill-*"))).To(BeEmpty())
		})
	}
}

func TestDamagedCacheHeals(t *testing.T) {
	overwrite := func(root string) error {
		names, err := filepath.Glob(filepath.Join(root, "*", "*"))
		for i := 0; i < len(names) && err == nil; i++ {
			err = os.WriteFile(names[i], []byte("noise"), 0o600)
		}
		return err
	}
	for name, damage := range map[string]func(string) error{"wiped": os.RemoveAll, "corrupt": overwrite} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t).withCache(Options{MemoryBytes: 1})
			change := creation("a", "w", store.Draft)
			for i := range 200 {
				change.Commits[0].Files[fmt.Sprint(i)] = content.File{Data: fmt.Append(nil, i)}
			}
			draft := f.apply(change)

			f.Expect(damage(f.cache.root)).To(Succeed())
			f.Expect(f.read(draft)).To(Equal(change.Commits[0].Files))
			f.Expect(damage(f.cache.root)).To(Succeed())
			f.apply(transition(draft, store.Published))
			f.Expect(damage(f.cache.root)).To(Succeed())
			f.Expect(f.summary()).To(ConsistOf("a w 1 Published", "a main -1 Published"))
			f.Expect(os.ReadDir(f.cache.root)).To(HaveLen(1))
		})
	}
}
