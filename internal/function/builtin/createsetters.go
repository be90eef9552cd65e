// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// setterMaker finds the values of setters in fields.
type setterMaker struct {
	// scalars replaces each value with its setter, and lists has the name for each listKey.
	scalars *strings.Replacer
	lists   map[string]string
	// longest is the size of the longest name.
	longest int
}

func createSetters(_ context.Context, in *invocation) error {
	var values setters
	if err := in.decodeData(&values); err != nil {
		return err
	}
	if len(values) == 0 {
		return errors.New("the config has no setters to create")
	}
	maker, config := newSetterMaker(values), resource{in.config}
	for _, item := range in.items {
		// A setter on a function's own config would make that config follow the field.
		if item.groupKind() == kptfileKind || item.identity() == config.identity() && item.path() == config.path() {
			continue
		}
		if err := in.walk(item, func(at place) error { return maker.mark(in, item, at) }); err != nil {
			return err
		}
	}
	if len(in.results) == 0 {
		in.report(function.SeverityInfo, "no matches for the input list of setters")
	}
	return nil
}

func newSetterMaker(values setters) setterMaker {
	maker, names := setterMaker{lists: map[string]string{}}, sortedKeys(values)
	// Of two values that begin at one place, the longer one wins.
	slices.SortStableFunc(names, func(a, b string) int { return len(values[b]) - len(values[a]) })
	var pairs []string
	for _, name := range names {
		maker.longest = max(maker.longest, len(name))
		if list, err := parseList(values[name]); err == nil && len(list.Content) > 0 {
			maker.lists[listKey(list)] = cmp.Or(maker.lists[listKey(list)], name)
		} else if values[name] != "" {
			pairs = append(pairs, values[name], "${"+name+"}")
		}
	}
	maker.scalars = strings.NewReplacer(pairs...)
	return maker
}

// listKey is the same for lists of the same scalars in any order, and empty for other lists.
func listKey(list *yaml.Node) string {
	texts := make([]string, len(list.Content))
	for i, element := range list.Content {
		if texts[i] = element.Value; isCollection(element) {
			return ""
		}
	}
	slices.Sort(texts)
	return fmt.Sprintf("%q", texts)
}

// pattern returns "" for a field that holds no setter's value, or that cannot have a comment.
func (m setterMaker) pattern(at place) string {
	switch node := at.value; {
	case node.Kind == yaml.SequenceNode && at.key != nil:
		if key := listKey(node); key != "" && m.lists[key] != "" {
			return "${" + m.lists[key] + "}"
		}
	case isCollection(node) || at.path == yaml.APIVersionField || at.path == yaml.KindField:
	case !strings.ContainsAny(node.Value, "\r\n") && !strings.Contains(node.Value, "${"):
		if pattern := m.scalars.Replace(yamldoc.Text(node)); pattern != yamldoc.Text(node) {
			return pattern
		}
	}
	return ""
}

func (m setterMaker) mark(in *invocation, item resource, at place) error {
	// This is the most that the pattern can take.
	if (m.longest+len("${}"))*len(at.value.Value) > maxGrowthBytes {
		return errTooMuchGrowth
	}
	pattern, old := m.pattern(at), at.lineComment()
	if pattern == "" {
		return nil
	}
	// After apply-setters, only some of a field's setters may still have the values that made its comment.
	match := setterComment.FindStringSubmatch(old)
	if match != nil && isSubset(setterNames(pattern), setterNames(match[1])) {
		pattern = match[1]
	} else if old != "" {
		in.report(function.SeverityWarning, "%s: %s: the setter replaces the comment %q", item, at.path, old)
	}
	comment := "kpt-set: " + pattern
	if at.key != nil {
		at.key.LineComment = ""
	}
	// The comment of a block list goes after its key.
	if at.value.LineComment = "# " + comment; isCollection(at.value) && at.value.Style&yaml.FlowStyle == 0 {
		at.key.LineComment, at.value.LineComment = at.value.LineComment, ""
	}
	in.reportField(item, at.path, fmt.Sprintf("Added line comment %q for field with value %q", comment,
		shown(at.value)))
	return in.growth.add(len(comment))
}

func shown(node *yaml.Node) string {
	if isCollection(node) {
		return yamldoc.Inline(node)
	}
	return node.Value
}

func isSubset(some, all []string) bool {
	known := make(map[string]bool, len(all))
	for _, name := range all {
		known[name] = true
	}
	return !slices.ContainsFunc(some, func(name string) bool { return !known[name] })
}
