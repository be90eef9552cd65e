// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/store"
)

// A commit's annotation lists so many findings of a render, and as many of the rest. One more stands for the others.
const (
	maxFindings    = 50
	maxFindingText = 1024
)

func (w *work) accept(ctx context.Context) error {
	for _, acceptance := range w.req.Acceptances {
		if err := w.readTrail(ctx); err != nil {
			return err
		}
		accepted := 0
		for i, found := range w.trail.Findings {
			if found.Open() && slices.Contains(acceptance.IDs, found.Key) {
				w.trail.Findings[i].AcceptedBy = acceptance.By
				accepted++
			}
		}
		if accepted == 0 {
			continue
		}
		subject := fmt.Sprintf("Accept %d finding(s) of %s", accepted, w.req.Package)
		if err := w.annotate(ctx, subject, acceptance.By); err != nil {
			return err
		}
	}
	return nil
}

func kept(f finding.Finding) store.Finding {
	key := f.ID()
	for _, text := range []*string{&f.File, &f.Resource, &f.Field, &f.Message} {
		if len(*text) > maxFindingText {
			*text = (*text)[:maxFindingText] + "..."
		}
		*text = strings.ToValidUTF8(*text, "?")
	}
	f.Cause = ""
	return store.Finding{Key: key, Finding: f}
}

func recurs(f store.Finding) bool { return f.Kind.Recurs() }

// addFindings adds what a change lost. The same loss again is a new one, which an earlier acceptance does not cover.
func (t *trail) addFindings(found []finding.Finding) {
	for _, lost := range bounded(found, nil) {
		t.Findings = append(slices.DeleteFunc(t.Findings, func(f store.Finding) bool {
			return f.Key == lost.Key
		}), lost)
	}
	// Earlier commits still have those that were accepted.
	for excess := len(t.Findings) - 2*(maxFindings+1); excess > 0; excess-- {
		i := slices.IndexFunc(t.Findings, func(f store.Finding) bool { return !f.Open() && !recurs(f) })
		if i < 0 {
			break
		}
		t.Findings = slices.Delete(t.Findings, i, i+1)
	}
}

// bounded keeps the first findings that are not excused, and one that stands for the rest. Its ID changes with them.
func bounded(found []finding.Finding, excused map[string]bool) []store.Finding {
	var first []store.Finding
	var rest []finding.Finding
	seen := map[string]bool{}
	for _, f := range found {
		id := f.ID()
		switch {
		case seen[id] || excused[id]:
		case len(first) < maxFindings:
			first = append(first, kept(f))
		default:
			rest = append(rest, f)
		}
		seen[id] = true
	}
	if len(rest) == 0 {
		return first
	}
	var ids strings.Builder
	for _, f := range rest {
		ids.WriteString(f.ID())
	}
	return append(first, kept(finding.Finding{
		// It has no place, so that no edit can settle it.
		Kind: rest[0].Kind, Cause: ids.String(),
		Message: fmt.Sprintf("%d more findings, from %s on, are not listed; review the diff for them",
			len(rest), cmp.Or(rest[0].File, "here")),
	}))
}

// recordRender replaces the findings of the last render, and reports whether that changed any.
func (w *work) recordRender(ctx context.Context, found []finding.Finding) (bool, error) {
	if err := w.readTrail(ctx); err != nil {
		return false, err
	}
	standing := slices.DeleteFunc(slices.Clone(found), func(f finding.Finding) bool { return !f.Kind.Recurs() })
	lost := slices.DeleteFunc(slices.Clone(found), func(f finding.Finding) bool { return f.Kind.Recurs() })
	excused, err := w.inherited(ctx, standing)
	if err != nil {
		return false, err
	}
	before := w.trail.Findings
	after := slices.DeleteFunc(slices.Clone(before), recurs)
	for _, f := range bounded(standing, excused) {
		if i := slices.IndexFunc(before, func(old store.Finding) bool { return old.Key == f.Key }); i >= 0 {
			f.AcceptedBy = before[i].AcceptedBy
		}
		after = append(after, f)
	}
	for _, f := range standing {
		// Of an inherited finding only the ID is kept, so that none has to be left out.
		if id := f.ID(); excused[id] {
			after = append(after, store.Finding{Key: id, Finding: finding.Finding{Kind: f.Kind}, Inherited: true})
			delete(excused, id)
		}
	}
	w.trail.Findings = after
	w.trail.addFindings(lost)
	return !sameFindings(before, w.trail.Findings), nil
}

func sameFindings(a, b []store.Finding) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(f store.Finding) bool {
		return !slices.ContainsFunc(b, func(g store.Finding) bool { return f.Key == g.Key && f.Open() == g.Open() })
	})
}

// inheritance is published content that a draft takes over.
type inheritance struct {
	files content.Files
	repo  Repository
}

// inherited returns the IDs of the findings that the draft's sources were published with. Sources are rendered to
// learn that, since Git has no findings for those that others published.
func (w *work) inherited(ctx context.Context, standing []finding.Finding) (map[string]bool, error) {
	ids := map[string]bool{}
	for _, f := range w.trail.Findings {
		ids[f.Key] = f.Inherited
	}
	for _, from := range w.sources {
		if !slices.ContainsFunc(standing, func(f finding.Finding) bool { return !ids[f.ID()] }) {
			break
		}
		found := standing
		if !from.files.Equal(w.renderInput) {
			rendering, err := w.renderFor(ctx, from.repo, from.files)
			if err != nil {
				return nil, err
			}
			found = rendering.Findings
		}
		for _, f := range found {
			ids[f.ID()] = true
		}
	}
	return ids, nil
}

// shown returns the findings that a person should see, the open ones first.
func shown(findings []store.Finding) []store.Finding {
	open := slices.DeleteFunc(slices.Clone(findings), func(f store.Finding) bool { return !f.Open() })
	accepted := slices.DeleteFunc(slices.Clone(findings), func(f store.Finding) bool { return f.AcceptedBy == "" })
	return slices.Concat(open, accepted)
}
