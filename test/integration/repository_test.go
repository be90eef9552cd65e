// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/gittest"
)

// failing creates a Repository, and returns the error that it reports.
func failing(repo *configv1alpha1.Repository) string {
	GinkgoHelper()
	Expect(t.Client.Create(t.Ctx, repo)).To(Succeed())
	return repositoryError(repo.Name)
}

func repositoryError(name string) string {
	GinkgoHelper()
	return t.AwaitRepository(name, configv1alpha1.ReasonError).Status.Conditions[0].Message
}

func withoutCreateBranch(repo *configv1alpha1.Repository) { repo.Spec.Git.CreateBranch = false }

var _ = Describe("A Repository", func() {
	app := files{"app/Kptfile": kptfile("app")}

	It("discovers revisions in all four states, and writes nothing to Git", func() {
		remote := t.NewRemote("repo")
		head := plant(remote, "main", app, mainRef, "refs/tags/app/v1", "refs/tags/app/v2",
			"refs/heads/deletionProposed/app/v1",
			"refs/heads/drafts/app/next", "refs/heads/proposed/app/review")
		pushes := remote.Pushes()

		Expect(t.Register("repo", remote).Status).To(And(HaveField("PackageCount", 5), HaveField("GitCommitHash", head),
			HaveField("LastFullSyncTime", Not(BeNil())), HaveField("NextFullSyncTime", Not(BeNil()))))
		for name, lifecycle := range map[string]api.Lifecycle{
			"repo.app.v1": api.LifecycleDeletionProposed, "repo.app.v2": api.LifecyclePublished,
			"repo.app.main": api.LifecyclePublished,
			"repo.app.next": api.LifecycleDraft, "repo.app.review": api.LifecycleProposed,
		} {
			Expect(t.Ready(name).Spec.Lifecycle).To(Equal(lifecycle))
		}
		Expect(latestNames()).To(ConsistOf("repo.app.v2"))
		Expect(remote.Pushes()).To(Equal(pushes))
	})

	It("skips foreign refs and nested packages, and names a ref that cannot be an object", func() {
		remote := t.NewRemote("repo")
		plant(remote, "main", files{
			"repo/Kptfile": kptfile("repo"), "repo/inner/Kptfile": kptfile("inner"), "tool/main.go": "",
		}, mainRef,
			"refs/tags/v0.3.0", "refs/tags/tool/v1.2.3", "refs/heads/drafts/x", "refs/tags/repo/v1",
			"refs/heads/drafts/repo/My_Work")
		t.Register("repo", remote)
		Expect(revisionNames()).To(ConsistOf("repo.repo.main", "repo.repo.v1"))
		Expect(t.Files("repo.repo.v1")).To(HaveKey("inner/Kptfile"))
		Eventually(t.Events).WithArguments("repo").Should(ContainElement(ContainSubstring("My_Work")))
	})

	It("waits for a branch that it may not create", func() {
		remote := t.NewRemote("repo")
		Expect(failing(t.NewRepository("repo", remote.URL, withoutCreateBranch))).
			To(ContainSubstring(`branch "main" doesn't exist`))
		Expect(remote.Refs()).To(BeEmpty())
		plant(remote, "main", app, mainRef)
		t.Ready("repo.app.main")
		Eventually(t.Events).WithArguments("repo").
			Should(ContainElements(HavePrefix("SyncFailed:"), HavePrefix("Recovered:")))
	})

	It("says what it cannot use", func() {
		remote := t.NewRemote("repo")
		Expect(failing(t.NewRepository("path", remote.Dir))).To(ContainSubstring("http"))
		Expect(failing(t.NewRepository("file", "file://"+remote.Dir))).To(ContainSubstring("http"))
		Expect(failing(t.NewRepository("absent", cluster.Git.URL+"/absent.git"))).To(ContainSubstring("not found"))
		Expect(failing(t.NewRepository("empty", "", func(repo *configv1alpha1.Repository) { repo.Spec.Git = nil }))).
			To(ContainSubstring("git property is required"))
		Expect(failing(t.NewRepository("oci", "", func(repo *configv1alpha1.Repository) {
			repo.Spec = configv1alpha1.RepositorySpec{
				Type: "oci", Oci: &configv1alpha1.OciRepository{Registry: "registry.invalid/x"},
			}
		}))).To(ContainSubstring("supported"))
		Expect(remote.Refs()).To(BeEmpty())
	})

	It("holds up no other when its server never answers", func() {
		silent := t.AddRepository("silent")
		silent.Intercept(gittest.Hang)
		for i := range 60 {
			Expect(t.Client.Create(t.Ctx, t.NewDraft(fmt.Sprintf("silent.app.w%d", i), harness.Init()))).To(Succeed())
		}
		t.AddRepository("repo")
		t.Release("repo.app.v1", harness.Init(), nil)
		Expect(refNames(silent)).To(ConsistOf(mainRef))

		By("being deleted without its server")
		Expect(t.Client.Delete(t.Ctx, t.Repository("silent"))).To(Succeed())
		Eventually(revisionNames).Should(ConsistOf("repo.app.v1", "repo.app.main"))
	})

	DescribeTable("finds outside changes", func(patch string) {
		remote := t.AddRepository("repo")
		plant(remote, "main", app, mainRef)
		Expect(t.MergePatch(t.Repository("repo"), patch)).To(Succeed())
		t.Ready("repo.app.main")
	},
		Entry("at runOnceAt", `{"spec":{"sync":{"runOnceAt":"2020-01-01T00:00:00Z"}}}`),
		Entry("on the run-once-at annotation",
			`{"metadata":{"annotations":{"config.porch.kpt.dev/run-once-at":"2020-01-01T00:00:00Z"}}}`),
		Entry("on a change of spec", `{"spec":{"description":"New"}}`),
	)

	It("syncs on its schedule, and waits for a runOnceAt in the future", func() {
		remote := t.AddRepository("repo", func(repo *configv1alpha1.Repository) {
			repo.Spec.Sync = &configv1alpha1.RepositorySync{Schedule: "@every 1s"}
		})
		plant(remote, "main", app, mainRef)
		t.Ready("repo.app.main")

		at := time.Now().Add(time.Hour).Truncate(time.Second)
		Expect(t.MergePatch(t.Repository("repo"),
			fmt.Sprintf(`{"spec":{"sync":{"runOnceAt":%q}}}`, at.Format(time.RFC3339)))).To(Succeed())
		Expect(t.AwaitRepository("repo", configv1alpha1.ReasonReady).Status.NextFullSyncTime.Time).
			To(BeTemporally("==", at))
	})

	It("reports a schedule that it cannot read, and works on", func() {
		t.AddRepository("repo", func(repo *configv1alpha1.Repository) {
			repo.Spec.Sync = &configv1alpha1.RepositorySync{Schedule: "often"}
		})
		Eventually(t.Events).WithArguments("repo").Should(ContainElement(HavePrefix("InvalidSchedule:")))
	})

	It("makes objects as soon as it is annotated", func() {
		remote := t.NewRemote("repo")
		plant(remote, "main", app, mainRef)
		repo := t.Register("repo", remote, harness.NotMigrated)
		Expect(revisionNames()).To(BeEmpty())
		Expect(t.MergePatch(repo, `{"metadata":{"annotations":{"porch.kpt.dev/v1alpha2-migration":"true"}}}`)).
			To(Succeed())
		t.Ready("repo.app.main")
	})

	It("shares a remote with another directory", func() {
		remote := t.AddRepository("east", inDirectory("east"))
		t.Register("west", remote, inDirectory("west"))
		t.Release("east.app.v1", harness.Init(), files{"side.txt": "east"})
		t.Release("west.app.v1", harness.Init(), files{"side.txt": "west"})
		Expect(remote.Git("show", "main:east/app/side.txt") + remote.Git("show", "main:west/app/side.txt")).
			To(Equal("eastwest"))
		Eventually(revisionNames).Should(ConsistOf("east.app.v1", "east.app.main", "west.app.v1", "west.app.main"))
	})

	It("writes nothing while it is suspended, and then catches up", func() {
		remote := t.AddRepository("repo")
		t.Draft("repo.app.v1", harness.Init())
		Expect(t.MergePatch(t.Repository("repo"), `{"spec":{"suspend":true}}`)).To(Succeed())
		t.AwaitRepository("repo", configv1alpha1.ReasonSuspended)
		refs := remote.Refs()

		Expect(t.Push("repo.app.v1", files{"a.txt": "a"})).To(failWith("suspended"))
		Expect(t.SetLifecycle("repo.app.v1", api.LifecycleProposed)).To(Succeed())
		t.NotReady("repo.app.v1", api.ReasonSuspended)
		Expect(remote.Refs()).To(Equal(refs))

		Expect(t.MergePatch(t.Repository("repo"), `{"spec":{"suspend":false}}`)).To(Succeed())
		Expect(t.Ready("repo.app.v1").Status.Lifecycle).To(Equal(api.LifecycleProposed))
	})

	It("discovers what turns up after a recovering sync has listed, and before its status says so", func() {
		t.AddRepository("repo")
		show := func(status, reason string) {
			t.Kubectl("patch", "repo/repo", "--subresource=status", "--type=json", "--patch", fmt.Sprintf(
				`[{"op":"replace","path":"/status/conditions/0/status","value":%q},{"op":"replace",`+
					`"path":"/status/conditions/0/reason","value":%q}]`, status, reason))
		}
		t.Draft("repo.app.v1", harness.Init())
		show("False", configv1alpha1.ReasonError)
		t.Publish("repo.app.v1")
		show("True", configv1alpha1.ReasonReady)
		t.Ready("repo.app.main")
	})

	It("shows a refusing hook's words, lets other packages go on, and recovers", func() {
		remote := t.AddRepository("repo")
		remote.Hook("update", `case "$1" in refs/tags/frozen/*) echo "frozen until Monday" >&2; exit 1;; esac`)
		t.Draft("repo.frozen.v1", harness.Init())
		t.Move("repo.frozen.v1", api.LifecycleProposed)
		Expect(t.SetLifecycle("repo.frozen.v1", api.LifecyclePublished)).To(Succeed())
		Expect(t.NotReady("repo.frozen.v1", api.ReasonFailed)).To(ContainSubstring("frozen until Monday"))
		Expect(remote.Refs()).To(HaveKey("refs/heads/proposed/frozen/v1"))

		t.Release("repo.other.v1", harness.Init(), nil)
		remote.Hook("update", "exit 0")
		Expect(t.Ready("repo.frozen.v1").Status.Revision).To(Equal(1))
	})
})
