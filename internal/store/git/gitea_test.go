// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/gomega"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
	"github.com/porch-operator/porch/test/harness/giteatest"
)

func openWith(t *testing.T, url string, creds store.Credentials) *fixture {
	return (&fixture{WithT: NewWithT(t), t: t, config: store.Config{
		Branch: mainBranch, CreateBranch: true,
		Remote: store.Remote{URL: url, Credentials: func(context.Context) (store.Credentials, error) {
			return creds, nil
		}},
	}}).withCache(Options{})
}

func TestGitea(t *testing.T) {
	g := giteatest.Start(t)
	stranger, strangerFile := giteatest.NewSSHKey(NewWithT(t))
	password := func(password string) store.Credentials {
		return store.Credentials{Username: giteatest.User, Password: password, CA: g.CA}
	}
	key := func(identity []byte) store.Credentials {
		return store.Credentials{Identity: identity, KnownHosts: g.KnownHosts}
	}
	for name, c := range map[string]struct {
		base        string
		good, wrong store.Credentials
	}{
		"https": {"https://" + g.HTTPSAddr, password(giteatest.Password), password("wrong")},
		"ssh":   {"ssh://git@" + g.SSHAddr, key(g.Identity), key(strangerFile)},
	} {
		t.Run(name, func(t *testing.T) {
			url := c.base + "/owner/" + name + ".git"
			f := openWith(t, url, c.good)
			f.Expect(g.Create(name)).Error().NotTo(HaveOccurred())
			f.Expect(openWith(t, url, c.wrong).repo.Refresh(t.Context())).To(MatchError(store.ErrAuth))
			checkLifecycle(g, f, "repos/owner/"+name)
			checkFiltered(f)
		})
	}
	t.Run("signed branch", func(t *testing.T) { checkSignedBranch(t, g, password(giteatest.Password)) })
	t.Run("read-only key", func(t *testing.T) {
		public, private := giteatest.NewSSHKey(NewWithT(t))
		var told int
		f := openWith(t, "ssh://git@"+g.SSHAddr+"/owner/ssh.git", key(private)).
			with(func(c *store.Config) { c.WriteRefused = func(context.Context) { told++ } })
		f.Expect(g.Call(http.MethodPost, "repos/owner/ssh/keys",
			fmt.Sprintf(`{"title":"reader","read_only":true,"key":%q}`, ssh.MarshalAuthorizedKey(public)))).
			To(Succeed())
		f.refresh()
		f.Expect(f.try(creation("c", "w", store.Draft))).NotTo(Succeed())
		f.Expect(told).To(Equal(1))
		f.Expect(f.repo.CheckWrite(t.Context())).To(MatchError(ContainSubstring("the Git server said")))
		f.Expect(openWith(t, f.config.Remote.URL, key(g.Identity)).repo.CheckWrite(t.Context())).To(Succeed())
	})
	t.Run("wrong host key", func(t *testing.T) {
		f := openWith(t, "ssh://git@"+g.SSHAddr+"/owner/ssh.git",
			store.Credentials{Identity: g.Identity, KnownHosts: []byte(knownhosts.Line([]string{g.SSHAddr}, stranger))})
		f.Expect(f.repo.Refresh(t.Context())).To(MatchError(ContainSubstring("is not the one in known_hosts")))
	})
}

func checkLifecycle(g *giteatest.Server, f *fixture, api string) {
	must(f.repo.EnsureBranch(f.t.Context()))(f)
	other := f.withCache(Options{})
	other.refresh()
	proposed := f.apply(transition(f.create("a", "w", store.Draft), store.Proposed, "edited"))

	f.Expect(g.Call(http.MethodPost, api+"/branch_protections", `{"rule_name":"main","enable_push":false}`)).
		To(Succeed())
	f.Expect(f.try(transition(proposed, store.Published))).
		To(And(MatchError(store.ErrRefused), MatchError(ContainSubstring("protected branch"))))
	f.Expect(f.get("a", "w")).To(Equal(proposed))
	f.Expect(g.Call(http.MethodDelete, api+"/branch_protections/main", "")).To(Succeed())

	published := f.apply(transition(proposed, store.Published))
	f.Expect(g.Call(http.MethodGet, api+"/git/refs/tags/a/v1", "")).To(Succeed())
	f.Expect(together(10, func(i int) error { return f.try(creation("b", fmt.Sprint("w", i), store.Published)) })).
		To(Succeed())
	other.refresh()
	f.Expect(other.list().Revisions).To(And(HaveLen(13), Equal(f.list().Revisions)))

	fetched, commit, err := f.cache.Fetch(f.t.Context(), f.config.Remote, "a", "v1")
	f.Expect(fetched, err).To(Equal(files("edited")))
	f.Expect(commit).To(Equal(published.Commit))

	f.Expect(other.delete(other.apply(transition(published, store.DeletionProposed)))).To(Succeed())
	f.Expect(g.Call(http.MethodGet, api+"/git/refs/tags/a/v1", "")).To(MatchError(ContainSubstring("404")))
}

func checkFiltered(f *fixture) {
	f = f.with(func(c *store.Config) { c.Directory = "deploy" })
	published := f.create("app", "one", store.Published)
	fresh := f.withCache(Options{})
	f.Expect(fresh.read(fresh.get("app", "one"))).To(Equal(f.read(published)))
	disk := fresh.remote().current.Load().disk
	root := must(rootOf(disk, plumbing.NewHash(published.Commit)))(f)
	beside := must(objects.ReadTree(disk, root))(f).Find("b").Dir()
	f.Expect([]bool{beside.IsZero(), disk.Has(beside)}).To(HaveEach(BeFalse()))
}
