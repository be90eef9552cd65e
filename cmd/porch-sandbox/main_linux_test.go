// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

const (
	patience    = 5 * time.Minute
	relativeDir = "my sandbox"
)

func launch(t *testing.T, cwd string, managerArgs ...string) *gexec.Session {
	g := NewWithT(t)
	self, err := os.Executable()
	g.Expect(err).NotTo(HaveOccurred())
	cmd := exec.Command(self, append([]string{"--dir", relativeDir, "--"}, managerArgs...)...)
	cmd.Dir, cmd.Env = cwd, append(os.Environ(), commandVariable+"=1")
	session, err := gexec.Start(cmd, nil, nil)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { <-session.Kill().Exited })
	return session
}

// children lists the /proc entries of what the sandbox has started.
func children(g Gomega, session *gexec.Session) (paths []string) {
	all, err := filepath.Glob("/proc/[0-9]*/status")
	g.Expect(err).NotTo(HaveOccurred())
	for _, path := range all {
		status, _ := os.ReadFile(path)
		if strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", session.Command.Process.Pid)) {
			paths = append(paths, path)
		}
	}
	g.Expect(paths).To(HaveLen(4), "etcd, kube-apiserver, kube-controller-manager and the manager")
	return paths
}

// ended counts a zombie too: in a container, nothing may be there to reap an orphan.
func ended(statusPath string) bool {
	status, err := os.ReadFile(statusPath)
	return err != nil || strings.Contains(string(status), "\nState:\tZ")
}

func TestStateOutlivesTheSandboxAndItsChildrenDoNot(t *testing.T) {
	g := NewWithT(t)
	cwd := t.TempDir()
	env := filepath.Join(cwd, relativeDir, "env")
	shell := func(script string) string {
		out, err := exec.Command("sh", "-ec", `. "$0"; `+script, env).CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%s", out)
		return string(out)
	}

	first := launch(t, cwd)
	g.Eventually(first.Err, patience).Should(gbytes.Say("Ready"))
	shell(`git init -q --bare "$PORCH_GIT_ROOT/kept.git"
		kubectl create configmap kept --from-literal url="$PORCH_GIT_URL/kept.git"`)
	started := children(g, first)
	<-first.Signal(syscall.SIGKILL).Exited
	g.Eventually(started, patience).Should(HaveEach(Satisfy(ended)))

	second := launch(t, cwd)
	g.Eventually(second.Err, patience).Should(gbytes.Say("Starting etcd"))
	g.Expect(env).NotTo(BeAnExistingFile())
	g.Eventually(second.Err, patience).Should(gbytes.Say("Ready"))
	g.Expect(shell(`git ls-remote "$(kubectl get configmap kept -o jsonpath='{.data.url}')"`)).To(BeEmpty())
	started = children(g, second)
	g.Eventually(second.Signal(syscall.SIGTERM), patience).Should(gexec.Exit(0))
	g.Expect(started).To(HaveEach(Satisfy(ended)))
	g.Expect(env).NotTo(BeAnExistingFile())
	g.Expect(filepath.Join(cwd, relativeDir, "manager.pid")).NotTo(BeAnExistingFile())
}

func TestManagerThatCannotStartIsQuoted(t *testing.T) {
	g := NewWithT(t)
	session := launch(t, t.TempDir(), "--leader-elect=perhaps")
	g.Eventually(session, patience).Should(gexec.Exit(1))
	g.Expect(session.Err).To(gbytes.Say(`(?s)manager ended.*manager\.log.*perhaps`))
}

func TestInterruptDuringTheStartIsNoFailure(t *testing.T) {
	g := NewWithT(t)
	session := launch(t, t.TempDir())
	g.Eventually(session.Err, patience).Should(gbytes.Say("Starting etcd"))
	g.Eventually(session.Interrupt(), patience).Should(gexec.Exit(0))
}
