// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rollout

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

const (
	maxNamed  = 5
	maxDetail = 400
	drafting  = " is being drafted"
)

// describe says what a site that is under way waits for. It has no countdown, so a status that waits stays as it is.
func (p *planner) describe(site *Site) string {
	var w Wave
	if site.Wave != NoWave {
		w = p.Spec.Waves[site.Wave]
	}
	switch {
	case w.blind(site) && !site.Returning:
		return site.Name + " has a health that cannot be read" + detail(site.HealthMessage)
	case site.Stage == Published && site.Health == Unwatched:
		return site.Name + " has no spec.health on its Repository, and the wave waits for " + string(w.goal)
	case site.Stage == Published:
		return site.Name + " is not yet " + string(w.goal) + detail(site.HealthMessage)
	case site.Stage == Drafted && !w.Automatic:
		return site.Name + " awaits approval" + detail(site.Why)
	case site.Stage == Drafted:
		return site.Name + " " + clip(cmp.Or(site.Why, "is being published"))
	case site.Why != "":
		return site.Name + " is held up" + detail(site.Why)
	}
	return site.Name + drafting
}

func detail(text string) string {
	if text == "" {
		return ""
	}
	return " (" + clip(text) + ")"
}

func clip(text string) string {
	if len(text) <= maxDetail {
		return text
	}
	return strings.ToValidUTF8(text[:maxDetail], "") + "..."
}

func firstFew(items []string) string {
	text := strings.Join(items[:min(len(items), maxNamed)], ", ")
	if more := len(items) - maxNamed; more > 0 {
		text += fmt.Sprintf(", and %d more", more)
	}
	return text
}

func stamp(at time.Time) string { return at.Format(time.RFC3339) }

// brief writes 15m, as users do, for 15m0s.
func brief(span time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(span.String())
}
