// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package upgrade_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/config"
	"github.com/porch-operator/porch/internal/sandbox"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/pgtest"
)

// writer adds files to a draft through one replica, and keeps those that were acknowledged.
type writer struct {
	draft   string
	replica int

	mu    sync.Mutex
	files []string
}

func (w *writer) written() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.files
}

func (w *writer) run(ctx context.Context, direct client.Client) {
	tried := 0
	wait.JitterUntilWithContext(ctx, func(ctx context.Context) {
		resources := &porchv1alpha1.PackageRevisionResources{}
		if direct.Get(ctx, t.Key(w.draft), resources) != nil {
			return
		}
		tried++
		file := fmt.Sprintf("write-%d-%d.txt", w.replica, tried)
		if resources.Spec.Resources[file] = file; direct.Update(ctx, resources) == nil {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.files = append(w.files, file)
		}
	}, 300*time.Millisecond, 2, true)
}

// eachWrites waits until every replica has taken two more writes.
func eachWrites(writers []*writer) {
	GinkgoHelper()
	for _, w := range writers {
		Eventually(func() int { return len(w.written()) }).Should(BeNumerically(">", len(w.written())+1),
			"writes to %s through replica %d", w.draft, w.replica)
	}
}

var _ = DescribeTable("A rolling upgrade from "+released+" opens all that was stored, loses no write, and carries on",
	func(metadataStore string) {
		if metadataStore == "db" {
			if _, err := pgtest.Find(); err != nil {
				Skip(err.Error())
			}
			for key, value := range pgtest.Start(GinkgoTB()).Variables() {
				GinkgoT().Setenv(key, value)
			}
		}
		cluster := harness.Start(sandbox.Options{
			Replicas: 2, ManagerArgs: []string{"--cache-type=" + metadataStore},
			ManagerProgram: filepath.Join(old, "bin", "cmd"), Manifests: os.DirFS(filepath.Join(old, "config")),
		})
		t = cluster.NewTenant()
		sites := []site{store("v1alpha2"), store("v1alpha1")}
		writers := make([]*writer, 0, len(sites)*len(cluster.Managers))
		writing, stop := context.WithCancel(t.Ctx)
		var stopped sync.WaitGroup
		DeferCleanup(func() { stop(); stopped.Wait() })
		before := stored(sites)
		for _, s := range sites {
			for i, manager := range cluster.Managers {
				w, direct := &writer{draft: s.name("busy.v1"), replica: i}, cluster.NewClient(manager.APIConfig())
				writers = append(writers, w)
				stopped.Go(func() { w.run(writing, direct) })
			}
		}

		By("running one replica of each release")
		Expect(cluster.Apply(t.Ctx, config.Files)).To(Succeed())
		Expect(cluster.Managers[0].Upgrade(t.Ctx)).To(Succeed())
		eachWrites(writers)
		Expect(cluster.Managers[1].Upgrade(t.Ctx)).To(Succeed())
		eachWrites(writers)
		stop()
		stopped.Wait()

		By("finding all as it was")
		for _, s := range sites {
			porchctl("repo sync --now " + s.api)
		}
		Consistently(func() []string { return stored(sites).lostFrom(before) }, "3s", "1s").Should(BeEmpty())

		for _, s := range sites {
			By("carrying on with the old porchctl, on " + s.api)
			carryOn(s)
			publish(s.name("busy.v1"))
		}
		for i, w := range writers {
			files := sites[i/len(cluster.Managers)].remote.Git("ls-tree", "--name-only", "busy/v1:busy") + "\n"
			for _, file := range w.written() {
				Expect(files).To(ContainSubstring(file + "\n"))
			}
		}
	},
	Entry("with metadata in Kubernetes", "cr"),
	Entry("with metadata in PostgreSQL", "db"),
)

// carryOn takes each thing that was stored one step further.
func carryOn(s site) {
	GinkgoHelper()
	porchctl("rpkg approve", s.name("proposed.v1"))
	porchctl("rpkg del", s.name("doomed.v1"))
	publish(s.name("base.v2"))
	publish(s.name("member.packagevariant-1"))
	Expect(s.remote.Refs()).To(And(HaveKey("refs/tags/proposed/v1"), HaveKey("refs/tags/base/v2"),
		HaveKey("refs/tags/member/v1"), Not(HaveKey("refs/tags/doomed/v1"))))

	porchctl("rpkg upgrade --workspace v2", s.name("clone.v1"))
	upgraded := HaveKeyWithValue("settings.yaml", ContainSubstring("value: two"))
	Expect(t.Files(s.name("clone.v2"))).To(And(upgraded, HaveKeyWithValue("own.txt", "Mine\n")))
	publish(s.name("clone.v2"))

	for _, object := range []string{"packagevariant/single-", "packagevariantset/set-"} {
		t.Kubectl("patch", object+s.api, "--type=merge", "-p", `{"spec":{"upstream":{"revision":2}}}`)
	}
	for _, pkg := range []string{"single", "member"} {
		s.awaitDraft(pkg, "packagevariant-2")
		Expect(t.Files(s.name(pkg + ".packagevariant-2"))).To(upgraded)
	}
}
