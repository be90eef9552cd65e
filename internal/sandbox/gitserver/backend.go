// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package gitserver

import (
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"os"
)

// Environment returns variables under which git ignores the configuration of the machine and of the user.
func Environment() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_TERMINAL_PROMPT=0",
		"LC_ALL=C",
	}
}

// newBackend runs git for each request. Git itself inflates a gzipped body.
func newBackend(git, root string) http.Handler {
	return &cgi.Handler{
		Path: git,
		// A collection in the background would outlive Close.
		Args:   []string{"-c", "http.receivepack=true", "-c", "gc.autoDetach=false", "http-backend"},
		Dir:    root,
		Env:    append(Environment(), "GIT_PROJECT_ROOT="+root, "GIT_HTTP_EXPORT_ALL=1"),
		Stderr: io.Discard,
		Logger: log.New(io.Discard, "", 0),
	}
}

// spool moves a request's body to a file. CGI needs its length, which a chunked request does not give,
// and net/http stops reading a body once the reply has begun.
func spool(r *http.Request) (remove func(), err error) {
	if r.ContentLength == 0 {
		return func() {}, nil
	}
	file, err := os.CreateTemp("", "gitserver-body-")
	if err != nil {
		return nil, err
	}
	remove = func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	size, err := io.Copy(file, r.Body)
	if err != nil {
		remove()
		return nil, err
	}
	r.Body = io.NopCloser(io.NewSectionReader(file, 0, size))
	r.ContentLength, r.TransferEncoding = size, nil
	return remove, nil
}
