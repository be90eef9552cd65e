// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
)

// merge publishes a new revision of app as a host would, with a commit that has no annotation.
func (f *fixture) merge(workspace string) store.Revision {
	change := transition(f.create("app", workspace, store.Proposed), store.Published)
	change.Merged = f.bare.Git("commit-tree", "-m", "Squashed", "-p", mainRef, change.From.Commit+"^{tree}")
	f.bare.Git("update-ref", mainRef, change.Merged)
	f.refresh()
	return f.apply(change)
}

func TestAMergesNumberOutlastsItsTag(t *testing.T) {
	f := newFixture(t).with(func(c *store.Config) { c.ByPullRequest = true })
	f.merge("one")
	f.merge("two")
	f.bare.Git("update-ref", "-d", tagsPrefix+"app/v2")
	f = f.withCache(Options{})
	f.Expect(f.merge("three").Number).To(Equal(3))
	f.Expect(f.bare.Git("for-each-ref", "--format=%(refname)", retiredPrefix)).To(Equal(retiredPrefix + "app/v3"))
}

func TestOnlyBranchesAndTagsCountAgainstTheLimit(t *testing.T) {
	f, taken := limited(t, store.PushLimit{Refs: 2})
	f.with(func(c *store.Config) { c.ByPullRequest = true }).merge("one")
	f.Expect(taken()).To(HaveExactElements(
		"refs/heads/proposed/app/one refs/porch/proposals/app/one",
		HavePrefix("refs/tags/app/v1 refs/heads/proposed/app/one refs/porch/")))
}
