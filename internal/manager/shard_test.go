// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"testing"

	. "github.com/onsi/gomega"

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
