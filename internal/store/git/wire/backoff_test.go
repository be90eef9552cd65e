// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package wire

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/test/harness/gittest"
)

func TestARefusedLoginIsNotSentAgainAtOnce(t *testing.T) {
	for name, guarded := range map[string]func(*http.Request) bool{
		"everything": func(*http.Request) bool { return true }, "only the push": gitserver.IsPush,
	} {
		g, server := NewWithT(t), gittest.Server(t)
		client := newClient(t, gittest.Create(t, server, repoName))
		var logins atomic.Int32
		server.Intercept(repoName, func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if !guarded(r) {
					next.ServeHTTP(w, r)
					return
				}
				logins.Add(1)
				gittest.BasicAuth(username, password)(next).ServeHTTP(w, r)
			})
		})
		creds := store.Credentials{Username: username, Password: "wrong", Account: "auth", Version: "1"}
		for range 10 {
			g.Expect(client.exchange(t.Context(), creds)).To(MatchError(store.ErrAuth), name)
		}
		g.Expect(logins.Load()).To(BeNumerically("<", 4), name)
		creds.Password, creds.Version = password, "2"
		g.Expect(client.exchange(t.Context(), creds)).To(Succeed(), name)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	g, server := NewWithT(t), gittest.Server(t)
	client := newClient(t, serve(t, server, repoName, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	for range 3 {
		g.Expect(client.exchange(t.Context(), basic)).To(MatchError(ContainSubstring("rate limit lasts until")))
	}
	g.Expect(server.Requests(repoName)).To(Equal(1))
}

func TestAURLWithOnlyAUserName(t *testing.T) {
	g, server := NewWithT(t), gittest.Server(t)
	client := newClient(t, strings.Replace(gittest.Create(t, server, repoName), "://", "://contoso@", 1))
	server.Intercept(repoName, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "" {
				w.WriteHeader(http.StatusUnauthorized)
			} else {
				next.ServeHTTP(w, r)
			}
		})
	})
	g.Expect(client.exchange(t.Context(), store.Credentials{})).To(Succeed())
	g.Expect(server.Requests(repoName)).To(Equal(2))

	server.Intercept(repoName, gittest.BasicAuth(username, password))
	g.Expect(client.exchange(t.Context(), basic)).To(Succeed())
	server.Intercept(repoName, gittest.BasicAuth("contoso", password))
	g.Expect(client.exchange(t.Context(), store.Credentials{Password: password})).To(Succeed())
}
