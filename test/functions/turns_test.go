// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build linux

package functions_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
	fn "github.com/porch-operator/porch/test/harness/testfunction"
)

// workers returns the process ids of the manager's workers.
func workers() (ids []string) {
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	parent := fmt.Sprintf("\nPPid:\t%d\n", cluster.Managers[0].PID())
	for _, name := range commands {
		// A process may end between any two reads.
		if command, _ := os.ReadFile(name); strings.Contains(string(command), "--porch-worker") {
			dir := filepath.Dir(name)
			if status, _ := os.ReadFile(dir + "/status"); strings.Contains(string(status), parent) {
				ids = append(ids, filepath.Base(dir))
			}
		}
	}
	return ids
}

var _ = Describe("Scripts that loop", func() {
	script := func(source string) map[string]string {
		return fn.Package(fmt.Sprintf("{image: starlark, configMap: {source: %q}}", source), "")
	}
	looping := script("while True: pass")

	It("hold up no other namespace, and end when nobody wants them", SpecPriority(1), func() {
		// With this limit, only cancelling ends a script.
		manager := cluster.Managers[0]
		restart := func(args ...string) {
			Expect(manager.Stop(context.Background())).To(Succeed())
			Expect(manager.Start(context.Background(), args...)).To(Succeed())
		}
		DeferCleanup(func() { restart() })
		restart("--function-timeout=1h", "--function-workers=1")

		hog, other := newDraft(), newDraft()
		Expect(hog.Push(draft, looping)).To(Succeed())
		Eventually(workers).Should(HaveLen(1))
		queued := []string{"repo.a.first", "repo.b.first", "repo.c.first"}
		for _, name := range queued {
			hog.Draft(name, harness.Init())
			Expect(hog.Push(name, looping)).To(Succeed())
		}

		By("rendering a package without scripts meanwhile, in the only slot")
		other.Edit(draft, fn.Package("{image: set-labels, configMap: {team: a}}", ""))

		By("dropping a waiting render for newer content")
		hog.Edit(queued[0], fn.Package("", ""))

		By("giving the worker of a deleted draft to the other namespace, before the scripts that came earlier")
		Expect(other.Push(draft, script("pass"))).To(Succeed())
		other.Draft("repo.later.first", harness.Init())
		Expect(hog.Delete(draft)).To(Succeed())
		hog.Gone(draft)
		other.Ready(draft)
		hog.NotReady(queued[1], api.ReasonPending)
		hog.NotReady(queued[2], api.ReasonPending)

		By("ending all with their namespace")
		Eventually(workers).Should(HaveLen(1))
		Expect(hog.Client.Delete(hog.Ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: hog.Namespace}})).
			To(Succeed())
		hog.Gone(queued[1])
		hog.Gone(queued[2])
		Eventually(workers).Should(BeEmpty())

		By("ending a variant's trial of its mutators when they are taken back")
		other.Release("repo.base.first", harness.Init(), nil)
		variant := &configv1alpha1.PackageVariant{ObjectMeta: other.Meta("site")}
		Expect(other.TryKubectl(`{"apiVersion": "config.porch.kpt.dev/v1alpha1", "kind": "PackageVariant",
			"metadata": {"name": "site"}, "spec": {"upstream": {"repo": "repo", "package": "base", "revision": 1},
			"downstream": {"repo": "repo", "package": "site"}}}`, "create", "-f", "-")).Error().NotTo(HaveOccurred())
		other.Kubectl("wait", "--for=condition=Ready", "--timeout=2m", "packagevariant/site")
		Expect(other.MergePatch(variant, `{"spec": {"pipeline": {"mutators": [
			{"image": "starlark", "configMap": {"source": "while True: pass"}}]}}}`)).To(Succeed())
		Eventually(workers).Should(HaveLen(1))
		Expect(other.MergePatch(variant, `{"spec": {"pipeline": null}}`)).To(Succeed())
		Eventually(workers).Should(BeEmpty())

		By("ending a v1alpha1 push with its Repository")
		const name = "old.app.first"
		other.AddRepository("old", harness.NotMigrated)
		Expect(other.Client.Create(other.Ctx, &porchv1alpha1.PackageRevision{
			ObjectMeta: other.Meta(name),
			Spec: porchv1alpha1.PackageRevisionSpec{
				RepositoryName: "old", PackageName: "app", WorkspaceName: "first",
			},
		})).To(Succeed())
		resources, answer := other.Resources(name), make(chan error, 1)
		resources.Spec.Resources = looping
		go func() { answer <- other.Client.Update(other.Ctx, resources) }()
		Eventually(workers).Should(HaveLen(1))
		Expect(other.Client.Delete(other.Ctx, other.Repository("old"))).To(Succeed())
		Eventually(answer).Should(Receive(MatchError(Not(MatchRegexp("(?i)timeout|deadline")))))
		Eventually(workers).Should(BeEmpty())
	})
})
