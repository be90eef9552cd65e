// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package host_test

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
	"github.com/porch-operator/porch/test/harness/giteatest"
	"github.com/porch-operator/porch/test/harness/gittest"
	"github.com/porch-operator/porch/test/harness/hosttest"
)

// subject is a repository under test. Each case works on branches of its own, so a real one can be used again.
type subject struct {
	*WithT
	t                    *testing.T
	provider, url, token string
	api                  host.Host
	work                 gittest.Repo
	base                 string
	// person is nil on a real service, where the cases that need one are skipped.
	person hosttest.Person
}

func TestContract(t *testing.T) {
	on := func(t *testing.T, repo *hosttest.Repo) {
		contract(t, subject{provider: repo.Provider, url: repo.URL, token: repo.Token, work: repo.Clone(),
			person: repo})
	}
	for name, run := range map[string]func(*testing.T){
		"Gitea":             func(t *testing.T) { on(t, hosttest.OnGitea(t, giteatest.Start(t))) },
		"GitHub's stand-in": func(t *testing.T) { on(t, hosttest.OnGitHub(t).Repo) },
		"GitLab's stand-in": func(t *testing.T) { on(t, hosttest.OnGitLab(t).Repo) },
		"the real GitHub":   func(t *testing.T) { onService(t, host.GitHub) },
		"the real GitLab":   func(t *testing.T) { onService(t, host.GitLab) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t)
		})
	}
}

func onService(t *testing.T, provider string) {
	prefix := "PORCH_TEST_" + strings.ToUpper(provider)
	s := subject{provider: provider, url: os.Getenv(prefix + "_URL"), token: os.Getenv(prefix + "_TOKEN")}
	if s.url == "" || s.token == "" {
		t.Skipf("%[1]s_URL and %[1]s_TOKEN are not set", prefix)
	}
	// The token stays out of the commands, which a failure prints.
	origin, err := url.Parse(s.url)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	origin.User = url.UserPassword(hosttest.Account, s.token)
	s.work = gittest.Anywhere(t)
	s.work.Dir = t.TempDir()
	s.work.Git("init", "--quiet")
	config, err := os.OpenFile(s.work.Dir+"/.git/config", os.O_APPEND|os.O_WRONLY, 0)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	_, err = fmt.Fprintf(config, "[remote \"origin\"]\nurl = %s\n", origin)
	NewWithT(t).Expect(errors.Join(err, config.Close())).To(Succeed())
	contract(t, s)
}

func contract(t *testing.T, shared subject) {
	shared.api = hosttest.Connect(t, shared.provider, shared.url, shared.token)
	shared.work.Git("fetch", "--quiet", "origin", "HEAD")
	start := shared.work.Git("rev-parse", "FETCH_HEAD")
	for _, c := range []struct {
		name string
		run  func(subject)
	}{
		{"checks the credentials", subject.checksCredentials},
		{"opens one pull request, edits it and closes it", subject.opensAndCloses},
		{"lists every page", subject.listsEveryPage},
		{"merges only the expected head, by each method", subject.merges},
		{"keeps the newest status of each name", subject.postsStatuses},
		{"deletes a tag", subject.deletesTag},
		{"leaves a fork's pull request out", subject.ignoresForks},
		{"says what became of a pull request whose branch is gone", subject.findsMerged},
		{"tells of the rules that hold a merge back", subject.heedsRules},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := shared
			s.WithT, s.t, s.base = NewWithT(t), t, "porch-test-"+strings.ToLower(rand.Text()[:8])
			s.work = s.work.For(t)
			s.SetDefaultEventuallyTimeout(time.Minute)
			s.SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
			s.work.Push(start + ":refs/heads/" + s.base)
			c.run(s)
		})
	}
}

// commit adds a file on top of one branch, and pushes that to others.
func (s subject) commit(from string, to ...string) string {
	s.t.Helper()
	s.work.Git("fetch", "--quiet", "origin", from)
	s.work.Git("checkout", "--quiet", "--detach", "FETCH_HEAD")
	commit := s.work.Commit("Add a file", map[string]string{rand.Text(): "text"})
	refspecs := make([]string, len(to))
	for i, branch := range to {
		refspecs[i] = "HEAD:refs/heads/" + branch
	}
	s.work.Push(refspecs...)
	return commit
}

func (s subject) head(name string) string { return "proposed/" + s.base + "/" + name }

func (s subject) open(head string) (pull host.PullRequest) {
	s.t.Helper()
	// Gitea learns of a new branch a moment after the push.
	s.Eventually(func() (err error) {
		pull, err = s.api.Open(s.t.Context(), head, s.base, host.Text{Title: "Publish", Body: "Text"})
		return err
	}).Should(Succeed())
	return pull
}

func (s subject) propose(name string) host.PullRequest {
	s.t.Helper()
	s.commit(s.base, s.head(name))
	return s.open(s.head(name))
}

func (s subject) tip() string {
	return strings.Fields(s.work.Git("ls-remote", "origin", "refs/heads/"+s.base))[0]
}

func (s subject) needPerson() {
	if s.person == nil {
		s.t.Skip("this needs the repository's owner")
	}
}

func (s subject) checksCredentials() {
	ctx := s.t.Context()
	s.Expect(s.api.Provider()).To(Equal(s.provider))
	s.Expect(s.api.Check(ctx)).To(Succeed())
	s.Expect(hosttest.Connect(s.t, s.provider, s.url, "wrong").Check(ctx)).To(MatchError(store.ErrAuth))
	s.Expect(hosttest.Connect(s.t, s.provider, s.url, "").Check(ctx)).To(MatchError(ContainSubstring("needs a token")))
	missing := strings.TrimSuffix(s.url, ".git") + "-missing"
	s.Expect(hosttest.Connect(s.t, s.provider, missing, s.token).Check(ctx)).To(MatchError(store.ErrAuth))
}

func (s subject) opensAndCloses() {
	ctx, head := s.t.Context(), s.head("a+b")
	commit := s.commit(s.base, head)
	s.Expect(s.api.LastPullRequest(ctx, head, s.base)).To(BeNil())
	first := s.open(head)
	s.Expect(first).To(And(HaveField("State", host.Open), HaveField("Head", head), HaveField("Base", s.base),
		HaveField("HeadCommit", commit), HaveField("MergeCommit", ""), HaveField("UpdatedAt", Not(BeZero())),
		HaveField("URL", HaveSuffix(fmt.Sprint("/", first.Number)))))
	s.Expect(s.open(head).Number).To(Equal(first.Number))

	text := host.Text{Title: "Publish ü", Body: "From a user:\n\n" + host.Literal("/close\r\n```\n/merge") +
		"\n<!-- end -->"}
	s.Expect(s.api.Edit(ctx, first.Number, text)).To(Succeed())
	s.Expect(s.api.PullRequest(ctx, first.Number)).To(And(HaveField("Text", text), HaveField("State", host.Open)))
	for range 2 {
		s.Expect(s.api.Close(ctx, first.Number)).To(Succeed())
	}
	s.Expect(s.api.LastPullRequest(ctx, head, s.base)).To(And(HaveField("State", host.Closed), HaveField("Text", text)))
	s.Expect(s.api.Merge(ctx, host.Merge{Number: first.Number, Commit: commit})).
		To(BeAssignableToTypeOf(&host.HeldError{}))

	second := s.open(head)
	s.Expect(second.Number).To(BeNumerically(">", first.Number))
	s.Expect(s.api.LastPullRequest(ctx, head, s.base)).To(HaveField("Number", second.Number))
	s.Expect(s.api.Close(ctx, second.Number)).To(Succeed())
}

func (s subject) listsEveryPage() {
	ctx, heads := s.t.Context(), make([]string, hosttest.PageSize+2)
	for i := range heads {
		heads[i] = s.head(fmt.Sprint(i))
	}
	s.commit(s.base, heads...)
	ended := s.open(heads[0])
	s.Expect(s.api.Close(ctx, ended.Number)).To(Succeed())
	for _, head := range heads[1:] {
		number := s.open(head).Number
		defer func() { s.Expect(s.api.Close(ctx, number)).To(Succeed()) }()
	}
	s.Expect(s.openHeads()).To(ConsistOf(heads[1:]))
	s.Expect(s.api.LastPullRequest(ctx, heads[0], s.base)).To(HaveField("Number", ended.Number))
}

func (s subject) openHeads() (heads []string) {
	all, err := s.api.OpenPullRequests(s.t.Context())
	s.Expect(err).NotTo(HaveOccurred())
	for _, pull := range all {
		if pull.Base == s.base {
			heads = append(heads, pull.Head)
		}
	}
	return heads
}

func (s subject) merges() {
	ctx := s.t.Context()
	for _, method := range []string{"", hosttest.BySquash, hosttest.ByRebase} {
		pull := s.propose(cmp.Or(method, "default"))
		merge := host.Merge{
			Number: pull.Number, Commit: pull.HeadCommit, Method: method,
			Message: host.Text{Title: "Ours", Body: "Why"},
		}
		if method == "" {
			newer := s.commit(pull.Head, pull.Head)
			s.Eventually(s.api.PullRequest).WithArguments(ctx, pull.Number).Should(HaveField("HeadCommit", newer))
			s.Eventually(s.api.Merge).WithArguments(ctx, merge).Should(MatchError(host.ErrHeadMoved))
			merge.Commit = newer
		}
		for range 2 {
			s.Expect(s.api.Merge(ctx, merge)).To(Succeed(), method)
		}
		s.Expect(s.api.Close(ctx, pull.Number)).To(Succeed())
		s.Expect(s.api.PullRequest(ctx, pull.Number)).To(And(HaveField("State", host.Merged),
			HaveField("MergeCommit", s.tip()), HaveField("EndedBy.Login", Not(BeEmpty()))), method)
		s.work.Git("fetch", "--quiet", "origin", s.base)
		s.Expect(s.work.Git("diff", "FETCH_HEAD", merge.Commit)).To(BeEmpty())
		if method != hosttest.ByRebase {
			s.Expect(s.work.Git("log", "-1", "--format=%B", "FETCH_HEAD")).To(HavePrefix("Ours\n\nWhy"))
		}
	}
}

func (s subject) postsStatuses() {
	ctx, head := s.t.Context(), s.head("a")
	commit := s.commit(s.base, head)
	s.Expect(s.api.Statuses(ctx, commit)).To(BeEmpty())
	for _, status := range []host.Status{
		{Name: "other", Verdict: host.Failure, Description: strings.Repeat("long ü ", 500)},
		{Name: "porch/ready", Verdict: host.Pending},
		{Name: "porch/ready", Verdict: host.Pending},
		{Name: "porch/ready", Verdict: host.Failure},
		{Name: "porch/ready", Verdict: host.Success, Description: "Fine"},
	} {
		s.Expect(s.api.SetStatus(ctx, head, commit, status)).To(Succeed())
	}
	s.Expect(s.api.Statuses(ctx, commit)).To(ConsistOf(
		And(HaveField("Name", "other"), HaveField("Verdict", host.Failure),
			HaveField("Description", HavePrefix("long ü"))),
		And(HaveField("Name", "porch/ready"), HaveField("Verdict", host.Success), HaveField("Description", "Fine"),
			HaveField("PostedAt", Not(BeZero())))))
}

func (s subject) deletesTag() {
	tag := s.base + "/app/v1"
	s.work.Push(s.tip() + ":refs/tags/" + tag)
	// Gitea learns of a new tag a moment after the push.
	s.Eventually(s.api.DeleteTag).WithArguments(s.t.Context(), tag).Should(Succeed())
	s.Expect(s.work.Git("ls-remote", "origin", "refs/tags/"+tag)).To(BeEmpty())
}

func (s subject) ignoresForks() {
	s.needPerson()
	ctx, head := s.t.Context(), s.head("a")
	s.commit(s.base, head)
	ours := s.open(head)
	s.Expect(s.api.Close(ctx, ours.Number)).To(Succeed())
	s.Expect(s.person.ProposeFromFork(head, s.base)).To(Succeed())
	s.Expect(s.openHeads()).To(BeEmpty())
	s.Expect(s.api.LastPullRequest(ctx, head, s.base)).To(HaveField("Number", ours.Number))
}

func (s subject) findsMerged() {
	s.needPerson()
	pull := s.propose("a")
	s.Expect(s.person.Merge(pull.Number, hosttest.BySquash)).To(Succeed())
	s.Expect(s.work.Git("ls-remote", "origin", "refs/heads/"+pull.Head)).To(BeEmpty())
	s.Expect(s.api.LastPullRequest(s.t.Context(), pull.Head, s.base)).To(And(HaveField("State", host.Merged),
		HaveField("Head", pull.Head), HaveField("MergeCommit", s.tip()), HaveField("EndedBy.Login", hosttest.Owner)))
}

func (s subject) heedsRules() {
	s.needPerson()
	// The base moves first, since Gitea takes a while to see that an open pull request has fallen behind.
	s.commit(s.base, s.head("a"))
	base := s.commit(s.base, s.base)
	ctx, pull := s.t.Context(), s.open(s.head("a"))
	rules := hosttest.Rules{Branch: s.base, Statuses: []string{"ci"}, Level: true, Method: hosttest.BySquash}
	s.Expect(s.person.Protect(rules)).To(Succeed())
	merge := host.Merge{Number: pull.Number, Commit: pull.HeadCommit}
	passed := host.Status{Name: "ci", Verdict: host.Success}
	s.Expect(s.api.SetStatus(ctx, pull.Head, merge.Commit, passed)).To(Succeed())
	s.Expect(s.api.Merge(ctx, merge)).To(MatchError(host.ErrBehind))

	s.work.Git("checkout", "--quiet", "--detach", merge.Commit)
	s.work.Git("merge", "--quiet", "--no-edit", base)
	s.work.Push("HEAD:refs/heads/" + pull.Head)
	merge.Commit = s.work.Git("rev-parse", "HEAD")
	s.Eventually(s.api.Merge).WithArguments(ctx, merge).Should(And(BeAssignableToTypeOf(&host.HeldError{}),
		HaveField("Queued", false), MatchError(MatchRegexp(`status check|ci_must_pass`))))
	s.Expect(s.api.SetStatus(ctx, pull.Head, merge.Commit, passed)).To(Succeed())
	s.Eventually(s.api.Merge).WithArguments(ctx, merge).Should(Succeed())
	s.work.Git("fetch", "--quiet", "origin", s.base)
	s.Expect(s.work.Git("log", "-1", "--format=%P", "FETCH_HEAD")).To(Equal(base), "the one method that is allowed")
}
