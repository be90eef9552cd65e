// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package gitserver_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness/gittest"
)

func TestLargePushAndClone(t *testing.T) {
	g := NewWithT(t)
	server := gittest.Server(t)
	url := gittest.Create(t, server, "big")
	noise := make([]byte, 4<<20)
	_, _ = rand.Read(noise)
	work := gittest.Clone(t, url)
	// Git sends a large pack in chunks, and gzips a long list of wanted commits.
	var commit string
	for i := range 30 {
		commit = work.Commit(fmt.Sprint(i), map[string]string{"noise": string(noise[:len(noise)>>i])})
		work.Git("tag", fmt.Sprint("t", i))
	}
	work.Push("main", "--tags")

	g.Expect(gittest.Clone(t, url).Git("rev-parse", "main")).To(Equal(commit))
	g.Expect(server.Pushes("big")).To(BeNumerically(">", 0))
	g.Expect(server.Requests("big")).To(BeNumerically(">", server.Pushes("big")))
	g.Expect(server.Requests("other")).To(BeZero())
}

func TestRepositoryMadeByHand(t *testing.T) {
	server := gittest.Server(t)
	gittest.Create(t, server, "first")
	gittest.Bare(t, server, "first").Git("init", "--bare", filepath.Join(server.Root, "team", "own.git"))

	work := gittest.Clone(t, server.URL+"/team/own.git")
	commit := work.Commit("First", map[string]string{"a": "a"})
	work.Push("HEAD:refs/heads/main")

	g := NewWithT(t)
	g.Expect(gittest.Bare(t, server, "team/own").Refs()).To(Equal(map[string]string{"refs/heads/main": commit}))
	g.Expect(server.Pushes("team/own")).To(Equal(1))
}

func TestIntercept(t *testing.T) {
	g := NewWithT(t)
	server := gittest.Server(t)
	locked, open := gittest.Create(t, server, "locked"), gittest.Create(t, server, "open")
	status := func(url string) int {
		response, err := http.Get(url + "/info/refs?service=git-upload-pack")
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(response.Body.Close()).To(Succeed())
		return response.StatusCode
	}

	server.Intercept("locked", gittest.BasicAuth("ann", "secret"))
	g.Expect(status(locked)).To(Equal(http.StatusUnauthorized))
	g.Expect(status(strings.TrimSuffix(locked, ".git"))).To(Equal(http.StatusUnauthorized))
	g.Expect(status(strings.Replace(locked, "//", "//ann:secret@", 1))).To(Equal(http.StatusOK))
	g.Expect(status(open)).To(Equal(http.StatusOK))

	server.Intercept("locked", nil)
	g.Expect(status(locked)).To(Equal(http.StatusOK))
}
