// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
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
	flags.BoolVar(&s.enabled, "enable-v1alpha1", true,
		"Serve v1alpha1 PackageRevisions, for the Repositories that have no migration annotation.")
	flags.StringVar(&s.cacheType, "cache-type", envOr("CACHE_TYPE", "CR"),
		"Where v1alpha1 keeps labels, annotations, owners and finalizers: CR for PackageRev objects, or DB for the "+
			"PostgreSQL of the DB_* variables.")
}

// addV1alpha1 returns nil if that API is turned off.
func (p *parts) addV1alpha1(ctx context.Context) (prr.Extension, error) {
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
	records, err := p.openMetadataStore(ctx, live)
	if err != nil {
		return nil, err
	}
	revisions := &catalog.Catalog{
		Store: records, Mirror: metastore.NewMirror(records), Locator: p.locator, Engine: p.engine, Client: live,
		Recorder: p.mgr.GetEventRecorder(revision.FieldManager),
	}
	if p.shard != "" {
		revisions.Mirror.HoldOnly(func(repository metastore.Key) bool { return p.locator.MayOwn(ctx, repository) })
	}
	upkeep := &reconciler.Reconciler{Catalog: revisions}
	p.locator.V1alpha1 = upkeep
	if p.runs(reconcilerRepositories) {
		if err := upkeep.SetupWithManager(p.mgr); err != nil {
			return nil, err
		}
	}
	return registry.Registry{Catalog: revisions}, p.mgr.Add(revisions.Mirror)
}

func (p *parts) openMetadataStore(ctx context.Context, live client.WithWatch) (metastore.Store, error) {
	stores := metastore.Switch{Client: live, Getenv: os.Getenv, Namespace: cmp.Or(p.namespace, metav1.NamespaceDefault)}
	if p.leaderElect && p.namespace != "" {
		for _, shard := range slices.Compact([]string{"", p.shard}) {
			lease := &coordinationv1.Lease{}
			err := live.Get(ctx, client.ObjectKey{Namespace: p.namespace, Name: revision.LeaseName(shard)}, lease)
			if client.IgnoreNotFound(err) != nil {
				return nil, fmt.Errorf("looking for other managers: %w", err)
			}
			stores.Shared = stores.Shared || held(lease.Spec)
		}
	}
	return stores.Open(ctx, p.content.v1alpha1.cacheType)
}

func held(lease coordinationv1.LeaseSpec) bool {
	duration := time.Duration(ptr.Deref(lease.LeaseDurationSeconds, 0)) * time.Second
	renewed := lease.RenewTime != nil && time.Since(lease.RenewTime.Time) < duration
	return renewed && ptr.Deref(lease.HolderIdentity, "") != ""
}
