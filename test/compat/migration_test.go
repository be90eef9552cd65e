// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package compat_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

func migrate(repository string, on bool) {
	GinkgoHelper()
	value := "null"
	if on {
		value = `"true"`
	}
	Expect(t.MergePatch(t.Repository(repository),
		fmt.Sprintf(`{"metadata":{"annotations":{%q:%s}}}`, configv1alpha1.MigrationAnnotation, value))).To(Succeed())
}

// state is a revision's lifecycle, with the labels and annotations that these specs set.
type state struct {
	Lifecycle           api.Lifecycle
	Labels, Annotations labels
}

func stateOf(lifecycle api.Lifecycle, object metav1.ObjectMeta) state {
	own := func(all labels) labels {
		maps.DeleteFunc(all, func(key, _ string) bool { return strings.Contains(key, "kpt.dev/") })
		if len(all) == 0 {
			return nil
		}
		return all
	}
	return state{lifecycle, own(object.Labels), own(object.Annotations)}
}

func v1alpha1States() map[string]state {
	states := map[string]state{}
	for _, revision := range list() {
		states[revision.Name] = stateOf(revision.Spec.Lifecycle, revision.ObjectMeta)
	}
	return states
}

// v1alpha2States leaves out an object whose spec is not what Git has.
func v1alpha2States() map[string]state {
	states := map[string]state{}
	for _, revision := range t.Revisions() {
		if revision.Spec.Lifecycle == revision.Status.Lifecycle {
			states[revision.Name] = stateOf(api.Lifecycle(revision.Status.Lifecycle), revision.ObjectMeta)
		}
	}
	return states
}

// blockObjects keeps a package's revisions from getting v1alpha2 objects, until the returned function is called.
func blockObjects(repository, pkg string) (unblock func()) {
	GinkgoHelper()
	name := metav1.ObjectMeta{Name: t.Namespace}
	rule := admissionv1.RuleWithOperations{
		Operations: []admissionv1.OperationType{admissionv1.Create},
		Rule: admissionv1.Rule{APIGroups: []string{"porch.kpt.dev"}, APIVersions: []string{
			"v1alpha2",
		}, Resources: []string{"packagerevisions"}},
	}
	policy := &admissionv1.ValidatingAdmissionPolicy{ObjectMeta: name, Spec: admissionv1.ValidatingAdmissionPolicySpec{
		MatchConstraints: &admissionv1.MatchResources{
			ResourceRules: []admissionv1.NamedRuleWithOperations{{RuleWithOperations: rule}},
		},
		Validations: []admissionv1.Validation{{Expression: fmt.Sprintf(
			"request.namespace != %q || object.spec.packageName != %q", t.Namespace, pkg), Message: "blocked"}},
	}}
	binding := &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: name,
		Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName: t.Namespace, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
		}}
	probe := func() string {
		return fmt.Sprint(t.Client.Create(t.Ctx, t.NewDraft(repository+"."+pkg+".probe", harness.Init()),
			client.DryRunAll))
	}
	Expect(t.Client.Create(t.Ctx, policy)).To(Succeed())
	Expect(t.Client.Create(t.Ctx, binding)).To(Succeed())
	Eventually(probe).Should(ContainSubstring("blocked"))
	return func() {
		Expect(t.Client.Delete(t.Ctx, policy)).To(Succeed())
		Eventually(probe).ShouldNot(ContainSubstring("blocked"))
	}
}

func migrationSpecs() {
	It("migrates, publishes, rolls back and migrates again, with the manager killed halfway", func() {
		remote := addRepository("repo")
		_, owner := newOwner("owner")
		release("repo.base.one", rendering())
		release("repo.base.two", nil, editOf("repo.base.one"))
		Expect(setLifecycle(t, "repo.base.two", deletionProposed)).To(Succeed())
		create("repo.site.one", cloneOf("repo.base.one"))
		Expect(setLifecycle(t, "repo.site.one", proposed)).To(Succeed())
		createOwned("repo.work.one", owner, finalizer)
		for _, name := range names() {
			Expect(patch(name, `{"metadata":{"labels":{"name":%q},"annotations":{"note":"first"}}}`, name)).
				To(Succeed())
		}
		states, refs, content := v1alpha1States(), remote.Refs(), t.Files("repo.site.one")
		Expect(states).To(HaveLen(5))

		By("migrating")
		unblock := blockObjects("repo", "base")
		migrate("repo", true)
		Expect(t.Client.Create(t.Ctx, newDraft("repo.late.one"))).
			To(failWith(http.StatusGone, `repository "repo" is managed by v1alpha2; use the v1alpha2 API`))
		Expect([]error{patch("repo.base.one", "{}"), remove("repo.work.one"), t.Client.Get(t.Ctx,
			t.Key("repo.base.one"), named(""))}).
			To(HaveEach(failWith(notFound, "use the v1alpha2 API")))
		Expect(names()).To(BeEmpty())
		Eventually(v1alpha2States).Should(HaveLen(2))
		unblock()
		Expect(cluster.Managers[0].Kill(t.Ctx)).To(Succeed())
		Eventually(v1alpha2States).Should(Equal(states))
		Eventually(packageRevs).Should(BeEmpty())
		Expect(remote.Refs()).To(Equal(refs))
		Expect(t.Files("repo.site.one")).To(Equal(content))
		Expect(t.Revision("repo.work.one").ObjectMeta).To(And(HaveField("Finalizers", ContainElement(finalizer)),
			HaveField("OwnerReferences", ContainElement(HaveField("UID", owner.UID)))))
		Expect(t.SetLifecycle("repo.base.one", porchv1alpha2.LifecycleDeletionProposed)).
			To(MatchError(ContainSubstring("repo.site.one")))

		By("working through v1alpha2")
		t.Move("repo.site.one", porchv1alpha2.LifecyclePublished)
		t.Draft("repo.new.one", harness.CloneOf("repo.site.one"))
		Expect(t.PatchRevision("repo.new.one", `{"metadata":{"labels":{"from":"v1alpha2"}}}`)).To(Succeed())
		Expect(t.PatchRevision("repo.work.one",
			`{"metadata":{"labels":{"kept":null},"annotations":{"note":"second"}}}`)).To(Succeed())
		Eventually(v1alpha2States).Should(HaveLen(7))
		states = v1alpha2States()

		By("rolling back")
		migrate("repo", false)
		Expect(cluster.Managers[0].Kill(t.Ctx)).To(Succeed())
		Eventually(v1alpha1States).Should(Equal(states))
		Expect(get("repo.work.one").ObjectMeta).
			To(And(HaveField("Finalizers", ConsistOf(finalizer)), HaveField("OwnerReferences", ConsistOf(owner))))
		Expect(get("repo.new.one").Spec.Tasks).To(ConsistOf(cloneOf("repo.site.one")))

		By("working through v1alpha1")
		publish("repo.new.one")
		Expect(remove("repo.base.two")).To(Succeed())
		create("repo.last.one")
		label("repo.last.one", "from", "v1alpha1")
		Expect(patch("repo.work.one", `{"metadata":{"labels":{"name":null},"annotations":{"note":"third"}}}`)).
			To(Succeed())
		states, refs = v1alpha1States(), remote.Refs()
		Expect(states).To(HaveLen(8))

		By("migrating again")
		migrate("repo", true)
		Eventually(v1alpha2States).Should(Equal(states))
		for name := range states {
			t.Ready(name)
		}
		Expect(t.Revisions()).To(HaveLen(len(states)))
		Expect(remote.Refs()).To(Equal(refs))
	})

	It("loses no acknowledged write to a flip", func() {
		remote := addRepository("repo")
		const writers = 3
		// Each writer adds a draft, a label and a file in turn, through whichever replica, and notes what was
		// acknowledged.
		var drafts, keys, paths sync.Map
		var acknowledged atomic.Int32
		var group sync.WaitGroup
		writing, stop := context.WithCancel(t.Ctx)
		defer group.Wait()
		defer stop()
		for writer := range writers {
			name, through := create(fmt.Sprintf("repo.app%d.one", writer)).Name, replica(writer%2)
			group.Go(func() {
				for i := 0; writing.Err() == nil; i++ {
					key := fmt.Sprintf("w%d-%d", writer, i)
					added := newDraft("repo." + key + ".one")
					added.Labels = labels{"key": key}
					if through.Create(t.Ctx, added) == nil {
						drafts.Store(added.Name, key)
						acknowledged.Add(1)
					}
					if patch(name, `{"metadata":{"labels":{%q:"set"}}}`, key) == nil {
						keys.Store(key, name)
					}
					if t.MergePatch(&api.PackageRevisionResources{ObjectMeta: t.Meta(name)},
						fmt.Sprintf(`{"spec":{"resources":{%q:"text"}}}`, key)) == nil {
						paths.Store(fmt.Sprintf("drafts/app%[1]d/one:app%[1]d/%[2]s", writer, key), true)
					}
				}
			})
		}
		for _, on := range []bool{true, false, true} {
			if !on {
				Eventually(t.Revisions).ShouldNot(BeEmpty())
			} else {
				Eventually(acknowledged.Load).Should(BeNumerically(">", acknowledged.Load()+writers))
			}
			migrate("repo", on)
		}
		stop()
		group.Wait()

		Eventually(func(g Gomega) {
			states := v1alpha2States()
			for name, key := range drafts.Range {
				g.Expect(states).To(HaveKeyWithValue(name, HaveField("Labels", HaveKeyWithValue("key", key))))
			}
			for key, name := range keys.Range {
				g.Expect(states).To(HaveKeyWithValue(name, HaveField("Labels", HaveKey(key))))
			}
		}).Should(Succeed())
		for path := range paths.Range {
			Expect(remote.Git("show", path.(string))).To(Equal("text"))
		}
	})
}
