// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package guides_test runs the shell blocks of docs/guides against a sandbox. CONTRIBUTING.md has the rules for a page.
package guides_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	_ "github.com/porch-operator/porch/internal/porchctl" // So that a change to a command outdates a cached result.
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/internal/sandbox/gitserver"
)

const (
	checkout  = "../.."
	guides    = checkout + "/docs/guides"
	setupPage = "setup.md"

	separator = "--- the next block ---\n"
	patience  = 10 * time.Minute
)

func TestMain(m *testing.M) {
	sandbox.Reexec()
	m.Run()
}

func TestGuides(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(guides, "*.md"))
	NewWithT(t).Expect(pages, err).NotTo(BeEmpty())
	m := startMachine(t)
	for _, page := range pages {
		name := filepath.Base(page)
		if steps := readGuide(t, name); name != setupPage && len(steps) > 0 {
			t.Run(strings.TrimSuffix(name, ".md"), func(t *testing.T) {
				t.Parallel()
				m.follow(t, name, steps)
			})
		}
	}
}

func readGuide(t *testing.T, name string) []step {
	g := NewWithT(t)
	page, err := os.ReadFile(filepath.Join(guides, name))
	g.Expect(err).NotTo(HaveOccurred())
	steps, err := parseGuide(string(page))
	g.Expect(err).NotTo(HaveOccurred(), name)
	return steps
}

// machine is what a reader has who has started the sandbox.
type machine struct {
	*sandbox.Sandbox
	// bin holds porchctl, kubectl and helm.
	bin string
	// kubeCache is shared, so that the API is discovered once.
	kubeCache string
}

func startMachine(t *testing.T) machine {
	g := NewWithT(t)
	m := machine{bin: t.TempDir(), kubeCache: t.TempDir()}
	build := exec.CommandContext(t.Context(), "go", "build", "-o", m.bin, checkout+"/cmd/porchctl")
	build.Stderr = os.Stderr
	g.Expect(build.Start()).To(Succeed())

	var err error
	m.Sandbox, err = sandbox.Start(t.Context(), sandbox.Options{Dir: t.TempDir(), Disposable: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(m.Stop()).To(Succeed()) })

	g.Expect(build.Wait()).To(Succeed())
	g.Expect(os.Symlink(m.Kubectl, filepath.Join(m.bin, "kubectl"))).To(Succeed())
	if helm := os.Getenv("PORCH_HELM"); helm != "" {
		g.Expect(os.Symlink(helm, filepath.Join(m.bin, "helm"))).To(Succeed())
	}
	return m
}

// follow pastes the setup page and then a guide into one shell, and compares what it prints with what the guide shows.
func (m machine) follow(t *testing.T, name string, steps []step) {
	g := NewWithT(t)
	home, work := t.TempDir(), t.TempDir()
	env := m.environment(t, home, work)

	var script strings.Builder
	for _, s := range readGuide(t, setupPage) {
		script.WriteString(s.commands)
	}
	script.WriteString(`cd "$WORK"` + "\n")
	for _, s := range steps {
		if s.needs != "" {
			if _, err := shell(t.Context(), env, "command -v "+s.needs); err != nil {
				t.Skipf("%s is not installed", s.needs)
			}
		}
		script.WriteString("echo " + separator + s.commands)
	}

	out, err := shell(t.Context(), env, script.String())
	printed := strings.Split(out, separator)[1:]
	if err != nil {
		where := setupPage
		if len(printed) > 0 {
			where = fmt.Sprintf("%s:%d", name, steps[len(printed)-1].line)
		}
		t.Fatalf("the block at %s failed: %v\n%s", where, err, out)
	}
	t.Log(out)
	g.Expect(printed).To(HaveLen(len(steps)))
	for i, s := range steps {
		got, shown := strings.TrimRight(printed[i], "\n"), strings.TrimRight(s.output, "\n")
		if !strings.HasSuffix(got, shown) {
			t.Errorf("the block at %s:%d printed\n%s\nwhich does not end with\n%s", name, s.line, got, shown)
		}
	}
}

func (m machine) environment(t *testing.T, home, work string) []string {
	g := NewWithT(t)
	// The setup page switches the kubeconfig to a new namespace, so each guide gets a copy.
	kubeconfig := filepath.Join(home, "kubeconfig")
	shared, err := os.ReadFile(m.Kubeconfig)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.WriteFile(kubeconfig, shared, 0o600)).To(Succeed())

	charts := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(work, "repo"))))
	t.Cleanup(charts.Close)

	return append(gitserver.Environment(),
		"PATH="+m.bin+string(os.PathListSeparator)+os.Getenv("PATH"),
		"HOME="+home, "TMPDIR="+home, "WORK="+work,
		"KUBECONFIG="+kubeconfig, "KUBECACHEDIR="+m.kubeCache,
		"PORCH_GIT_URL="+m.Git.URL, "PORCH_GIT_ROOT="+m.Git.Root,
		"CHART_REPO="+charts.URL,
		"GIT_AUTHOR_NAME=reader", "GIT_COMMITTER_NAME=reader", "EMAIL=reader@example.com",
	)
}

// shell stops at the first command that fails.
func shell(ctx context.Context, env []string, script string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	bash := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", script)
	bash.Env, bash.WaitDelay = env, time.Second
	out, err := bash.CombinedOutput()
	return string(out), err
}
