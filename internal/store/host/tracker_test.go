// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package host_test

import (
	"context"
	"testing"
	"testing/synctest"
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

type opener struct {
	host.Host
	provider string
}

func (o opener) Provider() string { return o.provider }

func (opener) Open(context.Context, string, string, host.Text) (host.PullRequest, error) {
	return host.PullRequest{State: host.Open}, nil
}

func TestGiteaGetsTimeToForgetADeletedBranch(t *testing.T) {
	for provider, wait := range map[string]time.Duration{host.Gitea: 6 * time.Second, host.GitHub: 0} {
		synctest.Test(t, func(t *testing.T) {
			g, tracker, began := NewWithT(t), host.Track(opener{provider: provider}), time.Now()
			tracker.Learn(host.Branches{Head: "again", Base: "main"}, host.PullRequest{State: host.Closed})
			g.Expect(tracker.Open(t.Context(), "other", "main", host.Text{})).To(HaveField("State", host.Open))
			g.Expect(time.Since(began)).To(BeZero())
			g.Expect(tracker.Open(t.Context(), "again", "main", host.Text{})).To(HaveField("State", host.Open))
			g.Expect(time.Since(began)).To(Equal(wait), provider)
		})
	}
}
