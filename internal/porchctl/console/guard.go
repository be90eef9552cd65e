// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
)

const (
	loopback   = "127.0.0.1"
	tokenParam = "token"
	assetsPath = "/assets/"

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// guard lets in only the browser that was given the printed address, and only the console's own pages in it.
type guard struct {
	next http.Handler
	port string
	// token is printed. ticket works once, since other users can read the command line that starts a browser.
	token, ticket string
	ticketUsed    atomic.Bool
}

func newGuard(port int, next http.Handler) *guard {
	return &guard{next: next, port: strconv.Itoa(port), token: rand.Text(), ticket: rand.Text()}
}

func (g *guard) address(secret string) string {
	return "http://" + net.JoinHostPort(loopback, g.port) + "/?" + tokenParam + "=" + secret
}

// cookieName has the port, since a browser keeps one set of cookies for all consoles on a machine.
func (g *guard) cookieName() string { return "porch-console-" + g.port }

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-DNS-Prefetch-Control", "off")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")

	origin, reads := r.Header.Get("Origin"), r.Method == http.MethodGet || r.Method == http.MethodHead
	cookie, noCookie := r.Cookie(g.cookieName())
	switch {
	case r.Host != net.JoinHostPort(loopback, g.port) && r.Host != net.JoinHostPort("localhost", g.port):
		http.Error(w, "The console answers only at the address that porchctl ui printed.", http.StatusForbidden)
	case origin != "http://"+r.Host && (origin != "" || !reads):
		http.Error(w, "The console takes requests only from its own pages.", http.StatusForbidden)
	case reads && g.admits(r.URL.Query().Get(tokenParam)):
		g.signIn(w, r)
	case noCookie == nil && same(cookie.Value, g.token), strings.HasPrefix(r.URL.Path, assetsPath):
		g.next.ServeHTTP(w, r)
	default:
		locked := &problem{
			Status: http.StatusUnauthorized, Title: "This browser has not been let in",
			Cure: "Open the address that porchctl ui printed, and then load this page again. " +
				"Each run of porchctl ui has a new one.",
		}
		write(w, locked.Status, "problem", frame{Title: locked.Title, Body: locked})
	}
}

func (g *guard) admits(secret string) bool {
	return same(secret, g.token) || (same(secret, g.ticket) && !g.ticketUsed.Swap(true))
}

// signIn takes the token out of the address, so that a link which is copied from there gives nobody access.
func (g *guard) signIn(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{
		Name: g.cookieName(), Value: g.token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
	query := r.URL.Query()
	query.Del(tokenParam)
	clean := url.URL{Scheme: "http", Host: r.Host, Path: r.URL.Path, RawQuery: query.Encode()}
	http.Redirect(w, r, clean.String(), http.StatusSeeOther)
}
