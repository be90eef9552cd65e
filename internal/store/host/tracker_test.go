// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package host_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store/host"
)

type noneOpen struct{ host.Host }

func (noneOpen) OpenPullRequests(context.Context) ([]host.PullRequest, error) { return nil, nil }

func TestAPullRequestThatCameAndWentBetweenTwoListingsIsNews(t *testing.T) {
	g, tracker, between := NewWithT(t), host.Track(noneOpen{}), host.Branches{Head: "proposed/app/one", Base: "main"}
	poll := func() []host.Branches {
		g.Expect(tracker.List(t.Context(), time.Now())).To(Succeed())
		return tracker.News("repo", map[host.Branches]string{between: "not open"})
	}
	g.Expect(poll()).To(ConsistOf(between))
	g.Expect(poll()).To(BeEmpty())
	tracker.Learn(between, host.PullRequest{Number: 1, State: host.Open})
	g.Expect(poll()).To(ConsistOf(between))
	g.Expect(poll()).To(BeEmpty())
}
