// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

func deployment(replicas int, image, account string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: example
spec:
  replicas: %d
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      serviceAccountName: %s # Keep this.
      containers:
      - name: web
        image: %s
`, replicas, account, image)
}

// replace edits one file of a draft.
func replace(name, path string, oldAndNew ...string) {
	GinkgoHelper()
	t.Edit(name, files{path: strings.NewReplacer(oldAndNew...).Replace(t.Files(name)[path])})
}

var _ = Describe("An upgrade", func() {
	const v1, v2, current, next = "blueprints.web.v1", "blueprints.web.v2", "sites.shop.v1", "sites.shop.v2"
	var blueprints, sites harness.Remote
	BeforeEach(func() {
		blueprints, sites = t.AddRepository("blueprints"), t.AddRepository("sites", harness.Deployment)
		pipeline := "pipeline:\n  mutators:\n  - image: " + catalog +
			"set-namespace:v0.4.1\n    configPath: package-context.yaml\n"
		t.Release(v1, harness.Init(), files{
			"Kptfile": kptfile("web", pipeline), "web.yaml": deployment(1, "web:1",
				"default"), "old.yaml": configMap("old", "a"),
		})
		t.Draft(v2, harness.CopyOf(v1))
		Expect(t.MergePatch(t.Resources(v2), `{"spec":{"resources":{"old.yaml":null}}}`)).To(Succeed())
		t.Edit(v2, files{"web.yaml": deployment(2, "web:2", "default"), "new.yaml": configMap("new", "a")})
		t.Publish(v2)
	})
	site := func(source *api.PackageSource, oldAndNew ...string) {
		t.Draft(current, source)
		replace(current, "web.yaml", oldAndNew...)
		t.Edit(current, files{"local.txt": "ours"})
		t.Publish(current)
	}
	upgrade := func(change func(*api.PackageUpgradeSpec)) *api.PackageSource {
		source := harness.UpgradeOf(current, v2)
		change(source.Upgrade)
		return source
	}
	expectMerged := func(name string) {
		GinkgoHelper()
		revision := t.Ready(name)
		Expect(revision.Status.MergeConflicts).To(BeEmpty())
		Expect(revision.Status.UpstreamLock.Git.Ref).To(Equal("web/v2"))
		Expect(t.Files(name)).To(And(HaveKey("local.txt"), Not(HaveKey("old.yaml")),
			HaveKeyWithValue("new.yaml", ContainSubstring("namespace: shop")),
			HaveKeyWithValue("web.yaml",
				containAll("replicas: 2", "web:2", "namespace: shop", "serviceAccountName: ours # Keep this."))))
	}

	It("keeps the site's edits and takes upstream's", func() {
		site(harness.CloneOf(v1), "default", "ours")
		Expect(t.Draft(next, upgrade(func(u *api.PackageUpgradeSpec) { u.OldUpstream.Name = v1 })).
			Status.CreationSource).To(Equal("upgrade"))
		expectMerged(next)

		By("changing nothing when there is nothing new")
		t.Publish(next)
		t.Draft("sites.shop.v3", harness.UpgradeOf(next, v2))
		Expect(t.Files("sites.shop.v3")).To(Equal(t.Files(next)))
	})

	It("finds its base in the lock: after a copy, for a clone by URL, and when the old revision is deleted", func() {
		site(cloneOfURL(blueprints.URL, "web", "v1"), "default", "ours")
		t.Release("sites.shop.copy", harness.CopyOf(current), nil)
		retire(v1)
		t.Draft(next, harness.UpgradeOf("sites.shop.copy", v2))
		expectMerged(next)
	})

	It("applies each strategy", func() {
		site(harness.CloneOf(v1), "default", "ours")
		with := func(strategy api.PackageMergeStrategy) string {
			name := "sites.shop." + string(strategy)
			Expect(t.Client.Create(t.Ctx,
				t.NewDraft(name, upgrade(func(u *api.PackageUpgradeSpec) { u.Strategy = strategy })))).To(Succeed())
			return name
		}
		expectMerged(with(api.ResourceMerge))
		Expect(t.NotReady(with(api.FastForward), api.ReasonFailed)).
			To(ContainSubstring("local package files have been modified"))
		upstreams := And(Not(HaveKey("old.yaml")),
			HaveKeyWithValue("web.yaml", containAll("web:2", "serviceAccountName: default")))
		Expect(t.Files(t.Ready(with(api.ForceDeleteReplace)).Name)).To(And(upstreams, Not(HaveKey("local.txt"))))
		Expect(t.Files(t.Ready(with(api.CopyMerge)).Name)).To(And(upstreams, HaveKey("local.txt")))

		By("fast-forwarding a clone that only its own pipeline changed")
		t.Release("sites.plain.v1", harness.CloneOf(v1), nil)
		source := harness.UpgradeOf("sites.plain.v1", v2)
		source.Upgrade.Strategy = api.FastForward
		Expect(t.Files(t.Draft("sites.plain.v2", source).Name)).To(upstreams)
	})

	It("reports a conflict under each policy, and block holds the draft until it is acknowledged", func() {
		site(harness.CloneOf(v1), "replicas: 1", "replicas: 5")
		for policy, want := range map[api.ConflictPolicy]string{
			"upstream": "replicas: 2", "local": "replicas: 5", "block": "replicas: 2",
		} {
			name := "sites.shop." + string(policy)
			status := t.Draft(name, upgrade(func(u *api.PackageUpgradeSpec) { u.ConflictPolicy = policy })).Status
			Expect(status.MergeConflictCount).To(Equal(1))
			Expect(status.MergeConflicts).
				To(ConsistOf(And(HaveField("File", "web.yaml"), HaveField("Resource", containAll("Deployment", "web")),
					HaveField("Field", "spec.replicas"), HaveField("Base", "1"), HaveField("Local",
						"5"), HaveField("Upstream", "2"))))
			Expect(t.Files(name)["web.yaml"]).To(containAll(want, "web:2"))
		}
		t.Publish("sites.shop.local")

		const blocked = "sites.shop.block"
		Expect(t.SetLifecycle(blocked, api.LifecycleProposed)).
			To(failWith("1 open finding", "merge conflict", api.AcknowledgeConflictsAnnotation))

		By("remembering that in Git")
		t = cluster.NewTenant()
		t.Register("sites", sites)
		Expect(t.Ready(blocked).Status.MergeConflicts).To(HaveLen(1))
		Expect(t.SetLifecycle(blocked, api.LifecycleProposed)).To(failWith("merge conflict"))
		t.Kubectl("annotate", "rpkg", blocked, api.AcknowledgeConflictsAnnotation+"=true",
			api.RebaseAnnotation+"=discard")
		Expect(t.Move(blocked, api.LifecycleProposed).Status.Findings).
			To(ConsistOf(HaveField("AcceptedBy", Not(BeEmpty()))))
		t.Move(blocked, api.LifecyclePublished)
	})

	It("clones and upgrades a subpackage, once for each request", func() {
		const parent = "sites.parent.v1"
		operate := func(operation string) {
			Expect(t.PatchRevision(parent, `{"spec":{"subpackageOperation":`+operation+`}}`)).To(Succeed())
		}
		clone := func(dir string) {
			operate(fmt.Sprintf(`{"subpackageDir":%q,"upgrade":null,"cloneFrom":{"upstreamRef":{"name":%q}}}`, dir, v1))
		}
		upgradeIn := func(dir string) {
			operate(fmt.Sprintf(`{"subpackageDir":%q,"cloneFrom":null,"upgrade":{"newUpstream":{"name":%q},`+
				`"currentPackage":{"name":%q}}}`, dir, v2, parent))
		}
		t.Draft(parent, harness.Init())
		clone("apps/web")
		t.Ready(parent)
		Expect(t.Files(parent)["apps/web/Kptfile"]).To(containAll("name: apps.web", "ref: web/v1"))
		replace(parent, "apps/web/web.yaml", "default", "ours")
		Expect(t.SetLifecycle(v1, api.LifecycleDeletionProposed)).To(failWith(t.Namespace + "/" + parent))

		clone("apps/web/inner")
		Expect(t.NotReady(parent, api.ReasonFailed)).
			To(ContainSubstring("cannot clone subpackage into another subpackage"))
		upgradeIn("nothing")
		Expect(t.NotReady(parent, api.ReasonFailed)).To(ContainSubstring("not found in package"))

		upgradeIn("apps/web")
		t.Ready(parent)
		t.Publish(parent)
		Expect(t.Files(parent)["apps/web/web.yaml"]).To(containAll("web:2", "serviceAccountName: ours"))
		Expect(t.SetLifecycle(v2, api.LifecycleDeletionProposed)).To(failWith(t.Namespace + "/" + parent))
		retire(v1)
	})

	It("guards an upstream against deletion while clones or upgrades depend on it", func() {
		t.Move(v2, api.LifecycleDeletionProposed)
		site(harness.CloneOf(v1))
		t.Draft(next, harness.UpgradeOf(current, v2))
		Expect(t.SetLifecycle(v1, api.LifecycleDeletionProposed)).
			To(failWith("cannot propose deletion: PackageRevision referenced by 1 downstream package(s): " +
				t.Namespace + "/" + current))
		Expect(t.Delete(v2)).To(failWith("upstream reference validation failed", t.Namespace+"/"+next))

		Expect(t.Delete(next)).To(Succeed())
		Eventually(t.Delete).WithArguments(v2).Should(Succeed())
	})
})
