// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
)

func TestAShardHasItsOwnLeaseAndOnlyTheReconcilersOfRepositories(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("SHARD", "one")
	t.Setenv("ENABLE_PACKAGEVARIANTS", "true")
	s, err := parseFlags(nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(s.reconcilers).To(ConsistOf("repositories", "packagerevisions"))
	g.Expect(revision.LeaseName(s.shard)).To(Equal("porch-controllers-one"))

	_, err = parseFlags([]string{"--shard=Team_A"})
	g.Expect(err).To(MatchError(ContainSubstring(`--shard "Team_A"`)))
}

func TestAShardWatchesOnlyItsOwnRevisions(t *testing.T) {
	watches := func(shard, label string) bool {
		for object, options := range cacheOptions(shard).ByObject {
			if _, isRevision := object.(*porchv1alpha2.PackageRevision); isRevision {
				return options.Label.Matches(labels.Set{configv1alpha1.ShardLabel: label})
			}
		}
		return true
	}
	NewWithT(t).Expect([]bool{watches("one", "one"), watches("one", "two"), watches("one", ""), watches("", "two")}).
		To(Equal([]bool{true, false, false, true}))
}
