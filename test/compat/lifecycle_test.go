// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package compat_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	api "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision/apis"
	"github.com/porch-operator/porch/test/harness"
)

// driver takes the steps of a scenario through one API. Each returns once Git has it.
type driver struct {
	options []harness.RepositoryOption
	create  func(name string, task api.Task)
	edit    func(name string, content files)
	move    func(name string, to api.Lifecycle)
	remove  func(name string)
}

var (
	throughV1alpha1 = driver{
		options: []harness.RepositoryOption{harness.NotMigrated},
		create:  func(name string, task api.Task) { create(name, task) },
		edit:    func(name string, content files) { Expect(push(name, content)).Error().NotTo(HaveOccurred()) },
		move: func(name string, to api.Lifecycle) {
			if to == published {
				Expect(decide(t, name, to)).To(Succeed())
			} else {
				Expect(setLifecycle(t, name, to)).To(Succeed())
			}
		},
		remove: func(name string) { Expect(remove(name)).To(Succeed()) },
	}
	throughV1alpha2 = driver{
		create: func(name string, task api.Task) { t.Draft(name, apis.Source(&task)) },
		edit:   func(name string, content files) { t.Edit(name, content) },
		move:   func(name string, to api.Lifecycle) { t.Move(name, porchv1alpha2.Lifecycle(to)) },
		remove: func(name string) {
			Expect(t.Delete(name)).To(Succeed())
			t.Gone(name)
		},
	}
	initTask = api.Task{
		Type: api.TaskTypeInit, Init: &api.InitTask{Description: "An application", Keywords: []string{"web"}},
	}
)

func (d driver) release(name string, task api.Task, content files) {
	d.create(name, task)
	d.edit(name, content)
	d.move(name, proposed)
	d.move(name, published)
}

// A lock names the remote and a commit, which differ from one run to the next.
var lockValues = regexp.MustCompile(`team-[a-z0-9]+-|\b[0-9a-f]{40}\b`)

// contents maps each ref to all that its tree holds: paths, modes and bytes.
func contents(remote harness.Remote) map[string]string {
	GinkgoHelper()
	emptyTree := remote.Git("hash-object", "-t", "tree", "--stdin")
	found := trees(remote)
	for name, tree := range found {
		diff := slices.Collect(strings.Lines(remote.Git("diff-tree", "--patch", emptyTree, tree)))
		diff = slices.DeleteFunc(diff, func(line string) bool { return strings.HasPrefix(line, "index ") })
		found[name] = lockValues.ReplaceAllString(strings.Join(diff, ""), "")
	}
	return found
}

// scenarioResults holds what each scenario left through v1alpha2, for both stores to be compared with.
var scenarioResults = map[string]map[string]string{}

func lifecycleSpecs() {
	DescribeTable("a scenario leaves the same refs and trees through both APIs",
		func(scenario func(driver), refs ...string) {
			run := func(d driver) map[string]string {
				t = cluster.NewTenant()
				DeferCleanup(unregisterAll, t.Namespace)
				remote := t.AddRepository("repo", append(slices.Clone(d.options), harness.Deployment)...)
				scenario(d)
				return contents(remote)
			}
			name := CurrentSpecReport().LeafNodeText
			if scenarioResults[name] == nil {
				scenarioResults[name] = run(throughV1alpha2)
			}
			result := run(throughV1alpha1)
			Expect(slices.Collect(maps.Keys(result))).To(ConsistOf(append(refs, "refs/heads/main")))
			Expect(result).To(Equal(scenarioResults[name]))
		},
		Entry("drafts, proposals and a rejection", func(d driver) {
			d.create("repo.app.one", initTask)
			d.edit("repo.app.one", rendering())
			d.move("repo.app.one", proposed)
			d.create("repo.net.dns.two", initTask)
			d.move("repo.net.dns.two", proposed)
			d.move("repo.net.dns.two", draft)
			d.create("repo.gone.three", initTask)
			d.remove("repo.gone.three")
		}, "refs/heads/proposed/app/one", "refs/heads/drafts/net/dns/two"),
		Entry("revisions that are published, kept and deleted", func(d driver) {
			d.release("repo.app.one", initTask, rendering())
			d.release("repo.app.two", editOf("repo.app.one"), files{"more.yaml": configMap("more", "two")})
			d.release("repo.app.three", editOf("repo.app.two"), files{"notes.txt": "three\r\n"})
			d.move("repo.app.one", deletionProposed)
			d.remove("repo.app.one")
			d.move("repo.app.two", deletionProposed)
			d.move("repo.app.three", deletionProposed)
			d.move("repo.app.three", published)
		}, "refs/tags/app/v2", "refs/tags/app/v3", "refs/heads/deletionProposed/app/v2"),
		Entry("a clone and its upgrade", func(d driver) {
			d.release("repo.base.one", initTask, files{"cm.yaml": configMap("cm", "one")})
			d.release("repo.site.one", cloneOf("repo.base.one"), files{"local.yaml": configMap("local", "mine")})
			d.release("repo.base.two", editOf("repo.base.one"), files{"cm.yaml": configMap("cm", "two")})
			d.create("repo.site.two", upgradeOf("repo.site.one", "repo.base.two"))
			Expect(t.Files("repo.site.two")).
				To(And(HaveKey("local.yaml"), HaveKeyWithValue("cm.yaml", ContainSubstring("value: two"))))
			d.create("repo.follower.one", cloneOf("repo.base.main"))
		}, "refs/tags/base/v1", "refs/tags/base/v2", "refs/tags/site/v1", "refs/heads/drafts/site/two",
			"refs/heads/drafts/follower/one"),
	)
}
