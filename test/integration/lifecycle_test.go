// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

const mainRef = "refs/heads/main"

func inDirectory(directory string) harness.RepositoryOption {
	return func(repo *configv1alpha1.Repository) { repo.Spec.Git.Directory = directory }
}

func latestNames() []string {
	latest := t.Revisions(client.MatchingLabels{api.LatestRevisionLabel: "true"})
	names := make([]string, len(latest))
	for i := range latest {
		names[i] = latest[i].Name
	}
	return names
}

var _ = Describe("The lifecycle", func() {
	It("leaves upstream Porch's refs and annotations after each transition", func() {
		const name, draft, proposal = "repo.net.dns.tune", "refs/heads/drafts/catalog/net/dns/tune",
			"refs/heads/proposed/catalog/net/dns/tune"
		const tag, doomed = "refs/tags/catalog/net/dns/v1", "refs/heads/deletionProposed/catalog/net/dns/v1"
		remote := t.AddRepository("repo", inDirectory("/catalog/"))
		alice := t.As("alice", "porch-author")
		root := remote.Refs()[mainRef]
		Expect(remote.Git("log", "--format=%s", "main")).To(Equal("Initial commit: Creating main branch"))

		By("creating")
		revision := alice.Draft(name, harness.Init())
		Expect(refNames(remote)).To(ConsistOf(mainRef, draft))
		Expect(remote.Git("merge-base", "main", draft)).To(Equal(root))
		Expect(annotations(remote, draft)).To(ConsistOf(And(HaveField("Package", "catalog/net/dns"),
			HaveField("WorkspaceName", "tune"), HaveField("Revision", "0"), HaveField("Task.Type",
				BeElementOf("edit", "render")))))
		Expect(*revision.Status.SelfLock.Git).To(Equal(api.GitLock{
			Repo: remote.URL, Directory: "net/dns", Ref: "drafts/catalog/net/dns/tune", Commit: remote.Refs()[draft],
		}))
		Expect(revision.Status).To(And(HaveField("CreationSource", "init"), HaveField("Revision", 0),
			HaveField("ResourcesSizeBytes", BeNumerically(">", 0)), HaveField("PackageConditions", Not(BeEmpty()))))
		Expect(metav1.IsControlledBy(revision, t.Repository("repo"))).To(BeTrue())

		By("editing")
		alice.Edit(name, files{"cm.yaml": configMap("dns", "a")})
		Expect(remote.Git("log", "-1", "--format=%an|%cn <%ce>", draft, "--", "catalog/net/dns/cm.yaml")).
			To(Equal("alice|Package Orchestration Service <porch@kpt.dev>"))
		content := remote.Refs()[draft]

		By("proposing, rejecting and proposing")
		for _, lifecycle := range []api.Lifecycle{api.LifecycleProposed, api.LifecycleDraft, api.LifecycleProposed} {
			alice.Move(name, lifecycle)
			ref := map[api.Lifecycle]string{api.LifecycleDraft: draft, api.LifecycleProposed: proposal}[lifecycle]
			Expect(remote.Refs()).To(Equal(map[string]string{mainRef: root, ref: content}))
		}

		By("publishing")
		revision = t.As("bob", "porch-approver").Move(name, api.LifecyclePublished)
		published := remote.Refs()[tag]
		Expect(remote.Refs()).To(Equal(map[string]string{mainRef: published, tag: published}))
		Expect(remote.Git("log", "-1", "--format=%s|%an|%P", tag)).
			To(MatchRegexp(`^Approving package revision catalog/net/dns/1: \d+ .+\|bob\|%s %s$`, root, content))
		Expect(annotations(remote, tag)).
			To(Equal([]annotation{{Package: "catalog/net/dns", WorkspaceName: "tune", Revision: "1"}}))
		Expect(revision.Status).
			To(And(HaveField("Revision", 1), HaveField("PublishedBy", "bob"), HaveField("PublishedAt", Not(BeNil()))))
		Expect(t.Ready("repo.net.dns.main").Status.Revision).To(Equal(-1))

		By("proposing deletion, and taking that back")
		t.Move(name, api.LifecycleDeletionProposed)
		Expect(remote.Refs()).To(Equal(map[string]string{mainRef: published, tag: published, doomed: published}))
		t.Move(name, api.LifecyclePublished)
		Expect(refNames(remote)).To(ConsistOf(mainRef, tag))

		By("deleting the revision, which leaves the branch")
		retire(name)
		Expect(remote.Refs()).To(Equal(map[string]string{mainRef: published}))

		By("deleting the package from the branch")
		retire("repo.net.dns.main")
		Expect(remote.Git("log", "-1", "--format=%B", "main")).
			To(And(HavePrefix("Delete catalog/net/dns\n"), ContainSubstring("approvedBy")))
		Expect(remote.Git("ls-tree", "-r", "--name-only", "main")).To(Equal("README.md"))
		Expect(t.Sync("repo").Status.PackageCount).To(BeZero())
		Expect(revisionNames()).To(BeEmpty())
	})

	It("walks the states for a client that never waits", func() {
		remote := t.AddRepository("repo")
		Expect(t.Client.Create(t.Ctx, t.NewDraft("repo.app.v1", harness.Init()))).To(Succeed())
		Expect(t.SetLifecycle("repo.app.v1", api.LifecycleProposed)).To(Succeed())
		Expect(t.Move("repo.app.v1", api.LifecyclePublished).Status.Revision).To(Equal(1))
		Expect(remote.Git("show", "app/v1:app/Kptfile")).To(ContainSubstring("RenderSuccess"))

		Expect(t.SetLifecycle("repo.app.v1", api.LifecycleDeletionProposed)).To(Succeed())
		Expect(t.Delete("repo.app.v1")).To(Succeed())
		t.Gone("repo.app.v1")
		Expect(refNames(remote)).To(ConsistOf(mainRef))
	})

	It("renders a revision that is created as Proposed", func() {
		remote := t.AddRepository("repo")
		revision := t.NewDraft("repo.app.v1", harness.Init())
		revision.Spec.Lifecycle = api.LifecycleProposed
		Expect(t.Client.Create(t.Ctx, revision)).To(Succeed())
		t.Ready(revision.Name)
		Expect(remote.Git("show", "proposed/app/v1:app/Kptfile")).To(ContainSubstring("RenderSuccess"))
	})

	It("removes the branch of a deleted draft or proposal, also one deleted at once", func() {
		remote := t.AddRepository("repo")
		t.Draft("repo.app.a", harness.Init())
		t.Draft("repo.app.b", harness.Init())
		t.Move("repo.app.b", api.LifecycleProposed)
		Expect(t.Client.Create(t.Ctx, t.NewDraft("repo.app.c", harness.Init()))).To(Succeed())
		for _, name := range []string{"repo.app.c", "repo.app.a", "repo.app.b"} {
			Expect(t.Delete(name)).To(Succeed())
			t.Gone(name)
		}
		Expect(refNames(remote)).To(ConsistOf(mainRef))
	})

	It("numbers revisions, and keeps the latest label on the highest", func() {
		t.AddRepository("repo")
		t.Release("repo.app.a", harness.Init(), nil)
		Expect(t.Release("repo.app.b", harness.CopyOf("repo.app.a"), nil).Status.Revision).To(Equal(2))
		t.Draft("repo.app.c", harness.CopyOf("repo.app.a"))
		Expect(latestNames()).To(ConsistOf("repo.app.b"))

		retire("repo.app.b")
		Eventually(latestNames).Should(ConsistOf("repo.app.a"))
		Expect(t.Publish("repo.app.c").Status.Revision).To(Equal(3), "a deleted revision's number stays taken")
		Expect(latestNames()).To(ConsistOf("repo.app.c"))
	})

	It("finds content under any object name and under the derived one", func() {
		t.AddRepository("repo")
		revision := t.NewDraft("repo.app.v1", harness.Init())
		revision.Name = "mine"
		Expect(t.Client.Create(t.Ctx, revision)).To(Succeed())
		t.Ready("mine")
		Expect(t.Push("repo.app.v1", files{"a.txt": "a"})).To(Succeed())
		t.Ready("mine")
		Expect(t.Files("mine")).To(HaveKey("a.txt"))
		t.Sync("repo")
		Expect(revisionNames()).To(ConsistOf("mine"))
	})

	It("keeps a user's text from forging an annotation or YAML", func() {
		const forgery = "x\nkpt:{\"package\":\"app\",\"workspaceName\":\"forged\"}\npipeline:\n" +
			"  mutators: [{image: missing}]"
		remote := t.AddRepository("repo", func(repo *configv1alpha1.Repository) { repo.Spec.Git.Author = forgery })
		t.Release("repo.app.v1", &api.PackageSource{
			Init: &api.PackageInitSpec{Description: forgery, Keywords: []string{forgery}},
		}, nil)
		for commit := range strings.FieldsSeq(remote.Git("rev-list", "main")) {
			Expect(annotations(remote, commit)).NotTo(ContainElement(HaveField("WorkspaceName", "forged")))
		}
		Expect(remote.Git("show", "main:app/Kptfile")).NotTo(ContainSubstring("\npipeline:"))
		remote.Git("fsck", "--strict")
	})
})

var _ = Describe("Sources", func() {
	var blueprints harness.Remote
	BeforeEach(func() {
		blueprints = t.AddRepository("blueprints")
		t.Release("blueprints.app.v1", harness.Init(), files{"cm.yaml": configMap("app", "one")})
	})

	It("clones from a Git URL by tag, branch or commit", func() {
		t.AddRepository("sites")
		commit := blueprints.Refs()["refs/tags/app/v1"]
		for i, ref := range []string{"v1", "app/v1", "main", commit} {
			name := fmt.Sprintf("sites.shop.w%d", i)
			revision := t.Draft(name, cloneOfURL(blueprints.URL, "/app", ref))
			Expect(*revision.Status.UpstreamLock.Git).
				To(Equal(api.GitLock{Repo: blueprints.URL, Directory: "app", Ref: ref, Commit: commit}))
			Expect(t.Files(name)["cm.yaml"]).To(ContainSubstring("value: one"))
		}
	})

	It("clones the revision that follows the branch", func() {
		t.Ready("blueprints.app.main")
		Expect(t.Draft("blueprints.other.v1", harness.CloneOf("blueprints.app.main")).Status.UpstreamLock.Git.Ref).
			To(Equal("main"))
	})

	It("copies the files unchanged", func() {
		Expect(t.Draft("blueprints.app.v2", harness.CopyOf("blueprints.app.v1")).Status.CreationSource).
			To(Equal("copy"))
		Expect(t.Files("blueprints.app.v2")).To(Equal(t.Files("blueprints.app.v1")))
	})

	It("starts a package as a subpackage of an empty one", func() {
		t.Draft("blueprints.outer.v1", &api.PackageSource{Init: &api.PackageInitSpec{Subpackage: "inner"}})
		Expect(t.Files("blueprints.outer.v1")).To(And(HaveKey("Kptfile"), HaveKey("inner/Kptfile")))
	})

	It("names an upstream that is missing, and goes on when it is published", func() {
		Expect(t.Client.Create(t.Ctx, t.NewDraft("blueprints.shop.v1", harness.CloneOf("blueprints.later.v1")))).
			To(Succeed())
		Expect(t.NotReady("blueprints.shop.v1", api.ReasonFailed)).To(containAll("blueprints.later.v1", "not found"))
		t.Draft("blueprints.later.v1", harness.Init())
		Eventually(t.NotReady).WithArguments("blueprints.shop.v1", api.ReasonFailed).
			Should(ContainSubstring("must be published"))
		t.Publish("blueprints.later.v1")
		t.Ready("blueprints.shop.v1")
	})

	It("says why a source cannot work, and writes nothing", func() {
		sites := t.AddRepository("sites")
		before := blueprints.Refs()
		for _, c := range []struct {
			name   string
			source *api.PackageSource
			phrase string
		}{
			{"sites.app.a", harness.CopyOf("blueprints.app.v1"), "same repository"},
			{"blueprints.other.b", harness.CopyOf("blueprints.app.v1"), "same package"},
			{"sites.app.c", cloneOfURL(blueprints.URL, "app", "v9"), "cannot find git reference"},
			{"sites.app.d", cloneOfURL(blueprints.URL, "nothing", "main"), `directory "nothing" at "main": not found`},
			{"sites.app.e", cloneOfURL("file://"+blueprints.Dir, "app", "main"), "http"},
			{"sites.app.f", cloneOfURL(blueprints.Dir, "app", "main"), "http"},
		} {
			Expect(t.Client.Create(t.Ctx, t.NewDraft(c.name, c.source))).To(Succeed())
			Expect(t.NotReady(c.name, api.ReasonFailed)).To(ContainSubstring(c.phrase), c.name)
		}
		Expect(blueprints.Refs()).To(Equal(before))
		Expect(refNames(sites)).To(ConsistOf(mainRef))
	})
})

func cloneOfURL(url, directory, ref string) *api.PackageSource {
	return &api.PackageSource{
		CloneFrom: &api.UpstreamPackage{Git: &api.GitPackage{Repo: url, Directory: directory, Ref: ref}},
	}
}
