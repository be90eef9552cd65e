// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/porch-operator/porch/internal/store"
)

func TestOnlyARegisteredRemoteIsFetchedFromAnUnlistedHost(t *testing.T) {
	var options Options
	NewWithT(t).Expect(options.CloneHosts.Set("git.example")).To(Succeed())
	f := newFixture(t).withCache(options)
	f.create("a", "w", store.Published)

	_, key, err := ed25519.GenerateKey(nil)
	f.Expect(err).NotTo(HaveOccurred())
	block, err := ssh.MarshalPrivateKey(key, "")
	f.Expect(err).NotTo(HaveOccurred())
	public, err := ssh.NewPublicKey(key.Public())
	f.Expect(err).NotTo(HaveOccurred())
	known := []byte(knownhosts.Line([]string{"git.example"}, public))
	bySSH := store.Remote{URL: strings.Replace(f.config.Remote.URL, "http", "ssh", 1)}
	bySSH.Credentials = func(context.Context) (store.Credentials, error) {
		return store.Credentials{Identity: pem.EncodeToMemory(block), KnownHosts: known}, nil
	}

	requests := f.server.Requests(repoName)
	for _, remote := range []store.Remote{f.config.Remote, bySSH} {
		_, _, err := f.cache.Fetch(t.Context(), remote, "a", "v1")
		f.Expect(err).To(And(MatchError(store.ErrInvalid), MatchError(ContainSubstring("--git-allowed-hosts"))))
	}
	f.Expect(f.server.Requests(repoName)).To(Equal(requests))

	registered := f.config.Remote
	registered.Registered = true
	f.Expect(f.cache.Fetch(t.Context(), registered, "a", "v1")).Error().NotTo(HaveOccurred())
}
