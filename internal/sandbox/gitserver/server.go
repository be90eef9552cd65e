// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package gitserver serves bare repositories over HTTP with `git http-backend`, for the sandbox and for tests.
// Anyone who can reach it can push.
package gitserver

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// Options configure a Server.
type Options struct {
	// Root is the folder that holds the repositories. It is made if it is missing.
	Root string
	// Addr is where to listen. The default is a free port on 127.0.0.1.
	Addr string
	// TLS turns on HTTPS.
	TLS *tls.Config
}

// Server serves the bare repository at Root/x.git as URL+"/x.git".
type Server struct {
	URL  string
	Root string

	http     *http.Server
	backend  http.Handler
	handlers sync.WaitGroup

	mu     sync.Mutex
	closed bool
	repos  map[string]*repository
}

// repository is what the server remembers about one name.
type repository struct {
	requests int
	pushes   int
	handler  http.Handler
}

// Start listens and serves until Close.
func Start(opts Options) (*Server, error) {
	if opts.Root == "" {
		return nil, errors.New("the Git server needs a root folder")
	}
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, fmt.Errorf("the Git server needs git: %w", err)
	}
	root, err := filepath.Abs(opts.Root)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(root, 0o750); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", cmp.Or(opts.Addr, "127.0.0.1:0"))
	if err != nil {
		return nil, fmt.Errorf("start the Git server: %w", err)
	}
	scheme := "http://"
	if opts.TLS != nil {
		scheme, listener = "https://", tls.NewListener(listener, opts.TLS)
	}
	s := &Server{
		URL:     scheme + listener.Addr().String(),
		Root:    root,
		backend: newBackend(git, root),
		repos:   map[string]*repository{},
	}
	s.http = &http.Server{
		Handler:           http.HandlerFunc(s.serve),
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

// Close drops every connection, and waits until no request can still write to Root.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	_ = s.http.Close()
	s.handlers.Wait()
}

// Create makes the empty repository Root/name.git, with HEAD at main, and returns its URL.
func (s *Server) Create(name string) (string, error) {
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("%q cannot name a repository", name)
	}
	dir := filepath.Join(s.Root, name+".git")
	for _, args := range [][]string{
		{"init", "--quiet", "--bare", "--template=", "--initial-branch=main", dir},
		// The usual hosts serve filters.
		{"config", "--file", filepath.Join(dir, "config"), "uploadpack.allowFilter", "true"},
	} {
		cmd := exec.Command("git", args...)
		cmd.Env = Environment()
		if out, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("create repository %q: %w: %s", name, err, out)
		}
	}
	return s.URL + "/" + name + ".git", os.MkdirAll(filepath.Join(dir, "hooks"), 0o750)
}

// Pushes counts the pushes that were sent to a repository, whatever became of them.
func (s *Server) Pushes(name string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.repository(name).pushes
}

// Requests counts all requests to a repository.
func (s *Server) Requests(name string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.repository(name).requests
}

// Intercept puts a handler in front of one repository, in place of any earlier one. Nil removes it.
// A handler that hangs must return when its request's context ends.
func (s *Server) Intercept(name string, wrap func(next http.Handler) http.Handler) {
	handler := s.backend
	if wrap != nil {
		handler = wrap(handler)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repository(name).handler = handler
}

func (s *Server) repository(name string) *repository {
	if s.repos[name] == nil {
		s.repos[name] = &repository{handler: s.backend}
	}
	return s.repos[name]
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	handler, ok := s.admit(r)
	if !ok {
		http.Error(w, "the server is closing", http.StatusServiceUnavailable)
		return
	}
	defer s.handlers.Done()
	remove, err := spool(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	defer remove()
	handler.ServeHTTP(w, r)
}

// admit counts a request, and picks its handler.
func (s *Server) admit(r *http.Request) (http.Handler, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, false
	}
	s.handlers.Add(1)
	repo := s.repository(repositoryName(r.URL.Path))
	repo.requests++
	if IsPush(r) {
		repo.pushes++
	}
	return repo.handler, true
}

// IsPush reports whether a request carries ref updates.
func IsPush(r *http.Request) bool {
	return r.Method == http.MethodPost && path.Base(r.URL.Path) == "git-receive-pack"
}

// repositoryName gives one name with or without ".git", since git serves both.
func repositoryName(urlPath string) string {
	dir := path.Dir(strings.Replace(path.Clean(urlPath), "/info/refs", "/refs", 1))
	return strings.TrimSuffix(strings.TrimPrefix(dir, "/"), ".git")
}
