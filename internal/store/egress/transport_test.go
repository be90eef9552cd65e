// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package egress_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/egress"
)

func serve(t *testing.T, handler http.HandlerFunc) *url.URL {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}
}

func get(t *testing.T, allowed string, target, proxy *url.URL) error {
	guard := egress.Guard{Flag: egress.GitFlag}
	NewWithT(t).Expect(guard.Hosts.Set(allowed)).To(Succeed())
	transport := guard.Transport(&http.Transport{}, proxy)
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Get(target.String())
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func TestNoRedirectOrProxyLeadsPastTheList(t *testing.T) {
	g := NewWithT(t)
	var requests atomic.Int32
	unlisted := serve(t, func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	listed := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, unlisted.String(), http.StatusFound)
	})
	g.Expect([]error{
		get(t, listed.Host, listed, nil), get(t, listed.Host, listed, unlisted), get(t, listed.Host, unlisted, listed),
	}).To(HaveEach(And(MatchError(store.ErrInvalid), MatchError(ContainSubstring("--git-allowed-hosts")))))
	g.Expect(requests.Load()).To(BeZero())
	g.Expect(get(t, "", listed, nil)).To(Succeed())
}

func TestAReplyThatIsNoHTTPIsNotQuoted(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, "internal-banner\r\n\r\n")
			_ = conn.Close()
		}
	})
	NewWithT(t).Expect(get(t, "", server, nil)).
		To(MatchError(And(ContainSubstring("no valid HTTP reply"), Not(ContainSubstring("banner")))))
}
