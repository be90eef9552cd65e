// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package registry

import (
	"context"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/revision/access"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// validateURLs does not quote what it refuses.
func validateURLs(task porchv1alpha1.Task, path *field.Path) (problems field.ErrorList) {
	check := func(url, secret string, at *field.Path) {
		if store.HoldsPassword(url, secret != "") {
			problems = append(problems, field.Forbidden(at, store.ErrPassword.Error()))
		}
	}
	if task.Init != nil {
		check(task.Init.Site, "", path.Child("init", "site"))
	}
	if clone := task.Clone; clone != nil && clone.Upstream.Git != nil {
		git := clone.Upstream.Git
		check(git.Repo, git.SecretRef.Name, path.Child("clone", "upstreamRef", "git", "repo"))
	}
	return problems
}

// askCluster is the lookup.MayGet of the user whose request is being served.
func askCluster(locator *lookup.Locator) lookup.MayGet {
	return func(ctx context.Context, use lookup.SecretUse) (bool, error) {
		return locator.AskCluster(access.UserOf(ctx), request.NamespaceValue(ctx))(ctx, use)
	}
}
