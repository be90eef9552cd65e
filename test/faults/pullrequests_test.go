// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/hosttest"
)

// pullRequestRun publishes a package by pull request and takes it off the branch, as a client who asks again.
type pullRequestRun struct {
	*world
	on      *hosttest.Repo
	version harness.API
}

func newPullRequestRun(on *hosttest.Repo, version harness.API) pullRequestRun {
	run := pullRequestRun{&world{tenant: cluster.NewTenant()}, on, version}
	DeferCleanup(run.remove)
	Expect(on.Protect(hosttest.Rules{Branch: mainBranch, Statuses: []string{"porch/ready"}})).To(Succeed())
	run.tenant.RegisterOnHost("repo", on, version.Serve)
	version.Draft(run.tenant, "repo.app.one", "", map[string]string{"a.txt": "a"})
	return run
}

func (r pullRequestRun) reach(name string, to api.Lifecycle) (seen harness.Standing) {
	GinkgoHelper()
	Eventually(func() (_ harness.Standing, err error) {
		if seen, err = r.version.See(r.tenant, name); err == nil && seen.Wanted != to {
			err = r.version.Ask(r.tenant, name, to)
		}
		return seen, err
	}, recovery).Should(And(HaveField("Lifecycle", to), HaveField("PullRequest.Number", Not(BeZero()))))
	return seen
}

func (r pullRequestRun) publish() {
	GinkgoHelper()
	r.reach("repo.app.one", api.LifecycleProposed)
	Expect(r.reach("repo.app.one", api.LifecyclePublished)).To(And(HaveField("Revision", 1),
		HaveField("PublishedBy", Not(HavePrefix(r.on.Provider)))))
	Eventually(r.on.Refs).WithArguments("refs/").
		Should(ConsistOf("heads/main", "tags/app/v1", "porch/retired/app/v1", "pull/1/head"))
}

func (r pullRequestRun) takeOffTheBranch() {
	GinkgoHelper()
	r.reach("repo.app.main", api.LifecycleDeletionProposed)
	Eventually(func() error {
		_ = r.version.Delete(r.tenant, "repo.app.main")
		_, err := r.version.See(r.tenant, "repo.app.main")
		return err
	}, recovery).Should(MatchError(ContainSubstring("not found")))
	Eventually(r.on.Refs).WithArguments("refs/").
		Should(ConsistOf("heads/main", "tags/app/v1", "porch/retired/app/v1", "pull/1/head", "pull/2/head"))
	Expect(r.on.Clone().Git("ls-files")).To(Equal("README.md"))
}

// afterWrites carries out each write, to Git or to the API. If it has changed something, instead may take its reply.
func (r pullRequestRun) afterWrites(instead func(*http.Request)) {
	r.on.Intercept(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.Method == http.MethodGet || strings.HasSuffix(request.URL.Path, "upload-pack") {
				next.ServeHTTP(w, request)
				return
			}
			reply := httptest.NewRecorder()
			if next.ServeHTTP(reply, request); reply.Code < http.StatusBadRequest {
				instead(request)
			}
			maps.Copy(w.Header(), reply.Header())
			w.WriteHeader(reply.Code)
			_, _ = reply.Body.WriteTo(w)
		})
	})
}

var _ = Describe("A proposal gets one pull request and one tag", func() {
	for _, version := range []harness.API{harness.V1alpha2, harness.V1alpha1} {
		It("if replies are lost, on "+string(version), func() {
			run := newPullRequestRun(hosttest.OnGitLab(GinkgoTB()).Repo, version)
			var posted sync.Map
			run.afterWrites(func(request *http.Request) {
				// Only its reply shows that a status was posted, so that is lost once. All others are lost always.
				if _, again := posted.LoadOrStore(request.URL.Path, true); !again ||
					!strings.Contains(request.URL.Path, "/statuses/") {
					hangUp()
				}
			})
			run.publish()
			run.takeOffTheBranch()
		})

		It("if the managers die once the host has opened it, and once it has merged, on "+string(version), func() {
			run := newPullRequestRun(hosttest.OnGitHub(GinkgoTB()).Repo, version)
			var deaths, restarts atomic.Int32
			run.afterWrites(func(request *http.Request) {
				defer GinkgoRecover()
				if !slices.Contains([]string{"pulls", "merge"}, path.Base(request.URL.Path)) {
					return
				}
				deaths.Add(1)
				defer restarts.Add(1)
				// Either may have sent it.
				var killing sync.WaitGroup
				for _, m := range cluster.Managers {
					killing.Go(func() {
						defer GinkgoRecover()
						run.kill(m)
					})
				}
				killing.Wait()
			})
			run.publish()
			// One manager can finish the work while the other is starting, and the spec's end would cut that short.
			Eventually(restarts.Load, recovery).Should(BeEquivalentTo(2))
			Expect(deaths.Load()).To(BeEquivalentTo(2))
		})
	}
})
