// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
)

const monorepoDirectory = "deploy/packages"

// newMonorepo has a long history of other files, other branches, and packages whose story only that history tells.
// The fixture's own cache has seen it all happen.
func newMonorepo(t testing.TB, serverConfig ...string) *fixture {
	f := newFixture(t)
	for _, setting := range serverConfig {
		f.bare.Git(append([]string{"config"}, strings.Fields(setting)...)...)
	}
	f.config.Directory = monorepoDirectory
	f = f.withCache(Options{})
	draft := f.apply(transition(f.create("app", "one", store.Draft), store.Draft, "edited", "edited again"))
	f.apply(transition(draft, store.Published))
	f.Expect(f.delete(f.create("app", "two", store.Published))).To(Succeed())
	f.create("db", "one", store.Published)
	f.apply(transition(f.create("db", "open", store.Draft), store.Proposed, "proposed"))

	var stream strings.Builder
	commit := func(ref, from, path, text string) {
		fmt.Fprintf(&stream, "commit %s\ncommitter A <a@example.com> 2 +0000\ndata 4\nWork\n%s"+
			"M 644 inline %s\ndata %d\n%s\n", ref, from, path, len(text), text)
	}
	commit(mainRef, "from "+mainRef+"^0\n", "deploy/README.md", "beside the packages")
	for i := range 2 * shortHistory {
		commit(mainRef, "", fmt.Sprintf("src/%d/main.go", i%10), fmt.Sprint("version ", i))
	}
	commit(headsPrefix+"feature", "from "+mainRef+"\n", monorepoDirectory+"/app/cm.yaml", "on a feature branch")
	commit(tagsPrefix+"src/v1", "from "+mainRef+"\n", "src/Kptfile", "outside the directory")
	f.bare.Pipe(stream.String(), "fast-import", "--quiet")
	f.refresh()
	return f
}

func (f *fixture) holds(object string) bool {
	return f.remote().current.Load().disk.Has(plumbing.NewHash(f.bare.Git("rev-parse", object)))
}

// onlyVersion0 is a server that does not pass the wish for a protocol version on to git.
func (f *fixture) onlyVersion0() {
	f.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		r.Header.Del("Git-Protocol")
		next.ServeHTTP(w, r)
	})
}

func TestAMonorepoGivesTheSameAnswersFromLess(t *testing.T) {
	for name, c := range map[string]struct {
		config   []string
		version0 bool
		filtered bool
	}{
		"filters, in version 2":      {filtered: true},
		"filters, in version 0":      {[]string{"uploadpack.allowAnySHA1InWant true"}, true, true},
		"filters, and no promise":    {version0: true, filtered: true},
		"filters, but not for trees": {config: []string{"uploadpackfilter.tree.allow false"}},
		"no filters":                 {config: []string{"uploadpack.allowFilter false"}},
	} {
		t.Run(name, func(t *testing.T) {
			seen := newMonorepo(t, c.config...)
			if c.version0 {
				seen.onlyVersion0()
			}
			f, ctx := seen.withCache(Options{}), t.Context()
			f.Expect(f.list()).To(Equal(seen.list()))
			f.Expect(f.get("app", mainBranch).PublishedBy).To(Equal("bob"), "its tag is gone")
			f.Expect(f.holds("feature")).To(BeFalse())
			f.Expect(f.holds("src/v1")).To(BeFalse())
			for _, other := range []string{"main:src", "main:src/0/main.go", "main:deploy/README.md", "main~50:"} {
				f.Expect(f.holds(other)).To(Equal(!c.filtered), other)
			}

			requests := f.server.Requests(repoName)
			for _, rev := range f.list().Revisions {
				f.Expect(f.read(rev)).To(Equal(seen.read(rev)))
			}
			f.Expect(f.server.Requests(repoName)).To(Equal(requests), "revisions are readable in an outage")

			first, open := f.get("app", "one"), f.get("db", "open")
			f.Expect(f.repo.Log(ctx, first)).To(And(HaveLen(4), Equal(must(seen.repo.Log(ctx, first))(f))))
			f.Expect(f.repo.History(ctx, open)).To(And(HaveLen(2), Equal(must(seen.repo.History(ctx, open))(f))))
			f.Expect(f.repo.OnBranch(ctx, "app")).To(HaveField("PublishedNumber", 2))
			edited := f.bare.Git("rev-parse", first.Commit+"^2^:"+monorepoDirectory+"/app")
			f.Expect(f.read(store.Revision{Key: first.Key, Tree: edited})).To(Equal(files("edited")))
			f.Expect(f.repo.Files(ctx, store.Revision{Key: first.Key, Tree: strings.Repeat("1", 40)})).Error().
				To(MatchError(store.ErrNotFound))
			elsewhere := store.Revision{Key: first.Key, Commit: f.bare.Git("rev-parse", "feature")}
			f.Expect(f.read(elsewhere)).To(Equal(files("on a feature branch")))

			f.Expect(f.create("app", "three", store.Published).Number).To(Equal(3))
			f.Expect(f.bare.Git("show", "main:src/9/main.go")).To(Equal("version 199"))
			seen.refresh()
			f.Expect(seen.read(seen.get("app", "three"))).To(Equal(files("appthree")))
			f.Expect(f.remote().current.Load().disk.Damaged()).To(BeFalse())
		})
	}
}

func TestAMonorepoAtTheRootGivesOnlyItsPackages(t *testing.T) {
	f := newMonorepo(t).with(func(c *store.Config) { c.Directory = "" }).withCache(Options{})
	f.Expect(f.read(f.get(monorepoDirectory+"/app", mainBranch))).To(Equal(files("apptwo")))
	f.Expect(f.holds("main:deploy/README.md")).To(BeFalse())
}

func TestASecondRepositoryWidensWhatIsFetched(t *testing.T) {
	first := newMonorepo(t).withCache(Options{})
	first.list()
	second := first.with(func(c *store.Config) { c.Name, c.Branch, c.Directory = "second", "feature", "" })
	first.Expect(second.create("new", "one", store.Published).Number).To(Equal(1))
	first.Expect(second.read(second.get("src", "v1"))).To(HaveKey(kptfile))
	first.Expect(second.read(second.get(monorepoDirectory+"/app", "feature"))).To(Equal(files("on a feature branch")))
}

func TestWhatCannotBeFetchedFailsAndIsNeverAShorterAnswer(t *testing.T) {
	seen := newMonorepo(t)
	// Without a tree in its annotation, only the old publish commit's own tree shows that this tag has moved.
	work := seen.clone()
	dir := monorepoDirectory + "/old"
	work.Commit(`kpt:{"package":"`+dir+`","workspaceName":"first","revision":"1"}`,
		map[string]string{dir + "/Kptfile": "approved"})
	work.Commit("By hand", map[string]string{dir + "/Kptfile": "not approved"})
	work.Push("HEAD:"+mainRef, "HEAD:"+tagsPrefix+dir+"/v1")

	f, ctx := seen.withCache(Options{}), t.Context()
	f.refresh()
	f.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("want ")) {
			http.Error(w, "down", http.StatusBadGateway)
			return
		}
		next.ServeHTTP(w, r)
	})
	f.Expect(f.repo.Revisions(ctx, "old")).Error().To(MatchError(ContainSubstring("502")))
	f.Expect(f.repo.Log(ctx, f.get("app", "one"))).Error().To(MatchError(ContainSubstring("502")))

	f.server.Intercept(repoName, nil)
	f.Expect(f.get("old", "first").MovedFrom).To(Equal(f.bare.Git("rev-parse", "main^:"+dir)))
}

func TestTheIndexIsCountedForAsLongAsItIsHeld(t *testing.T) {
	var counted int64
	f := newFixture(t).withCache(Options{Indexed: func(bytes int64) { counted += bytes }})
	f.create("app", "one", store.Published)
	f.Expect(counted).To(BeNumerically(">", 0))
	f.cache.Shutdown()
	f.Expect(counted).To(BeZero())
}
