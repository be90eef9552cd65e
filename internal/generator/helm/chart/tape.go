// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chart

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/common"
)

const (
	announceFunction = "porchTemplate"
	// maxDraws makes it all but certain that even a coin comes up otherwise.
	maxDraws = 40
)

var (
	clockFunctions  = []string{"now", "ago"}
	randomFunctions = []string{
		"randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes", "randInt", "shuffle", "uuidv4",
		"bcrypt", "htpasswd", "encryptAES", "genPrivateKey", "genCA", "genCAWithKey",
		"genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
	}
	// sharingFunctions change a mapping in place, which is how a template hands a value to another.
	sharingFunctions = []string{"set", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite"}
)

// tape makes a chart repeatable: it records what its unrepeatable functions return, and plays that back in the next
// render.
// A call is known by its template, its arguments and its turn, so a password outlives changes elsewhere in the chart.
type tape struct {
	earlier, played map[string]json.RawMessage
	// inputs is part of what identifies a reading of the clock, so that time moves on when the chart or a value
	// changes.
	inputs   func() string
	template string
	turns    map[string]int
	uses     map[use]bool
	// shares says which templates may have handed a value on.
	shares map[string]bool
	// avoid holds results that a new draw must differ from.
	avoid map[string]json.RawMessage
}

// use is a call by a template. Its key is empty if there is nothing to record.
type use struct{ template, function, key string }

func newTape(recording string, inputs func() string) *tape {
	t := &tape{played: map[string]json.RawMessage{}, inputs: sync.OnceValue(inputs), uses: map[use]bool{},
		shares: map[string]bool{}}
	// A recording that does not read is made again.
	if data, err := base64.StdEncoding.DecodeString(recording); err == nil {
		_ = json.Unmarshal(data, &t.earlier)
	}
	return t
}

// forget drops the calls that cannot reach the package, such as those that name the pods of skipped tests.
func (t *tape) forget(discarded func(name string) bool) {
	verdicts := map[string]bool{}
	maps.DeleteFunc(t.uses, func(u use, _ bool) bool {
		if _, known := verdicts[u.template]; !known {
			verdicts[u.template] = !t.shares[u.template] && discarded(u.template)
		}
		return verdicts[u.template]
	})
}

// redrawn returns a tape that plays as this one did, except that the calls which are picked get other results.
// It is nil if none is.
func (t *tape) redrawn(pick func(use) bool) *tape {
	other := newTape("", t.inputs)
	other.earlier, other.avoid = maps.Clone(t.played), map[string]json.RawMessage{}
	for u := range t.uses {
		if u.key == "" || !pick(u) {
			continue
		}
		other.avoid[u.key], other.earlier[u.key] = t.played[u.key], nil
		// The clock would give the same day, or even the same second.
		if then := (time.Time{}); u.function == "now" && json.Unmarshal(t.played[u.key], &then) == nil {
			other.earlier[u.key], _ = json.Marshal(then.AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second))
		}
	}
	if len(other.avoid) == 0 {
		return nil
	}
	return other
}

// isNewRandom reports whether a call made a random value that the package has not stored.
func (t *tape) isNewRandom(u use) bool {
	return slices.Contains(randomFunctions, u.function) && !bytes.Equal(t.earlier[u.key], t.played[u.key])
}

func (t *tape) recording() string {
	kept := map[string]json.RawMessage{}
	for u := range t.uses {
		if u.key != "" {
			kept[u.key] = t.played[u.key]
		}
	}
	if len(kept) == 0 {
		return ""
	}
	data, _ := json.Marshal(kept) // Each part came from the encoder or the decoder.
	return base64.StdEncoding.EncodeToString(data)
}

// announced returns templates that say when they start, since a function cannot ask who calls it. No line moves.
func announced(templates []*common.File) []*common.File {
	changed := make([]*common.File, len(templates))
	for i, file := range templates {
		if changed[i] = file; !strings.HasPrefix(path.Base(file.Name), "_") {
			changed[i] = &common.File{
				Name: file.Name, Data: slices.Concat([]byte("{{"+announceFunction+" .}}"), file.Data),
			}
		}
	}
	return changed
}

// functions returns what replaces Helm's own for one run, which starts at the first turn.
func (t *tape) functions() template.FuncMap {
	t.turns = map[string]int{}
	functions := template.FuncMap{
		announceFunction: func(dot any) string {
			top, _ := dot.(common.Values)
			if name, err := top.PathValue("Template.Name"); err == nil {
				t.template = fmt.Sprint(name)
			}
			return ""
		},
		"lookup": func(_, _, _, _ string) map[string]any {
			t.called("lookup", "")
			return map[string]any{}
		},
		"getHostByName": func(string) string {
			t.called("getHostByName", "")
			return ""
		},
		// Sprig returns these two in an order that differs from run to run.
		"keys": func(dicts ...map[string]any) []string {
			keys := make([]string, 0, len(dicts))
			for _, dict := range dicts {
				keys = append(keys, slices.Sorted(maps.Keys(dict))...)
			}
			return keys
		},
		"values": func(dict map[string]any) []any {
			values := make([]any, 0, len(dict))
			for _, key := range slices.Sorted(maps.Keys(dict)) {
				values = append(values, dict[key])
			}
			return values
		},
	}
	originals := sprig.TxtFuncMap()
	for _, name := range slices.Concat(clockFunctions, randomFunctions) {
		original := reflect.ValueOf(originals[name])
		functions[name] = reflect.MakeFunc(original.Type(), func(args []reflect.Value) []reflect.Value {
			return t.play(name, original, args)
		}).Interface()
	}
	for _, name := range sharingFunctions {
		original := reflect.ValueOf(originals[name])
		functions[name] = reflect.MakeFunc(original.Type(), func(args []reflect.Value) []reflect.Value {
			if t.shares[t.template] = true; original.Type().IsVariadic() {
				return original.CallSlice(args)
			}
			return original.Call(args)
		}).Interface()
	}
	return functions
}

func (t *tape) called(name, key string) {
	t.uses[use{template: t.template, function: name, key: key}] = true
}

// play calls a function that returns a value and perhaps an error, unless the tape has the value.
func (t *tape) play(name string, function reflect.Value, args []reflect.Value) []reflect.Value {
	key, kind := t.key(name, args), function.Type()
	t.called(name, key)
	value := reflect.New(kind.Out(0))
	if t.played[key] == nil {
		t.played[key] = t.earlier[key]
	}
	if json.Unmarshal(t.played[key], value.Interface()) != nil {
		for range maxDraws {
			results := function.Call(args)
			if len(results) > 1 && !results[1].IsNil() {
				return results
			}
			// The first render also gets the value by way of JSON, so that it equals the second.
			if t.played[key], _ = json.Marshal(results[0].Interface()); !bytes.Equal(t.played[key], t.avoid[key]) {
				break
			}
		}
		_ = json.Unmarshal(t.played[key], value.Interface())
	}
	if kind.NumOut() > 1 {
		return []reflect.Value{value.Elem(), reflect.Zero(kind.Out(1))}
	}
	return []reflect.Value{value.Elem()}
}

func (t *tape) key(name string, args []reflect.Value) string {
	call := fmt.Appendf(nil, "%q %s", t.template, name)
	for _, arg := range args {
		call = fmt.Appendf(call, " %q", fmt.Sprint(arg.Interface()))
	}
	signature := string(call)
	if slices.Contains(clockFunctions, name) {
		signature += t.inputs()
	} else {
		t.turns[signature]++
	}
	return fmt.Sprintf("%s-%.8x", name, sha256.Sum256(fmt.Append(nil, signature, " ", t.turns[signature])))
}

func (t *tape) warnings() []string {
	callers := map[string]string{}
	for u := range t.uses {
		callers[u.function] = min(u.template, cmp.Or(callers[u.function], u.template))
	}
	warnings := make([]string, 0, len(callers))
	for _, name := range slices.Sorted(maps.Keys(callers)) {
		problem := "which returns nothing here: a render has no cluster and no network"
		switch {
		case slices.Contains(clockFunctions, name):
			problem = "which is not repeatable. Its result is kept in Git until the chart or a value changes"
		case slices.Contains(randomFunctions, name):
			problem = "which is not repeatable. Its result is kept in Git from render to render"
		}
		warnings = append(warnings, fmt.Sprintf("%s calls %s, %s", callers[name], name, problem))
	}
	return warnings
}
