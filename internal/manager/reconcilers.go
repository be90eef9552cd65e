// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"k8s.io/client-go/tools/events"

	"github.com/porch-operator/porch/internal/controller/health"
	"github.com/porch-operator/porch/internal/controller/packagerevision"
	"github.com/porch-operator/porch/internal/controller/packagevariant"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/controller/packagevariantset"
	"github.com/porch-operator/porch/internal/controller/repository"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/telemetry"
)

const (
	reconcilerRepositories       = "repositories"
	reconcilerPackageRevisions   = "packagerevisions"
	reconcilerPackageVariants    = "packagevariants"
	reconcilerPackageVariantSets = "packagevariantsets"

	// variantWorkers mostly wait for the API server. Renders and pushes have their own limits.
	variantWorkers = 16
)

var reconcilerNames = []string{
	reconcilerRepositories, reconcilerPackageRevisions, reconcilerPackageVariants, reconcilerPackageVariantSets,
}

func (s *settings) chooseReconcilers(list string) error {
	names := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	for _, name := range names {
		if name != "*" && !slices.Contains(reconcilerNames, name) {
			return fmt.Errorf("--reconcilers: unknown reconciler %q; use %s, or *", name,
				strings.Join(reconcilerNames, ", "))
		}
	}
	for _, name := range reconcilerNames {
		enabled := slices.Contains([]string{"true", "1", "yes"},
			strings.ToLower(os.Getenv("ENABLE_"+strings.ToUpper(name))))
		if enabled || slices.Contains(names, name) || slices.Contains(names, "*") {
			s.reconcilers = append(s.reconcilers, name)
		}
	}
	if s.runs(reconcilerPackageRevisions) && !s.runs(reconcilerRepositories) {
		return errors.New("--reconcilers: packagerevisions needs repositories")
	}
	return nil
}

func (s *settings) runs(reconciler string) bool {
	return slices.Contains(s.reconcilers, reconciler)
}

func (p *parts) addReconcilers(ctx context.Context) error {
	recorder := p.mgr.GetEventRecorder(revision.FieldManager)
	if p.runs(reconcilerRepositories) {
		r := &repository.Reconciler{
			Client: p.mgr.GetClient(), Locator: p.locator, Engine: p.engine, Recorder: recorder,
			Options: p.repositories,
		}
		if err := r.SetupWithManager(p.mgr); err != nil {
			return fmt.Errorf("adding the Repository controller: %w", err)
		}
		watcher := &health.Reconciler{Client: p.mgr.GetClient(), Locator: p.locator}
		if err := watcher.SetupWithManager(p.mgr); err != nil {
			return fmt.Errorf("adding the health controller: %w", err)
		}
	}
	if p.runs(reconcilerPackageRevisions) {
		r := &packagerevision.Reconciler{
			Client:                  p.mgr.GetClient(),
			Locator:                 p.locator,
			Engine:                  p.engine,
			Recorder:                recorder,
			MaxConcurrentReconciles: p.revisionWorkers,
		}
		if err := r.SetupWithManager(p.mgr); err != nil {
			return fmt.Errorf("adding the PackageRevision controller: %w", err)
		}
	}
	return p.addVariantReconcilers(ctx, recorder)
}

func (p *parts) addVariantReconcilers(ctx context.Context, recorder events.EventRecorder) error {
	catalog, err := revisions.NewCatalog(ctx, p.mgr, p.locator)
	if err != nil {
		return err
	}
	if p.runs(reconcilerPackageVariants) {
		r := &packagevariant.Reconciler{
			Client:                  p.mgr.GetClient(),
			Locator:                 p.locator,
			Catalog:                 catalog,
			Previewer:               p.engine,
			Recorder:                recorder,
			MaxConcurrentReconciles: variantWorkers,
		}
		if err := r.SetupWithManager(ctx, p.mgr); err != nil {
			return fmt.Errorf("adding the PackageVariant controller: %w", err)
		}
	}
	if p.runs(reconcilerPackageVariantSets) {
		r := &packagevariantset.Reconciler{
			Client:                  p.mgr.GetClient(),
			Live:                    p.mgr.GetAPIReader(),
			Catalog:                 catalog,
			Judge:                   p.engine,
			Recorder:                recorder,
			MaxConcurrentReconciles: variantWorkers,
		}
		if err := r.SetupWithManager(ctx, p.mgr); err != nil {
			return fmt.Errorf("adding the PackageVariantSet controller: %w", err)
		}
		telemetry.ReportRollouts(p.mgr.GetCache(), p.mgr.Elected())
	}
	return nil
}
