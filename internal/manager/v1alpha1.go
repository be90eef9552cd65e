// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"flag"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/porch-operator/porch/internal/prr"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
	"github.com/porch-operator/porch/internal/v1alpha1compat/reconciler"
	"github.com/porch-operator/porch/internal/v1alpha1compat/registry"
)

// v1alpha1Settings are the flags of the part of v1alpha1 that is not PackageRevisionResources.
type v1alpha1Settings struct {
	enabled   bool
	cacheType string
}

func (s *v1alpha1Settings) addFlags(flags *flag.FlagSet) {
	flags.BoolVar(&s.enabled, "enable-v1alpha1", true, "Serve v1alpha1 PackageRevisions, for the Repositories that have no migration annotation.")
	flags.StringVar(&s.cacheType, "cache-type", envOr("CACHE_TYPE", "CR"),
		"Where v1alpha1 keeps labels, annotations, owners and finalizers: CR for PackageRev objects, or DB for the PostgreSQL of the DB_* variables.")
}

// addV1alpha1 returns nil if that API is turned off.
func (p *parts) addV1alpha1() (prr.Extension, error) {
	if !p.content.v1alpha1.enabled {
		return nil, nil
	}
	live, err := client.NewWithWatch(p.mgr.GetConfig(), client.Options{
		HTTPClient: p.mgr.GetHTTPClient(),
		Scheme:     p.mgr.GetScheme(),
		Mapper:     p.mgr.GetRESTMapper(),
		FieldOwner: revision.FieldManager,
	})
	if err != nil {
		return nil, err
	}
	records, err := metastore.Open(p.content.v1alpha1.cacheType, live, os.Getenv)
	if err != nil {
		return nil, err
	}
	revisions := &catalog.Catalog{Store: records, Mirror: metastore.NewMirror(records), Locator: p.locator, Engine: p.engine, Client: live}
	upkeep := &reconciler.Reconciler{Catalog: revisions, Recorder: p.mgr.GetEventRecorder(revision.FieldManager)}
	p.locator.V1alpha1 = upkeep
	if p.runs(reconcilerRepositories) {
		if err := upkeep.SetupWithManager(p.mgr); err != nil {
			return nil, err
		}
	}
	return registry.Registry{Catalog: revisions}, p.mgr.Add(revisions.Mirror)
}
