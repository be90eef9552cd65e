// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package rollout plans a set's waves. It is pure: the plan follows from the set, its sites and the clock, so a restart
// changes nothing.
package rollout

import (
	"time"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
)

// Revision is known by its tree.
type Revision = configv1alpha2.RolloutRevision

func same(a, b *Revision) bool { return a != nil && b != nil && a.Tree == b.Tree }

// Stage is how far a variant has got with its spec.
type Stage int

const (
	// Unknown is a variant that is yet to report, or is in trouble.
	Unknown Stage = iota
	Drafting
	// Drafted needs nothing but an approval.
	Drafted
	Published
)

// Health is what a site's agent says of the published revision.
type Health int

const (
	// Unwatched is a site whose Repository has no spec.health.
	Unwatched Health = iota
	// Unreadable is a spec.health that does not work.
	Unreadable
	// Pending is a revision that is not synced, or is still progressing.
	Pending
	Synced
	Healthy
	Failed
)

// Site is a variant that the set has, or should have.
type Site struct {
	// Name is that of the variant.
	Name string
	// Wave is the index of its wave, or NoWave.
	Wave int
	// Own is the revision that its target pins it to, or nil.
	Own *Revision

	Exists bool
	// Has is the revision that the variant was given. It is nil if that has gone.
	Has *Revision
	// Stale says that the template now gives the package other content.
	Stale bool
	// Returning says that it was given Has by a rollback, which is not yet seen to be published.
	Returning bool

	Stage Stage
	// Why says what keeps a site that is not Published from going on.
	Why string
	// New says that the variant has published nothing so far.
	New         bool
	PublishedAt time.Time

	Health        Health
	HealthSince   time.Time
	HealthMessage string
	// These are when it last fell short of Healthy, and of Synced.
	NotHealthySince, NotSyncedSince time.Time
}

// at reports whether the site has been given a revision, and the template as it is now.
func (s *Site) at(revision *Revision) bool { return same(s.Has, revision) && !s.Stale }

// reached reports whether a published site has got as far as a wave waits for.
func (s *Site) reached(goal configv1alpha2.WaitFor) bool {
	switch goal {
	case configv1alpha2.WaitForPublished:
		return s.Health != Failed
	case configv1alpha2.WaitForSynced:
		return s.Health == Synced || s.Health == Healthy
	}
	return s.Health == Healthy
}

// Action is what is done with a site's finished draft.
type Action int

const (
	// Hold publishes nothing, and takes back an approval of the rollout's that has not been carried out.
	Hold Action = iota
	// Offer leaves the approval to a person.
	Offer
	Approve
)

// Order is what is to be done at a site.
type Order struct {
	// Pin is the revision that the variant is to have. With nil it is not created, or keeps what it has.
	Pin *Revision
	// Update gives the variant the template as it is now.
	Update    bool
	Returning bool
	Action    Action
}
