// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/repository"
	"github.com/porch-operator/porch/internal/memory"
	"github.com/porch-operator/porch/internal/store/egress"
	"github.com/porch-operator/porch/internal/store/git"
)

// settings are the manager's flags.
type settings struct {
	kubeconfig      string
	bindAddress     net.IP
	webhookPort     int
	certDir         string
	certSecret      string
	probeAddress    string
	metricsAddress  string
	pprofAddress    string
	receiverAddress string
	leaderElect     bool
	namespace       string
	logging         zap.Options

	reconcilerList         string
	reconcilers            []string
	shard                  string
	repositories           repository.Options
	useCABundle            bool
	cache                  git.Options
	revisionWorkers        int
	renders                int
	limits                 content.Limits
	memoryBytes            int64
	allowUnreadyPublish    bool
	allowDirectPublication bool
	functions              functionSettings
	runtimes               runtimeSettings
	content                contentSettings

	// ignored lists what was given and has no effect.
	ignored []string
}

func (s *settings) flagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("manager", flag.ContinueOnError)
	s.addServingFlags(flags)
	s.addRepositoryFlags(flags)
	s.addRevisionFlags(flags)
	s.functions.addFlags(flags)
	s.runtimes.addFlags(flags)
	s.content.addFlags(flags)
	s.addIgnoredFlags(flags)
	s.logging.BindFlags(flags)
	flags.StringVar(&s.reconcilerList, "reconcilers", "*",
		"Comma-separated reconcilers to run: "+strings.Join(reconcilerNames, ", ")+
			", or *. ENABLE_<NAME>=true adds one.")
	flags.StringVar(&s.shard, "shard", os.Getenv("SHARD"),
		"Reconcile only the Repositories whose label "+configv1alpha1.ShardLabel+
			" has this value. By default, those without the label.")
	return flags
}

func parseFlags(args []string) (*settings, error) {
	s := &settings{}
	flags := s.flagSet()
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	if s.certSecret != "" && s.namespace == "" {
		return nil, errors.New("--cert-secret needs POD_NAMESPACE or --leader-election-namespace")
	}
	s.cache.Limits, s.cache.MaxConcurrentFetches = s.limits, s.repositories.MaxConcurrentSyncs
	return s, errors.Join(s.chooseReconcilers(s.reconcilerList), limitToShard(s.shard, &s.reconcilers),
		s.checkPositive())
}

func (s *settings) addServingFlags(flags *flag.FlagSet) {
	flags.StringVar(&s.kubeconfig, "kubeconfig", os.Getenv("KUBECONFIG"),
		"Path of a kubeconfig. Without one, the pod's own cluster is used.")
	flags.TextVar(&s.bindAddress, "bind-address", net.IPv4zero, "IP address of the aggregated API and the webhooks.")
	flags.IntVar(&s.webhookPort, "webhook-port", 9443, "Port of the webhooks.")
	flags.StringVar(&s.certDir, "cert-dir", envOr("CERT_DIR", "/var/run/porch/tls"),
		"Directory with tls.crt and tls.key, for both.")
	flags.StringVar(&s.certSecret, "cert-secret", os.Getenv("CERT_SECRET"),
		"Secret in which to keep a certificate, which is copied to --cert-dir. Without one, those files must be there.")
	flags.StringVar(&s.probeAddress, "health-probe-bind-address", ":8081", "Address of /healthz and /readyz.")
	flags.StringVar(&s.metricsAddress, "metrics-bind-address", defaultMetricsAddress(),
		"Address of /metrics, or 0 for none.")
	flags.StringVar(&s.pprofAddress, "pprof-bind-address", "0", "Address of /debug/pprof, or 0 for none.")
	flags.StringVar(&s.receiverAddress, "receiver-bind-address", envOr("RECEIVER_BIND_ADDRESS", ":9292"),
		"Address for the Git hosts' webhooks, or 0 for none. It is closed while no Repository has webhookSecretRef.")
	flags.BoolVar(&s.leaderElect, "leader-elect", os.Getenv("KUBERNETES_SERVICE_HOST") != "",
		"Run the reconcilers on one replica only. On in a pod.")
	flags.StringVar(&s.namespace, "leader-election-namespace", os.Getenv("POD_NAMESPACE"),
		"Namespace of the lease and of --cert-secret.")
}

func (s *settings) addRepositoryFlags(flags *flag.FlagSet) {
	options := &s.repositories
	flags.StringVar(&s.cache.Directory, "repositories.cache-directory", envOr("GIT_CACHE_DIR", "/cache"),
		"Directory of the Git cache, which is disposable.")
	flags.Int64Var(&s.cache.MemoryBytes, "repositories.cache-memory-bytes", git.DefaultMemoryBytes,
		"Memory for Git objects, over all repositories.")
	flags.Int64Var(&s.cache.MaxFetchBytes, "repositories.max-fetch-bytes", git.DefaultMaxFetchBytes,
		"Size of one download from a registered repository.")
	flags.Int64Var(&s.cache.MaxFetchObjects, "repositories.max-fetch-objects", git.DefaultMaxFetchObjects,
		"Git objects in one such download.")
	flags.IntVar(&options.MaxConcurrentReconciles, "repositories.max-concurrent-reconciles", 100,
		"Workers of the Repository controller.")
	flags.IntVar(&options.MaxConcurrentSyncs, "repositories.max-concurrent-syncs", 50,
		"Repositories that fetch, or run a full sync, at once.")
	flags.DurationVar(&options.HealthCheckFrequency, "repositories.health-check-frequency", 5*time.Minute,
		"Time between health checks.")
	flags.DurationVar(&options.FullSyncFrequency, "repositories.full-sync-frequency", time.Hour,
		"Time between full syncs of a Repository with no schedule.")
	flags.DurationVar(&options.SyncTimeout, "repositories.sync-stale-timeout", 20*time.Minute,
		"Time after which a sync is abandoned.")
	flags.Var(&s.cache.CloneHosts, egress.GitFlag, "Comma-separated hosts that a clone by URL or an upstreamLock may "+
		"lead to: name, name:port, *.domain or a network. Empty allows all but link-local addresses.")
	flags.BoolVar(&s.useCABundle, "repositories.use-user-defined-ca-bundle", false,
		"Trust ca.crt of the Secret <namespace>-ca-bundle.")
}

func (s *settings) addRevisionFlags(flags *flag.FlagSet) {
	flags.IntVar(&s.revisionWorkers, "packagerevisions.max-concurrent-reconciles", 50,
		"Workers of the PackageRevision controller.")
	flags.IntVar(&s.renders, "packagerevisions.max-concurrent-renders", 20, "Renders at once, or 0 for no limit.")
	flags.Int64Var(&s.limits.Bytes, "max-package-bytes", content.DefaultLimits.Bytes,
		"Total size of a package's files.")
	flags.Int64Var(&s.memoryBytes, "memory-budget-bytes", memory.DefaultBytes,
		"Memory for the packages that are being read, merged or rendered, and for the index of Git objects.")
	flags.IntVar(&s.limits.Files, "max-package-files", content.DefaultLimits.Files, "Number of files in a package.")
	flags.BoolVar(&s.allowUnreadyPublish, "allow-unready-publish", false,
		"Let a revision be published after a failed render, or with an unmet gate.")
	flags.BoolVar(&s.allowDirectPublication, "allow-direct-publication-from-draft", false,
		"Let a Draft become Published in one update.")
}

// addIgnoredFlags accepts the flags of upstream Porch that have nothing to set here.
func (s *settings) addIgnoredFlags(flags *flag.FlagSet) {
	const usage = "Accepted for compatibility with upstream Porch, and ignored."
	ignore := func(name string) func(string) error {
		return func(string) error {
			s.ignored = append(s.ignored, "--"+name)
			return nil
		}
	}
	for _, name := range []string{
		"repositories.cache-type",
		"repositories.repo-operation-retry-attempts",
		"packagerevisions.render-requeue-delay",
		"packagerevisions.repo-operation-retry-attempts",
		"packagerevisions.max-grpc-message-size",
	} {
		flags.Func(name, usage, ignore(name))
	}
	for _, name := range []string{"repositories.create-v1alpha2-rpkg", "repositories.push-drafts-to-git"} {
		flags.BoolFunc(name, usage, ignore(name))
	}
}

func (s *settings) checkPositive() error {
	for name, value := range map[string]int64{
		"repositories.max-concurrent-reconciles":     int64(s.repositories.MaxConcurrentReconciles),
		"repositories.max-concurrent-syncs":          int64(s.repositories.MaxConcurrentSyncs),
		"repositories.health-check-frequency":        int64(s.repositories.HealthCheckFrequency),
		"repositories.full-sync-frequency":           int64(s.repositories.FullSyncFrequency),
		"repositories.sync-stale-timeout":            int64(s.repositories.SyncTimeout),
		"packagerevisions.max-concurrent-reconciles": int64(s.revisionWorkers),
		"max-package-bytes":                          s.limits.Bytes,
		"memory-budget-bytes":                        s.memoryBytes,
		"max-package-files":                          int64(s.limits.Files),
	} {
		if value <= 0 {
			return fmt.Errorf("--%s must be more than 0", name)
		}
	}
	return nil
}

// defaultMetricsAddress follows OpenTelemetry's variables, as upstream Porch does.
func defaultMetricsAddress() string {
	if os.Getenv("OTEL_METRICS_EXPORTER") == "none" {
		return "0"
	}
	return net.JoinHostPort(os.Getenv("OTEL_EXPORTER_PROMETHEUS_HOST"), envOr("OTEL_EXPORTER_PROMETHEUS_PORT", "9464"))
}

func envOr(name, fallback string) string {
	return cmp.Or(os.Getenv(name), fallback)
}
