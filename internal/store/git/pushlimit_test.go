// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
)

// limited returns a fixture with a limit, and a function that takes the pushes since its last call.
func limited(t *testing.T, limit store.PushLimit) (*fixture, func() []string) {
	f := newFixture(t).with(func(c *store.Config) { c.PushLimit = limit })
	log := filepath.Join(t.TempDir(), "pushes")
	f.bare.Hook("pre-receive", "echo $(cut -d' ' -f3) >>"+log)
	return f, func() []string {
		text := string(must(os.ReadFile(log))(f))
		f.Expect(os.Remove(log)).To(Succeed())
		return strings.Split(strings.TrimSpace(text), "\n")
	}
}

func TestNoPushPassesTheLimit(t *testing.T) {
	const packages = 7
	for limit, pushes := range map[store.PushLimit]int{
		{}: 1, {Tags: 3}: 3, {Refs: 5}: 4, {Refs: 3}: packages, {Refs: 2}: 3 * packages, {Refs: 1}: 3 * packages,
	} {
		t.Run(fmt.Sprintf("%+v", limit), func(t *testing.T) {
			f, taken := limited(t, limit)
			publishes := make([]func() error, packages)
			for i := range publishes {
				publishes[i] = f.applying(transition(f.create(fmt.Sprint("p", i), "w", store.Proposed),
					store.Published))
			}
			taken()
			f.Expect(f.inOneBatch(publishes...)).To(HaveEach(Succeed()))
			seen := taken()
			f.Expect(seen).To(HaveLen(pushes))
			for _, refs := range seen {
				f.Expect(limit.Refs == 0 || len(strings.Fields(refs)) <= limit.Refs).To(BeTrue(), refs)
				f.Expect(limit.Tags == 0 || strings.Count(refs, tagsPrefix) <= limit.Tags).To(BeTrue(), refs)
			}
			f.Expect(f.refs()).To(And(HaveLen(packages), HaveEach(HaveSuffix("/v1"))))
		})
	}
}

func TestAChangeThatFitsTheLimitIsOnePush(t *testing.T) {
	f, taken := limited(t, store.PushLimit{Refs: 2})
	draft := f.create("a", "w", store.Draft)
	taken()
	f.apply(transition(draft, store.Proposed))
	f.Expect(taken()).To(HaveLen(1))
}

func TestAPublishInStagesLosesNothingWhenOneIsRefused(t *testing.T) {
	f, _ := limited(t, store.PushLimit{Refs: 1})
	proposed := f.create("a", "w", store.Proposed)
	f.refuse(`[ "$1" = refs/tags/a/v1 ]`)
	f.Expect(f.try(transition(proposed, store.Published))).To(MatchError(store.ErrRefused))
	f.Expect(f.get("a", "w")).To(Equal(proposed))
	head := f.bare.Refs()[mainRef]

	f.refuse("false")
	f.Expect(f.apply(transition(proposed, store.Published))).To(And(HaveField("Number", 1), HaveField("Commit", head)))
	f.Expect(f.refs()).To(ConsistOf("a/v1"))
}
