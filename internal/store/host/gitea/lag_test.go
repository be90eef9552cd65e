// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package gitea

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store/host"
)

func TestGiteaGetsTimeToForgetADeletedBranch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, ended, began := NewWithT(t), &New(&host.Transport{}).(*api).ended, time.Now()
		ended.note(host.PullRequest{Head: "again", State: host.Closed})
		ended.note(host.PullRequest{Head: "other", State: host.Open})
		g.Expect(ended.await(t.Context(), "other")).To(Succeed())
		g.Expect(time.Since(began)).To(BeZero())
		g.Expect(ended.await(t.Context(), "again")).To(Succeed())
		g.Expect(time.Since(began)).To(Equal(6 * time.Second))
	})
}
