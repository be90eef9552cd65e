// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/gittest"
)

// allStates makes a repository with a revision in each state, a clone among them, and returns them.
func allStates() (harness.Remote, map[string]api.Lifecycle) {
	GinkgoHelper()
	remote := t.AddRepository("repo")
	t.As("bob", "porch-author").Release("repo.app.live", harness.Init(), nil)
	t.Release("repo.app.old", harness.CopyOf("repo.app.live"), nil)
	t.Move("repo.app.old", api.LifecycleDeletionProposed)
	t.Draft("repo.app.review", harness.CopyOf("repo.app.live"))
	t.Move("repo.app.review", api.LifecycleProposed)
	t.Draft("repo.shop.work", harness.CloneOf("repo.app.live"))
	t.Edit("repo.shop.work", files{"note.txt": "unfinished"})
	t.Ready("repo.app.main")
	return remote, map[string]api.Lifecycle{
		"repo.app.live": api.LifecyclePublished, "repo.app.old": api.LifecycleDeletionProposed,
		"repo.app.main":   api.LifecyclePublished,
		"repo.app.review": api.LifecycleProposed, "repo.shop.work": api.LifecycleDraft,
	}
}

func tags(remote harness.Remote) []string {
	GinkgoHelper()
	return strings.Fields(remote.Git("tag"))
}

// holdNextPush carries out the next push and keeps its reply back. The channel is closed once it has landed.
func holdNextPush(remote harness.Remote) <-chan struct{} {
	landed := make(chan struct{})
	var once sync.Once
	remote.Intercept(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			held := false
			if gitserver.IsPush(r) {
				once.Do(func() { held = true })
			}
			if !held {
				next.ServeHTTP(w, r)
				return
			}
			next.ServeHTTP(httptest.NewRecorder(), r)
			close(landed)
			<-r.Context().Done()
		})
	})
	return landed
}

// These come first, since a restart takes longer with each object that an earlier spec has left.
var _ = Describe("Git is the record", SpecPriority(1), func() {
	const name, draftRef = "repo.app.v1", "refs/heads/drafts/app/v1"

	Describe("only a deliberate delete removes anything (rules 1 and 6)", func() {
		DescribeTable("every revision comes back, with its state and approver", func(remove func()) {
			remote, states := allStates()
			refs := remote.Refs()
			remove()
			Eventually(revisionNames).Should(BeEmpty())
			Expect(remote.Refs()).To(Equal(refs))

			t = cluster.NewTenant()
			t.Register("repo", remote)
			Expect(revisionNames()).To(HaveLen(len(states)))
			for name, lifecycle := range states {
				Expect(t.Ready(name).Spec.Lifecycle).To(Equal(lifecycle), name)
			}
			Expect(t.Revision("repo.app.live").Status.PublishedBy).To(Equal("bob"))
			Expect(t.Files("repo.shop.work")).To(HaveKeyWithValue("note.txt", "unfinished"))
			Expect(remote.Refs()).To(Equal(refs))
		},
			Entry("after the Repository is deleted", func() {
				Expect(t.Client.Delete(t.Ctx, t.Repository("repo"))).To(Succeed())
			}),
			Entry("after it is deleted in the foreground", func() {
				Expect(t.Client.Delete(t.Ctx, t.Repository("repo"),
					client.PropagationPolicy(metav1.DeletePropagationForeground))).To(Succeed())
			}),
			Entry("after the namespace is deleted", func() {
				namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: t.Namespace}}
				Expect(t.Client.Delete(t.Ctx, namespace)).To(Succeed())
				Eventually(func() error {
					return t.Client.Get(t.Ctx, client.ObjectKeyFromObject(namespace), namespace)
				}).
					Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
			}),
		)

		It("survives a Repository that is deleted and registered again at once", func() {
			remote, states := allStates()
			refs := remote.Refs()
			t.Kubectl("delete", "repo", "repo")
			repo := t.Register("repo", remote)
			Eventually(t.Revisions).Should(And(HaveLen(len(states)),
				HaveEach(HaveField("OwnerReferences", ConsistOf(HaveField("UID", repo.UID))))))
			Expect(remote.Refs()).To(Equal(refs))
		})

		It("keeps the branch of an object that is deleted without its finalizer", func() {
			remote := t.AddRepository("repo")
			uid := t.Draft(name, harness.Init()).UID
			Expect(t.PatchRevision(name, `{"metadata":{"finalizers":null}}`)).To(Succeed())
			Expect(t.Delete(name)).To(Succeed())
			Expect(t.Ready(name).UID).NotTo(Equal(uid))
			Expect(remote.Refs()).To(HaveKey(draftRef))
		})

		It("keeps the refs of objects that a rollback left", func() {
			remote, states := allStates()
			refs := remote.Refs()
			Expect(t.MergePatch(t.Repository("repo"), `{"metadata":{"annotations":null}}`)).To(Succeed())
			Expect(t.SetLifecycle("repo.app.review", api.LifecyclePublished)).To(failWith("not enabled for v1alpha2"))
			for name := range states {
				t.NotReady(name, api.ReasonNotMigrated)
				Expect(t.Delete(name)).To(Succeed())
				t.Gone(name)
			}
			Expect(remote.Refs()).To(Equal(refs))
		})

		It("keeps a draft that someone has added to since it was last seen", func() {
			remote := t.AddRepository("repo")
			uid := t.Draft(name, harness.Init()).UID
			commit := plant(remote, "drafts/app/v1", files{"app/theirs.txt": "theirs"}, draftRef)
			Expect(t.Delete(name)).To(Succeed())
			Eventually(t.Revisions).Should(ConsistOf(HaveField("UID", Not(Equal(uid)))))
			Expect(remote.Refs()).To(HaveKeyWithValue(draftRef, commit))
		})

		It("does not read a failed fetch as an empty repository", func() {
			remote, states := allStates()
			remote.Intercept(func(http.Handler) http.Handler { return http.NotFoundHandler() })
			Expect(t.MergePatch(t.Repository("repo"), `{"spec":{"description":"Sync now"}}`)).To(Succeed())
			repositoryError("repo")
			Expect(revisionNames()).To(HaveLen(len(states)))
			Expect(t.Files("repo.shop.work")).To(HaveKey("note.txt"))
		})
	})

	It("gives 50 simultaneous publishes of 25 packages one correct tag each, in few pushes (rule 2)", func() {
		const count = 50
		remote := t.AddRepository("repo")
		// Two workspaces of each package race for the branch, and neither has seen the other.
		nameOf := func(i int) string { return fmt.Sprintf("repo.app%d.w%d", i/2, i) }
		together(count, func(i int) error {
			t.Draft(nameOf(i), &api.PackageSource{Init: &api.PackageInitSpec{Description: nameOf(i)}})
			t.Move(nameOf(i), api.LifecycleProposed)
			return nil
		})
		pushes := remote.Pushes()
		Expect(together(count, func(i int) error { return t.SetLifecycle(nameOf(i), api.LifecyclePublished) })).
			To(HaveEach(Or(Succeed(), failWith("Outdated"))))
		Eventually(latestNames).Should(HaveLen(count / 2))
		for i := 0; i < count; i += 2 {
			winner, loser := nameOf(i), nameOf(i+1)
			if t.Revision(winner).Labels[api.LatestRevisionLabel] != "true" {
				winner, loser = loser, winner
			}
			Expect(t.Ready(winner).Status.Revision).To(Equal(1))
			Expect(remote.Git("show", fmt.Sprintf("app%[1]d/v1:app%[1]d/Kptfile", i/2))).To(ContainSubstring(winner))
			Eventually(t.Revision).WithArguments(loser).
				Should(HaveField("Status.OutdatedFiles", ContainElement("Kptfile")))
		}
		AddReportEntry("pushes", remote.Pushes()-pushes)
		Expect(remote.Pushes() - pushes).To(BeNumerically("<", count/2))
		Expect(refNames(remote)).To(HaveLen(count + 1))
		Expect(strings.Fields(remote.Git("tag", "--merged", "main"))).To(HaveLen(count / 2))
		remote.Git("fsck", "--strict")
	})

	Describe("a step that is cut short is not done twice (rule 3)", func() {
		It("survives a lost reply at each step", func() {
			remote := t.AddRepository("repo")
			for _, step := range []func(){
				func() { t.Draft(name, harness.Init()) },
				func() { t.Edit(name, files{"a.txt": "a"}) },
				func() { t.Move(name, api.LifecycleProposed) },
				func() { t.Move(name, api.LifecyclePublished) },
			} {
				remote.Intercept(gittest.LoseReplies(1))
				step()
			}
			Expect(refNames(remote)).To(ConsistOf(mainRef, "refs/tags/app/v1"))
			Expect(remote.Git("log", "--format=%s", "main")).To(HavePrefix("Approving package revision app/1: "))
			Expect(strings.Count(remote.Git("log", "--format=%s", "main"), "Update app")).To(Equal(1))
		})

		It("makes one tag when the manager is killed between the push and the status", func() {
			remote := t.AddRepository("repo")
			t.Draft(name, harness.Init())
			t.Move(name, api.LifecycleProposed)
			landed := holdNextPush(remote)
			Expect(t.As("bob", "porch-approver").SetLifecycle(name, api.LifecyclePublished)).To(Succeed())
			Eventually(landed).Should(BeClosed())
			Expect(cluster.Managers[0].Kill(t.Ctx)).To(Succeed())

			Expect(t.Ready(name).Status).To(And(HaveField("Revision", 1), HaveField("PublishedBy", "bob")))
			Expect(tags(remote)).To(ConsistOf("app/v1"))
		})

		It("takes any request as the first after a restart without a cache, and rewrites nothing else", func() {
			remote, _ := allStates()
			for _, workspace := range []string{"propose", "reject", "publish", "delete", "edit"} {
				t.Draft("repo.more."+workspace, harness.Init())
			}
			t.Draft("repo.other.idle", harness.Init())
			t.Move("repo.more.reject", api.LifecycleProposed)
			t.Move("repo.more.publish", api.LifecycleProposed)
			idle, idleCommit := t.Revision("repo.other.idle"), remote.Refs()["refs/heads/drafts/other/idle"]

			manager := cluster.Managers[0]
			Expect(manager.Stop(t.Ctx)).To(Succeed())
			Expect(os.RemoveAll(manager.CacheDir)).To(Succeed())
			Expect(manager.Start(t.Ctx)).To(Succeed())
			steps := []func(){
				func() { t.Move("repo.more.propose", api.LifecycleProposed) },
				func() { t.Move("repo.more.reject", api.LifecycleDraft) },
				func() { t.Move("repo.more.publish", api.LifecyclePublished) },
				func() { t.Move("repo.app.old", api.LifecyclePublished) },
				func() { t.Move("repo.app.main", api.LifecycleDeletionProposed) },
				func() { t.Edit("repo.more.edit", files{"a.txt": "a"}) },
				func() { Expect(t.Delete("repo.more.delete")).To(Succeed()); t.Gone("repo.more.delete") },
			}
			together(len(steps), func(i int) error { steps[i](); return nil })

			t.Sync("repo")
			Expect(remote.Refs()).To(And(HaveKey("refs/tags/more/v1"), Not(HaveKey("refs/heads/drafts/more/delete")),
				HaveKeyWithValue("refs/heads/drafts/other/idle", idleCommit)))
			Expect(t.Revision("repo.other.idle").ResourceVersion).To(Equal(idle.ResourceVersion))
		})
	})

	Describe("the need to render comes from the content (rule 4)", func() {
		unrendered := files{"app/Kptfile": kptfile("app", setNamespace("shop")), "app/cm.yaml": configMap("app", "a")}

		It("renders a commit that was made with git", func() {
			remote := t.AddRepository("repo")
			t.Draft(name, harness.Init())
			plant(remote, "drafts/app/v1", unrendered, draftRef)
			t.Sync("repo")
			Eventually(t.Files).WithArguments(name).
				Should(HaveKeyWithValue("cm.yaml", ContainSubstring("namespace: shop")))
		})

		DescribeTable("leaves a draft that it finds, until someone acts on it", func(patch string) {
			remote := t.AddRepository("repo")
			commit := plant(remote, "main", unrendered, draftRef)
			t.Sync("repo")
			t.Ready(name)
			Expect(remote.Refs()).To(HaveKeyWithValue(draftRef, commit))

			Expect(t.PatchRevision(name, patch)).To(Succeed())
			Eventually(t.Files).WithArguments(name).
				Should(HaveKeyWithValue("cm.yaml", ContainSubstring("namespace: shop")))
		},
			Entry("by asking for a render", `{"metadata":{"annotations":{"porch.kpt.dev/render-request":"now"}}}`),
			Entry("by proposing it", `{"spec":{"lifecycle":"Proposed"}}`),
		)
	})

	Describe("the object follows Git (rule 5)", func() {
		var remote harness.Remote
		BeforeEach(func() {
			remote = t.AddRepository("repo")
			t.Draft(name, harness.Init())
		})
		current := func() *api.PackageRevision { return t.Revision(name) }

		It("follows a proposal and a deletion that were made with git", func() {
			remote.Git("branch", "--move", "drafts/app/v1", "proposed/app/v1")
			t.Sync("repo")
			Eventually(current).Should(HaveField("Spec.Lifecycle", api.LifecycleProposed))

			remote.Git("branch", "--delete", "--force", "proposed/app/v1")
			t.Sync("repo")
			t.Gone(name)
			Expect(refNames(remote)).To(ConsistOf(mainRef))
		})

		It("follows a tag that was moved", func() {
			t.Publish(name)
			commit := plant(remote, "main", files{"app/fix.txt": "fix"}, mainRef)
			remote.Git("tag", "--force", "app/v1", commit)
			t.Sync("repo")
			Eventually(current).Should(HaveField("Status.SelfLock.Git.Commit", commit))
			Expect(t.Files(name)).To(HaveKey("fix.txt"))
			Expect(t.Files("repo.app.main")).To(HaveKey("fix.txt"))
		})

		It("publishes on top of a branch that someone else moved", func() {
			t.Move(name, api.LifecycleProposed)
			theirs := plant(remote, "main", files{"theirs.txt": "theirs"}, mainRef)
			t.Move(name, api.LifecyclePublished)
			Expect(remote.Git("rev-parse", "app/v1^1")).To(Equal(theirs))
			Expect(remote.Git("ls-tree", "--name-only", "main")).To(containAll("theirs.txt", "app"))
		})

		It("checks the render on the very commit that it proposes", func() {
			plant(remote, "drafts/app/v1", files{"app/bad.yaml": "a: ["}, draftRef)
			Expect(t.SetLifecycle(name, api.LifecycleProposed)).To(Succeed())
			Expect(t.NotReady(name, api.ReasonRenderFailed)).To(ContainSubstring("bad.yaml"))
			Expect(refNames(remote)).To(ConsistOf(mainRef, draftRef))
		})
	})
})
