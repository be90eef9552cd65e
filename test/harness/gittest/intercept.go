// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package gittest

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
)

// Wrapper is an argument for Server.Intercept.
type Wrapper = func(next http.Handler) http.Handler

// BasicAuth answers 401 to all but one user.
func BasicAuth(username, password string) Wrapper {
	return require("Basic", func(r *http.Request) bool {
		gotUsername, gotPassword, _ := r.BasicAuth()
		return gotUsername == username && gotPassword == password
	})
}

// Bearer answers 401 to all but one token.
func Bearer(token string) Wrapper {
	return require("Bearer", func(r *http.Request) bool {
		return r.Header.Get("Authorization") == "Bearer "+token
	})
}

func require(scheme string, allowed func(*http.Request) bool) Wrapper {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !allowed(r) {
				w.Header().Set("WWW-Authenticate", scheme+` realm="git"`)
				http.Error(w, "wrong credentials", http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

// Hang answers no request, until its client gives up.
func Hang(http.Handler) http.Handler {
	return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
}

// LoseReplies carries out the next count pushes, and drops the connection in place of each reply.
func LoseReplies(count int32) Wrapper {
	var seen atomic.Int32
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if gitserver.IsPush(r) && seen.Add(1) <= count {
				next.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			}
			next.ServeHTTP(w, r)
		})
	}
}
