// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

func readFolder(dir string) files {
	GinkgoHelper()
	found := files{}
	Expect(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(data)
		return err
	})).To(Succeed())
	return found
}

// builtinPackages returns the folders of a catalog's packages that need no function image, subpackages left out.
func builtinPackages(all files) []string {
	var packages []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		dir := path.Dir(name)
		nested := slices.ContainsFunc(packages, func(outer string) bool { return strings.HasPrefix(dir, outer+"/") })
		if path.Base(name) == "Kptfile" && !nested {
			packages = append(packages, dir)
		}
	}
	return slices.DeleteFunc(packages, func(dir string) bool {
		for name, text := range all {
			if strings.HasPrefix(name, dir+"/") && path.Base(name) == "Kptfile" &&
				strings.Contains(text, "docker.io/nephio/") {
				return true
			}
		}
		return false
	})
}

var _ = Describe("The corpus", func() {
	It("lists each repository that upstream Porch wrote as upstream did, and publishes into it", func() {
		bundles, err := filepath.Glob(filepath.Join(harness.Corpus(), "upstream-repos", "*.bundle"))
		Expect(bundles, err).NotTo(BeEmpty())
		for _, bundle := range bundles {
			By(filepath.Base(bundle))
			t = cluster.NewTenant()
			remote := t.NewRemote("repo")
			remote.Git("fetch", "--quiet", bundle, "refs/*:refs/*")
			listing, err := os.ReadFile(strings.TrimSuffix(bundle, ".bundle") + ".tsv")
			Expect(err).NotTo(HaveOccurred())
			want := map[string][]string{}
			for _, line := range strings.Split(strings.TrimSpace(string(listing)), "\n")[1:] {
				directory, row, _ := strings.Cut(line, "\t")
				want[directory] = append(want[directory], row)
			}

			for i, directory := range slices.Sorted(maps.Keys(want)) {
				repo := fmt.Sprint("repo", i)
				t.Register(repo, remote, inDirectory(directory))
				revisions := t.Revisions(client.MatchingFields{"spec.repository": repo})
				got := make([]string, 0, len(revisions))
				var latest *api.PackageRevision
				for _, listed := range revisions {
					r := t.Ready(listed.Name)
					got = append(got, fmt.Sprintf("%s\t%s\t%d\t%s\t%s", r.Spec.PackageName, r.Spec.WorkspaceName,
						r.Status.Revision,
						r.Spec.Lifecycle, strings.Join(slices.Sorted(maps.Keys(t.Files(r.Name))), ",")))
					if r.Labels[api.LatestRevisionLabel] == "true" {
						latest = r
					}
				}
				Expect(got).To(ConsistOf(want[directory]))
				Expect(latest).NotTo(BeNil())
				next := strings.TrimSuffix(latest.Name, latest.Spec.WorkspaceName) + "ours"
				Expect(t.Release(next, harness.CopyOf(latest.Name), files{"ours.txt": "ours"}).Status.Revision).
					To(Equal(latest.Status.Revision + 1))
			}
			remote.Git("fsck", "--strict")
		}
	})

	It("clones and renders each Nephio package that needs only builtins, and upgrades an edited clone of its "+
		"old revision", func() {
		old, current := readFolder(filepath.Join(harness.Corpus(), "nephio", "old")),
			readFolder(filepath.Join(harness.Corpus(), "nephio", "new"))
		packages := builtinPackages(current)
		Expect(packages).NotTo(BeEmpty())
		upgradable := builtinPackages(old)

		remote := t.NewRemote("catalog")
		work := remote.Clone()
		for version, all := range []files{old, current} {
			work.Git("rm", "-r", "--quiet", "--ignore-unmatch", ".")
			work.Commit("Import", all)
			for _, dir := range packages {
				if version == 1 || slices.Contains(upgradable, dir) {
					work.Git("tag", fmt.Sprintf("%s/v%d", dir, version+1))
				}
			}
		}
		work.Push("HEAD:"+mainRef, "--tags")
		t.Register("catalog", remote)
		t.AddRepository("sites", harness.Deployment)

		slots := make(chan struct{}, 8)
		together(len(packages), func(i int) error {
			slots <- struct{}{}
			defer func() { <-slots }()
			upstream, site := "catalog."+strings.ReplaceAll(packages[i], "/", "."), fmt.Sprint("sites.p", i)
			t.Draft(site+".fresh", harness.CloneOf(upstream+".v2"))
			if !slices.Contains(upgradable, packages[i]) {
				return nil
			}
			t.Release(site+".v1", harness.CloneOf(upstream+".v1"), files{"ours.yaml": configMap("ours", "kept")})
			t.Draft(site+".v2", harness.UpgradeOf(site+".v1", upstream+".v2"))
			fresh, upgraded := t.Files(site+".fresh"), t.Files(site+".v2")
			Expect(upgraded["ours.yaml"]).To(ContainSubstring("value: kept"))
			delete(upgraded, "ours.yaml")
			Expect(slices.Sorted(maps.Keys(upgraded))).To(Equal(slices.Sorted(maps.Keys(fresh))), packages[i])
			Expect(upgraded["README.md"]).To(Equal(fresh["README.md"]), packages[i])
			return nil
		})
		AddReportEntry("packages", len(packages))
	})
})
