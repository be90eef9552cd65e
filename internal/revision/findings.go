// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
)

// Bounds on what a draft's commits can put into a status. A count is always exact.
const (
	maxFindings    = 100
	maxFindingText = 512
	maxNames       = 100
	maxNameText    = 256
)

// Findings returns the first findings, as a status holds them.
func Findings(findings []store.Finding) (shown []porchv1alpha2.Finding) {
	for _, found := range findings[:min(len(findings), maxFindings)] {
		shown = append(shown, porchv1alpha2.Finding{
			ID:         content.Clip(found.Key, maxNameText),
			Kind:       content.Clip(string(found.Kind), maxNameText),
			File:       content.Clip(found.File, maxFindingText),
			Resource:   content.Clip(found.Resource, maxFindingText),
			Field:      content.Clip(found.Field, maxFindingText),
			Message:    content.Clip(found.Message, 2*maxFindingText),
			AcceptedBy: content.Clip(found.AcceptedBy, maxNameText),
		})
	}
	return shown
}

// Names returns the first names of users or files, as a status holds them.
func Names(names []string) (shown []string) {
	for _, name := range names[:min(len(names), maxNames)] {
		shown = append(shown, content.Clip(name, maxNameText))
	}
	return shown
}
