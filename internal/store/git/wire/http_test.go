// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package wire

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/connect"
	"github.com/porch-operator/porch/test/harness/gittest"
)

const (
	repoName = "repo"
	username = "ann"
	password = "hunter2"
)

var (
	basic  = store.Credentials{Username: username, Password: password}
	bearer = store.Credentials{BearerToken: password}
)

func newClient(t *testing.T, url string) *Client {
	t.Helper()
	client, err := NewClient(url, t.TempDir(), DefaultTimeouts, &connect.Gates{})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(client.Close)
	return client
}

// exchange lists the refs and deletes one that does not exist, which takes both kinds of request.
func (c *Client) exchange(ctx context.Context, creds store.Credentials) error {
	session, err := c.Open(ctx, ReceivePack, func(context.Context) (store.Credentials, error) { return creds, nil })
	if err != nil {
		return err
	}
	defer session.Close()
	_, err = session.Push([]Update{{Name: "refs/heads/absent"}}, nil)
	return err
}

func serve(t *testing.T, server *gitserver.Server, name string, handler http.HandlerFunc) string {
	server.Intercept(name, func(http.Handler) http.Handler { return handler })
	return gittest.Create(t, server, name)
}

func TestHTTPAuthentication(t *testing.T) {
	g := NewWithT(t)
	server := gittest.Server(t)
	url := gittest.Create(t, server, repoName)
	client := newClient(t, url)

	server.Intercept(repoName, gittest.BasicAuth(username, password))
	g.Expect(client.exchange(t.Context(), store.Credentials{})).To(MatchError(store.ErrAuth))
	g.Expect(client.exchange(t.Context(), basic)).To(Succeed())
	g.Expect(client.exchange(t.Context(), store.Credentials{Username: username, Password: password + " "})).
		To(MatchError(ContainSubstring("ends with white space")))
	g.Expect(newClient(t, strings.Replace(url, "//", "//ann:hunter2@", 1)).exchange(t.Context(), store.Credentials{})).
		To(Succeed())

	server.Intercept(repoName, gittest.Bearer(password))
	g.Expect(client.exchange(t.Context(), basic)).To(MatchError(store.ErrAuth))
	g.Expect(client.exchange(t.Context(), bearer)).To(Succeed())
}

func TestErrorsHoldNoCredentials(t *testing.T) {
	server := gittest.Server(t)
	url := serve(t, server, repoName, func(w http.ResponseWriter, r *http.Request) {
		user, secret, _ := r.BasicAuth()
		http.Error(w, fmt.Sprintln("denied", user, secret, r.Header.Get("Authorization"), strings.Repeat("x", 1<<20)),
			http.StatusForbidden)
	})
	for name, c := range map[string]struct {
		userinfo string
		creds    store.Credentials
	}{
		"basic": {"", basic}, "bearer": {"", bearer},
		"password in the URL": {userinfo: "ann:hunter2@"}, "token as the user": {userinfo: "hunter2@"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			err := newClient(t, strings.Replace(url, "//", "//"+c.userinfo, 1)).exchange(t.Context(), c.creds)
			g.Expect(err).
				To(And(MatchError(store.ErrAuth), MatchError(MatchRegexp(`denied[ a-z*]* (Basic|Bearer) \*\*\* x`))))
			g.Expect(err.Error()).NotTo(ContainSubstring(password))
			g.Expect(len(err.Error())).To(BeNumerically("<", 2*maxQuotedBytes))
		})
	}
}

func TestRedirects(t *testing.T) {
	g := NewWithT(t)
	home, away := gittest.Server(t), gittest.Server(t)
	redirectTo := func(name, target string) *Client {
		return newClient(t, serve(t, home, name, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, target+"/info/refs?"+r.URL.RawQuery, http.StatusMovedPermanently)
		}))
	}
	home.Intercept(repoName, gittest.BasicAuth(username, password))
	g.Expect(redirectTo("renamed", gittest.Create(t, home, repoName)).exchange(t.Context(), basic)).To(Succeed())

	var leaked atomic.Bool
	away.Intercept(repoName, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			leaked.CompareAndSwap(false, r.Header.Get("Authorization") != "")
			next.ServeHTTP(w, r)
		})
	})
	moved := redirectTo("moved", gittest.Create(t, away, repoName))
	g.Expect(moved.exchange(t.Context(), basic)).To(Succeed())
	g.Expect(moved.exchange(t.Context(), bearer)).To(Succeed())
	g.Expect(away.Pushes(repoName)).To(Equal(2))
	g.Expect(leaked.Load()).To(BeFalse())
}

// startTLS returns a server with its certificate and key.
func startTLS(t *testing.T, clients tls.ClientAuthType) (*gitserver.Server, []byte, []byte) {
	g := NewWithT(t)
	certPEM, keyPEM := gittest.Certificate(t)
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	g.Expect(err).NotTo(HaveOccurred())
	server, err := gitserver.Start(gitserver.Options{
		Root: t.TempDir(), TLS: &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: clients},
	})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(server.Close)
	return server, certPEM, keyPEM
}

func TestPrivateCAAndClientCertificate(t *testing.T) {
	g := NewWithT(t)
	server, certPEM, keyPEM := startTLS(t, tls.RequireAnyClientCert)
	client := newClient(t, gittest.Create(t, server, repoName))

	g.Expect(client.exchange(t.Context(), store.Credentials{CA: certPEM, ClientCert: certPEM, ClientKey: keyPEM})).
		To(Succeed())
	g.Expect(client.exchange(t.Context(), store.Credentials{CA: certPEM})).NotTo(Succeed())
	g.Expect(client.exchange(t.Context(), store.Credentials{})).To(MatchError(ContainSubstring("unknown authority")))
	g.Expect(client.exchange(t.Context(), store.Credentials{CA: []byte("junk")})).To(MatchError(store.ErrInvalid))
}

func TestProxyAndConnectionReuse(t *testing.T) {
	g := NewWithT(t)
	var mu sync.Mutex
	requests := map[string]int{}
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		mu.Lock()
		defer mu.Unlock()
		requests[r.In.RemoteAddr]++
	}})
	t.Cleanup(proxy.Close)
	client := newClient(t, gittest.Create(t, gittest.Server(t), repoName))
	for range 5 {
		g.Expect(client.exchange(t.Context(), store.Credentials{Proxy: proxy.URL})).To(Succeed())
	}
	mu.Lock()
	defer mu.Unlock()
	g.Expect(requests).To(ContainElement(BeNumerically(">", 2)))
}

func TestHTTPSThroughAProxyWithAPassword(t *testing.T) {
	g := NewWithT(t)
	server, certPEM, _ := startTLS(t, tls.NoClientCert)
	client := newClient(t, gittest.Create(t, server, repoName))
	proxy := listen(t, func(conn net.Conn) {
		request, err := http.ReadRequest(bufio.NewReader(conn))
		if err != nil || request.Header.Get("Proxy-Authorization") != "Basic "+
			base64.StdEncoding.EncodeToString([]byte("ann:hunter2")) {
			_, _ = fmt.Fprint(conn, "HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
			return
		}
		_, _ = fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
		relay(conn, request.Host)
	})
	g.Expect(client.exchange(t.Context(), store.Credentials{CA: certPEM, Proxy: "http://ann:hunter2@" + proxy})).
		To(Succeed())
	g.Expect(client.exchange(t.Context(), store.Credentials{CA: certPEM, Proxy: "http://ann:hunter3@" + proxy})).
		To(MatchError(And(ContainSubstring("Proxy Authentication Required"), Not(ContainSubstring("hunter3")))))
}

func TestServersThatAreNoRepository(t *testing.T) {
	g := NewWithT(t)
	server := gittest.Server(t)
	login := serve(t, server, "login", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<html>") })
	g.Expect(newClient(t, login).exchange(t.Context(), basic)).
		To(MatchError(ContainSubstring("does not answer as a Git repository")))
	g.Expect(newClient(t, server.URL+"/absent.git").exchange(t.Context(), basic)).
		To(And(MatchError(ContainSubstring("repository not found")), Not(MatchError(store.ErrNotFound))))

	server.Intercept("login", gittest.Hang)
	client := newClient(t, login)
	client.timeouts.Listing = 50 * time.Millisecond
	g.Expect(client.exchange(t.Context(), basic)).To(MatchError(os.ErrDeadlineExceeded))
}
