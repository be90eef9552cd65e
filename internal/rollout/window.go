// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rollout

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
)

// longestShift is the most that a zone's clocks are put forward at once.
const longestShift = 2 * time.Hour

type window struct {
	// schedule takes the zone of the time that it is given.
	schedule cron.Schedule
	duration time.Duration
	zone     *time.Location
}

func parseWindow(given configv1alpha2.Window) (*window, error) {
	w := &window{duration: given.Duration.Duration}
	var err error
	if w.zone, err = time.LoadLocation(given.TimeZone); err != nil || w.zone == time.Local {
		return nil, fmt.Errorf("timeZone %q is unknown; use a name such as Europe/Oslo", given.TimeZone)
	}
	if strings.Contains(given.Schedule, "TZ=") || strings.HasPrefix(given.Schedule, "@every") {
		return nil, errors.New("schedule must be cron's five fields, with the zone in timeZone")
	}
	switch w.schedule, err = cron.ParseStandard(given.Schedule); {
	case err != nil:
		return nil, fmt.Errorf("schedule %q: %w", given.Schedule, err)
	case w.schedule.Next(time.Unix(0, 0).UTC()).IsZero():
		return nil, fmt.Errorf("schedule %q names no day that exists", given.Schedule)
	case w.duration <= 0:
		return nil, errors.New("duration must be longer than 0s")
	}
	return w, nil
}

// at reports whether the window is open, and when that may next change.
func (w *window) at(now time.Time) (open bool, until time.Time) {
	if w == nil {
		return true, time.Time{}
	}
	start := w.opening(now.Add(-w.duration))
	if start.After(now) {
		return false, start
	}
	return true, start.Add(w.duration)
}

// opening returns the first one after a time. Cron passes over a time of day that daylight saving skips, which would
// cost a weekly window a week, so that one opens as much later as the clocks were put forward.
func (w *window) opening(after time.Time) time.Time {
	next := w.schedule.Next(after.In(w.zone))
	for from := after.Add(-longestShift).In(w.zone); ; {
		_, shift := from.ZoneBounds()
		if shift.IsZero() || !shift.Before(next) {
			return next
		}
		_, before := from.Zone()
		_, since := shift.Zone()
		unshifted := time.FixedZone("", before)
		skipped := w.schedule.Next(latest(after, shift.Add(-time.Second)).In(unshifted))
		if skipped.Before(shift.Add(time.Duration(since-before)*time.Second)) && skipped.Before(next) {
			return skipped.In(w.zone)
		}
		from = shift
	}
}

func latest(first time.Time, others ...time.Time) time.Time {
	for _, other := range others {
		if other.After(first) {
			first = other
		}
	}
	return first
}
