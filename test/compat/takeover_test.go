// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package compat_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/prr"
	"github.com/porch-operator/porch/test/harness"
)

// readListing returns the rows of one of the corpus's listings, by directory.
func readListing(file string) map[string][]string {
	GinkgoHelper()
	text, err := os.ReadFile(file)
	Expect(err).NotTo(HaveOccurred())
	rows := map[string][]string{}
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		directory, row, _ := strings.Cut(strings.TrimSpace(line), "\t")
		rows[directory] = append(rows[directory], row)
	}
	return rows
}

// listing is what readListing should give for a Repository.
func listing(repository string) (rows []string) {
	GinkgoHelper()
	for _, revision := range list(client.MatchingFields{"spec.repository": repository}) {
		delete(revision.Labels, api.LatestRevisionLabel)
		pairs := make([]string, 0, len(revision.Labels))
		for _, key := range slices.Sorted(maps.Keys(revision.Labels)) {
			pairs = append(pairs, key+"="+revision.Labels[key])
		}
		spec, paths := revision.Spec, slices.Sorted(maps.Keys(t.Files(revision.Name)))
		rows = append(rows, strings.TrimSpace(fmt.Sprintf("%s\t%s\t%d\t%s\t%s\t%s",
			spec.PackageName, spec.WorkspaceName, spec.Revision, spec.Lifecycle, strings.Join(paths,
				","), strings.Join(pairs, ","))))
	}
	return rows
}

// upstreamPackageRev creates the object in which upstream Porch keeps a revision's metadata.
func upstreamPackageRev(name string, finalizers ...string) *configv1alpha1.PackageRev {
	GinkgoHelper()
	object := &configv1alpha1.PackageRev{ObjectMeta: metav1.ObjectMeta{
		Namespace: t.Namespace, Name: name,
		Labels: labels{"internal.porch.kpt.dev/repository": strings.Split(name, ".")[0], "tier": "web",
			api.LatestRevisionLabel: "true"},
		Annotations: labels{"note": "upstream's"},
		Finalizers:  append(finalizers, "internal.porch.kpt.dev/packagerevision"),
		OwnerReferences: []metav1.OwnerReference{{APIVersion: api.SchemeGroupVersion.String(), Kind: "PackageRevision",
			Name: name, UID: prr.UID(t.Namespace, name)}},
	}}
	Expect(t.Client.Create(t.Ctx, object)).To(Succeed())
	return object
}

func skippedRefs() []configv1alpha1.SkippedRef {
	return t.Repository("repo").Status.SkippedRefs
}

func takeoverSpecs() {
	It("lists each repository of the corpus as upstream Porch did", func() {
		bundles, err := filepath.Glob(filepath.Join(harness.Corpus(), "upstream-repos", "*.bundle"))
		Expect(bundles, err).NotTo(BeEmpty())
		for i, bundle := range bundles {
			remote := t.NewRemote(fmt.Sprint("remote", i))
			remote.Git("fetch", "--quiet", bundle, "refs/*:refs/*")
			for directory, rows := range readListing(strings.TrimSuffix(bundle, ".bundle") + ".tsv") {
				repository := fmt.Sprint("repo", i, filepath.Base("root"+directory))
				t.Register(repository, remote, harness.NotMigrated, func(repo *configv1alpha1.Repository) {
					repo.Spec.Git.Directory = directory
				})
				Expect(listing(repository)).To(ConsistOf(rows), "%s, directory %s", filepath.Base(bundle), directory)
			}
			Expect(remote.Pushes()).To(BeZero())
		}
	})

	It("adopts upstream's PackageRevs, also those that were deleted while no server answered", func() {
		old, migrated := t.NewRemote("old"), t.NewRemote("new")
		for _, remote := range []harness.Remote{old, migrated} {
			plant(remote, "refs/heads/main", files{"README.md": "Packages"})
			for _, pkg := range []string{"app", "stranded"} {
				plant(remote, "refs/heads/drafts/"+pkg+"/one", files{pkg + "/Kptfile": kptfile(pkg, "")})
			}
		}
		created := upstreamPackageRev("old.app.one").CreationTimestamp
		upstreamPackageRev("old.vanished.one")
		upstreamPackageRev("new.app.one")
		t.Register("new", migrated)
		Eventually(t.Revisions).
			Should(ContainElement(And(HaveField("Name", "new.app.one"), HaveField("Labels", HaveKey("tier")))))

		Expect(cluster.Managers[0].Stop(t.Ctx)).To(Succeed())
		Expect(t.Client.Delete(t.Ctx, upstreamPackageRev("old.stranded.one", finalizer))).To(Succeed())
		Expect(t.Client.Create(t.Ctx, t.NewRepository("old", old.URL, harness.NotMigrated))).To(Succeed())
		Expect(cluster.Managers[0].Start(t.Ctx, "--reconcilers=*")).To(Succeed())

		Eventually(packageRevs).Should(And(HaveLen(2),
			HaveEach(And(HaveField("OwnerReferences", BeEmpty()), HaveField("DeletionTimestamp", BeNil())))))
		Expect(list()).To(And(HaveLen(2), HaveEach(And(
			HaveField("Labels", labels{"tier": "web"}), HaveField("Annotations", labels{
				"note": "upstream's",
			}), HaveField("DeletionTimestamp", BeNil())))))
		Expect(get("old.app.one").ObjectMeta).
			To(And(HaveField("CreationTimestamp", created), HaveField("Finalizers", BeEmpty())))
		Expect(get("old.stranded.one").Finalizers).To(ConsistOf(finalizer))
		Expect(old.Refs()).To(HaveLen(3))
	})

	It("names the workspaces that cannot be objects, and renames them", func() {
		remote := t.NewRemote("repo")
		work := remote.Clone()
		work.Commit("Publish\n\n"+`kpt:{"package":"web","workspaceName":"Old_One","revision":"1"}`, files{
			"web/Kptfile": kptfile("web", ""),
		})
		work.Push("HEAD:refs/heads/main", "HEAD:refs/tags/web/v1")
		plant(remote, "refs/heads/drafts/app/my_workspace", files{
			"app/Kptfile": kptfile("app", ""), "app/work.txt": "mine",
		})
		plant(remote, "refs/heads/proposed/app/MY-WS", files{"app/Kptfile": kptfile("app", "")})
		t.Register("repo", remote)
		Expect(skippedRefs()).To(ConsistOf(HaveField("Ref", "drafts/app/my_workspace"),
			HaveField("Ref", "proposed/app/MY-WS"), HaveField("Ref", "web/v1")))
		Eventually(t.Events).WithArguments("repo").Should(
			ContainElement(And(HavePrefix("RefSkipped"), ContainSubstring("my_workspace"), ContainSubstring("MY-WS"))))

		work.Git("tag", "--force", "web/v1", work.Git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m",
			"Drop the workspace name"))
		work.Push("+refs/tags/web/v1")
		t.Kubectl("annotate", "repo/repo",
			configv1alpha1.RenameWorkspacesAnnotation+"=app/my_workspace=my-workspace,app/MY-WS=my-ws")
		Eventually(v1alpha2States).Should(Equal(map[string]state{
			"repo.app.my-workspace": {Lifecycle: draft}, "repo.app.my-ws": {Lifecycle: proposed},
			"repo.web.v1": {Lifecycle: published}, "repo.web.main": {Lifecycle: published},
		}))
		Expect(t.Files("repo.app.my-workspace")).To(HaveKeyWithValue("work.txt", "mine"))
		Eventually(skippedRefs).Should(BeEmpty())
	})

	It("writes no record for a v1alpha2 Repository, and none at all when it syncs again", func() {
		t.AddRepository("new")
		// A watch from the newest version times out while nothing of its kind is written.
		fromAny := &client.ListOptions{Namespace: t.Namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
		watcher, err := t.Client.Watch(t.Ctx, &configv1alpha1.PackageRevList{}, fromAny)
		Expect(err).NotTo(HaveOccurred())
		defer watcher.Stop()
		t.Release("new.app.one", harness.Init(), nil)
		t.Sync("new")
		addRepository("old")
		release("old.app.one", nil)
		var first watch.Event
		Eventually(watcher.ResultChan()).Should(Receive(&first))
		Expect(first.Object).To(HaveField("Name", "old.app.one"))
		before := packageRevs()
		Expect(before).To(ConsistOf(HaveField("Name", "old.app.one"), HaveField("Name", "old.app.main")))
		t.Sync("old")
		Expect(packageRevs()).To(Equal(before))
	})

	It("can be turned off, and v1alpha2 still works", func() {
		addRepository("old")
		release("old.base.one", nil)
		label("old.base.one", "tier", "web")
		restart("--enable-v1alpha1=false")
		Expect(t.Client.List(t.Ctx, &api.PackageRevisionList{})).To(failWith(notFound))
		t.AddRepository("new")
		t.Release("new.site.one", harness.CloneOf("old.base.one"), rendering())
		Expect(t.Files("new.site.one")["cm.yaml"]).To(ContainSubstring("namespace: rendered"))
		restart()
		Expect(get("old.base.one").Labels).To(HaveKey("tier"))
	})
}
