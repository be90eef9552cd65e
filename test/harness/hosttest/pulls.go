// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package hosttest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/internal/store/host"
)

// This file is what both stand-ins do with pull requests. Its callers hold the lock.

const (
	heads                = "refs/heads/"
	open, closed, merged = host.Open, host.Closed, host.Merged
)

type pull struct {
	number                          int64
	state                           host.State
	head, base, commit, title, body string
	fork                            bool
	updated                         time.Time
	// checked says that the host has worked out whether the commit can be merged. A look at it starts that.
	checked bool

	endedBy, method, mergeCommit string
	// trial is the branch on which the merge queue tries it.
	trial string
}

func (p *pull) end(state host.State, by string) {
	if p.state == open {
		p.state, p.endedBy, p.updated = state, by, time.Now()
	}
}

func (s *StandIn) git(args ...string) (string, error) { return gitIn(s.bare.Dir, args...) }

func gitIn(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=Host", "-c", "user.email=host@example.com"},
		args...)...)
	cmd.Dir, cmd.Env = dir, gitserver.Environment()
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

// tip is empty for a branch that does not exist.
func (s *StandIn) tip(branch string) string {
	commit, _ := s.git("rev-parse", "--verify", heads+branch)
	return commit
}

func (s *StandIn) has(commit, ancestor string) bool {
	_, err := s.git("merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

func (s *StandIn) behind(p *pull) bool {
	return s.rulesOf(p).Level && !s.has(p.commit, heads+p.base)
}

func (s *StandIn) add(p *pull) *pull {
	s.pulls = append(s.pulls, p)
	p.number, p.state = int64(len(s.pulls)), open
	s.moveHead(p, s.tip(p.head))
	return p
}

func (s *StandIn) moveHead(p *pull, commit string) {
	p.commit, p.checked, p.updated = commit, false, time.Now()
	// Hosts keep a ref for each pull request, and list it.
	_, _ = s.git("update-ref", fmt.Sprintf("refs/pull/%d/head", p.number), commit)
}

// newest lists the pull requests that match, newest first.
func (s *StandIn) newest(match func(*pull) bool) []*pull {
	found := slices.DeleteFunc(slices.Clone(s.pulls), func(p *pull) bool { return !match(p) })
	slices.Reverse(found)
	return found
}

func (s *StandIn) openBetween(head, base string) bool {
	return slices.ContainsFunc(s.pulls, func(p *pull) bool {
		return p.state == open && !p.fork && p.head == head && p.base == base
	})
}

// follow takes in what was pushed, and lets the merge queue work.
func (s *StandIn) follow() {
	for _, p := range s.newest(func(p *pull) bool { return p.state == open && !p.fork }) {
		switch commit := s.tip(p.head); {
		case commit == "":
			p.end(closed, Owner)
		case commit != p.commit:
			s.moveHead(p, commit)
		case p.trial != "" && s.unmet(p, s.tip(p.trial)) == "":
			if s.land(p, s.tip(p.trial), Account) == nil {
				_, _ = s.git("update-ref", "-d", heads+p.trial)
			}
		}
	}
}

func (s *StandIn) merge(p *pull, method, message, by string) error {
	if p.state != open {
		return fmt.Errorf("pull request %d is %s", p.number, p.state)
	}
	commit, err := s.try(p, method, message)
	if err != nil {
		return err
	}
	p.method = method
	return s.land(p, commit, by)
}

func (s *StandIn) land(p *pull, commit, by string) error {
	if !s.has(commit, heads+p.base) {
		return errors.New("the base has moved")
	}
	_, err := s.git("update-ref", heads+p.base, commit)
	if err == nil {
		p.mergeCommit = commit
		p.end(merged, by)
	}
	return err
}

// try makes the commit that a merge gives, and moves no ref.
func (s *StandIn) try(p *pull, method, message string) (string, error) {
	dir, err := os.MkdirTemp("", "hosttest-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	base, message := s.tip(p.base), cmp.Or(strings.TrimSpace(message), p.title)
	steps := map[string][][]string{
		ByMerge:  {{"merge", "--no-ff", "--message", message, p.commit}},
		BySquash: {{"merge", "--squash", p.commit}, {"commit", "--allow-empty", "--message", message}},
		ByRebase: {{"rebase", "--force-rebase", base, p.commit}},
	}[method]
	for _, step := range slices.Concat([][]string{
		{"clone", "--shared", "--no-checkout", s.bare.Dir, "."}, {"checkout", "--detach", base},
	}, steps, [][]string{{"-C", s.bare.Dir, "fetch", dir, "HEAD"}}) {
		if _, err := gitIn(dir, step...); err != nil {
			return "", err
		}
	}
	return gitIn(dir, "rev-parse", "HEAD")
}
