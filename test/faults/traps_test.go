// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
)

// trap handles one request in place of the Git server, which is next.
type trap func(w http.ResponseWriter, r *http.Request, next http.Handler)

// traps each catch the next request of a kind that a manager sends, so no fault is counted without having struck.
type traps struct {
	anything, push, download chan trap
}

func newTraps() traps {
	return traps{make(chan trap), make(chan trap), make(chan trap)}
}

func (t traps) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		anything, particular := t.anything, chan trap(nil)
		switch {
		case r.UserAgent() == outsider:
			anything = nil
		case gitserver.IsPush(r):
			particular = t.push
		case path.Base(r.URL.Path) == "git-upload-pack":
			particular = t.download
		}
		select {
		case caught := <-anything:
			caught(w, r, next)
		case caught := <-particular:
			caught(w, r, next)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// set returns once the trap has caught a request.
func set(on chan trap, handle trap) {
	select {
	case on <- handle:
	case <-time.After(recovery):
		Fail("The managers have stopped sending this kind of request to Git")
	}
}

// spring also waits until the trap has dealt with the request.
func spring(on chan trap, handle trap) {
	done := make(chan struct{})
	set(on, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		defer close(done)
		handle(w, r, next)
	})
	<-done
}

// readPush returns a push's body and the updates that it asks for, and leaves the body to be read again.
func readPush(r *http.Request) (body []byte, updates []update) {
	body, err := io.ReadAll(r.Body)
	Expect(err).NotTo(HaveOccurred())
	r.Body = io.NopCloser(bytes.NewReader(body))
	for rest := string(body); !strings.HasPrefix(rest, "0000"); {
		size, err := strconv.ParseUint(rest[:4], 16, 16)
		Expect(err).NotTo(HaveOccurred())
		command, _, _ := strings.Cut(rest[4:size], "\x00")
		fields := strings.Fields(command)
		updates, rest = append(updates, update{fields[0], fields[1], fields[2]}), rest[size:]
	}
	return body, updates
}

func hangUp() {
	panic(http.ErrAbortHandler)
}

func respond(code int) trap {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, http.StatusText(code), code)
	}
}

// afterLanding carries a push out, and leaves its reply to another trap.
func afterLanding(then trap) trap {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(httptest.NewRecorder(), r)
		then(w, r, next)
	}
}

// replyAfter carries a push out, and holds its reply back until wait returns.
func replyAfter(wait func()) trap {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		wait()
		_, _ = reply.Body.WriteTo(w)
	}
}

// staySilent hangs up after a while, unless the client does first.
func staySilent(limit time.Duration) trap {
	return func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		select {
		case <-r.Context().Done():
		case <-time.After(limit):
		}
		hangUp()
	}
}

// cutPush gives the server a share of the request.
func cutPush(share float64) trap {
	return func(_ http.ResponseWriter, r *http.Request, next http.Handler) {
		r.ContentLength = int64(share * float64(r.ContentLength))
		r.Body = io.NopCloser(io.LimitReader(r.Body, r.ContentLength))
		next.ServeHTTP(httptest.NewRecorder(), r)
		hangUp()
	}
}

// cutDownload gives the client a share of the reply.
func cutDownload(share float64) trap {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		maps.Copy(w.Header(), reply.Header())
		_, _ = w.Write(reply.Body.Next(int(share * float64(reply.Body.Len()))))
		_ = http.NewResponseController(w).Flush()
		hangUp()
	}
}
