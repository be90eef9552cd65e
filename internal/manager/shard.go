// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
)

// limitToShard keeps a named shard to the reconcilers whose work belongs to one Repository.
func limitToShard(shard string, reconcilers *[]string) error {
	if shard == "" {
		return nil
	}
	if problems := validation.IsDNS1123Label(shard); len(problems) > 0 {
		return fmt.Errorf("--shard %q: %s", shard, problems[0])
	}
	*reconcilers = slices.DeleteFunc(*reconcilers, func(name string) bool {
		return name != reconcilerRepositories && name != reconcilerPackageRevisions
	})
	return nil
}
