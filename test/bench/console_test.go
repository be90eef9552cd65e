// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness"
)

// startConsole runs porchctl ui, and returns what fetches one of its pages.
func startConsole(t *harness.Tenant) func(path string) string {
	program, err := porchctlProgram()
	Expect(err).NotTo(HaveOccurred())
	cmd := exec.Command(program, "ui", "--kubeconfig", t.Cluster.Kubeconfig, "--namespace", t.Namespace)
	cmd.Stderr = GinkgoWriter
	out, err := cmd.StdoutPipe()
	Expect(err).NotTo(HaveOccurred())
	Expect(cmd.Start()).To(Succeed())
	DeferCleanup(func() {
		Expect(cmd.Process.Signal(os.Interrupt)).To(Succeed())
		Expect(cmd.Wait()).To(Succeed())
	})
	address, err := bufio.NewReader(out).ReadString('\n')
	Expect(err).NotTo(HaveOccurred())
	origin, token, _ := strings.Cut(strings.TrimSpace(address), "/?")
	jar, err := cookiejar.New(nil)
	Expect(err).NotTo(HaveOccurred())
	browser := &http.Client{Jar: jar}
	return func(path string) string {
		answer, err := browser.Get(origin + path + "?" + token)
		Expect(err).NotTo(HaveOccurred())
		page, err := io.ReadAll(answer.Body)
		Expect(err, answer.Body.Close()).To(Succeed())
		Expect(answer.StatusCode).To(Equal(http.StatusOK))
		return string(page)
	}
}

// measureConsole reports on the pages for a fleet of newReviewedFleet.
func measureConsole(t *harness.Tenant, size int) {
	g := goalIf(size == 200, times(3))
	var fetch func(string) string
	whole := And(ContainSubstring(">%d revisions<", size), Not(ContainSubstring("data-loading")))
	first := timed(func() {
		fetch = startConsole(t)
		Eventually(fetch, patience, time.Millisecond).WithArguments("/inbox").Should(whole)
	})
	report(fmt.Sprintf("Console, %d sites: from the start to the first whole inbox", size), noGoal,
		first.Seconds(), "%.2f s", first.Seconds())

	pages := []struct {
		name  string
		check func(page string)
	}{
		{"inbox", func(page string) { Expect(page).To(whole) }},
		{"fleet", func(page string) { Expect(strings.Count(page, `class="cell"`)).To(Equal(size)) }},
	}
	edits := 0
	for _, page := range pages {
		name := fmt.Sprintf("Console, %d sites: the %s page", size, page.name)
		besideKubectl(t, name, g, func() { page.check(fetch("/" + page.name)) })
		// A change makes the console list the revisions again. The time includes making it, and hearing of it.
		besideKubectl(t, name+", after a change", g, func() {
			edits++
			label := fmt.Sprintf(`{"metadata":{"annotations":{"bench":"%d"}}}`, edits)
			seen := fetch("/news")
			Expect(t.PatchRevision(siteName(0)+".app.w1", label)).To(Succeed())
			Eventually(fetch, patience, time.Millisecond).WithArguments("/news").ShouldNot(Equal(seen))
			page.check(fetch("/" + page.name))
		})
	}
}
