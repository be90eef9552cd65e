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
	// overlap is how many faults may be in progress at once.
	overlap = 2
	// recovery covers a lease, a Git timeout and the longest backoff, on a slow machine.
	recovery = 3 * time.Minute
)

// setting is what a round's world is like.
type setting struct {
	// policy gives each Repository on the main branch an approval policy, and users with the shipped roles.
	policy bool
	// shared is the API whose remote has a second branch, if any.
	shared version
	// database puts v1alpha1's metadata in PostgreSQL.
	database bool
	// enough is how many operations each API must acknowledge, so that a slow machine tries no less than a quick one.
	enough int
}

func (s setting) String() string {
	text := "no policy"
	if s.policy {
		text = "a policy"
	}
	if s.shared != nil {
		text += ", a second branch on " + s.shared.String()
	}
	if s.database {
		text += ", PostgreSQL"
	}
	return text
}

// world is one round: a namespace, with a remote on each API.
type world struct {
	tenant       *harness.Tenant
	rng          *rand.Rand
	repositories []*repository
	users        []*user
	traps        traps
	enough       int
}

func newWorld(s setting, rng *rand.Rand) *world {
	useStore(s.database)
	w := &world{tenant: cluster.NewTenant(), rng: rng, traps: newTraps(), enough: s.enough}
	DeferCleanup(w.remove)
	people, parts := administrators, library{}
	if s.policy {
		people, parts = team, newLibrary(w.tenant)
		for _, p := range append(slices.Clone(team), neighbour) {
			w.tenant.As(p.name, p.roles...)
		}
	}
	for _, v := range []version{v1alpha2{}, v1alpha1{}} {
		shared := newRemote(w.tenant, v.String(), v == s.shared)
		shared.git.Intercept(w.traps.wrap)
		r := repository{remote: shared, name: v.String(), branch: mainBranch, version: v, guarded: s.policy}
		w.add(r, people, parts)
		if shared.shared {
			r.name, r.branch, r.guarded = r.name+"-"+secondBranch, secondBranch, false
			w.add(r, []person{neighbour}, parts)
		}
	}
	return w
}

func (w *world) add(r repository, people []person, parts library) {
	r.tenant = w.tenant
	r.register()
	if r.guarded {
		r.addVariant(author)
	}
	// This also teaches the clients' mapper every kind, while discovery still works.
	r.settle()
	w.repositories = append(w.repositories, &r)
	for _, p := range people {
		u := r.newUser(p, w.fork())
		u.library = parts
		w.users = append(w.users, u)
	}
}

// fork gives each actor a sequence of its own, which the timing of the others cannot change.
func (w *world) fork() *rand.Rand {
	return rand.New(rand.NewPCG(w.rng.Uint64(), 0))
}

// run keeps the users at work until every fault has struck, and they have done enough.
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
			GinkgoWriter.Printf("%s %s, for %s\n", began.Format(time.StampMilli), f.name,
				time.Since(began).Round(time.Millisecond))
		})
	}
	injectors.Wait()
	for _, r := range w.repositories {
		if r.branch == mainBranch && w.enough > 0 {
			Eventually(r.did, 2*recovery).WithArguments(w.enough).Should(BeTrue(), w.tally)
		}
	}
}

// did reports whether that many operations were acknowledged, with an approval among them.
func (r *repository) did(enough int) bool {
	var done history
	for _, k := range r.keys() {
		done = append(done, r.ledger.history(k)...)
	}
	done = slices.DeleteFunc(done, func(o operation) bool { return o.answer != acknowledged })
	return len(done) >= enough && slices.ContainsFunc(done, operation.isApproval)
}

func (r *repository) keys() []key {
	return slices.DeleteFunc(r.ledger.keys(), func(k key) bool { return !r.owns(k) })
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
		for _, k := range r.keys() {
			for _, o := range r.ledger.history(k) {
				tally[fmt.Sprintf("%s %s %s", r.name, o.kind(k), o.answer)]++
			}
		}
		if r.branch == mainBranch {
			Expect(tally).To(HaveKey(fmt.Sprintf("%s %s %s", r.name, write, acknowledged)))
		}
	}
	return counts(tally)
}

// remove keeps a round's objects from slowing the next.
func (w *world) remove() {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.tenant.Namespace}}
	Expect(cluster.Admin.DeleteAllOf(w.tenant.Ctx, &configv1alpha1.Repository{}, client.InNamespace(namespace.Name))).
		To(Succeed())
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
