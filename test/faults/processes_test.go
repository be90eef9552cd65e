// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"sync"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/porch-operator/porch/internal/sandbox"
)

// processes lets one fault at a time have its way with them.
var processes sync.Mutex

var processFaults = []fault{
	{name: "a manager is killed", share: 45, inject: func(w *world, rng *rand.Rand) {
		processes.Lock()
		defer processes.Unlock()
		w.kill(pick(rng, cluster.Managers))
	}},
	{name: "a manager is killed once a push has landed", share: 40, inject: func(w *world, rng *rand.Rand) {
		processes.Lock()
		defer processes.Unlock()
		landed, killed := make(chan struct{}), make(chan struct{})
		defer close(killed)
		set(w.traps.push, afterLanding(func(http.ResponseWriter, *http.Request, http.Handler) {
			close(landed)
			<-killed
			hangUp()
		}))
		<-landed
		// The leader sends most pushes.
		victim := pick(rng, cluster.Managers)
		for _, m := range cluster.Managers {
			if leads(m) && rng.IntN(2) == 0 {
				victim = m
			}
		}
		w.kill(victim)
	}},
	{name: "kube-apiserver restarts", share: 10, inject: func(w *world, _ *rand.Rand) {
		processes.Lock()
		defer processes.Unlock()
		Expect(cluster.KillAPIServer(w.tenant.Ctx)).To(Succeed())
	}},
}

// kill also gives up the lease of a leader that it has killed, which spares the wait for its end.
func (w *world) kill(m *sandbox.Manager) {
	lease := &coordinationv1.Lease{}
	err := cluster.Admin.Get(w.tenant.Ctx, client.ObjectKey{
		Namespace: "porch-system", Name: "porch-controllers",
	}, lease)
	led := err == nil && leads(m)
	Expect(m.Kill(w.tenant.Ctx)).To(Succeed())
	if led {
		// If the lease has been renewed or taken since it was read, it stays as it is.
		lease.Spec.HolderIdentity = nil
		_ = cluster.Admin.Update(w.tenant.Ctx, lease)
	}
}

// leads goes by the log of a manager's latest run.
func leads(m *sandbox.Manager) bool {
	data, err := os.ReadFile(m.LogPath)
	Expect(err).NotTo(HaveOccurred())
	log := string(data)
	return strings.LastIndex(log, "Successfully acquired lease") > strings.LastIndex(log,
		"Attempting to acquire leader lease")
}
