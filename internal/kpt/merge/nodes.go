// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// nodeMerger merges the fields of one document. A nil node is absent, and null is a value like any other.
type nodeMerger struct {
	*fileMerger
	document
	secret bool
	// values says that the data is settings with no schema, such as a generator's values, or holds them.
	values bool
	// ahead returns upstream's resource as the local pipeline would leave it. It is nil, or returns nil, for none.
	ahead func() *yaml.Node
}

// isEdited reports whether the local value has anything that neither the base nor the pipeline explains.
func isEdited(v versions[*yaml.Node]) bool {
	if yamldoc.Equal(v.local, v.base) || yamldoc.Equal(v.local, v.rendered) {
		return false
	}
	if !yamldoc.IsMap(v.local) || !yamldoc.IsMap(v.base) {
		return true
	}
	fields := mapVersions(v, fieldsOf)
	return slices.ContainsFunc(slices.Concat(fields.local.order, fields.base.order), func(key string) bool {
		return isEdited(mapVersions(fields, func(f mapping) *yaml.Node { return f.byKey[key].Value }))
	})
}

// agrees reports whether the pipeline would turn upstream's value into the local one: both sides made the same change.
func (m nodeMerger) agrees(v versions[*yaml.Node], at location) bool {
	if m.ahead == nil || v.local == nil || v.upstream == nil {
		return false
	}
	ahead := m.valuesAt(m.ahead(), at.path)
	return len(ahead) == 1 && yamldoc.Equal(ahead[0], v.local)
}

func (m nodeMerger) winner(v versions[*yaml.Node]) *yaml.Node {
	if m.preferLocal {
		return v.local
	}
	return v.upstream
}

func (m nodeMerger) report(v versions[*yaml.Node], at location, keptLocal bool) {
	v.rendered = nil
	m.reportText(mapVersions(v, func(n *yaml.Node) string {
		if at.path == "" {
			n = krm.WithoutMergeKey(n)
		}
		return yamldoc.Inline(n)
	}), at, keptLocal)
}

func (m nodeMerger) reportText(values versions[string], at location, keptLocal bool) {
	if m.secret || strings.HasPrefix(at.path, secretGenerator) {
		values = hidden(values)
	}
	m.conflicts = append(m.conflicts, newConflict(m.name, m.resource.String(), at.path, values, keptLocal))
}

func (m nodeMerger) keepsLocal(v versions[*yaml.Node]) bool {
	return yamldoc.Identical(v.local, v.upstream) || !m.replace && yamldoc.Identical(v.base, v.upstream)
}

func (m nodeMerger) merge(v versions[*yaml.Node], at location) *yaml.Node {
	both := func(is func(*yaml.Node) bool) bool {
		return (v.local == nil || is(v.local)) && (v.upstream == nil || is(v.upstream))
	}
	switch {
	case m.keepsLocal(v):
		return v.local
	case both(yamldoc.IsMap) && (m.isBag(at) || v.local != nil && v.upstream != nil):
		return m.mergeFields(v, at)
	case both(yamldoc.IsList):
		if list, ok := m.keyed(v, at); ok {
			return m.mergeEntries(v, list, at)
		}
	}
	return m.mergeWhole(v, at)
}

// mergeWhole merges what is one value.
func (m nodeMerger) mergeWhole(v versions[*yaml.Node], at location) *yaml.Node {
	switch {
	case m.keepsLocal(v):
		return v.local
	case yamldoc.Identical(v.local, v.base):
		return v.upstream
	case yamldoc.Equal(v.local, v.upstream), !m.replace && yamldoc.Equal(v.base, v.upstream):
		return v.local
	case isEdited(v) && !m.agrees(v, at):
		if merged, ok := m.mergeEmbedded(v, at); ok {
			return merged
		}
		if m.report(v, at, m.preferLocal); m.preferLocal {
			return v.local
		}
	}
	if yamldoc.IsList(v.upstream) {
		return yamldoc.Restore(v.local, v.upstream)
	}
	return v.upstream
}

type mapping struct {
	order []string
	byKey map[string]yamldoc.Entry
}

func fieldsOf(n *yaml.Node) mapping {
	fields := mapping{byKey: map[string]yamldoc.Entry{}}
	for key, value := range yamldoc.Fields(n) {
		fields.order = append(fields.order, key.Value)
		fields.byKey[key.Value] = yamldoc.Entry{Key: key, Value: value}
	}
	return fields
}

var bags = []string{
	krm.KeyLabels, krm.KeyAnnotations, "matchLabels", "nodeSelector", keyData, "stringData", "binaryData",
}

// isBag reports whether the keys of a mapping have nothing to do with each other. Any other mapping that one side
// removed is a single value, since what would be left of it might make no sense.
func (m nodeMerger) isBag(at location) bool {
	return m.values && !at.isEntry() && at.typeName() == "" || slices.Contains(bags, at.key) ||
		m.resource.Kind == krm.KptfileName && at.path == at.key
}

func (m nodeMerger) mergeFields(v versions[*yaml.Node], at location) *yaml.Node {
	fields, earlier := mapVersions(v, fieldsOf), len(m.conflicts)
	var nodes []*yaml.Node
	for _, key := range weave(fields.local.order, fields.upstream.order) {
		entries := mapVersions(fields, func(f mapping) yamldoc.Entry { return f.byKey[key] })
		values := mapVersions(entries, func(e yamldoc.Entry) *yaml.Node { return e.Value })
		if value := m.merge(values, at.field(key)); value != nil {
			field := yamldoc.Entry{Key: cmp.Or(entries.local.Key, entries.upstream.Key), Value: value}
			nodes = append(nodes, field.Nodes(mergeComments(entries))...)
		}
	}
	merged := collect(v, nodes)
	if v.local == nil || v.upstream == nil {
		return merged
	}
	return (&mixture{nodeMerger: m, versions: v, at: at, merged: merged, earlier: earlier}).settle()
}

// collect returns the merged collection. One that a side removed goes, unless something is left in it.
func collect(v versions[*yaml.Node], children []*yaml.Node) *yaml.Node {
	if len(children) == 0 && (v.local == nil && v.base != nil || v.upstream == nil) {
		return nil
	}
	return yamldoc.WithContent(cmp.Or(v.local, v.upstream), children)
}

// mergeComments takes upstream's comments on an entry unless the user changed them.
func mergeComments(entries versions[yamldoc.Entry]) (head, line string) {
	baseHead, baseLine := entries.base.Comments()
	head, line = entries.local.Comments()
	upstreamHead, upstreamLine := entries.upstream.Comments()
	if entries.upstream.Value == nil {
		return head, line
	}
	if head == baseHead || entries.local.Value == nil {
		head = upstreamHead
	}
	if line == baseLine || entries.local.Value == nil {
		line = upstreamLine
	}
	return head, line
}
