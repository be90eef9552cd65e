// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package hosts_test publishes by pull request in a sandbox, on a real Gitea and on the stand-ins.
package hosts_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/internal/store/host"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/hosttest"
)

const (
	draft            = api.LifecycleDraft
	proposed         = api.LifecycleProposed
	published        = api.LifecyclePublished
	deletionProposed = api.LifecycleDeletionProposed

	readyStatus = "porch/ready"
	v1, v2, v3  = "repo.app.one", "repo.app.two", "repo.app.three"
	onBranch    = "repo.app.main"
)

var (
	cluster *harness.Cluster
	// t is the administrator of the spec's own namespace.
	t *harness.Tenant

	bothAPIs = []harness.API{harness.V1alpha2, harness.V1alpha1}
)

func TestMain(m *testing.M) {
	sandbox.Reexec()
	os.Exit(m.Run())
}

func TestHosts(test *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(test, "Git hosts")
}

var _ = BeforeSuite(func() { cluster = harness.Start(sandbox.Options{}) })

var _ = BeforeEach(func() { t = cluster.NewTenant() })

// The host goes with the spec.
var _ = AfterEach(func() { t.Kubectl("delete", "repositories", "--all", "--wait=false") })

// files maps a path to its text.
type files = map[string]string

// site is the Repository repo on a host, with an author and an approver who have only the shipped roles.
type site struct {
	*hosttest.Repo
	api      harness.API
	ann, bob *harness.Tenant
}

func newSite(on *hosttest.Repo, version harness.API, options ...harness.RepositoryOption) *site {
	GinkgoHelper()
	s := &site{Repo: on, api: version, ann: t.As("ann", "porch-author"), bob: t.As("bob", "porch-approver")}
	s.protect(hosttest.Rules{})
	t.RegisterOnHost("repo", on, append(options, version.Serve)...)
	return s
}

// protect adds to the rules that the guide gives.
func (s *site) protect(rules hosttest.Rules) {
	GinkgoHelper()
	rules.Branch, rules.Statuses = "main", append(rules.Statuses, readyStatus)
	Expect(s.Protect(rules)).To(Succeed())
}

// hear spares the wait for the next poll, as a webhook does.
func (s *site) hear() {
	GinkgoHelper()
	Expect(t.MergePatch(t.Repository("repo"), fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`,
		configv1alpha1.WebhookAtAnnotation, time.Now()))).To(Succeed())
}

func (s *site) await(name string, matchers ...OmegaMatcher) harness.Standing {
	GinkgoHelper()
	return s.api.Await(t, name, matchers...)
}

func (s *site) awaitGone(name string) {
	GinkgoHelper()
	Eventually(func() error {
		_, err := s.api.See(t, name)
		return err
	}).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
}

func is(lifecycle api.Lifecycle) OmegaMatcher {
	return And(HaveField("Lifecycle", lifecycle), HaveField("Wanted", lifecycle))
}

func publishedAs(number int, by string) OmegaMatcher {
	return And(is(published), HaveField("Revision", number), HaveField("PublishedBy", by))
}

func (s *site) owner() string { return s.Provider + ":" + hosttest.Owner }

// ask has ann propose something, and returns its pull request.
func (s *site) ask(name string, to api.Lifecycle) api.PullRequest {
	GinkgoHelper()
	Expect(s.api.Ask(s.ann, name, to)).To(Succeed())
	return s.await(name, is(to), HaveField("PullRequest.Number", Not(BeZero()))).PullRequest
}

// propose makes a revision with a file of its own.
func (s *site) propose(name, copyOf string) api.PullRequest {
	GinkgoHelper()
	s.api.Draft(s.ann, name, copyOf, files{"name.txt": name})
	return s.ask(name, proposed)
}

// release publishes the package's first revision.
func (s *site) release() {
	GinkgoHelper()
	s.merge(s.propose(v1, ""), hosttest.BySquash)
	s.await(v1, is(published))
}

func (s *site) merge(pull api.PullRequest, method string) {
	GinkgoHelper()
	Expect(s.Merge(pull.Number, method)).To(Succeed())
	s.hear()
}

func (s *site) onHost(pull api.PullRequest) host.PullRequest {
	GinkgoHelper()
	found, err := s.API().PullRequest(t.Ctx, pull.Number)
	Expect(err).NotTo(HaveOccurred())
	return found
}

func (s *site) awaitStatus(pull api.PullRequest, verdict host.Verdict, words string) {
	GinkgoHelper()
	Eventually(func() ([]host.Status, error) { return s.API().Statuses(t.Ctx, s.onHost(pull).HeadCommit) }).
		Should(ContainElement(And(HaveField("Name", readyStatus), HaveField("Verdict", verdict),
			HaveField("Description", ContainSubstring(words)))))
}

// push commits to a branch as the Person.
func (s *site) push(branch string, content files) {
	GinkgoHelper()
	work := s.Clone()
	work.Git("checkout", "--quiet", "--detach", "origin/"+branch)
	work.Commit("Change by hand", content)
	work.Push("HEAD:refs/heads/" + branch)
}

// awaitOnly waits until no ref of ours is left but the branch and these tags.
func (s *site) awaitOnly(tags ...string) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		g.Expect(s.Refs("refs/tags/")).To(ConsistOf(tags))
		g.Expect(s.Refs("refs/heads/")).To(ConsistOf("main"))
		g.Expect(s.Refs("refs/porch/proposals/")).To(BeEmpty())
	}).Should(Succeed())
}

func says(phrases ...string) OmegaMatcher {
	matchers := make([]OmegaMatcher, len(phrases))
	for i, phrase := range phrases {
		matchers[i] = ContainSubstring(phrase)
	}
	return And(matchers...)
}
