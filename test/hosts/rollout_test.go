// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package hosts_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/store/host"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/hosttest"
)

func startWave(version harness.API, rules hosttest.Rules) *site {
	GinkgoHelper()
	s := newSite(hosttest.OnGitHub(GinkgoTB()).Repo, version)
	s.protect(rules)
	t.AddRepository("blueprints")
	t.Release("blueprints.app.v1", harness.Init(), files{"name.txt": "one"})
	Expect(s.ann.TryKubectl(`{apiVersion: config.porch.kpt.dev/v1alpha2, kind: PackageVariantSet,
		metadata: {name: web}, spec: {upstream: {repo: blueprints, package: app, latest: true},
		targets: [{repositories: [{name: repo}]}],
		rollout: {waves: [{name: all, approval: Automatic, waitFor: Published}]}}}`,
		"create", "--filename", "-")).Error().NotTo(HaveOccurred())
	return s
}

var _ = Describe("An automatic wave", func() {
	const name = "repo.app.packagevariant-1"
	for _, version := range bothAPIs {
		It("is the approver of what a merge queue merges later, on "+string(version), func() {
			startWave(version, hosttest.Rules{Queue: true}).await(name, publishedAs(1, "rollout:web"))
		})

		It("waits for the merge of its pull request on "+string(version)+", and not while it is paused", func() {
			s := startWave(version, hosttest.Rules{Statuses: []string{"ci"}})
			set := &configv1alpha2.PackageVariantSet{ObjectMeta: t.Meta("web")}
			rollout := func() (*configv1alpha2.RolloutStatus, error) {
				err := t.Client.Get(t.Ctx, t.Key("web"), set)
				return set.Status.Rollout, err
			}
			pull := s.await(name, HaveField("PullRequest.Number", Not(BeZero()))).PullRequest
			Eventually(rollout).Should(HaveValue(HaveField("WaitingFor", says(pull.URL, "not yet published"))))

			Expect(t.MergePatch(set, `{"spec":{"rollout":{"paused":true}}}`)).To(Succeed())
			Eventually(rollout).Should(HaveValue(HaveField("Phase", configv1alpha2.RolloutPaused)))
			s.await(name, is(proposed))
			found := s.onHost(pull)
			passed := host.Status{Name: "ci", Verdict: host.Success}
			Expect(s.API().SetStatus(t.Ctx, found.Head, found.HeadCommit, passed)).To(Succeed())
			Expect(t.MergePatch(set, `{"spec":{"rollout":{"paused":false}}}`)).To(Succeed())
			s.await(name, publishedAs(1, "rollout:web"))
			Eventually(rollout).Should(HaveValue(HaveField("Phase", configv1alpha2.RolloutCompleted)))
		})
	}
})
