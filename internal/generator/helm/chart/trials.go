// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chart

import (
	"fmt"
	"maps"
	"time"
)

// Trying the chart without a value costs a render. Its size sets the number of trials, so that the results are
// repeatable; the clock only keeps a slow chart inside the worker's deadline.
const (
	maxTrials  = 16
	trialBytes = 8 << 20
	trialTime  = 5 * time.Second
)

// DroppedValue is one that the user sets, that an earlier version of the chart had, and that has no effect now.
type DroppedValue struct {
	// File sets it, at the dotted Path. Names lists what is set there or below.
	File, Path, Names string
}

// trials find out whether values make a difference to the output.
type trials struct {
	*release
	values   map[string]any
	output   map[string]string
	left     int64
	deadline time.Time
}

func (r *release) newTrials(values map[string]any, output map[string]string, began time.Time) *trials {
	left := min(maxTrials, trialBytes/(r.files.Size()+1))
	return &trials{release: r, values: values, output: output, left: left, deadline: began.Add(trialTime)}
}

// try runs the chart without a value, unless the trials are used up.
func (t *trials) try(path []string) (matters, tried bool) {
	if t.left--; t.left < 0 || time.Now().After(t.deadline) {
		return false, false
	}
	other, err := t.rerun(without(t.values, path))
	return err != nil || !maps.Equal(other, t.output), true
}

// dropped leaves out the values that the chart still passes on, as in a free-form mapping. One that could not be
// tried stays in, since a lost setting is worse than a needless finding.
func (t *trials) dropped(unknown []unknownValue) []DroppedValue {
	var dropped []DroppedValue
	for _, value := range unknown {
		if !value.dropped {
			continue
		}
		if matters, _ := t.try(value.path); matters {
			continue
		}
		found := DroppedValue{Path: dotted(value.path), Names: describeValue(t.values, value.path)}
		for i, layer := range t.layers {
			if _, sets := valueAt(layer, value.path); sets {
				found.File = t.Values[i].File
			}
		}
		dropped = append(dropped, found)
	}
	return dropped
}

// warnings name the values that no version is known to have had, and that have no effect.
func (t *trials) warnings(unknown []unknownValue) []string {
	var warnings []string
	for _, value := range unknown {
		if value.dropped {
			continue
		}
		if matters, tried := t.try(value.path); tried && !matters {
			warnings = append(warnings,
				fmt.Sprintf("this version does not have the value %s, and setting it has no effect",
					describeValue(t.values, value.path)))
		}
	}
	return warnings
}
