// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	"strings"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/store"
)

// NormalURL drops what a lock adds to a URL or leaves out of it.
func NormalURL(url string) string {
	return strings.TrimSuffix(strings.TrimRight(strings.TrimSuffix(store.RedactURL(url), ".git"), "/"), ".git")
}

// FormerURLs returns the URLs that a Repository has moved from, oldest first.
func FormerURLs(repository *configv1alpha1.Repository) []string {
	return strings.Fields(repository.Annotations[configv1alpha1.FormerURLsAnnotation])
}

// URLsOf returns each NormalURL by which a lock may name a Repository.
func URLsOf(repository *configv1alpha1.Repository) (urls []string) {
	if repository.Spec.Git == nil {
		return nil
	}
	for _, url := range append(FormerURLs(repository), repository.Status.GitRepo, repository.Spec.Git.Repo) {
		if url != "" {
			urls = append(urls, NormalURL(url))
		}
	}
	return urls
}
