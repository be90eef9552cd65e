// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestProgressFlagFollowsEtcdsVersion(t *testing.T) {
	for about, want := range map[string]string{
		"etcd Version: 3.4.16\nGit SHA: Not provided\n": "--experimental-watch-progress-notify-interval",
		"etcd Version: 3.5.21\n":                        "--experimental-watch-progress-notify-interval",
		"etcd Version: 3.6.0\n":                         "--watch-progress-notify-interval",
		"etcd Version: 3.10.0-rc.1\n":                   "--watch-progress-notify-interval",
	} {
		NewWithT(t).Expect(progressFlag(about)).To(Equal(want), about)
	}
	_, err := progressFlag("something else")
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("something else")))
}

func TestToolsComeFromTheFirstPlaceThatHasThem(t *testing.T) {
	g := NewWithT(t)
	first, second, onPath := t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("PATH", onPath)
	_, err := findTool("etcd", []string{first, second})
	g.Expect(err).To(MatchError(ContainSubstring("make kube-tools")))
	for _, dir := range []string{onPath, second, first} {
		want := filepath.Join(dir, "etcd")
		g.Expect(os.WriteFile(want, nil, 0o700)).To(Succeed())
		g.Expect(findTool("etcd", []string{first, second})).To(Equal(want))
	}
}

func TestReservedPortIsFreeOnlyForItsOwner(t *testing.T) {
	g := NewWithT(t)
	s := &Sandbox{}
	var p port
	g.Expect(s.pickPorts(&p)).To(Succeed())
	defer func() { g.Expect(s.cleanUp()).To(Succeed()) }()

	g.Expect(new(Sandbox).keepPort(p)).NotTo(Succeed())
	listener, err := net.Listen("tcp", p.addr())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(listener.Close()).To(Succeed())
}

func TestGitPortThatIsTakenIsNamed(t *testing.T) {
	g := NewWithT(t)
	dir := directory(t.TempDir())
	holder := &Sandbox{dir: dir}
	p, err := holder.gitPort()
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { g.Expect(holder.cleanUp()).To(Succeed()) }()

	_, err = (&Sandbox{dir: dir}).gitPort()
	g.Expect(err).To(MatchError(ContainSubstring("needs port " + p.String())))
}

func TestDeadProcessShowsTheEndOfItsOwnRun(t *testing.T) {
	g := NewWithT(t)
	logPath := filepath.Join(t.TempDir(), "part.log")
	run := func(script string) string {
		p, err := startProcess("part", logPath, exec.Command("sh", "-c", script))
		g.Expect(err).NotTo(HaveOccurred())
		<-p.running.Done()
		return context.Cause(p.running).Error()
	}
	g.Expect(run("seq -f 'line %g.' 5000; exit 3")).To(And(
		HavePrefix("part ended (exit status 3)"), HaveSuffix("line 5000."), Not(ContainSubstring("line 4900."))))
	g.Expect(run("echo again >&2")).To(And(HaveSuffix("again"), Not(ContainSubstring("line 5000."))))
}
