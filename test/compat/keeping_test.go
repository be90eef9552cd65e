// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package compat_test

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/porch-operator/porch/api/porch/v1alpha1"
)

// addDependent makes an object that a v1alpha1 revision owns.
func addDependent(name string, owner *api.PackageRevision) {
	GinkgoHelper()
	object := &corev1.ConfigMap{ObjectMeta: t.Meta(name)}
	object.OwnerReferences = []metav1.OwnerReference{
		{APIVersion: api.SchemeGroupVersion.String(), Kind: "PackageRevision", Name: owner.Name, UID: owner.UID},
	}
	Expect(t.Client.Create(t.Ctx, object)).To(Succeed())
}

func dependents() []string {
	GinkgoHelper()
	var all corev1.ConfigMapList
	Expect(t.Client.List(t.Ctx, &all, client.InNamespace(t.Namespace))).To(Succeed())
	found := make([]string, len(all.Items))
	for i := range all.Items {
		found[i] = all.Items[i].Name
	}
	return found
}

var _ = Describe("What Git does not hold", Ordered, ContinueOnFailure, SpecPriority(1), func() {
	BeforeAll(func() { restart() })

	It("is not collected because its owner has changed its API", func() {
		addRepository("repo")
		kept, deleted := create("repo.kept.one"), create("repo.deleted.one")
		addDependent("before", kept)
		migrate("repo", true)
		t.Ready(kept.Name)
		t.Ready(deleted.Name)
		Expect(t.Delete(deleted.Name)).To(Succeed())
		t.Gone(deleted.Name)

		// The garbage collector looks a new dependent's owner up at once, and the orphan shows that it has.
		addDependent("migrated", kept)
		addDependent("orphan", deleted)
		Eventually(dependents).ShouldNot(ContainElement("orphan"))
		Consistently(dependents, "1s").Should(ConsistOf("before", "migrated"))
		Expect(tryGet(kept.Name)).Error().To(failWith(notFound, "use the v1alpha2 API"))

		migrate("repo", false)
		addDependent("rolled-back", kept)
		addDependent("orphan", deleted)
		Eventually(dependents).Should(ConsistOf("before", "migrated", "rolled-back"))
	})

	It("moves with --cache-type, or the manager says why it cannot start", func() {
		needDatabase()
		DeferCleanup(func() {
			if CurrentSpecReport().Failed() {
				restart()
			}
		})
		const name = "repo.app.one"
		addRepository("repo")
		account, owner := newOwner("owner")
		createOwned(name, owner, finalizer)
		expectAll := func(note string) {
			GinkgoHelper()
			t.Sync("repo")
			Expect(get(name).ObjectMeta).To(And(
				HaveField("Labels", HaveKeyWithValue("kept", "yes")), HaveField("Annotations", labels{"note": note}),
				HaveField("Finalizers", ConsistOf(finalizer)), HaveField("OwnerReferences", ConsistOf(owner))))
		}
		Expect(patch(name, `{"metadata":{"annotations":{"note":"in a PackageRev"}}}`)).To(Succeed())
		restart("--cache-type=DB")
		expectAll("in a PackageRev")
		Expect(patch(name, `{"metadata":{"annotations":{"note":"in the database"}}}`)).To(Succeed())
		Eventually(packageRevs).Should(ConsistOf(HaveField("Name", HavePrefix("anchor-"))))

		By("going back without the database")
		host, manager := os.Getenv("DB_HOST"), cluster.Managers[0]
		GinkgoT().Setenv("DB_HOST", "")
		Expect(manager.Stop(t.Ctx)).To(Succeed())
		Expect(manager.Start(t.Ctx)).NotTo(Succeed())
		Expect(cluster.Logs()).To(ContainSubstring("Keep the DB_* variables for one start"))

		By("going back with it")
		GinkgoT().Setenv("DB_HOST", host)
		restart()
		expectAll("in the database")
		Expect(packageRevs()).To(ConsistOf(HaveField("Name", name)))
		Expect(t.Client.Delete(t.Ctx, account)).To(Succeed())
		// The record is removed and stored anew before its owner counts as gone, and a read in between finds none.
		Eventually(tryGet).WithArguments(name).Should(HaveField("DeletionTimestamp", Not(BeNil())))
	})
})
