// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/crds"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

// ours is the label on all that an install makes.
var ours = client.MatchingLabels{"app.kubernetes.io/part-of": "porch-operator"}

// skipUnlessSpare guards the specs that replace the install, and would take its users' objects with it.
func (i installation) skipUnlessSpare() {
	if inUse || len(i.deployment(mainDeployment).OwnerReferences) > 0 {
		Skip("the cluster has Repositories of its own, or OLM manages the install")
	}
}

var _ = Describe("Uninstalling", Label("uninstall"), Ordered, func() {
	const otherNamespace = "porch-elsewhere"
	var (
		original installation
		tenant   *harness.Tenant
		remote   harness.Remote
		refs     map[string]string
		states   map[string]string
	)
	revisionStates := func() map[string]string {
		found := map[string]string{}
		for _, revision := range tenant.Revisions() {
			status := revision.Status
			found[revision.Name] = fmt.Sprint(status.Lifecycle, status.Revision, " ", status.PublishedBy, " ", status.Tree)
		}
		return found
	}
	expectAllGone := func() {
		GinkgoHelper()
		Expect(tenant.Kubectl("get", "-o", "name",
			"crds,apiservices,mutatingwebhookconfigurations,validatingwebhookconfigurations,clusterroles,clusterrolebindings,namespaces",
		)).NotTo(MatchRegexp(`/porch-|porch\.kpt\.dev|/(packagerevision|repository)-|/` + porch.Namespace + `\n`))
		Expect(remote.Refs()).To(Equal(refs))
	}
	reinstall := func(namespace, config string) {
		GinkgoHelper()
		original.make("deploy", "NAMESPACE="+namespace, "CONFIG="+config)
		porch = findInstallation(tenant.Ctx)
		Expect(porch.Namespace).To(Equal(namespace))
		tenant.Register("kept", remote)
		Eventually(revisionStates).Should(Equal(states))
		Expect(tenant.Files("kept.draft.first")).To(HaveKeyWithValue("notes.txt", "unfinished"))
		Expect(remote.Refs()).To(Equal(refs))
	}

	BeforeAll(func() {
		porch.skipUnlessSpare()
		if porch.Kubectl("get", "crd", crds.Subscription().Name, "--ignore-not-found") != "" {
			Skip("the cluster has a real OLM, which would act on the objects made here")
		}
		original, tenant = porch, newTenant()
		remote = tenant.AddRepository("kept")
		author := tenant.As("alice", "porch-author")
		author.Release("kept.published.first", harness.Init(), map[string]string{"notes.txt": "done"})
		author.Release("kept.doomed.first", harness.Init(), nil)
		author.Move("kept.doomed.first", api.LifecycleDeletionProposed)
		author.Draft("kept.proposed.first", harness.Init())
		author.Move("kept.proposed.first", api.LifecycleProposed)
		author.Draft("kept.draft.first", harness.Init())
		author.Edit("kept.draft.first", map[string]string{"notes.txt": "unfinished"})
		tenant.Ready("kept.published.main")
		tenant.Ready("kept.doomed.main")
		refs, states = remote.Refs(), revisionStates()
		Expect(states).To(HaveLen(6))
	})

	It("with make undeploy removes everything, and leaves Git alone", func() {
		porch.make("undeploy")
		expectAllGone()
	})

	It("is undone by an install in another namespace, under another UID", func() {
		reinstall(otherNamespace, "test/e2e/testdata/any-uid")
		Expect(porch.pods(mainDeployment)).To(HaveEach(HaveField("Spec.SecurityContext.RunAsUser", HaveValue(BeEquivalentTo(1000690000)))))
	})

	It("needs only the script, when the manager is already gone and deletions are stuck", func() {
		porch.Kubectl("delete", "deployment", mainDeployment, "--cascade=foreground")
		porch.Kubectl("delete", "--wait=false", "crd", "repositories.config.porch.kpt.dev", "packagerevisions.porch.kpt.dev")
		porch.Kubectl("delete", "--wait=false", "namespace", porch.Namespace)
		Expect(tenant.Revisions()).To(HaveLen(len(states)))
		subscriptions := imitateOLM(tenant)

		for range 2 {
			script, err := os.Open(filepath.Join(checkout, "hack/uninstall.sh"))
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(script.Close)
			cmd := exec.Command("sh")
			cmd.Dir, cmd.Stdin = GinkgoT().TempDir(), script
			run(cmd)
		}
		expectAllGone()
		Expect(subscriptions()).To(Equal("subscription.operators.coreos.com/other\n"))
	})

	It("is undone by an install where it was", func() {
		reinstall(original.Namespace, "config/default")
	})
})

// imitateOLM makes the objects that OLM would have, where no OLM acts on them. It returns a way to list them.
func imitateOLM(tenant *harness.Tenant) func() string {
	for _, crd := range []client.Object{crds.Subscription().DeepCopy(), crds.ClusterServiceVersion().DeepCopy()} {
		Expect(tenant.Client.Create(tenant.Ctx, crd)).To(Succeed())
		DeferCleanup(tenant.Kubectl, "delete", "crd", crd.GetName())
		tenant.Kubectl("wait", "--for=condition=Established", "crd", crd.GetName())
	}
	tenant.Kubectl("create", "-f", filepath.Join(checkout, "bundle/manifests/porch-operator.clusterserviceversion.yaml"))
	for name, operator := range map[string]string{"any-name": "porch-operator", "other": "other-operator"} {
		apply(tenant, fmt.Sprintf(`{"apiVersion": "operators.coreos.com/v1alpha1", "kind": "Subscription", "metadata": {"name": %q},
			"spec": {"name": %q, "source": "catalog", "sourceNamespace": "olm"}}`, name, operator))
	}
	return func() string {
		return tenant.Kubectl("get", "subscriptions.operators.coreos.com,clusterserviceversions", "-o", "name")
	}
}
