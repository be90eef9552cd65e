// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package pod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/wrapper"
)

const (
	idLabel     = "fn.kpt.dev/image"
	tenantLabel = "porch.kpt.dev/tenant"
	// createInterval lets the watch report a new pod before it is asked for again.
	createInterval = time.Second
)

var errDeleted = lostError{function.Unavailable(errors.New("the pod was deleted"))}

// start returns the pod once its function's container runs. With a lostError, it returns the pod that was lost.
func (c *call) start(ctx context.Context) (pod *corev1.Pod, err error) {
	var created time.Time
	err = wait.PollUntilContextTimeout(ctx, tick, c.StartTimeout, true, func(ctx context.Context) (bool, error) {
		if pod = c.find(c.name); pod == nil {
			if time.Since(created) < createInterval {
				return false, nil
			}
			created = time.Now()
			return false, function.Unavailable(c.create(ctx))
		}
		c.renew(ctx, pod)
		return running(pod), fault(pod)
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		// The pod stays, since a long pull may yet finish for the next render.
		err = function.Unavailable(fmt.Errorf("the pod %s/%s did not start within %s: %s", c.Namespace, c.name,
			c.StartTimeout, progress(pod)))
	}
	return pod, err
}

func (c *call) create(ctx context.Context) error {
	if err := c.prepareNamespace(ctx); err != nil {
		return err
	}
	c.makeRoom(ctx)
	pod := &corev1.Pod{Spec: *c.template.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		Name:        c.name,
		Labels:      merged(c.template.Labels, map[string]string{idLabel: c.name, tenantLabel: c.tenant}),
		Annotations: merged(c.template.Annotations, map[string]string{leaseAnnotation: c.newLease()}),
	}}
	if runner := named(pod.Spec.Containers, functionContainer); !c.UpstreamWrapper {
		runner.Env = append(runner.Env, corev1.EnvVar{Name: wrapper.IdentityVariable, Value: c.server.Text()})
	}
	if _, err := c.pods.Create(ctx, pod, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("the pod cannot be created: %w", err)
	}
	return nil
}

func running(pod *corev1.Pod) bool {
	return pod.Status.PodIP != "" && slices.ContainsFunc(pod.Status.ContainerStatuses,
		func(s corev1.ContainerStatus) bool {
			return s.Name == functionContainer && s.State.Running != nil
		})
}

// hopeless are the reasons for which a container waits that waiting will not cure.
var hopeless = []string{"InvalidImageName", "CreateContainerConfigError", "CreateContainerError", "RunContainerError"}

// unpulled are those of a node that could not get an image, which the manager has just found in its registry.
var unpulled = []string{"ErrImagePull", "ImagePullBackOff", "RegistryUnavailable"}

// fault says why a pod will serve no more calls. It is nil or a lostError.
func fault(pod *corev1.Pod) error {
	if pod.DeletionTimestamp != nil {
		return errDeleted
	}
	if pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "" {
		return lostError{fmt.Errorf("the pod failed: %s", words(pod.Status.Reason, pod.Status.Message))}
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		switch waiting, ended := status.State.Waiting, status.State.Terminated; {
		case waiting != nil && slices.Contains(hopeless, waiting.Reason):
			return lostError{cannotStart(status)}
		case waiting != nil && slices.Contains(unpulled, waiting.Reason):
			return lostError{function.Unavailable(cannotStart(status))}
		case ended != nil && ended.Reason == "OOMKilled":
			return lostError{fmt.Errorf("the container %s ran out of memory (OOMKilled)", status.Name)}
		case ended != nil && (ended.ExitCode != 0 || status.Name == functionContainer):
			return lostError{fmt.Errorf("the container %s ended with exit code %d: %s", status.Name, ended.ExitCode,
				words(ended.Reason, ended.Message))}
		}
	}
	if pod.Status.Phase == corev1.PodFailed {
		return lostError{errors.New("the pod failed")}
	}
	return nil
}

func cannotStart(status corev1.ContainerStatus) error {
	waiting := status.State.Waiting
	return fmt.Errorf("the container %s cannot start: %s", status.Name, words(waiting.Reason, waiting.Message))
}

// progress says what a pod that has not started is waiting for.
func progress(pod *corev1.Pod) string {
	if pod == nil {
		return "it does not exist"
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return words(condition.Reason, condition.Message)
		}
	}
	if pod.Spec.NodeName == "" {
		return "no node has taken it"
	}
	return "it is " + string(cmp.Or(pod.Status.Phase, corev1.PodPending)) + " on " + pod.Spec.NodeName +
		", which may still be pulling an image"
}

func words(reason, message string) string {
	return strings.Trim(reason+": "+strings.TrimSpace(message), ": ")
}
