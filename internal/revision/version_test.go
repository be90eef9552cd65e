// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	"cmp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
)

func TestVersionsAreOrderedBySemver(t *testing.T) {
	g := NewWithT(t)
	ascending := [][]string{
		{"", "main", "app/stable", "app/2024-11-12", "app/v1.2.3.4"},
		{"app/v0.9.0"},
		{"app/v1", "app/1", "app/v01", "v1.0.0", "a/b/v1.0"},
		{"app/v1.9.0"},
		{"app/v1.10.0"},
		{"app/v2.0.0-rc.1"},
		{"app/v2", "app/2.0.0"},
		{"app/v10"},
	}
	for i, level := range ascending {
		for j, otherLevel := range ascending {
			for _, tag := range level {
				for _, other := range otherLevel {
					order := ParseVersion(tag).Compare(ParseVersion(other))
					g.Expect(order).To(Equal(cmp.Compare(i, j)), "%q and %q", tag, other)
				}
			}
		}
	}
}

func TestOnlyATagHasAVersion(t *testing.T) {
	g := NewWithT(t)
	key := store.Key{Package: "app", Workspace: "v2.0.0"}
	g.Expect(VersionOf(store.Revision{Key: key, Number: 7})).To(BeEquivalentTo("v7"))
	g.Expect(VersionOf(store.Revision{Key: key, Number: store.Unnumbered})).To(BeEquivalentTo("v2.0.0"))
	g.Expect(VersionOf(store.Revision{Key: key, Number: store.Unnumbered, OnBranch: true})).To(BeEmpty())
	g.Expect(VersionOf(store.Revision{Key: key})).To(BeEmpty())
}
