// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package pod runs functions in pods, which stay warm between calls.
//
// Replicas share pods without talking to each other. A pod's name follows from its tenant and its spec, so of two
// that create it one wins and both use it, and a restart finds it again. Whoever uses a pod renews a lease on it, and
// anyone deletes a pod whose lease has run out.
package pod

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/evaluator"
	"github.com/porch-operator/porch/internal/function/registry"
	"github.com/porch-operator/porch/internal/function/rules"
)

// minTTL leaves a caller the time to renew its lease.
const minTTL = 5 * time.Second

// Options configure a Runtime.
type Options struct {
	Namespace string
	Registry  *registry.Client
	Key       evaluator.KeySource
	// WrapperImage is an image of the manager or, with UpstreamWrapper, of upstream's plaintext wrapper.
	WrapperImage    string
	UpstreamWrapper bool
	// PullSecret names the copy of the registry's credentials, if it has any.
	PullSecret string

	// TTL, PodsPerFunction and QueueLength hold for a function whose rule has none.
	TTL                          time.Duration
	PodsPerFunction, QueueLength int
	// MaxPods is the number of pods at which an idle one makes way for a new one.
	MaxPods                    int
	ScanInterval, StartTimeout time.Duration
	// Retries is how often a call is repeated when its pod is lost.
	Retries  int
	MaxBytes int
}

// Runtime implements chain.Pods.
type Runtime struct {
	Options
	cluster  kubernetes.Interface
	pods     coreclient.PodInterface
	informer cache.SharedIndexInformer
	// seen may be a moment behind pods.
	seen corelisters.PodNamespaceLister

	mu sync.Mutex
	// calls counts this replica's calls by the name of their pod.
	calls map[string]int
}

// New returns a Runtime, which needs Start.
func New(cluster kubernetes.Interface, options Options) *Runtime {
	informer := coreinformers.NewFilteredPodInformer(cluster, options.Namespace, 0,
		cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc},
		func(list *metav1.ListOptions) { list.LabelSelector = labels.FormatLabels(ourLabels()) })
	return &Runtime{
		Options: options, cluster: cluster, pods: cluster.CoreV1().Pods(options.Namespace), informer: informer,
		seen: corelisters.NewPodLister(informer.GetIndexer()).Pods(options.Namespace), calls: map[string]int{},
	}
}

// Start watches and collects pods until the context ends. It leaves the pods for the next run.
func (r *Runtime) Start(ctx context.Context) error {
	go r.informer.RunWithContext(ctx)
	wait.UntilWithContext(ctx, r.collect, r.ScanInterval)
	return nil
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*Runtime) NeedLeaderElection() bool { return false }

// pool is the pods of one function for one tenant.
type pool struct {
	*Runtime
	tenant      string
	image       function.Image
	template    corev1.PodTemplateSpec
	fingerprint string

	ttl               time.Duration
	size, queueLength int
}

// Resolve finds the image and works out its pod. It starts none.
func (r *Runtime) Resolve(
	ctx context.Context, tenant string, wanted function.Image, tuning rules.Pod,
) (evaluator.Resolved, error) {
	image, err := r.Registry.Resolve(ctx, wanted)
	if err != nil {
		return evaluator.Resolved{}, err
	}
	template, err := r.template(ctx, image, tuning)
	if err != nil {
		return evaluator.Resolved{}, function.Unavailable(err)
	}
	text, err := json.Marshal(template)
	if err != nil {
		return evaluator.Resolved{}, err
	}
	p := &pool{
		Runtime: r, tenant: tenant, image: image.Image, template: template, fingerprint: fmt.Sprintf("%x",
			sha256.Sum256(text)),
		ttl:  max(cmp.Or(tuning.TTL, r.TTL), minTTL),
		size: cmp.Or(tuning.MaxPods, r.PodsPerFunction), queueLength: cmp.Or(tuning.QueueLength, r.QueueLength),
	}
	if wanted.Constraint() != nil {
		wanted = wanted.At(image.Tag)
	}
	return evaluator.Resolved{Evaluator: p, Image: wanted, Fingerprint: p.fingerprint}, nil
}

func (r *Runtime) all() []*corev1.Pod {
	pods, _ := r.seen.List(labels.Everything()) // Reading memory does not fail.
	return pods
}

// find returns nil for a pod that is not there. Callers must not change the pod.
func (r *Runtime) find(name string) *corev1.Pod {
	pod, _ := r.seen.Get(name)
	return pod
}
