// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package pod

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
)

// leaseAnnotation holds the time after which a pod may be deleted.
const leaseAnnotation = "porch.kpt.dev/keep-until"

// leaseEnd is long past for a lease that cannot be read.
func leaseEnd(pod *corev1.Pod) time.Time {
	end, _ := time.Parse(time.RFC3339Nano, pod.Annotations[leaseAnnotation])
	return end
}

// newLease is a tenth longer than the TTL, so that a busy pod is written to only ten times in a TTL.
func (p *pool) newLease() string {
	return time.Now().Add(p.ttl + p.ttl/10).UTC().Format(time.RFC3339Nano)
}

// renew also shortens a lease from before the TTL was lowered.
func (c *call) renew(ctx context.Context, pod *corev1.Pod) {
	if left := time.Until(leaseEnd(pod)); left >= c.ttl && left <= 2*c.ttl || time.Since(c.renewed) < createInterval {
		return
	}
	c.renewed = time.Now()
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, leaseAnnotation, c.newLease())
	if _, err := c.pods.Patch(ctx, pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil &&
		ctx.Err() == nil {
		klog.FromContext(ctx).Error(err, "Cannot renew a function pod's lease", "pod", pod.Name)
	}
}

// collect deletes the pods whose lease has run out, and those that have ended.
func (r *Runtime) collect(ctx context.Context) {
	for _, pod := range r.all() {
		// A pod that a call is in stays, until that call has seen why it ended.
		if r.idle(pod) && (time.Now().After(leaseEnd(pod)) || fault(pod) != nil) {
			r.removeUnchanged(ctx, pod)
		}
	}
}

// makeRoom deletes the idle pods that are nearest their end, to stay within MaxPods.
func (r *Runtime) makeRoom(ctx context.Context) {
	r.mu.Lock()
	room := r.MaxPods - len(r.calls)
	r.mu.Unlock()
	idle := slices.DeleteFunc(r.all(), func(pod *corev1.Pod) bool { return !r.idle(pod) })
	slices.SortFunc(idle, func(a, b *corev1.Pod) int { return leaseEnd(b).Compare(leaseEnd(a)) })
	for _, pod := range idle[min(max(room, 0), len(idle)):] {
		r.removeUnchanged(ctx, pod)
	}
}

// idle knows only of this replica's calls.
func (r *Runtime) idle(pod *corev1.Pod) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.calls[pod.Name] == 0
}

// removeUnchanged loses to a replica that has just renewed the lease.
func (r *Runtime) removeUnchanged(ctx context.Context, pod *corev1.Pod) {
	r.remove(ctx, pod.Name, metav1.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion})
}

// discard deletes a lost pod, but not its successor, and waits until the watch has seen it go.
func (r *Runtime) discard(ctx context.Context, pod *corev1.Pod) {
	r.remove(ctx, pod.Name, metav1.Preconditions{UID: &pod.UID})
	// If it stays, the next attempt fails on it.
	_ = wait.PollUntilContextTimeout(ctx, tick, reportTimeout, true, func(context.Context) (bool, error) {
		now := r.find(pod.Name)
		return now == nil || now.UID != pod.UID, nil
	})
}

// remove frees the name at once, even if the node is gone. A function's pod has nothing to save.
func (r *Runtime) remove(ctx context.Context, name string, only metav1.Preconditions) {
	err := r.pods.Delete(ctx, name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: &only})
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) && ctx.Err() == nil {
		klog.FromContext(ctx).Error(err, "Cannot delete a function pod", "pod", name)
	}
}
