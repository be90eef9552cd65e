// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package functionruntime assembles the chain of function runtimes, for the manager and for the function runner.
package functionruntime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/porch-operator/porch/internal/controller/functionconfig"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/binary"
	"github.com/porch-operator/porch/internal/function/chain"
	"github.com/porch-operator/porch/internal/function/evaluator"
	"github.com/porch-operator/porch/internal/function/pod"
	"github.com/porch-operator/porch/internal/function/registry"
	"github.com/porch-operator/porch/internal/function/rules"
	"github.com/porch-operator/porch/internal/subprocess"
)

// setupTimeout bounds the reads that assembly needs.
const setupTimeout = time.Minute

var calls = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
	Name: "porch_function_calls_total",
	Help: "Steps that a runtime other than the builtins took, or that the cache answered.",
}, []string{"runtime", "outcome"})

func observe(runtime string, failed bool) {
	outcome := "success"
	if failed {
		outcome = "error"
	}
	calls.WithLabelValues(runtime, outcome).Inc()
}

var startFailures = promauto.With(metrics.Registry).NewCounter(prometheus.CounterOpts{
	Name: "porch_function_start_failures_total",
	Help: "Steps whose function did not get to run, as when its image cannot be pulled.",
})

func (h Host) cannotStart(ctx context.Context, request evaluator.Request, cause error) {
	// A manager has other runtimes to try for an image that its runner lacks.
	if h.Runner && errors.Is(cause, function.ErrUnknownImage) {
		return
	}
	startFailures.Inc()
	// The cause is about the install, so it has a key that "porchctl check --bundle" keeps.
	ctrl.LoggerFrom(ctx).Error(nil, "Cannot start a function", "image", request.Image.String(),
		"tenant", request.Tenant, "cause", cause.Error())
}

// Host is the process that runs the chain.
type Host struct {
	// Manager is nil for a runner outside any cluster, which has neither pods nor FunctionConfigs.
	Manager            ctrl.Manager
	Runner             bool
	Builtins           function.Runtime
	DefaultImagePrefix string
	// Workers has the limits of scripts, which hold for binaries too.
	Workers subprocess.Options
}

// Runtimes is an assembled chain.
type Runtimes struct {
	*chain.Chain
	// Key is nil in plaintext mode.
	Key evaluator.KeySource
}

// Assemble adds to the host's manager what the chain needs running.
func (s *Settings) Assemble(host Host) (Runtimes, error) {
	allowed, err := rules.ParseAllowList(s.allowed, host.DefaultImagePrefix)
	if err != nil {
		return Runtimes{}, fmt.Errorf("--allowed-function-images: %w", err)
	}
	if err := s.check(); err != nil {
		return Runtimes{}, err
	}
	options := chain.Options{
		Builtins: host.Builtins, DefaultImagePrefix: host.DefaultImagePrefix, Allowed: allowed,
		Timeout: s.timeout, MaxBytes: s.pods.MaxBytes, CacheBytes: s.cacheBytes, Observe: observe,
		CannotStart: host.cannotStart,
	}
	if s.enabled(runtimeExec) {
		if options.Binaries, err = binary.NewDirectory(binary.Options{
			Path: s.directory, MaxOutputBytes: s.pods.MaxBytes,
			MaxParallel: cmp.Or(host.Workers.Workers,
				subprocess.Defaults.Workers), MemoryBytes: host.Workers.MemoryBytes,
		}); err != nil {
			return Runtimes{}, err
		}
	}
	key := evaluator.KeySource(s.readKeyFile)
	if host.Manager != nil {
		if key, err = s.joinCluster(host, &options); err != nil {
			return Runtimes{}, err
		}
	}
	if s.plaintext {
		key = nil
	}
	options.Runner, options.PodEvaluator = s.remote(s.runner, key), s.remote(s.podEvaluator, key)
	return Runtimes{Chain: chain.New(options), Key: key}, nil
}

func (s *Settings) remote(address string, key evaluator.KeySource) evaluator.Evaluator {
	if address == "" {
		return nil
	}
	return evaluator.Remote{Address: address, Key: key, MaxBytes: s.pods.MaxBytes, Retries: s.pods.Retries,
		Patience: 2 * s.pods.StartTimeout}
}

func (s *Settings) readKeyFile(context.Context) (key evaluator.Key, _ error) {
	if s.keyFile == "" {
		return key,
			errors.New("outside a cluster, give --function-key-file, or --function-plaintext to let anyone call")
	}
	text, err := os.ReadFile(s.keyFile)
	if err == nil {
		key, err = evaluator.ParseKey(text)
	}
	if err != nil {
		return key, fmt.Errorf("--function-key-file: %w", err)
	}
	return key, nil
}

// joinCluster adds the FunctionConfigs and the pods, and returns the key.
func (s *Settings) joinCluster(host Host, options *chain.Options) (evaluator.KeySource, error) {
	ctx, cancel := context.WithTimeout(context.Background(), setupTimeout)
	defer cancel()
	mgr := host.Manager
	reader := &functionconfig.Reader{
		Cache: mgr.GetCache(), Namespace: s.pods.Namespace, DefaultImagePrefix: host.DefaultImagePrefix,
	}
	options.Rules = reader.Rules
	reconciler := &functionconfig.Reconciler{Client: mgr.GetClient(), Reader: reader, Runner: host.Runner}
	if err := reconciler.SetupWithManager(ctx, mgr); err != nil {
		return nil, err
	}
	cluster, err := kubernetes.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	key := pod.SharedKey(cluster, s.pods.Namespace)
	if s.keyFile != "" {
		key = s.readKeyFile
	}
	// With no image for the wrapper, as outside a pod, there are no function pods.
	if !s.enabled(runtimePod) || s.pods.WrapperImage+os.Getenv("POD_NAME") == "" {
		return key, nil
	}
	pods, err := s.podRuntime(ctx, cluster, key)
	if err != nil {
		return nil, err
	}
	options.Pods = pods
	return key, mgr.Add(pods)
}

func (s *Settings) podRuntime(
	ctx context.Context, cluster kubernetes.Interface, key evaluator.KeySource,
) (_ *pod.Runtime, err error) {
	options, access := s.pods, registry.Options{}
	options.Key = key
	if s.privateRegistries {
		access.AuthFile, options.PullSecret = s.authFile, s.authSecret
	}
	if s.privateCA {
		access.CADir = s.caDir
	}
	if options.Registry, err = registry.New(access); err != nil {
		return nil, err
	}
	if options.WrapperImage == "" {
		if options.WrapperImage, err = ownImage(ctx, cluster); err != nil {
			return nil, fmt.Errorf("finding our own image, since WRAPPER_SERVER_IMAGE is not set: %w", err)
		}
	}
	options.UpstreamWrapper = strings.HasSuffix(function.ParseImage(options.WrapperImage).Name, "wrapper-server")
	if options.UpstreamWrapper && !s.plaintext {
		return nil, fmt.Errorf("WRAPPER_SERVER_IMAGE: %s is upstream Porch's wrapper, which lets anyone call; "+
			"unset it to use ours, or give --function-plaintext", options.WrapperImage)
	}
	return pod.New(cluster, options), nil
}

// ownImage reads the pod's spec, so that it is right however an install has replaced the image.
func ownImage(ctx context.Context, cluster kubernetes.Interface) (string, error) {
	self, err := cluster.CoreV1().Pods(os.Getenv("POD_NAMESPACE")).Get(ctx, os.Getenv("POD_NAME"), metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	// A sidecar may have been put first.
	containers := self.Spec.Containers
	ours := slices.IndexFunc(containers, func(c corev1.Container) bool {
		return slices.Contains(c.Command, os.Args[0])
	})
	return containers[max(ours, 0)].Image, nil
}
