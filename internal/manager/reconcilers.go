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

	repositories "github.com/porch-operator/porch/internal/controller/config"
	revisions "github.com/porch-operator/porch/internal/controller/porch"
	"github.com/porch-operator/porch/internal/record"
)

const (
	reconcilerRepositories     = "repositories"
	reconcilerPackageRevisions = "packagerevisions"
)

var (
	reconcilerNames = []string{reconcilerRepositories, reconcilerPackageRevisions}
	// absentReconcilers are upstream Porch's other ones. Naming them is no error, so that its arguments carry over.
	absentReconcilers = []string{"packagevariants", "packagevariantsets"}
)

func (s *settings) chooseReconcilers(list string) error {
	names := strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	for _, name := range names {
		if slices.Contains(absentReconcilers, name) {
			s.ignored = append(s.ignored, "--reconcilers="+name)
		} else if name != "*" && !slices.Contains(reconcilerNames, name) {
			return fmt.Errorf("--reconcilers: unknown reconciler %q; use %s, or *", name, strings.Join(reconcilerNames, ", "))
		}
	}
	for _, name := range reconcilerNames {
		enabled := slices.Contains([]string{"true", "1", "yes"}, strings.ToLower(os.Getenv("ENABLE_"+strings.ToUpper(name))))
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

func (p *parts) addReconcilers(context.Context) error {
	recorder := p.mgr.GetEventRecorder(record.FieldManager)
	if p.runs(reconcilerRepositories) {
		reconciler := &repositories.RepositoryReconciler{Client: p.mgr.GetClient(), Locator: p.locator, Recorder: recorder, Options: p.repositories}
		if err := reconciler.SetupWithManager(p.mgr); err != nil {
			return fmt.Errorf("adding the Repository controller: %w", err)
		}
	}
	if p.runs(reconcilerPackageRevisions) {
		reconciler := &revisions.PackageRevisionReconciler{
			Client:                  p.mgr.GetClient(),
			Locator:                 p.locator,
			Engine:                  p.engine,
			Recorder:                recorder,
			MaxConcurrentReconciles: p.revisionWorkers,
		}
		if err := reconciler.SetupWithManager(p.mgr); err != nil {
			return fmt.Errorf("adding the PackageRevision controller: %w", err)
		}
	}
	return nil
}
