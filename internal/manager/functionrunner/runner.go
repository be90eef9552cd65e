// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package functionrunner assembles the function runner: the chain of runtimes as a gRPC service.
package functionrunner

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"strconv"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/function/evaluator"
	"github.com/porch-operator/porch/internal/manager/functionruntime"
	"github.com/porch-operator/porch/internal/subprocess"
	"github.com/porch-operator/porch/internal/version"
)

type settings struct {
	kubeconfig, bindAddress, metricsAddress string
	port, healthPort                        int
	imagePrefix                             string
	workers                                 subprocess.Options
	runtimes                                functionruntime.Settings
	logging                                 zap.Options
}

func parseFlags(args []string) (*settings, error) {
	s := &settings{}
	flags := flag.NewFlagSet("function-runner", flag.ContinueOnError)
	flags.StringVar(&s.kubeconfig, "kubeconfig", "",
		"Path of a kubeconfig. Without one, a pod uses its own cluster, and any other process none.")
	flags.StringVar(&s.bindAddress, "bind-address", "", "IP address to listen on. By default, all.")
	flags.IntVar(&s.port, "port", 9445, "Port of the evaluator and of grpc.health.v1.")
	flags.IntVar(&s.healthPort, "health-port", 0,
		"Port of grpc.health.v1 in plaintext, for the kubelet, or 0 for none.")
	flags.StringVar(&s.metricsAddress, "metrics-bind-address", "0", "Address of /metrics in a cluster, or 0 for none.")
	flags.StringVar(&s.imagePrefix, "default-image-prefix",
		cmp.Or(os.Getenv("DEFAULT_IMAGE_PREFIX"), function.DefaultImagePrefix),
		"Prefix of a function image that has no slash.")
	flags.IntVar(&s.workers.Workers, "function-workers", subprocess.Defaults.Workers,
		"Scripts that run at once, and as many binaries.")
	flags.Int64Var(&s.workers.MemoryBytes, "function-memory-bytes", subprocess.Defaults.MemoryBytes,
		"Memory of one script or binary.")
	flags.DurationVar(&s.workers.Timeout, "function-timeout", subprocess.Defaults.Timeout, "Time of one script.")
	flags.Int("log-level", 0, "Accepted for compatibility with upstream Porch, and ignored. Use --zap-log-level.")
	s.runtimes.AddFlags(flags)
	s.logging.BindFlags(flags)
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	return s, nil
}

// Main runs the function runner until the context ends.
func Main(ctx context.Context, args []string) error {
	s, err := parseFlags(args)
	if errors.Is(err, flag.ErrHelp) {
		return nil
	} else if err != nil {
		return err
	}
	log := zap.New(zap.UseFlagOptions(&s.logging))
	ctrl.SetLogger(log)
	klog.SetLogger(log)

	mgr, err := s.newManager()
	if err != nil {
		return err
	}
	chain, err := s.runtimes.Assemble(functionruntime.Host{
		Manager: mgr, Runner: true, DefaultImagePrefix: s.imagePrefix, Workers: s.workers,
		Builtins: builtin.New(builtin.Options{DefaultImagePrefix: s.imagePrefix, Pool: subprocess.NewPool(s.workers)}),
	})
	if err != nil {
		return err
	}
	creds, err := serverCredentials(ctx, chain.Key)
	if err != nil {
		return err
	}
	server := evaluator.NewServer(chain, evaluator.ServerOptions{
		Credentials: creds, MaxBytes: s.runtimes.MaxBytes(), DefaultImagePrefix: s.imagePrefix,
	})

	parts, ctx := errgroup.WithContext(ctx)
	// The calls that finish after a signal still need the watches.
	watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWatching()
	if mgr != nil {
		parts.Go(func() error { return mgr.Start(watching) })
		mgr.GetCache().WaitForCacheSync(ctx)
	}
	log.Info("Serving", "version", version.String(), "port", s.port, "plaintext", chain.Key == nil)
	parts.Go(func() error {
		defer stopWatching()
		return evaluator.Serve(ctx, server, s.address(s.port))
	})
	if s.healthPort != 0 {
		parts.Go(func() error { return evaluator.Serve(ctx, evaluator.NewHealthServer(), s.address(s.healthPort)) })
	}
	return parts.Wait()
}

func (s *settings) address(port int) string {
	return net.JoinHostPort(s.bindAddress, strconv.Itoa(port))
}

// newManager returns nil outside a cluster.
func (s *settings) newManager() (ctrl.Manager, error) {
	if s.kubeconfig == "" && os.Getenv("KUBERNETES_SERVICE_HOST") == "" {
		return nil, nil
	}
	config, err := clientcmd.BuildConfigFromFlags("", s.kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("finding the cluster: %w", err)
	}
	config.QPS = -1
	scheme := runtime.NewScheme()
	if err := configv1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	return ctrl.NewManager(config, ctrl.Options{
		Scheme:  scheme,
		Cache:   cache.Options{DefaultNamespaces: map[string]cache.Config{s.runtimes.Namespace(): {}}},
		Metrics: metricsserver.Options{BindAddress: s.metricsAddress},
	})
}

func serverCredentials(ctx context.Context, source evaluator.KeySource) (credentials.TransportCredentials, error) {
	if source == nil {
		return insecure.NewCredentials(), nil
	}
	key, err := source(ctx)
	if err != nil {
		return nil, err
	}
	_, server := key.Identities(evaluator.RunnerName)
	return server.Credentials()
}
