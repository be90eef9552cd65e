// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/crds"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

const variantSetManifest = `
apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata: {name: derived}
spec:
  upstream: {repo: kept, package: published, revision: 1}
  targets:
  - repositories: [{name: kept, packageNames: [derived]}]
`

// ours is the label on all that an install makes.
var ours = client.MatchingLabels{"app.kubernetes.io/part-of": "porch-operator"}

// skipUnlessSpare guards the specs that replace the install, and would take its users' objects with it.
func (i installation) skipUnlessSpare() {
	if inUse || len(i.deployment(mainDeployment).OwnerReferences) > 0 {
		Skip("the cluster has Repositories of its own, or OLM manages the install")
	}
}

// These come last, since a failure leaves no install for the others.
var _ = Describe("Uninstalling", Label("uninstall"), Ordered, SpecPriority(-1), func() {
	var (
		original installation
		standIn  standInOLM
		tenant   *harness.Tenant
		remote   harness.Remote
		refs     map[string]string
		states   map[string]string
	)
	revisionStates := func() map[string]string {
		found := map[string]string{}
		for _, revision := range tenant.Revisions() {
			status := revision.Status
			found[revision.Name] = fmt.Sprint(status.Lifecycle, status.Revision, " ",
				status.PublishedBy, " ", status.Tree)
		}
		return found
	}
	expectAllGone := func() {
		GinkgoHelper()
		Expect(tenant.Kubectl("get", "-o", "name",
			"crds,apiservices,mutatingwebhookconfigurations,validatingwebhookconfigurations,clusterroles,"+
				"clusterrolebindings,namespaces",
		)).NotTo(MatchRegexp(`/porch-|porch\.kpt\.dev|/(packagerevision|repository)-|/` + original.Namespace + `\n`))
		Expect(remote.Refs()).To(Equal(refs))
	}
	expectAllBack := func(namespace string) {
		GinkgoHelper()
		porch = findInstallation(tenant.Ctx)
		Expect(porch.Namespace).To(Equal(namespace))
		porch.awaitRollout(mainDeployment)
		porch.Kubectl("wait", "--for=condition=Available", "--timeout=3m", "apiservice", apiServiceName)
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
		original, tenant, standIn = porch, newTenant(), newStandInOLM()
		remote = tenant.AddRepository("kept")
		author := tenant.As("alice", "porch-author")
		author.Release("kept.published.first", harness.Init(), map[string]string{"notes.txt": "done"})
		author.Release("kept.doomed.first", harness.Init(), nil)
		author.Move("kept.doomed.first", api.LifecycleDeletionProposed)
		author.Draft("kept.proposed.first", harness.Init())
		author.Move("kept.proposed.first", api.LifecycleProposed)
		author.Draft("kept.draft.first", harness.Init())
		author.Edit("kept.draft.first", map[string]string{"notes.txt": "unfinished"})
		apply(author, variantSetManifest)
		tenant.Ready("kept.derived.packagevariant-1")
		await(author, "packagevariantset/derived")
		Expect(tenant.Kubectl("get", "packagevariants", "-o", "jsonpath={.items[*].metadata.finalizers}")).
			NotTo(BeEmpty())
		tenant.Ready("kept.published.main")
		tenant.Ready("kept.doomed.main")
		refs, states = remote.Refs(), revisionStates()
		Expect(states).To(HaveLen(7))
	})

	It("with make undeploy removes everything, and leaves Git alone", func() {
		porch.make("undeploy")
		expectAllGone()
	})

	It("is undone by the Helm chart, whose own removal keeps Git and the objects", func() {
		program := os.Getenv("PORCH_HELM")
		if program == "" {
			Skip("PORCH_HELM is not set")
		}
		helm := func(args ...string) {
			run(exec.Command(program, append(args, "--namespace", original.Namespace)...))
		}
		original.make("chart")
		helm("install", "porch", filepath.Join(checkout, "dist/chart"), "--set=replicas=1", "--create-namespace")
		expectAllBack(original.Namespace)

		helm("uninstall", "porch", "--wait", "--cascade=foreground")
		Expect(revisionStates()).To(Equal(states))
		Expect(remote.Refs()).To(Equal(refs))
		porch.make("undeploy")
		porch.Kubectl("delete", "namespace", original.Namespace)
		expectAllGone()
	})

	It("is undone by the bundle, with its own RBAC, a mounted certificate, and a UID as on OpenShift", func() {
		standIn.install(original.image)
		expectAllBack(standIn.Namespace)
		expectFunctionPodsWork()
	})

	It("needs only the script, when the manager is already gone and deletions are stuck", func() {
		porch.Kubectl("delete", "deployment", mainDeployment, "--cascade=foreground")
		porch.Kubectl("delete", "--wait=false", "crd", "repositories.config.porch.kpt.dev",
			"packagerevisions.porch.kpt.dev")
		Expect(tenant.Revisions()).To(HaveLen(len(states)))

		for range 2 {
			script, err := os.Open(filepath.Join(checkout, "hack/uninstall.sh"))
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(script.Close)
			cmd := exec.Command("sh")
			cmd.Dir, cmd.Stdin = GinkgoT().TempDir(), script
			run(cmd)
		}
		expectAllGone()
		left := standIn.Kubectl("get",
			"subscriptions.operators.coreos.com,clusterserviceversions,pods,networkpolicies,secrets", "-o", "name")
		Expect(strings.Fields(left)).To(ConsistOf("subscription.operators.coreos.com/other", "secret/"+olmService))
	})

	It("is undone by applying the installer", func() {
		original.make("build-installer")
		original.Kubectl("apply", "--namespace=", "-f", filepath.Join(checkout, "dist/install.yaml"))
		expectAllBack(original.Namespace)
	})
})
