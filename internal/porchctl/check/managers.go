// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/utils/ptr"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/review"
	"github.com/porch-operator/porch/internal/revision"
)

// ownPods leaves out those of functions, whose logs are a package's.
const ownPods = "app.kubernetes.io/name=porch,app.kubernetes.io/component in (manager,function-runner)"

func (c *checker) managers(ctx context.Context, answers bool) {
	const part = "pods"
	var err error
	c.pods, err = list[corev1.Pod](ctx, c.server, in("/api/v1", c.system, "pods"), ownPods)
	if c.failed(part, "list the pods in "+c.system, err) {
		return
	}
	ready := 0
	for _, pod := range c.pods {
		trouble := troubleOf(&pod)
		if trouble == "" {
			ready++
			continue
		}
		// One replica that starts or stops is what an upgrade looks like.
		v := warning
		if pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed &&
			c.now().Sub(pod.CreationTimestamp.Time) > patience {
			v = fault
		}
		c.add(v, part, fmt.Sprintf("Read `kubectl -n %[1]s describe pod NAME` and `kubectl -n %[1]s logs NAME "+
			"--previous`.", c.system), "%s: %s", pod.Name, trouble)
	}
	switch {
	case ready > 0:
		c.ok(part, "%s ready in %s", review.Count(ready, "pod"), c.system)
	case len(c.pods) > 0:
	case answers:
		c.ok(part, "none in %s, so the manager runs elsewhere", c.system)
	default:
		c.add(fault, part, fmt.Sprintf("Read `kubectl -n %s describe deployment porch-controllers`, and scale it up.",
			c.system), "no manager runs in %s", c.system)
	}
}

// troubleOf is empty for a pod that is ready.
func troubleOf(pod *corev1.Pod) string {
	trouble := ""
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
			return ""
		} else if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			trouble = condition.Reason + ": " + condition.Message
		}
	}
	for _, status := range pod.Status.ContainerStatuses {
		if waiting := status.State.Waiting; waiting != nil {
			trouble = waiting.Reason
		}
		if last := status.LastTerminationState.Terminated; last != nil {
			trouble = fmt.Sprintf("%s, after %s with exit code %d", cmp.Or(trouble, "not ready"), last.Reason,
				last.ExitCode)
		}
	}
	return cmp.Or(trouble, pod.Status.Reason, "not ready")
}

// leaders looks at the default shard, and at each that a Repository names.
func (c *checker) leaders(ctx context.Context, repositories []object, answers bool) {
	const part = "leader"
	shards := append(make([]string, 0, len(repositories)+1), "")
	for _, repository := range repositories {
		shards = append(shards, repository.Metadata.Labels[configv1alpha1.ShardLabel])
	}
	slices.Sort(shards)
	elects := !answers || slices.ContainsFunc(c.pods, func(pod corev1.Pod) bool {
		return pod.Labels["app.kubernetes.io/component"] == "manager" &&
			!slices.ContainsFunc(pod.Spec.Containers, func(container corev1.Container) bool {
				return slices.Contains(container.Args, "--leader-elect=false")
			})
	})
	for _, shard := range slices.Compact(shards) {
		name := revision.LeaseName(shard)
		cure := "See that a manager runs, and look for errors about the lease in its log."
		if shard != "" {
			cure = fmt.Sprintf("Start the shard %q, or mend the label %s of its Repositories.", shard,
				configv1alpha1.ShardLabel)
		}
		leases := in("/apis/coordination.k8s.io/v1", c.system, "leases")
		lease, err := read[coordinationv1.Lease](ctx, c.get(leases).Suffix(name))
		if apierrors.IsNotFound(err) && shard == "" && !elects {
			c.ok(part, "no lease, so leader election is off")
			continue
		} else if !apierrors.IsNotFound(err) && c.failed(part, "read the leases in "+c.system, err) {
			return
		}
		holder, _, _ := strings.Cut(ptr.Deref(lease.Spec.HolderIdentity, ""), "_")
		if holder == "" || lease.Spec.RenewTime == nil {
			c.add(fault, part, cure, "nobody holds the lease %s", name)
			continue
		}
		age := c.now().Sub(lease.Spec.RenewTime.Time)
		if age > time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0))*time.Second {
			c.add(fault, part, cure, "%s has not renewed the lease %s for %s", holder, name,
				duration.HumanDuration(age))
		} else {
			c.ok(part, "%s holds the lease %s", holder, name)
		}
	}
}
