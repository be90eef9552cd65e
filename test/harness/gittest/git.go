// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package gittest lets tests start a Git server, disturb it, and look at it with the git command.
package gittest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
)

// Server starts a server that ends with the test.
func Server(t testing.TB) *gitserver.Server {
	t.Helper()
	server, err := gitserver.Start(gitserver.Options{Root: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

// Create makes an empty repository, and returns its URL.
func Create(t testing.TB, server *gitserver.Server, name string) string {
	t.Helper()
	url, err := server.Create(name)
	if err != nil {
		t.Fatal(err)
	}
	return url
}

// Repo is a folder in which to run git. Any failure ends the test.
type Repo struct {
	Dir string
	t   testing.TB
}

// Bare returns the server's own copy of a repository. Using it sends no request.
func Bare(t testing.TB, server *gitserver.Server, name string) Repo {
	return Repo{Dir: filepath.Join(server.Root, name+".git"), t: t}
}

// Anywhere is a folder for a command that needs no repository.
func Anywhere(t testing.TB) Repo {
	return Repo{Dir: os.TempDir(), t: t}
}

// Clone makes a work tree. That of an empty repository is on main.
func Clone(t testing.TB, url string) Repo {
	t.Helper()
	repo := Repo{Dir: t.TempDir(), t: t}
	repo.Git("-c", "init.defaultBranch=main", "clone", "--quiet", url, ".")
	return repo
}

// For returns the same folder, for a subtest.
func (r Repo) For(t testing.TB) Repo {
	return Repo{Dir: r.Dir, t: t}
}

// Git runs a command, and returns its output without the white space around it.
func (r Repo) Git(args ...string) string {
	r.t.Helper()
	return r.Pipe("", args...)
}

// Pipe is Git with a standard input.
func (r Repo) Pipe(input string, args ...string) string {
	r.t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = r.Dir, strings.NewReader(input), &stderr
	cmd.Env = append(gitserver.Environment(),
		"GIT_AUTHOR_NAME=Outsider", "GIT_AUTHOR_EMAIL=outsider@example.com",
		"GIT_COMMITTER_NAME=Outsider", "GIT_COMMITTER_EMAIL=outsider@example.com")
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Commit writes files, commits every change in the work tree, and returns the commit.
func (r Repo) Commit(message string, files map[string]string) string {
	r.t.Helper()
	for name, data := range files {
		r.write(name, data, 0o644)
	}
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Push sends refspecs, such as "HEAD:refs/heads/main", to the origin.
func (r Repo) Push(refspecs ...string) {
	r.t.Helper()
	r.Git(append([]string{"push", "--quiet", "origin"}, refspecs...)...)
}

// Refs maps the full name of each ref to the object that it points at.
func (r Repo) Refs() map[string]string {
	r.t.Helper()
	refs := map[string]string{}
	for line := range strings.Lines(r.Git("for-each-ref", "--format=%(refname) %(objectname)")) {
		name, hash, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[name] = hash
	}
	return refs
}

// Hook installs a shell script, such as "update" or "pre-receive", in a Bare repository.
func (r Repo) Hook(name, script string) {
	r.t.Helper()
	r.write(filepath.Join("hooks", name), "#!/bin/sh\n"+script+"\n", 0o755)
}

func (r Repo) write(name, data string, mode os.FileMode) {
	r.t.Helper()
	file := filepath.Join(r.Dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(data), mode); err != nil {
		r.t.Fatal(err)
	}
}
