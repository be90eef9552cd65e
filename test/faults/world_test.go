// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

const (
	usersPerRepository = 3
	// overlap is how many faults may be in progress at once.
	overlap = 2
	// recovery covers a lease, a Git timeout and the longest backoff, on a slow machine.
	recovery = 3 * time.Minute

	branch        = "main"
	writtenPrefix = "written-"
	// unrendered is in each written file until the package's pipeline has run.
	unrendered = "namespace: unrendered"
	kptfile    = `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: blueprint
pipeline:
  mutators:
  - image: ghcr.io/kptdev/krm-functions-catalog/set-namespace:v0.4.1
    configMap:
      namespace: rendered
`
)

// blueprint is in each repository from the start, and nobody changes it.
var blueprint = key{"blueprint", "v1"}

func configMap(file string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n  %s\n", strings.TrimSuffix(file, ".yaml"), unrendered)
}

// repository is a Git repository, registered on one API, with the model of what it should hold.
type repository struct {
	name    string
	version version
	tenant  *harness.Tenant
	git     *witness
	ledger  *ledger
	// outside is the clone of someone who uses plain git.
	outside *clone
}

func (r *repository) objectName(k key) string {
	return r.name + "." + k.String()
}

func newRepository(tenant *harness.Tenant, name string, v version) *repository {
	remote := tenant.NewRemote(name)
	work := remote.Clone()
	work.Commit("Add the blueprint", map[string]string{blueprint.pkg + "/Kptfile": kptfile})
	work.Push("HEAD:refs/heads/"+branch, "HEAD:refs/tags/blueprint/v1")
	r := &repository{
		name: name, version: v, tenant: tenant, git: newWitness(remote),
		ledger: &ledger{histories: map[key]history{}}, outside: &clone{dir: work.Dir},
	}
	registration := tenant.NewRepository(name, remote.URL)
	if v.aggregated() {
		harness.NotMigrated(registration)
	}
	Expect(tenant.Client.Create(tenant.Ctx, registration)).To(Succeed())
	tenant.AwaitRepository(name, configv1alpha1.ReasonReady)
	return r
}

// world is one round: a namespace, with a repository on each API.
type world struct {
	tenant       *harness.Tenant
	rng          *rand.Rand
	repositories []*repository
	users        []*user
	traps        traps
}

func newWorld(rng *rand.Rand) *world {
	w := &world{tenant: cluster.NewTenant(), rng: rng, traps: newTraps()}
	DeferCleanup(w.remove)
	w.repositories = []*repository{newRepository(w.tenant, "new", v1alpha2{}), newRepository(w.tenant, "old", v1alpha1{})}
	for _, r := range w.repositories {
		r.git.Intercept(w.traps.wrap)
		// This also teaches the clients' mapper every kind, while discovery still works.
		r.settle()
		for i := range usersPerRepository {
			w.users = append(w.users, r.newUser(string(rune('a'+i)), w.fork()))
		}
	}
	return w
}

// fork gives each actor a sequence of its own, which the timing of the others cannot change.
func (w *world) fork() *rand.Rand {
	return rand.New(rand.NewPCG(w.rng.Uint64(), 0))
}

// run keeps the users at work until every fault has struck.
func (w *world) run(hand []fault) {
	ctx, stop := context.WithCancel(w.tenant.Ctx)
	var users, injectors sync.WaitGroup
	defer users.Wait()
	defer stop()
	for _, u := range w.users {
		users.Go(func() {
			defer GinkgoRecover()
			u.work(ctx)
		})
	}
	slots := make(chan struct{}, overlap)
	for _, f := range hand {
		pause(ctx, w.rng, 500*time.Millisecond)
		slots <- struct{}{}
		rng := w.fork()
		injectors.Go(func() {
			defer GinkgoRecover()
			defer func() { <-slots }()
			began := time.Now()
			f.inject(w, rng)
			GinkgoWriter.Printf("%s %s, for %s\n", began.Format(time.StampMilli), f.name, time.Since(began).Round(time.Millisecond))
		})
	}
	injectors.Wait()
}

func (w *world) settle() {
	for _, r := range w.repositories {
		r.settle()
	}
}

// settle waits until the objects match Git, with no help from outside.
func (r *repository) settle() {
	GinkgoHelper()
	var found []violation
	Eventually(func() int {
		found = r.checkObjects()
		return len(found)
	}, recovery, 500*time.Millisecond).Should(BeZero(), func() string { return r.explain(found) })
}

// tally counts the operations, and fails a round in which an API got nothing done.
func (w *world) tally() string {
	tally := map[string]int{}
	for _, r := range w.repositories {
		for _, k := range r.ledger.keys() {
			for _, o := range r.ledger.history(k) {
				what := string(o.verb)
				if o.isApproval() {
					what = "approve"
				} else if o.user == outsider {
					what = "git push"
				}
				tally[fmt.Sprintf("%T %s %s", r.version, what, o.answer)]++
			}
		}
		Expect(tally).To(HaveKey(fmt.Sprintf("%T %s %s", r.version, write, acknowledged)))
	}
	return strings.ReplaceAll(counts(tally), "faults_test.", "")
}

// remove keeps a round's objects from slowing the next.
func (w *world) remove() {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.tenant.Namespace}}
	Expect(cluster.Admin.DeleteAllOf(w.tenant.Ctx, &configv1alpha1.Repository{}, client.InNamespace(namespace.Name))).To(Succeed())
	Expect(cluster.Admin.Delete(w.tenant.Ctx, namespace)).To(Succeed())
}

// explain follows each violation with all that happened to its revision.
func (r *repository) explain(violations []violation) string {
	var text strings.Builder
	for _, v := range violations[:min(len(violations), 5)] {
		fmt.Fprintf(&text, "\nBroken: %s. %s/%s: %s\n", v.invariant, r.tenant.Namespace, r.objectName(v.key), v.detail)
		for _, o := range r.ledger.history(v.key) {
			fmt.Fprintln(&text, "  ", o)
		}
		for _, u := range r.git.updates() {
			if strings.Contains(u.ref, "/"+v.pkg+"/") && (u.isTag() || strings.HasSuffix(u.ref, "/"+v.workspace)) {
				fmt.Fprintf(&text, "   %s: %.8s to %.8s\n", u.ref, u.from, u.to)
			}
		}
		logged := slices.DeleteFunc(strings.SplitAfter(cluster.Logs(), "\n"), func(line string) bool {
			return !strings.Contains(line, r.tenant.Namespace) || !strings.Contains(line, r.objectName(v.key)+`"`)
		})
		for _, line := range logged[max(len(logged)-5, 0):] {
			fmt.Fprintf(&text, "   %.700s\n", line)
		}
	}
	return text.String()
}
