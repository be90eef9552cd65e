// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chain

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/function/evaluator"
)

func TestTheCacheKeepsTheLatestSuccessesThatFit(t *testing.T) {
	g := NewWithT(t)
	const size = 1000
	c := newCache(2 * (size + entryBytes))
	hits := func(name string, bytes, exitCode int) bool {
		_, hit, err := c.do(cacheKey{fingerprint: name}, func() (evaluator.Response, error) {
			return evaluator.Response{ResourceList: make([]byte, bytes), ExitCode: exitCode}, nil
		})
		g.Expect(err).NotTo(HaveOccurred())
		return hit
	}
	got := make([]bool, 0, 6)
	for _, name := range []string{"a", "b", "a", "c", "a", "b"} {
		got = append(got, hits(name, size, 0))
	}
	g.Expect(got).To(Equal([]bool{false, false, true, false, true, false}))
	for range 2 {
		g.Expect(hits("failed", size, 1)).To(BeFalse())
		g.Expect(hits("large", 4*size, 0)).To(BeFalse())
	}
	g.Expect(hits("a", size, 0)).To(BeTrue())
}
