// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package host_test

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/connect"
	"github.com/porch-operator/porch/internal/store/host"
	"github.com/porch-operator/porch/internal/store/host/providers"
	"github.com/porch-operator/porch/test/harness/hosttest"
)

const token = "t0ken-of-ours"

var allProviders = []string{host.GitHub, host.GitLab, host.Gitea}

// counting serves a handler, and counts its requests.
func counting(t *testing.T, handle http.HandlerFunc) (url string, count *atomic.Int32) {
	count = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		count.Add(1)
		handle(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, count
}

func connectWith(t *testing.T, provider, root string, creds *store.Credentials) host.Host {
	address, err := host.Locate(root+"/o/r.git", provider, "")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	api, err := providers.New(&host.Transport{
		Address: address, Gates: &connect.Gates{},
		Credentials: func(context.Context) (store.Credentials, error) { return *creds, nil },
	})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return api
}

func TestTheTokenGoesNowhereElse(t *testing.T) {
	for _, provider := range allProviders {
		g := NewWithT(t)
		elsewhere, reached := counting(t, func(http.ResponseWriter, *http.Request) {})
		root, _ := counting(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
				return
			}
			http.Error(w, fmt.Sprintf(`{"message":"no such token: %s"}`, token), http.StatusBadRequest)
		})
		api := hosttest.Connect(t, provider, root+"/o/r", token)
		g.Expect(api.Check(t.Context())).To(MatchError(ContainSubstring("sent no credentials")))
		g.Expect(reached.Load()).To(BeZero())
		g.Expect(api.DeleteTag(t.Context(), "v1")).To(MatchError(ContainSubstring("no such token: ***")))

		passphrase := &store.Credentials{Identity: []byte("key"), Password: "of the key"}
		g.Expect(connectWith(t, provider, elsewhere, passphrase).Check(t.Context())).To(MatchError(store.ErrAuth))
		g.Expect(reached.Load()).To(BeZero())
	}
}

func TestTheSecretsCAAndProxyApply(t *testing.T) {
	empty := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }
	server := httptest.NewTLSServer(http.HandlerFunc(empty))
	t.Cleanup(server.Close)
	for _, provider := range allProviders {
		g, creds := NewWithT(t), &store.Credentials{BearerToken: token}
		api := connectWith(t, provider, server.URL, creds)
		g.Expect(api.Check(t.Context())).To(MatchError(ContainSubstring("certificate")))
		creds.CA = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		g.Expect(api.Check(t.Context())).To(Succeed())

		root, direct := counting(t, empty)
		proxy, proxied := counting(t, empty)
		creds.Proxy = proxy
		g.Expect(connectWith(t, provider, root, creds).Check(t.Context())).To(Succeed())
		g.Expect([]int32{direct.Load(), proxied.Load()}).To(Equal([]int32{0, 1}))
	}
}

func TestAFailedWriteIsNotRepeated(t *testing.T) {
	for _, provider := range allProviders {
		root, count := counting(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusBadGateway)
		})
		_, err := hosttest.Connect(t, provider, root+"/o/r", token).Open(t.Context(), "a", "b", host.Text{Title: "c"})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("502")))
		NewWithT(t).Expect(count.Load()).To(BeEquivalentTo(1), provider)
	}
}

func TestARateLimitHoldsEveryCallBack(t *testing.T) {
	for _, on := range []*hosttest.StandIn{&hosttest.OnGitHub(t).StandIn, hosttest.OnGitLab(t)} {
		g, api, until := NewWithT(t), hosttest.Connect(t, on.Provider, on.URL, on.Token), time.Now().Add(time.Minute)
		on.Limit(until)
		_, listErr := api.OpenPullRequests(t.Context())
		for _, err := range []error{listErr, api.Check(t.Context()), api.Merge(t.Context(), host.Merge{Number: 1})} {
			limited, _ := errors.AsType[connect.LimitedError](err)
			g.Expect(limited.Until).To(BeTemporally(">=", until))
			g.Expect(err).NotTo(MatchError(store.ErrAuth))
		}
		g.Expect(on.Calls("")).To(HaveLen(1))
	}
}

func TestGitHubGetsNoMoreThan80PullRequestsAMinute(t *testing.T) {
	g := NewWithT(t)
	root, count := counting(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("null")) })
	api := host.Track(hosttest.Connect(t, host.GitHub, root+"/o/r", token))
	g.Expect(api.List(t.Context(), time.Time{})).To(Succeed())
	count.Store(0)
	open := func() error {
		_, err := api.Open(t.Context(), "a", "b", host.Text{Title: "c"})
		return err
	}
	for range 80 {
		g.Expect(open()).To(Succeed())
	}
	g.Expect(open()).To(MatchError(ContainSubstring("rate limit")))
	g.Expect(api.Find(t.Context(), host.Branches{Head: "a", Base: "b"}, false)).To(BeNil())
	g.Expect(count.Load()).To(BeEquivalentTo(80), "waiting costs no call")
	g.Expect(api.SetStatus(t.Context(), "a", "1", host.Status{Verdict: host.Failure})).To(Succeed())
}

func TestGitHubIsListedOnCondition(t *testing.T) {
	g, on := NewWithT(t), hosttest.OnGitHub(t)
	api, work := hosttest.Connect(t, on.Provider, on.URL, on.Token), on.Clone()
	work.Commit("Change", nil)
	for i := range hosttest.PageSize + 1 {
		work.Push(fmt.Sprint("HEAD:refs/heads/head", i))
		g.Expect(api.Open(t.Context(), fmt.Sprint("head", i), "main", host.Text{Title: "Title"})).NotTo(BeZero())
	}
	for range 3 {
		g.Expect(api.OpenPullRequests(t.Context())).To(HaveLen(hosttest.PageSize + 1))
	}
	g.Expect(on.PagesSent()).To(Equal(2))
	g.Expect(on.Close(1)).To(Succeed())
	g.Expect(api.OpenPullRequests(t.Context())).To(HaveLen(hosttest.PageSize))
}

func TestARefusedTokenWaitsUntilItsSecretChanges(t *testing.T) {
	g, creds := NewWithT(t), &store.Credentials{BearerToken: token, Account: "login", Version: "1"}
	root, count := counting(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	api := connectWith(t, host.GitLab, root, creds)
	for _, version := range []string{"1", "1", "1", "2"} {
		creds.Version = version
		g.Expect(api.Check(t.Context())).To(MatchError(store.ErrAuth))
	}
	g.Expect(count.Load()).To(BeEquivalentTo(2))
}
