// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/porchctl/changes"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
)

const (
	draft            = porchv1alpha2.LifecycleDraft
	proposed         = porchv1alpha2.LifecycleProposed
	deletionProposed = porchv1alpha2.LifecycleDeletionProposed

	// inboxWait is how long the inbox waits for changes that it has not read, before it shows how far it is.
	inboxWait = time.Second
	// maxReasons is how many of a group's different messages are shown.
	maxReasons = 3
)

type inboxPage struct {
	OfDrafts          bool
	Proposals, Drafts int
	Groups            []*group
	Unreadable        []unreadable
	// Read and Total are set while changes are being read.
	Read, Total int
}

// group is revisions that make one change.
type group struct {
	// Seal stands for exactly what a click would decide on.
	Seal    string
	Members []member
	First   *cluster.Revision
	Title   string
	// Wave names the wave of a rollout that waits for these drafts, or is empty.
	Wave string
	// Summary is nil for deletions.
	Summary   *summary
	Warnings  []string
	Reasons   []*porchv1alpha2.Decision
	MayDecide bool
}

type member struct {
	*cluster.Revision
	Label string
	Seen  seen
}

type unreadable struct {
	*cluster.Revision
	Cause string
}

// trays are the revisions that await someone.
type trays struct{ proposals, drafts, deletions []*cluster.Revision }

func sortOut(all *stock) (t trays) {
	for _, rev := range all.revisions {
		switch {
		case rev.State == draft && all.awaited[keyOf(rev)] == "":
			t.drafts = append(t.drafts, rev)
		case rev.State != rev.Wanted:
			// Someone has decided on it already.
		case rev.State == draft, rev.State == proposed:
			t.proposals = append(t.proposals, rev)
		case rev.State == deletionProposed:
			t.deletions = append(t.deletions, rev)
		}
	}
	return t
}

// warmUp reads the inbox while the browser starts. If that fails, the first page will fail too, and say why.
func (s *server) warmUp(ctx context.Context) {
	found, _, err := s.sources.resolve(ctx, s.usual)
	if err != nil {
		return
	}
	if all, err := s.read(&visit{ctx: ctx}, found, withAwaited); err == nil {
		s.reviews.request(sortOut(all).proposals, all.revisions)
	}
}

func (s *server) inbox(v *visit) error {
	from, err := s.enter(v, "inbox")
	if err != nil {
		return err
	}
	all, err := s.read(v, from, withAwaited)
	if err != nil {
		return err
	}
	waiting := sortOut(all)
	wanted, deletions := waiting.proposals, waiting.deletions
	page := &inboxPage{Proposals: len(wanted) + len(deletions), Drafts: len(waiting.drafts)}
	if page.OfDrafts = v.FormValue("show") == "drafts"; page.OfDrafts {
		wanted, deletions = waiting.drafts, nil
	}
	readings := s.reviews.request(wanted, all.revisions)
	if pending := await(v.ctx, readings, inboxWait); pending > 0 {
		// Half a group would pass for a whole one.
		page.Read, page.Total = len(readings)-pending, len(readings)
		return v.show("inbox", "Inbox", page)
	}
	var readable []*changes.Shown
	for _, one := range readings {
		if one.err != nil {
			page.Unreadable = append(page.Unreadable, unreadable{one.revision, one.err.Error()})
		} else {
			readable = append(readable, one.shown)
		}
	}
	for _, alike := range s.reviews.group(readable) {
		page.Groups = append(page.Groups, changeGroups(alike, all.awaited)...)
	}
	page.Groups = append(page.Groups, deletionGroups(deletions)...)
	for _, g := range page.Groups {
		g.finish(v.Several)
		g.MayDecide = slices.ContainsFunc(g.Members, func(m member) bool {
			return s.access.may(v.ctx, m.Namespace, toDecide(m.Revision, m.State == proposed || g.Wave != ""))
		})
	}
	return v.show("inbox", "Inbox", page)
}

// changeGroups splits revisions with one change by the wave that waits for them.
func changeGroups(alike []*changes.Shown, awaited waveDrafts) (groups []*group) {
	byWave := map[string]*group{}
	for _, shown := range alike {
		rev, wave := shown.Revision, ""
		if rev.State == draft {
			wave = awaited[keyOf(rev)]
		}
		g := byWave[wave]
		if g == nil {
			g = &group{Summary: summarize(shown.Change, inboxLimits), Warnings: shown.Warnings, Wave: wave}
			g.Title, byWave[wave], groups = g.Summary.Headline, g, append(groups, g)
		}
		g.Members = append(g.Members, member{Revision: rev, Seen: seenAs(rev, shown.Tree)})
	}
	return groups
}

func deletionGroups(deletions []*cluster.Revision) (groups []*group) {
	byContent := map[string]*group{}
	for _, rev := range deletions {
		key := fmt.Sprint(rev.OnBranch(), rev.Package, rev.Version(), rev.Tree)
		if byContent[key] == nil {
			byContent[key] = &group{
				Title: "Delete " + rev.Package + " " + rev.Version(), Warnings: []string{deletionWarning(rev)},
			}
			groups = append(groups, byContent[key])
		}
		byContent[key].Members = append(byContent[key].Members, member{Revision: rev, Seen: seenAs(rev, rev.Tree)})
	}
	return groups
}

func deletionWarning(rev *cluster.Revision) string {
	if rev.OnBranch() {
		return "Approving removes the package from the branch, and so from every site that follows it."
	}
	return "Approving deletes this published revision from Git."
}

// finish labels the members with as much as tells them apart, and seals the group.
func (g *group) finish(withNamespace bool) {
	g.First = g.Members[0].Revision
	byRepository := len(g.Members) > 1 && !slices.ContainsFunc(g.Members, func(m member) bool {
		return m.Package != g.First.Package || m.Workspace != g.First.Workspace
	})
	parts := slices.Clone(g.Warnings)
	for i := range g.Members {
		m := &g.Members[i]
		if m.Label = m.Name; byRepository {
			m.Label = m.Repository
		}
		if withNamespace {
			m.Label = m.Namespace + "/" + m.Label
		}
		parts = append(parts, m.Seen.String())
		if said := m.LastDecision; said != nil && len(g.Reasons) < maxReasons &&
			!slices.ContainsFunc(g.Reasons, func(d *porchv1alpha2.Decision) bool {
				return d.User == said.User && d.Message == said.Message
			}) {
			g.Reasons = append(g.Reasons, said)
		}
	}
	slices.SortStableFunc(g.Members, func(a, b member) int { return byName(a.Label, b.Label) })
	g.Seal = sealOf(parts...)
}

// sealOf is short, and fit for an element's id.
func sealOf(parts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}
