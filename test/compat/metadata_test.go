// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package compat_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

const finalizer = "example.com/keep"

// newOwner makes an object of a kind that the operator cannot read.
func newOwner(name string) (*corev1.ServiceAccount, metav1.OwnerReference) {
	GinkgoHelper()
	owner := &corev1.ServiceAccount{ObjectMeta: t.Meta(name)}
	Expect(t.Client.Create(t.Ctx, owner)).To(Succeed())
	return owner, *metav1.NewControllerRef(owner, corev1.SchemeGroupVersion.WithKind("ServiceAccount"))
}

func repositoryOwner() metav1.OwnerReference {
	GinkgoHelper()
	return metav1.OwnerReference{APIVersion: configv1alpha1.SchemeGroupVersion.String(), Kind: "Repository",
		Name: "repo", UID: t.Repository("repo").UID}
}

func createOwned(name string, owner metav1.OwnerReference, finalizers ...string) {
	GinkgoHelper()
	revision := newDraft(name)
	revision.Labels, revision.OwnerReferences, revision.Finalizers = labels{"kept": "yes"}, []metav1.OwnerReference{
		owner,
	}, finalizers
	Expect(t.Client.Create(t.Ctx, revision)).To(Succeed())
}

func packageRevs() []configv1alpha1.PackageRev {
	GinkgoHelper()
	var all configv1alpha1.PackageRevList
	Expect(t.Client.List(t.Ctx, &all, client.InNamespace(t.Namespace))).To(Succeed())
	return all.Items
}

func metadataSpecs() {
	It("keeps metadata in every state, and holds a delete for finalizers", func() {
		const name = "repo.app.one"
		remote := addRepository("repo")
		release(name, nil)
		pushes := remote.Pushes()
		Expect(patch(name, `{"metadata":{"labels":{"tier":"web"},"annotations":{"note":"größer\n"},"finalizers":[%q]}}`,
			finalizer)).To(Succeed())
		Expect(remote.Pushes()).To(Equal(pushes))
		Expect(setLifecycle(t, name, deletionProposed)).To(Succeed())
		Expect(remove(name)).To(Succeed())

		held := get(name)
		Expect(held.DeletionTimestamp).NotTo(BeNil())
		Expect(held.Labels).To(Equal(labels{"tier": "web", "kpt.dev/latest-revision": "true"}))
		Expect(held.Annotations).To(Equal(labels{"note": "größer\n"}))
		Expect(remote.Refs()).To(HaveKey("refs/tags/app/v1"))
		Expect(patch(name, `{"metadata":{"finalizers":[%q,"example.com/late"]}}`, finalizer)).
			To(failWith(invalid, "no new finalizers"))

		Expect(patch(name, `{"metadata":{"finalizers":null}}`)).To(Succeed())
		Expect(tryGet(name)).Error().To(failWith(notFound))
		Expect(remote.Refs()).NotTo(HaveKey("refs/tags/app/v1"))
	})

	It("deletes a revision with its owner, within the guards", func() {
		remote := addRepository("repo")
		owner, reference := newOwner("owner")
		leaver, leaverReference := newOwner("leaver")
		createOwned("repo.plain.one", reference)
		createOwned("repo.held.one", reference, finalizer)
		createOwned("repo.published.one", reference)
		createOwned("repo.released.one", leaverReference)
		publish("repo.published.one")
		Eventually(packageRevs).Should(ContainElement(HaveField("OwnerReferences", ConsistOf(leaverReference))))

		Expect(t.Client.Delete(t.Ctx, owner)).To(Succeed())
		Expect(t.Client.Delete(t.Ctx, leaver, client.PropagationPolicy(metav1.DeletePropagationOrphan))).To(Succeed())
		Eventually(names).ShouldNot(ContainElement("repo.plain.one"))
		Eventually(tryGet).WithArguments("repo.held.one").Should(HaveField("DeletionTimestamp", Not(BeNil())))
		for _, name := range []string{"repo.published.one", "repo.released.one"} {
			Eventually(tryGet).WithArguments(name).
				Should(And(HaveField("OwnerReferences", BeEmpty()), HaveField("Labels", HaveKey("kept"))))
		}
		Eventually(t.Events).WithArguments("repo").
			Should(ContainElement(HavePrefix("RevisionKept: repo.published.one")))

		Expect(patch("repo.held.one", `{"metadata":{"finalizers":null}}`)).To(Succeed())
		Expect(remote.Refs()).
			To(And(HaveLen(3), HaveKey("refs/tags/published/v1"), HaveKey("refs/heads/drafts/released/one")))
	})

	It("leaves Git alone when PackageRevs or the Repository are deleted", func() {
		remote := addRepository("repo")
		createOwned("repo.app.one", repositoryOwner())
		// The operator may not read this owner, and so cannot see for itself that it is still there.
		_, unreadable := newOwner("owner")
		createOwned("repo.held.one", unreadable, finalizer)
		refs := remote.Refs()
		Eventually(packageRevs).Should(HaveLen(2))

		Expect(t.Client.DeleteAllOf(t.Ctx, &configv1alpha1.PackageRev{}, client.InNamespace(t.Namespace))).To(Succeed())
		Eventually(packageRevs).Should(And(HaveLen(2), HaveEach(HaveField("DeletionTimestamp", BeNil()))))
		Eventually(list).Should(And(HaveLen(2), HaveEach(And(
			HaveField("Labels", HaveKey("kept")), HaveField("OwnerReferences",
				HaveLen(1)), HaveField("DeletionTimestamp", BeNil())))))

		Expect(t.Client.Delete(t.Ctx, t.Repository("repo"))).To(Succeed())
		Expect(names()).To(BeEmpty())
		Eventually(packageRevs).Should(BeEmpty())
		Expect(remote.Refs()).To(Equal(refs))

		t.Register("again", remote, harness.NotMigrated)
		Expect(names()).To(ConsistOf("again.app.one", "again.held.one"))
	})
}
