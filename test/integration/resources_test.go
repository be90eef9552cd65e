// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"net/http"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

type resources = porchv1alpha1.PackageRevisionResources

// together runs count calls at once, and returns their errors.
func together(count int, call func(i int) error) []error {
	errs := make([]error, count)
	var running sync.WaitGroup
	for i := range count {
		running.Go(func() {
			defer GinkgoRecover()
			errs[i] = call(i)
		})
	}
	running.Wait()
	return errs
}

var _ = Describe("PackageRevisionResources", func() {
	const name = "repo.app.v1"
	var remote harness.Remote
	BeforeEach(func() {
		remote = t.AddRepository("repo")
		t.Draft(name, harness.Init())
	})
	get := func(name string) error { return t.Client.Get(t.Ctx, t.Key(name), &resources{}) }

	It("gives chosen files, or only paths", func() {
		t.Edit(name, files{"conf/a:b.txt": "a"})
		Expect(t.Files(name + `?file=conf:a\:b.txt&file=missing`)).To(Equal(files{"conf/a:b.txt": "a"}))
		Expect(t.Resources(name + "?path-only").Spec).To(And(HaveField("Resources", BeEmpty()),
			HaveField("ResourcePaths", ConsistOf("Kptfile", "README.md", "package-context.yaml", "conf/a:b.txt"))))
		Expect(get(name + `?file=a\b`)).To(failWithStatus(http.StatusBadRequest, "escape"))
		Expect(get(name + "?colour")).To(failWithStatus(http.StatusBadRequest, "unknown option"))
	})

	It("merges a partial update, and replies with what changed", func() {
		stored := t.Resources(name)
		update := &resources{ObjectMeta: t.Meta(name + "?partial=true")}
		update.ResourceVersion = stored.ResourceVersion
		update.Spec.Resources = files{"a.txt": "a", "README.md": stored.Spec.Resources["README.md"]}
		reply := update.DeepCopy()
		Expect(t.Client.Update(t.Ctx, reply)).To(Succeed())
		Expect(reply.Spec.Resources).To(Equal(files{"a.txt": "a"}))
		Expect(t.Files(name)).To(HaveLen(4))
	})

	It("marks the revision before it replies, so that Ready never vouches for older content", func() {
		for i := range 5 {
			Expect(t.Push(name, files{"Kptfile": kptfile("app", setNamespace(fmt.Sprint("n", i))),
				"cm.yaml": configMap("app", "a")})).To(Succeed())
			revision := t.Revision(name)
			Expect(revision.Annotations).To(HaveKey(api.RenderRequestAnnotation))
			if !meta.IsStatusConditionTrue(revision.Status.Conditions, api.ConditionReady) {
				revision = t.Ready(name)
			}
			Expect(t.Files(name)["cm.yaml"]).To(ContainSubstring(fmt.Sprint("namespace: n", i)))
			Expect(revision.Status.ObservedPrrResourceVersion).
				To(Equal(revision.Annotations[api.RenderRequestAnnotation]))
		}
	})

	It("gives 409 to one of two writes from one resourceVersion (rule 2)", func() {
		stored := t.Resources(name)
		errs := together(2, func(i int) error {
			update := stored.DeepCopy()
			update.Spec.Resources[fmt.Sprint(i, ".txt")] = "mine"
			return t.Client.Update(t.Ctx, update)
		})
		modified := failWithStatus(http.StatusConflict, "the object has been modified")
		Expect(errs).To(ConsistOf(BeNil(),
			Or(modified, failWithStatus(http.StatusConflict, "another request is already in progress"))))
		Expect(t.Client.Update(t.Ctx, stored)).To(modified)
		for i, err := range errs {
			_, kept := t.Files(name)[fmt.Sprint(i, ".txt")]
			Expect(kept).To(Equal(err == nil))
		}
	})

	It("keeps every one of several patches at once", func() {
		Expect(together(8, func(i int) error {
			return t.MergePatch(&resources{ObjectMeta: t.Meta(name)},
				fmt.Sprintf(`{"spec":{"resources":{"%d.txt":"mine"}}}`, i))
		})).To(HaveEach(Succeed()))
		t.Ready(name)
		Expect(t.Files(name)).To(HaveLen(3 + 8))
	})

	It("makes no commit for what was pulled, or for a dry run", func() {
		refs, pushes := remote.Refs(), remote.Pushes()
		Expect(t.Client.Update(t.Ctx, t.Resources(name))).To(Succeed())
		t.Ready(name)
		update := t.Resources(name)
		update.Spec.Resources["a.txt"] = "a"
		Expect(t.Client.Update(t.Ctx, update, client.DryRunAll)).To(Succeed())
		Expect(remote.Refs()).To(Equal(refs))
		Expect(remote.Pushes()).To(Equal(pushes))
	})

	It("answers a user's mistake with a 4xx", func() {
		Expect(get("repo.app.none")).To(failWithStatus(http.StatusNotFound, "not found"))
		Expect(get("none.app.v1")).To(failWithStatus(http.StatusNotFound, "not found"))
		Expect(get("nonsense")).To(failWithStatus(http.StatusNotFound))
		update := t.Resources(name)
		update.ResourceVersion = ""
		Expect(t.Client.Update(t.Ctx, update)).
			To(failWithStatus(http.StatusBadRequest, "resourceVersion must be specified"))
		t.Move(name, api.LifecycleProposed)
		Expect(t.Push(name, files{"a.txt": "a"})).
			To(failWithStatus(http.StatusBadRequest, `lifecycle value "Proposed"; package must be Draft`))
	})

	It("lists in pages, and by selectors", func() {
		t.Release("repo.db.v1", harness.Init(), files{"Kptfile": kptfile("db", "  labels:\n    tier: data\n")})
		t.Ready("repo.db.main")
		list := func(options ...client.ListOption) (names []string) {
			for token := ""; ; {
				page := &porchv1alpha1.PackageRevisionResourcesList{}
				Expect(t.Client.List(t.Ctx, page, append(options, client.InNamespace(t.Namespace), client.Limit(2),
					client.Continue(token))...)).To(Succeed())
				Expect(len(page.Items)).To(BeNumerically("<=", 2))
				for _, item := range page.Items {
					Expect(item.Spec.Resources).To(HaveKey("Kptfile"))
					names = append(names, item.Name)
				}
				if token = page.Continue; token == "" {
					return names
				}
			}
		}
		Expect(list()).To(Equal([]string{name, "repo.db.main", "repo.db.v1"}))
		Expect(list(client.MatchingFields{"spec.lifecycle": "Draft"})).To(ConsistOf(name))
		Expect(list(client.MatchingFields{"spec.packageName": "db", "spec.revision": "1"})).To(ConsistOf("repo.db.v1"))
		Expect(list(client.MatchingFields{"metadata.name": "repo.db.main"})).To(ConsistOf("repo.db.main"))
		Expect(list(client.MatchingFields{"spec.packageMetadata.labels[tier]": "data"})).
			To(ConsistOf("repo.db.main", "repo.db.v1"))
		Expect(list(client.MatchingLabels{api.LatestRevisionLabel: "true"})).To(ConsistOf("repo.db.v1"))
		Expect(t.Client.List(t.Ctx, &porchv1alpha1.PackageRevisionResourcesList{}, client.MatchingFields{
			"spec.colour": "red",
		})).
			To(failWithStatus(http.StatusBadRequest, "spec.colour"))
	})

	It("follows RBAC, through Kubernetes' own view and edit roles", func() {
		Expect(t.As("nobody").Client.Get(t.Ctx, t.Key(name), &resources{})).To(failWithStatus(http.StatusForbidden))
		Eventually(func() (string, error) { return t.TryKubectl("", "get", "clusterrole", "edit", "--output=yaml") }).
			Should(ContainSubstring("packagerevisionresources"))
		reader := t.As("reader", "view")
		Expect(reader.Revision(name)).NotTo(BeNil())
		Expect(reader.Client.Get(t.Ctx, t.Key(name), &resources{})).To(failWithStatus(http.StatusForbidden))
		Expect(t.As("viewer", "porch-viewer").Push(name, files{"a.txt": "a"})).To(failWithStatus(http.StatusForbidden))
		Expect(t.As("writer", "edit").Push(name, files{"a.txt": "a"})).To(Succeed())
	})
})
