// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/signing"
	"github.com/porch-operator/porch/test/harness/giteatest"
	"github.com/porch-operator/porch/test/harness/gittest"
)

var owner = store.Identity{Name: "Porch", Email: "owner@example.com"}

func (f *fixture) signedBy(sign store.Signer, err error) *fixture {
	f.Expect(err).NotTo(HaveOccurred())
	return f.with(func(c *store.Config) {
		c.CreateBranch, c.Committer = true, owner
		c.Signer = func(context.Context) (store.Signer, error) { return sign, nil }
	})
}

func (f *fixture) verify(key gittest.Key, args ...string) {
	f.t.Helper()
	f.bare.Git(slices.Concat(key.Verify, args)...)
}

func TestGitVerifiesEveryCommitAndTag(t *testing.T) {
	for name, kind := range map[string]struct {
		make func(t testing.TB, kind, email, password string) gittest.Key
		read func(key []byte, password string) (store.Signer, error)
	}{
		"ssh ed25519": {gittest.SSHKey, signing.SSH}, "ssh rsa": {gittest.SSHKey, signing.SSH},
		"ssh ecdsa":   {gittest.SSHKey, signing.SSH},
		"gpg ed25519": {gittest.OpenPGPKey, signing.OpenPGP}, "gpg rsa2048": {gittest.OpenPGPKey, signing.OpenPGP},
	} {
		t.Run(name, func(t *testing.T) {
			key := kind.make(t, strings.Fields(name)[1], owner.Email, "pass phrase")
			f := newEmptyFixture(t).signedBy(kind.read(key.Private, "pass phrase"))
			must(f.repo.EnsureBranch(t.Context()))(f)
			f.apply(transition(f.create("a", "w", store.Draft), store.Published, "édité"))
			f.Expect(f.delete(f.get("a", mainBranch))).To(Succeed())
			f.create("b", "w", store.Draft)

			hosted := f.with(func(c *store.Config) { c.ByPullRequest = true })
			merge := transition(hosted.create("c", "w", store.Proposed), store.Published)
			merge.Merged = merge.From.Commit
			f.bare.Git("update-ref", mainRef, merge.Merged)
			hosted.apply(merge)

			all := strings.Fields(f.bare.Git("rev-list", "--all"))
			f.Expect(all).To(HaveLen(7))
			f.verify(key, append([]string{"verify-commit"}, all...)...)
			f.verify(key, "verify-tag", "c/v1")
			f.Expect(strings.Split(f.bare.Git("log", "--all", "--format=%cn <%ce>"), "\n")).
				To(HaveEach("Porch <owner@example.com>"))
			f.Expect(f.withCache(Options{}).list()).To(Equal(f.list()))
		})
	}
}

func TestRepositoriesThatSharePushesKeepTheirOwnKeys(t *testing.T) {
	f, keys := newFixture(t), map[string]gittest.Key{}
	writes := make([]func() error, 0, 2)
	for _, name := range []string{"east", "west"} {
		keys[name] = gittest.SSHKey(t, "ed25519", owner.Email, "")
		own := f.with(func(c *store.Config) { c.Name, c.Directory = name, name })
		writes = append(writes, own.signedBy(signing.SSH(keys[name].Private, "")).applying(creation("a", "w",
			store.Published)))
	}
	f.Expect(f.inOneBatch(writes...)).To(HaveEach(Succeed()))
	f.Expect(f.pushes()).To(Equal(1))
	for name, key := range keys {
		f.verify(key, "verify-commit", name+"/a/v1", name+"/a/v1^2")
	}
}

func TestNothingIsWrittenWithoutTheKey(t *testing.T) {
	var told int
	f := newFixture(t).with(func(c *store.Config) {
		c.Signer = func(context.Context) (store.Signer, error) { return nil, store.ErrAuth }
		c.WriteRefused = func(context.Context) { told++ }
	})
	f.Expect(f.try(creation("a", "w", store.Draft))).To(MatchError(store.ErrAuth))
	f.Expect([]int{f.pushes(), told}).To(Equal([]int{0, 1}))
}

// checkSignedBranch is part of TestGitea, which has the server.
func checkSignedBranch(t *testing.T, g *giteatest.Server, creds store.Credentials) {
	key := gittest.OpenPGPKey(t, "ed25519", owner.Email, "")
	f := openWith(t, "https://"+g.HTTPSAddr+"/owner/signed.git", creds)
	f.Expect(g.Create("signed")).Error().NotTo(HaveOccurred())
	f.Expect(g.Call(http.MethodPost, "user/gpg_keys", fmt.Sprintf(`{"armored_public_key":%q}`, key.Public))).
		To(Succeed())
	signed := f.signedBy(signing.OpenPGP(key.Private, ""))
	must(signed.repo.EnsureBranch(t.Context()))(f)
	f.Expect(g.Call(http.MethodPost, "repos/owner/signed/branch_protections",
		`{"rule_name":"main","enable_push":true,"require_signed_commits":true}`)).To(Succeed())

	f.Expect(f.try(creation("a", "w", store.Published))).To(MatchError(ContainSubstring("unverified commit")))
	signed.apply(transition(signed.create("a", "w", store.Proposed), store.Published))
	f.Expect(signed.repo.CheckWrite(t.Context())).To(Succeed())
}
