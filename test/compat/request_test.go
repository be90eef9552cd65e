// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package compat_test

import (
	"net/http"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/prr"
	"github.com/porch-operator/porch/internal/sandbox/gitserver"
)

const (
	badRequest = http.StatusBadRequest
	forbidden  = http.StatusForbidden
	notFound   = http.StatusNotFound
	conflict   = http.StatusConflict
	invalid    = http.StatusUnprocessableEntity
)

func requestSpecs() {
	It("names, numbers and labels revisions as upstream does", func() {
		Expect(prr.UID("rpkg-push", "git.test-package.push")).To(BeEquivalentTo("0e7dd104-514e-5455-b077-6f196b04165c"))
		remote := addRepository("repo")
		sent := newDraft("repo.net.dns.one")
		sent.Name = "ignored"
		sent.Spec.PackageMetadata = &api.PackageMetadata{Labels: labels{"tier": "core"}}
		Expect(t.Client.Create(t.Ctx, sent)).To(Succeed())
		Expect(sent.Name).To(Equal("repo.net.dns.one"))
		Expect(sent.UID).To(Equal(prr.UID(t.Namespace, sent.Name)))
		Expect(sent.Finalizers).To(BeEmpty())
		Expect(sent.Spec.Tasks).To(ConsistOf(HaveField("Init.Description", "net/dns description")))
		Expect(sent.Status.UpstreamLock).To(Equal(&api.Locator{}))
		resources := t.Resources(sent.Name)
		Expect(resources.ObjectMeta).
			To(And(HaveField("UID", sent.UID), HaveField("ResourceVersion", sent.ResourceVersion)))
		Expect(resources.Spec.Resources).
			To(And(HaveLen(3), HaveKeyWithValue("Kptfile", ContainSubstring("tier: core"))))

		publish("repo.net.dns.one")
		release("repo.net.dns.two", nil, editOf("repo.net.dns.one"))
		two := get("repo.net.dns.two")
		Expect(two.Spec.Revision).To(Equal(2))
		Expect(two.Status.PublishedAt.IsZero()).To(BeFalse())
		Expect(two.Status.SelfLock.Git).To(Equal(&api.GitLock{Repo: remote.URL, Directory: "net/dns", Ref: "net/dns/v2",
			Commit: remote.Git("rev-parse", "net/dns/v2^{commit}")}))
		Expect(get("repo.net.dns.main").Spec.Revision).To(Equal(-1))
		latest := client.MatchingLabels{api.LatestRevisionLabel: "true"}
		Expect(names(latest)).To(ConsistOf("repo.net.dns.two"))

		Expect(setLifecycle(t, "repo.net.dns.two", deletionProposed)).To(Succeed())
		Expect(names(latest)).To(ConsistOf("repo.net.dns.two"))
		Expect(remove("repo.net.dns.two")).To(Succeed())
		Expect(names(latest)).To(ConsistOf("repo.net.dns.one"))
	})

	It("refuses a bad request in upstream's words, and leaves Git alone", func() {
		remote := addRepository("repo")
		release("repo.base.one", nil)
		create("repo.base.work", editOf("repo.base.one"))
		create("repo.site.one", cloneOf("repo.base.one"))
		refs := remote.Refs()
		creating := func(revision *api.PackageRevision, change ...func(*api.PackageRevision)) error {
			for _, change := range change {
				change(revision)
			}
			return t.Client.Create(t.Ctx, revision)
		}
		oci := api.Task{Type: api.TaskTypeClone, Clone: &api.CloneTask{
			Upstream: api.UpstreamPackage{Oci: &api.OciPackage{Image: "image"}},
		}}
		fromGit := func(url, ref, subpackage string) api.Task {
			return api.Task{Type: api.TaskTypeClone, Clone: &api.CloneTask{
				Upstream:      api.UpstreamPackage{Git: &api.GitPackage{Repo: url, Directory: "base", Ref: ref}},
				SubpackageDir: subpackage,
			}}
		}
		adding := get("repo.site.one")
		adding.Spec.Tasks = append(adding.Spec.Tasks, fromGit(remote.URL, "v9", "db"))
		stale, unversioned := get("repo.base.work"), get("repo.base.work")
		label("repo.base.work", "changed", "yes")
		unversioned.ResourceVersion = ""
		_, pushErr := push("repo.base.one", files{"late.txt": "late"})

		for _, refusal := range []struct {
			err    error
			code   int
			phrase string
		}{
			{creating(newDraft(".app.one")), badRequest, "spec.repositoryName is required"},
			{creating(newDraft("other.app.one")), notFound, `"other" not found`},
			{creating(newDraft("repo.app.my_workspace")), invalid, "must be a DNS label"},
			{creating(newDraft("repo.app.one"), func(r *api.PackageRevision) {
				r.Spec.Lifecycle = proposed
			}), invalid, "value can be only created as Draft"},
			{creating(newDraft("repo.app.one"), func(r *api.PackageRevision) {
				r.Labels = labels{api.LatestRevisionLabel: "true"}
			}), invalid, "label is managed by porch and cannot be set by users"},
			{creating(newDraft("repo.app.one"), func(r *api.PackageRevision) {
				r.Labels = labels{"internal.porch.kpt.dev/repository": "x"}
			}), invalid, "reserved"},
			{creating(newDraft("repo.app.one", initTask, initTask)), invalid,
				"task list must not contain more than one task"},
			{creating(newDraft("repo.app.one", oci)), invalid, "OCI"},
			{creating(newDraft("repo.app.one", api.Task{Type: api.TaskTypeEdit})), invalid, "sourceRef"},
			{creating(newDraft("repo.app.one", cloneOf("repo.missing.one"))), notFound, `"repo.missing.one" not found`},
			{creating(newDraft("repo.app.one", fromGit(remote.URL, "v9", ""))), badRequest,
				"cannot find git reference"},
			{creating(newDraft("repo.app.one", fromGit(remote.URL+"-gone", "v1", ""))), badRequest, "-gone"},
			{t.Client.Update(t.Ctx, adding), badRequest, "cannot find git reference"},
			{creating(newDraft("repo.base.work")), conflict, "package revision workspaceNames must be unique"},
			{creating(newDraft("repo.base.two")), conflict, `package "base" already exists in repository "repo"`},
			{creating(newDraft("repo.site.two", cloneOf("repo.base.one"))), conflict,
				"`clone` cannot create a new revision for package \"site\" that already exists in repo \"repo\""},
			{creating(newDraft("repo.base.inner.one")), badRequest, "packages cannot be nested"},
			{creating(newDraft("repo.base.two", editOf("repo.base.work"))), badRequest,
				"source revision must be published"},
			{creating(newDraft("repo.site.two", editOf("repo.base.one"))), badRequest,
				"source revision must be from same package"},
			{creating(newDraft("repo.base.two", editOf("repo.base.main"))), badRequest,
				"may not be the placeholder package revision repo/repo.base.main"},
			{creating(newDraft("repo.site.two", upgradeOf("repo.site.one", "repo.base.one"))), badRequest,
				"all source PackageRevisions of upgrade task must be published"},
			{t.Client.Update(t.Ctx, stale), conflict,
				"the object has been modified; please apply your changes to the latest version and try again"},
			{t.Client.Update(t.Ctx, unversioned), badRequest, "resourceVersion must be specified for an update"},
			{setLifecycle(t, "repo.base.work", published), invalid, "value can be only updated to Draft,Proposed"},
			{decide(t, "repo.base.work", published), invalid,
				"cannot approve package with Draft lifecycle value; only Proposed packages can be approved"},
			{setLifecycle(t, "repo.base.one", draft), invalid,
				"spec can only update package with lifecycle value one of Draft,Proposed"},
			{patch("repo.base.work", `{"spec":{"workspaceName":"other"}}`), invalid, "immutable"},
			{patch("repo.base.work", `{"metadata":{"labels":{%q:"true"}}}`, api.LatestRevisionLabel), invalid,
				"cannot be modified by users"},
			{pushErr, badRequest,
				`cannot update a package revision with lifecycle value "Published"; package must be Draft`},
			{remove("repo.base.one"), forbidden, "published PackageRevisions must be proposed for deletion by " +
				"setting spec.lifecycle to 'DeletionProposed' prior to deletion"},
			{remove("repo.base.work", client.Preconditions{UID: new(types.UID("other"))}), conflict, "UID"},
			{remove("repo.base.work", client.Preconditions{ResourceVersion: &stale.ResourceVersion}), conflict,
				"the object has been modified"},
			{remove("no-such-name"), notFound, "not found"},
			{t.Client.List(t.Ctx, &api.PackageRevisionList{}, client.MatchingFields{"spec.colour": "red"}), badRequest,
				"unknown field selector"},
			{t.Client.List(t.Ctx, &api.PackageRevisionList{}, client.Limit(1), client.Continue("nonsense")),
				badRequest, "continue"},
			{t.Client.Delete(t.Ctx, &api.PorchPackage{ObjectMeta: t.Meta("repo.base")}), http.StatusMethodNotAllowed,
				"does not allow this method"},
		} {
			Expect(refusal.err).To(failWith(refusal.code, refusal.phrase))
		}
		Expect(remote.Refs()).To(Equal(refs))
	})

	It("writes nothing in a dry run", func() {
		remote := addRepository("repo")
		create("repo.app.one")
		create("repo.other.one")
		Expect(setLifecycle(t, "repo.other.one", proposed)).To(Succeed())
		before, pushes := list(), remote.Pushes()

		created := newDraft("repo.new.one")
		Expect(t.Client.Create(t.Ctx, created, client.DryRunAll)).To(Succeed())
		Expect(created.Name).To(Equal("repo.new.one"))
		updated := get("repo.app.one")
		updated.Labels, updated.Spec.Lifecycle = labels{"dry": "run"}, proposed
		Expect(t.Client.Update(t.Ctx, updated, client.DryRunAll)).To(Succeed())
		Expect(updated).To(And(HaveField("Labels", HaveKey("dry")), HaveField("Spec.Lifecycle", proposed)))
		approved := get("repo.other.one")
		approved.Spec.Lifecycle = published
		Expect(t.Client.SubResource(api.ApprovalSubresource).Update(t.Ctx, approved, client.DryRunAll)).To(Succeed())
		Expect(push("repo.app.one", rendering(), client.DryRunAll)).
			To(HaveField("Spec.Resources", HaveKeyWithValue("cm.yaml", ContainSubstring("namespace: rendered"))))
		Expect(remove("repo.app.one", client.DryRunAll)).To(Succeed())

		Expect(list()).To(Equal(before))
		Expect(remote.Pushes()).To(Equal(pushes))
	})

	It("renders within a content update, and stores a failed render only when asked to", func() {
		const name = "repo.app.one"
		addRepository("repo")
		create(name)
		reply, err := push(name, rendering())
		Expect(err).NotTo(HaveOccurred())
		Expect(reply.Spec.Resources["cm.yaml"]).To(ContainSubstring("namespace: rendered"))
		Expect(reply.Status.RenderStatus.Result).To(And(HaveField("Kind", "FunctionResultList"),
			HaveField("Items", ConsistOf(And(HaveField("Image", ContainSubstring("set-namespace")),
				HaveField("Results", Not(BeEmpty())))))))
		Expect(get(name).ResourceVersion).To(Equal(reply.ResourceVersion))

		Expect(push(name, failing())).Error().To(failWith(badRequest,
			"error rendering package in kpt function pipeline. Package NOT pushed to remote.", "missing.yaml"))
		Expect(t.Files(name)).To(Equal(reply.Spec.Resources))

		Expect(patch(name, `{"metadata":{"annotations":{%q:"true"}}}`, api.PushOnRenderFailureAnnotation)).To(Succeed())
		Expect(push(name, failing())).Error().
			To(failWith(badRequest, "Package pushed to remote despite render failure."))
		Expect(t.Files(name)["Kptfile"]).To(ContainSubstring("missing.yaml"))
		Expect(get(name).Status.Conditions).
			To(ContainElement(And(HaveField("Type", "Rendered"), HaveField("Status", "False"))))
		Expect(setLifecycle(t, name, proposed)).To(failWith(badRequest, "error rendering package"))

		Expect(push(name, rendering())).Error().NotTo(HaveOccurred())
		publish(name)
	})

	It("refuses a write that overlaps another, on the same replica or not", func() {
		const name = "repo.app.one"
		remote := addRepository("repo")
		create(name)
		first, second := replica(0), replica(1)
		revision, slow, quick := get(name), t.Resources(name), t.Resources(name)
		slow.Spec.Resources["who.txt"], quick.Spec.Resources["who.txt"] = "slow", "quick"

		arrived, proceed := make(chan struct{}), make(chan struct{})
		letGo := sync.OnceFunc(func() { close(proceed) })
		defer letGo()
		var pushes sync.Mutex
		remote.Intercept(func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if gitserver.IsPush(r) && pushes.TryLock() {
					close(arrived)
					<-proceed
				}
				next.ServeHTTP(w, r)
			})
		})
		lost := make(chan error, 1)
		go func() { lost <- first.Update(t.Ctx, slow) }()
		Eventually(arrived).Should(BeClosed())

		Expect(first.Update(t.Ctx, revision)).To(failWith(conflict, "another request is already in progress"))
		Expect(second.Update(t.Ctx, quick)).To(Succeed())
		letGo()
		Eventually(lost).Should(Receive(failWith(conflict, "the object has been modified")))
		Expect(remote.Git("show", "drafts/app/one:app/who.txt")).To(Equal("quick"))
	})

	It("leaves no trace of a create that the Git server refuses", func() {
		remote := addRepository("repo")
		remote.Hook("pre-receive", "echo closed today; exit 1")
		refused := newDraft("repo.app.one")
		refused.Labels = labels{"attempt": "first"}
		Expect(t.Client.Create(t.Ctx, refused)).To(failWith(forbidden, "closed today"))
		Expect(names()).To(BeEmpty())
		remote.Hook("pre-receive", "exit 0")
		Expect(create("repo.app.one").Labels).To(BeEmpty())
	})

	// The garbage collector would take a 404 for a deletion, and remove all that the revision owns.
	It("finds a revision that is without a record for a moment", func() {
		addRepository("repo")
		uid := create("repo.app.one").UID
		Expect(t.Client.Delete(t.Ctx, &packageRevs()[0])).To(Succeed())
		Expect(get("repo.app.one").UID).To(Equal(uid))
	})

	It("clones and upgrades a subpackage of a draft", func() {
		const name = "repo.app.one"
		addRepository("repo")
		release("repo.base.one", files{"cm.yaml": configMap("cm", "one")})
		release("repo.base.two", files{"cm.yaml": configMap("cm", "two")}, editOf("repo.base.one"))
		create(name)
		clone, upgrade := cloneOf("repo.base.one"), upgradeOf(name, "repo.base.two")
		clone.Clone.SubpackageDir, upgrade.Upgrade.SubpackageDir = "db", "db"
		for _, step := range []struct {
			task  api.Task
			value string
		}{{clone, "value: one"}, {upgrade, "value: two"}} {
			revision := get(name)
			revision.Spec.Tasks = append(revision.Spec.Tasks, step.task)
			Expect(t.Client.Update(t.Ctx, revision)).To(Succeed())
			Expect(revision.Spec.Tasks).To(HaveLen(1))
			Expect(t.Files(name)).To(HaveKeyWithValue("db/cm.yaml", ContainSubstring(step.value)))
		}
	})

	It("sums up the packages of both APIs", func() {
		addRepository("old")
		t.AddRepository("new")
		release("old.net.dns.one", nil)
		create("old.web.one")
		throughV1alpha2.release("new.app.one", initTask, nil)
		var page api.PorchPackageList
		Expect(t.Client.List(t.Ctx, &page, client.InNamespace(t.Namespace), client.Limit(2))).To(Succeed())
		summary := func(name, pkg string, latest int) OmegaMatcher {
			return And(HaveField("Name", name), HaveField("Spec.PackageName", pkg),
				HaveField("Status.LatestRevision", latest))
		}
		Expect(page.Items).To(HaveExactElements(summary("new.app", "app", 1), summary("old.net.dns", "net/dns", 1)))
		Expect(t.Client.List(t.Ctx, &page, client.InNamespace(t.Namespace), client.Continue(page.Continue))).
			To(Succeed())
		Expect(page.Items).To(HaveExactElements(summary("old.web", "web", 0)))
	})
}
