// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package manager assembles the operator: the reconcilers, the webhooks and the aggregated API, over one Git cache.
package manager

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/memory"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store/git"
	"github.com/porch-operator/porch/internal/telemetry"
	"github.com/porch-operator/porch/internal/version"
	repositorywebhook "github.com/porch-operator/porch/internal/webhook/config/v1alpha1"
	"github.com/porch-operator/porch/internal/webhook/config/variants"
	revisionwebhook "github.com/porch-operator/porch/internal/webhook/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	// shutdownTimeout lets a content write reach its deadline and be recorded. The pod's grace period is longer.
	shutdownTimeout = time.Minute
	flushTimeout    = 3 * time.Second
	// gcPercent is below Go's 100 because most of the heap is caches, which would otherwise take twice their size.
	gcPercent = 65
	// parseCacheBytes holds a blueprint of a few MiB in two versions, beside the sites that are being worked on.
	parseCacheBytes = 32 << 20
)

// Main runs the operator until the context ends.
func Main(ctx context.Context, args []string) error {
	s, err := parseFlags(args)
	if errors.Is(err, flag.ErrHelp) {
		return nil
	} else if err != nil {
		return err
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	log := zap.New(zap.UseFlagOptions(&s.logging))
	ctrl.SetLogger(log)
	klog.SetLogger(log)
	for _, name := range s.ignored {
		log.Info("Warning: this setting is ignored", "flag", name)
	}
	log.Info("Starting", "version", version.String(), "reconcilers", s.reconcilers, "shard", s.shard)

	flushTraces, err := telemetry.StartTracing(ctx)
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := flushTraces(ctx); err != nil {
			log.Info("Cannot export the last traces", "error", err.Error())
		}
	}()
	return run(ctx, s)
}

func run(ctx context.Context, s *settings) error {
	yamldoc.ShareParses(parseCacheBytes)
	budget := memory.NewBudget(s.memoryBytes)
	mgr, err := newManager(s, budget)
	if err != nil {
		return err
	}
	s.cache.Observer, s.cache.Indexed = telemetry.Git, budget.CountIndex
	cache, err := git.NewCache(s.cache)
	if err != nil {
		return fmt.Errorf("preparing the Git cache: %w", err)
	}
	defer cache.Shutdown()
	p := &parts{settings: s, mgr: mgr, budget: budget}
	if err := p.buildEngine(cache); err != nil {
		return err
	}
	p.locator.Shard = s.shard
	telemetry.ReportState(cache, p.locator, mgr.Elected())
	for _, add := range []func(context.Context) error{
		p.identify,
		p.addProbes,
		p.addCertificate,
		p.addLookups,
		p.addReconcilers,
		p.addWebhooks,
		p.addReceiver,
		p.addContentServer,
	} {
		if err := add(ctx); err != nil {
			return err
		}
	}
	return mgr.Start(ctx)
}

func newManager(s *settings, budget *memory.Budget) (ctrl.Manager, error) {
	config, err := clientcmd.BuildConfigFromFlags("", s.kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("finding the cluster: %w", err)
	}
	// The API server's own priority and fairness does the limiting.
	config.QPS = -1
	config.Wrap(telemetry.Transport)

	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, authenticationv1.AddToScheme, authorizationv1.AddToScheme,
		rbacv1.AddToScheme, admissionv1.AddToScheme, apiregistrationv1.AddToScheme,
		configv1alpha1.AddToScheme, configv1alpha2.AddToScheme, porchv1alpha2.AddToScheme)
	builder.Register(coordinationv1.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return nil, err
	}
	webhooks := webhook.NewServer(webhook.Options{
		Host: s.bindAddress.String(), Port: s.webhookPort, CertDir: s.certDir,
	})
	return ctrl.NewManager(config, ctrl.Options{
		Scheme:                        scheme,
		BaseContext:                   func() context.Context { return memory.With(context.Background(), budget) },
		Cache:                         cacheOptions(s.shard),
		Client:                        client.Options{FieldOwner: revision.FieldManager},
		WebhookServer:                 telemetry.Webhooks{Server: webhooks},
		Metrics:                       metricsserver.Options{BindAddress: s.metricsAddress},
		HealthProbeBindAddress:        s.probeAddress,
		PprofBindAddress:              s.pprofAddress,
		LeaderElection:                s.leaderElect,
		LeaderElectionID:              revision.LeaseName(s.shard),
		LeaderElectionNamespace:       s.namespace,
		LeaderElectionReleaseOnCancel: true,
		GracefulShutdownTimeout:       new(shutdownTimeout),
	})
}

// parts is what the reconcilers, the webhooks and the content server share.
type parts struct {
	*settings
	mgr     ctrl.Manager
	budget  *memory.Budget
	locator *lookup.Locator
	engine  *engine.Engine
}

// identify learns the user name that marks the operator's own requests.
func (p *parts) identify(ctx context.Context) error {
	self := &authenticationv1.SelfSubjectReview{}
	if err := p.mgr.GetClient().Create(ctx, self); err != nil {
		return fmt.Errorf("asking the API server for our user name: %w", err)
	}
	p.locator.Access.Operator = self.Status.UserInfo.Username
	return nil
}

func (p *parts) addWebhooks(context.Context) error {
	variants.SetupWebhookWithManager(p.mgr, p.locator.Access.Operator)
	return errors.Join(
		p.mgr.AddReadyzCheck("webhooks", p.mgr.GetWebhookServer().StartedChecker()),
		repositorywebhook.SetupRepositoryWebhookWithManager(p.mgr, p.locator),
		revisionwebhook.SetupPackageRevisionWebhookWithManager(p.mgr, revisionwebhook.Options{
			Locator:                p.locator,
			AllowUnreadyPublish:    p.allowUnreadyPublish,
			AllowDirectPublication: p.allowDirectPublication,
		}),
	)
}
