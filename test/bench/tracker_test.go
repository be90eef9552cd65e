// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

// tracker follows a namespace's revisions through one watch, since polling would load the server that is measured.
type tracker struct {
	mu sync.Mutex
	// ready holds the revisions that are ready at their current generation.
	ready map[string]readiness
	// writes counts every change to a revision.
	writes int
	// changed has a value if there was a change since the last look.
	changed chan struct{}
}

type readiness struct {
	lifecycle api.Lifecycle
	request   string
}

func track(t *harness.Tenant) *tracker {
	objects, err := cache.New(t.Cluster.Config, cache.Options{
		Scheme: t.Cluster.Scheme, DefaultNamespaces: map[string]cache.Config{t.Namespace: {}},
	})
	Expect(err).NotTo(HaveOccurred())
	informer, err := objects.GetInformer(t.Ctx, &api.PackageRevision{})
	Expect(err).NotTo(HaveOccurred())
	tr := &tracker{ready: map[string]readiness{}, changed: make(chan struct{}, 1)}
	Expect(informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    tr.see,
		UpdateFunc: func(_, object any) { tr.see(object) },
	})).Error().NotTo(HaveOccurred())
	go func() { _ = objects.Start(t.Ctx) }()
	Expect(objects.WaitForCacheSync(t.Ctx)).To(BeTrue())
	return tr
}

func (tr *tracker) see(object any) {
	revision := object.(*api.PackageRevision)
	tr.mu.Lock()
	defer tr.mu.Unlock()
	select {
	case tr.changed <- struct{}{}:
	default:
	}
	tr.writes++
	delete(tr.ready, revision.Name)
	if ready := meta.FindStatusCondition(revision.Status.Conditions, api.ConditionReady); ready != nil &&
		ready.Status == metav1.ConditionTrue && ready.ObservedGeneration == revision.Generation {
		tr.ready[revision.Name] = readiness{revision.Status.Lifecycle, revision.Status.ObservedPrrResourceVersion}
	}
}

func (tr *tracker) until(done func() bool) {
	GinkgoHelper()
	look := func() bool {
		tr.mu.Lock()
		defer tr.mu.Unlock()
		return done()
	}
	for timeout := time.After(patience); !look(); {
		select {
		case <-tr.changed:
		case <-timeout:
			Fail("The revisions did not get there")
		}
	}
}

func (tr *tracker) reach(name string, lifecycle api.Lifecycle) {
	GinkgoHelper()
	tr.until(func() bool { return tr.ready[name].lifecycle == lifecycle })
}

func (tr *tracker) reachCount(count int) {
	GinkgoHelper()
	tr.until(func() bool { return len(tr.ready) >= count })
}

func (tr *tracker) writeCount() int {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.writes
}
