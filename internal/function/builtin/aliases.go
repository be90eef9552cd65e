// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// aliases makes the aliases of a value follow its setter. Functions get each alias as a copy of the value, and the
// file keeps an alias only while that copy is equal to it.
type aliases struct {
	*invocation
	// anchors holds each anchor that has been seen, with nil if no setter changed it.
	anchors map[*yaml.Node]*setAnchor
	// schemas has, for each anchor, the schema of the first of its uses that has one.
	schemas map[*yaml.Node]*schema.Schema
}

type setAnchor struct {
	before, after *yaml.Node
	text          string
}

// visit sets a field by its own setter, or else by that of its anchor. It must see the fields in their order.
func (a *aliases) visit(at place, values setters) (text string, changed bool, err error) {
	anchor, pattern := yamldoc.AnchorOf(at.value), values.patternOn(at)
	if anchor != nil && a.anchors == nil {
		a.survey()
	}
	if at.schema.Type() == schema.Any && anchor != nil {
		at.schema = a.schemas[anchor]
	}
	set, isAlias := a.anchors[anchor]
	if anchor != nil && !isAlias {
		// An anchor comes before its aliases.
		if pattern != "" {
			set = &setAnchor{before: yamldoc.Copy(at.value), after: at.value}
		}
		a.anchors[anchor] = set
	}
	switch {
	case pattern != "":
		if text, err = values.apply(at, pattern, &a.growth); set != nil && !isAlias {
			set.text = text
		}
		return text, true, err
	case set != nil && !setterComment.MatchString(at.lineComment()) && yamldoc.Equal(set.before, at.value):
		yamldoc.Replace(at.value, set.after)
		at.conform()
		return set.text, true, nil
	}
	return "", false, nil
}

func (a *aliases) survey() {
	a.anchors, a.schemas = map[*yaml.Node]*setAnchor{}, map[*yaml.Node]*schema.Schema{}
	for _, item := range a.items {
		_ = a.walk(item, func(at place) error {
			if anchor := yamldoc.AnchorOf(at.value); anchor != nil && a.schemas[anchor].Type() == schema.Any {
				a.schemas[anchor] = at.schema
			}
			return nil
		})
	}
}
