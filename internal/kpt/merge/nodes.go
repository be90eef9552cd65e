// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// nodeMerger merges the fields of one resource. A nil node is absent, and null is a value like any other.
type nodeMerger struct {
	*fileMerger
	resource krm.ID
	secret   bool
	// values says that the data is a generator's values, or holds them.
	values bool
}

// location is a place in a resource.
type location struct {
	// path is dotted, and key is its last segment if that is a field.
	path, key string
	// schema is nil where Kubernetes has none.
	schema *openapi.ResourceSchema
}

func (l location) field(key string) location {
	child := location{path: strings.TrimPrefix(l.path+"."+key, "."), key: key}
	if l.schema != nil {
		child.schema = l.schema.Field(key)
	}
	return child
}

func (l location) element(id string, item *yaml.Node) location {
	child := location{path: l.path + "[" + id + "]", schema: schemaOf(item)}
	if child.schema == nil && l.schema != nil {
		child.schema = l.schema.Elements()
	}
	return child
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
		return isEdited(mapVersions(fields, func(c children) *yaml.Node { return c.byID[key].Value }))
	})
}

func (m nodeMerger) report(v versions[*yaml.Node], at location) {
	v.rendered = nil
	values := mapVersions(v, func(n *yaml.Node) string {
		if at.path == "" {
			n = krm.WithoutMergeKey(n)
		}
		return yamldoc.Inline(n)
	})
	m.conflicts = append(m.conflicts, newConflict(m.name, m.resource.String(), at.path, values, m.secret))
}

func (m nodeMerger) merge(v versions[*yaml.Node], at location) *yaml.Node {
	if yamldoc.Identical(v.local, v.upstream) || !m.replace && yamldoc.Identical(v.base, v.upstream) {
		return v.local
	}
	if parts, ok := m.split(v, at); ok {
		return m.mergeChildren(v, parts, at)
	}
	switch {
	case yamldoc.Identical(v.local, v.base):
		return v.upstream
	case yamldoc.Equal(v.local, v.upstream), !m.replace && yamldoc.Equal(v.base, v.upstream):
		return v.local
	case isEdited(v):
		if merged, ok := m.mergeEmbeddedValues(v, at); ok {
			return merged
		}
		if m.report(v, at); m.preferLocal {
			return v.local
		}
	}
	if yamldoc.IsList(v.upstream) {
		return yamldoc.Restore(v.local, v.upstream)
	}
	return v.upstream
}

// children are the entries of a collection.
type children struct {
	order []string
	byID  map[string]yamldoc.Entry
}

func fieldsOf(n *yaml.Node) children {
	fields := children{byID: map[string]yamldoc.Entry{}}
	for key, value := range yamldoc.Fields(n) {
		fields.order = append(fields.order, key.Value)
		fields.byID[key.Value] = yamldoc.Entry{Key: key, Value: value}
	}
	return fields
}

// bags are mappings whose keys have nothing to do with each other. Any other mapping that
// one side removed is a single value, since what would be left of it might make no sense.
var bags = []string{
	krm.KeyLabels, krm.KeyAnnotations, "matchLabels", "nodeSelector", "data", "stringData", "binaryData",
}

// split returns the entries of a collection that merges entry by entry.
func (m nodeMerger) split(v versions[*yaml.Node], at location) (versions[children], bool) {
	both := func(is func(*yaml.Node) bool) bool {
		return (v.local == nil || is(v.local)) && (v.upstream == nil || is(v.upstream))
	}
	isBag := m.values || slices.Contains(bags, at.key) || m.resource.Kind == krm.KptfileName && at.path == at.key
	switch {
	case both(yamldoc.IsMap) && (isBag || v.local != nil && v.upstream != nil):
		return mapVersions(v, fieldsOf), true
	case both(yamldoc.IsList):
		return elementsOf(v, m.elementID(v, at))
	}
	return versions[children]{}, false
}

func (m nodeMerger) mergeChildren(v versions[*yaml.Node], parts versions[children], at location) *yaml.Node {
	shape := cmp.Or(v.local, v.upstream)
	var nodes []*yaml.Node
	for _, id := range m.order(v, parts, at) {
		entries := mapVersions(parts, func(c children) yamldoc.Entry { return c.byID[id] })
		values := mapVersions(entries, func(e yamldoc.Entry) *yaml.Node { return e.Value })
		var child location
		if yamldoc.IsMap(shape) {
			child = at.field(id)
		} else {
			child = at.element(id, cmp.Or(values.local, values.upstream))
		}
		if value := m.merge(values, child); value != nil {
			entry := yamldoc.Entry{Key: cmp.Or(entries.local.Key, entries.upstream.Key), Value: value}
			nodes = append(nodes, entry.Nodes(mergeComments(entries))...)
		}
	}
	if len(nodes) == 0 && (v.local == nil && v.base != nil || v.upstream == nil) {
		return nil
	}
	return yamldoc.WithContent(shape, nodes)
}

// order returns the ids of the merged entries. Only in a list does their order mean anything.
func (m nodeMerger) order(v versions[*yaml.Node], parts versions[children], at location) []string {
	ids := mapVersions(parts, func(c children) []string { return c.order })
	if !yamldoc.IsList(v.local) {
		return weave(ids.local, ids.upstream)
	}
	moved := !sameOrder(ids.local, ids.base) && !sameOrder(ids.local, ids.rendered)
	if moved && !sameOrder(ids.local, ids.upstream) && (m.replace || !sameOrder(ids.base, ids.upstream)) {
		orders := mapVersions(ids, func(order []string) string { return strings.Join(order, ", ") })
		m.conflicts = append(m.conflicts, newConflict(m.name, m.resource.String(), at.path, orders, m.secret))
		if !m.preferLocal {
			return weave(ids.upstream, ids.local)
		}
	}
	return mergeOrder(ids)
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

// mergeOrder returns what local or upstream has, in upstream's order unless the user changed the order.
func mergeOrder[T comparable](v versions[[]T]) []T {
	if sameOrder(v.local, v.base) && !sameOrder(v.base, v.upstream) {
		return weave(v.upstream, v.local)
	}
	return weave(v.local, v.upstream)
}

// sameOrder reports whether the elements that both have are in the same order.
func sameOrder[T comparable](a, b []T) bool {
	shared := func(list, other []T) []T {
		has := setOf(other)
		return slices.DeleteFunc(slices.Clone(list), func(element T) bool { return !has[element] })
	}
	return slices.Equal(shared(a, b), shared(b, a))
}

// weave returns frame with the other elements of extra, each after the one that it follows there.
func weave[T comparable](frame, extra []T) []T {
	inFrame := setOf(frame)
	after := map[T][]T{}
	var woven []T
	var last *T
	for i, element := range extra {
		switch {
		case inFrame[element]:
			last = &extra[i]
		case last == nil:
			woven = append(woven, element)
		default:
			after[*last] = append(after[*last], element)
		}
	}
	if last == nil {
		return slices.Concat(frame, extra)
	}
	for _, element := range frame {
		woven = append(append(woven, element), after[element]...)
	}
	return woven
}

func setOf[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, element := range list {
		set[element] = true
	}
	return set
}
