// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
)

const (
	waveCount = 4
	waiting   = 15 * time.Second
)

// playAgents puts each site in a wave, and reports each of its publications as healthy at once.
func (f *fleet) playAgents() {
	each(len(f.sites), func(i int) error {
		agent := &corev1.ConfigMap{ObjectMeta: f.Meta(siteName(i) + "-agent"), Data: map[string]string{"commit": ""}}
		if err := f.Client.Create(f.Ctx, agent); err != nil {
			return err
		}
		return f.MergePatch(&configv1alpha1.Repository{ObjectMeta: f.Meta(siteName(i))}, fmt.Sprintf(
			`{"metadata": {"labels": {"wave": "w%d"}}, "spec": {"health": {"commitExpr": "object.data.commit",
			"healthyExpr": "true", "object": {"apiVersion": "v1", "kind": "ConfigMap", "name": %q}}}}`,
			i%waveCount, agent.Name))
	})
	objects, err := cache.New(f.Cluster.Config, cache.Options{
		Scheme: f.Cluster.Scheme, DefaultNamespaces: map[string]cache.Config{f.Namespace: {}},
	})
	Expect(err).NotTo(HaveOccurred())
	informer, err := objects.GetInformer(f.Ctx, &api.PackageRevision{})
	Expect(err).NotTo(HaveOccurred())
	Expect(informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
		was, is := before.(*api.PackageRevision), after.(*api.PackageRevision)
		if was.Status.Revision > 0 || is.Status.Revision <= 0 || is.Spec.RepositoryName == "blueprints" {
			return
		}
		go func() {
			defer GinkgoRecover()
			Expect(f.MergePatch(&corev1.ConfigMap{ObjectMeta: f.Meta(is.Spec.RepositoryName + "-agent")},
				fmt.Sprintf(`{"data": {"commit": %q}}`, is.Status.SelfLock.Git.Commit))).To(Succeed())
		}()
	}})).Error().NotTo(HaveOccurred())
	go func() { _ = objects.Start(f.Ctx) }()
	Expect(objects.WaitForCacheSync(f.Ctx)).To(BeTrue())
}

// setWaves makes all waves but the last automatic, and gives that one an approval.
func (f *fleet) setWaves(last configv1alpha2.WaveApproval) {
	waves := make([]string, waveCount)
	for i := range waves {
		approval := configv1alpha2.ApprovalAutomatic
		if i == waveCount-1 {
			approval = last
		}
		waves[i] = fmt.Sprintf(`{"name": "w%d", "repositorySelector": {"matchLabels": {"wave": "w%[1]d"}}, `+
			`"approval": %q}`, i, approval)
	}
	Expect(f.MergePatch(&configv1alpha2.PackageVariantSet{ObjectMeta: f.Meta("app")},
		`{"spec": {"rollout": {"waves": [`+strings.Join(waves, ", ")+`]}}}`)).To(Succeed())
}

func (f *fleet) awaitRollout(status ...OmegaMatcher) {
	Eventually(func() (*configv1alpha2.RolloutStatus, error) {
		set := &configv1alpha2.PackageVariantSet{}
		err := f.Client.Get(f.Ctx, f.Key("app"), set)
		return set.Status.Rollout, err
	}, patience, 50*time.Millisecond).Should(HaveValue(And(status...)))
}

var _ = DescribeTable("A rollout", Label("rollout"), func(size int) {
	completed := func(version int) OmegaMatcher {
		return And(HaveField("Phase", configv1alpha2.RolloutCompleted), HaveField("Target.Revision", version))
	}
	f := newFleet(size)
	f.playAgents()
	f.createSet()
	f.reach(1, api.LifecycleDraft)
	f.publish(1)
	awaitIdle(f.Tenant)
	atOnce := timed(func() {
		f.release(2)
		f.reach(2, api.LifecycleDraft)
		f.publish(2)
	})

	f.setWaves(configv1alpha2.ApprovalAutomatic)
	f.awaitRollout(completed(2))
	awaitIdle(f.Tenant)
	inWaves := timed(func() {
		f.release(3)
		f.awaitRollout(completed(3))
	})
	for _, site := range f.sites {
		Expect(site.Git("show", "app/v3:app/cm0.yaml")).To(ContainSubstring("app 3"))
	}
	report(fmt.Sprintf("Rollout to %d sites in four automatic waves", size), goalIf(size == 200, times(1.3)),
		ratio(inWaves, atOnce), "%.1f s, %.2f x the %.1f s with no waves", inWaves.Seconds(), ratio(inWaves, atOnce),
		atOnce.Seconds())

	f.setWaves(configv1alpha2.ApprovalManual)
	f.release(4)
	f.awaitRollout(HaveField("Waves", ContainElement(And(HaveField("Name", fmt.Sprint("w", waveCount-1)),
		HaveField("AwaitingApproval", int32(size/waveCount))))))
	awaitIdle(f.Tenant)
	writesBefore, pushesBefore := f.costs()
	// This is the time that is measured, and no wait for something.
	time.Sleep(waiting)
	writes, pushes := f.costs()
	report(fmt.Sprintf("Rollout to %d sites, waiting for %s", size, waiting), goal{0, "writes"},
		writes-writesBefore+pushes-pushesBefore, "%.0f API writes, %.0f pushes",
		writes-writesBefore, pushes-pushesBefore)
},
	Entry("to 8 sites", Label("rollout-8"), 8),
	Entry("to 200 sites", Label("rollout-200"), 200),
)
