// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	"strings"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// Rollout is an approval by the automatic wave of a set, which moves a package to an upstream revision.
type Rollout struct {
	Set      string `json:"set"`
	Upstream string `json:"upstream"`
}

// RolloutOf reads ApprovedByRolloutAnnotation. It is zero if that is missing.
func RolloutOf(annotations map[string]string) Rollout {
	set, upstream, _ := strings.Cut(annotations[porchv1alpha2.ApprovedByRolloutAnnotation], "/")
	return Rollout{Set: set, Upstream: upstream}
}

// String is the value of the annotation.
func (r Rollout) String() string {
	if r.Set == "" {
		return ""
	}
	return r.Set + "/" + r.Upstream
}
