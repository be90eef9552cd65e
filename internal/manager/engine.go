// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"flag"

	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/generator/helm/fetch"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store/egress"
	"github.com/porch-operator/porch/internal/store/git"
	"github.com/porch-operator/porch/internal/subprocess"
	"github.com/porch-operator/porch/internal/telemetry"
)

// functionSettings are the flags that say how a pipeline's functions run.
type functionSettings struct {
	imagePrefix string
	workers     subprocess.Options
	chartHosts  egress.Hosts
}

func (s *functionSettings) addFlags(flags *flag.FlagSet) {
	flags.StringVar(&s.imagePrefix, "default-image-prefix", envOr("DEFAULT_IMAGE_PREFIX", function.DefaultImagePrefix),
		"Prefix of a function image that has no slash.")
	flags.IntVar(&s.workers.Workers, "function-workers", subprocess.Defaults.Workers,
		"Scripts and charts that run at once, each in its own process.")
	flags.Int64Var(&s.workers.MemoryBytes, "function-memory-bytes", subprocess.Defaults.MemoryBytes,
		"Memory of one script or chart.")
	flags.DurationVar(&s.workers.Timeout, "function-timeout", subprocess.Defaults.Timeout,
		"Time of one script or chart.")
	flags.Var(&s.chartHosts, egress.HelmFlag,
		"Comma-separated hosts that Helm charts may come from: name, name:port, *.domain or a network. "+
			"Empty allows all but link-local addresses.")
}

// buildEngine makes the engine, and the locator that opens repositories for it.
func (p *parts) buildEngine(cache *git.Cache) error {
	pool := subprocess.NewPool(p.functions.workers)
	charts := fetch.New(p.functions.chartHosts, pool, p.limits)
	runtimes, err := p.chain(builtin.New(builtin.Options{
		DefaultImagePrefix: p.functions.imagePrefix, Pool: pool, Charts: charts,
	}))
	if err != nil {
		return err
	}
	p.locator = &lookup.Locator{Cache: p.mgr.GetCache(), Live: lookup.ShareReads(p.mgr.GetAPIReader()), Store: cache,
		UseCABundle: p.useCABundle}
	p.locator.Limits, p.locator.Writer = p.limits, p.mgr.GetClient()
	p.locator.Access.Client = p.mgr.GetClient()
	p.engine = engine.New(engine.Options{
		Renderer:             render.Renderer{Runtime: runtimes, Limits: p.limits, Observe: telemetry.Render},
		Charts:               charts,
		MaxConcurrentRenders: p.renders,
		AllowUnreadyPublish:  p.allowUnreadyPublish,
	})
	return nil
}
