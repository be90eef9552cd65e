// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

// LeaseName gives each shard its own leader.
func LeaseName(shard string) string {
	if shard == "" {
		return FieldManager
	}
	return FieldManager + "-" + shard
}
