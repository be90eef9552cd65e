// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Field is one value that differs, as YAML, or as itself if it is text of several lines. A side that lacks it is empty.
type Field struct {
	Path   string `json:"path"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Schema marks a part of a CRD's schema, which is shown only as a count.
	Schema bool `json:"schema,omitempty"`
}

const (
	crdGroup  = "apiextensions.k8s.io"
	crdKind   = "CustomResourceDefinition"
	schemaKey = "openAPIV3Schema"
)

var (
	plainKey = regexp.MustCompile(`^[\w-]+$`)
	inSchema = regexp.MustCompile(`^\.spec\.(validation|versions\[[^]]*\]\.schema)\.` + schemaKey + `($|[.[])`)
	// inTurn are the lists that have keys, and whose entries act in their order all the same.
	inTurn = regexp.MustCompile(`\.(initContainers|webhooks|variables|hostAliases)$`)
)

// fieldDiff collects the fields in which two versions of a resource differ.
type fieldDiff struct {
	id     krm.ID
	fields []Field
}

func (d *fieldDiff) compare(path string, before, after *yaml.Node, of *schema.Schema) {
	if only := cmp.Or(before, after); (before == nil || after == nil) && d.surroundsSchema(path, only) {
		// It is taken apart, so that nothing but the schema is folded.
		empty := &yaml.Node{Kind: only.Kind}
		before, after = cmp.Or(before, empty), cmp.Or(after, empty)
	}
	switch {
	case yamldoc.Equal(before, after):
	case yamldoc.IsMap(before) && yamldoc.IsMap(after):
		d.compareMaps(path, before, after, of)
	case yamldoc.IsList(before) && yamldoc.IsList(after):
		d.compareLists(path, before.Content, after.Content, of)
	default:
		field := Field{Before: spell(before), After: spell(after)}
		if before != nil && after != nil && (before.Kind != after.Kind || field.Before == field.After) {
			// Text must not pass for what it spells.
			field.Before, field.After = encode(before), encode(after)
		}
		d.add(path, field)
	}
}

func (d *fieldDiff) isCRD() bool { return d.id.Group == crdGroup && d.id.Kind == crdKind }

func (d *fieldDiff) surroundsSchema(path string, n *yaml.Node) bool {
	return d.isCRD() && !inSchema.MatchString(path) &&
		yamldoc.Any(n, func(at *yaml.Node) bool { return yamldoc.Get(at, schemaKey) != nil })
}

func (d *fieldDiff) add(path string, field Field) {
	field.Path, field.Schema = strings.TrimPrefix(path, "."), d.isCRD() && inSchema.MatchString(path)
	d.fields = append(d.fields, field)
}

func encode(n *yaml.Node) string {
	text, err := yamldoc.Encode(n)
	if err != nil {
		return yamldoc.Inline(n)
	}
	return strings.TrimSuffix(text, "\n")
}

func spell(n *yaml.Node) string {
	switch {
	case n == nil:
		return ""
	case n.Kind != yaml.ScalarNode:
		return encode(n)
	case strings.Contains(n.Value, "\n"):
		return n.Value
	case schema.TypeOf(n) == schema.String && !yamldoc.IsNull(n):
		return encode(yamldoc.String(n.Value))
	}
	return yamldoc.Inline(n)
}

func (d *fieldDiff) compareMaps(path string, before, after *yaml.Node, of *schema.Schema) {
	step := func(key string) string {
		if plainKey.MatchString(key) {
			return path + "." + key
		}
		return path + "[" + strconv.Quote(key) + "]"
	}
	old := map[string]*yaml.Node{}
	for key, value := range yamldoc.Fields(before) {
		old[key.Value] = value
	}
	for key, value := range yamldoc.Fields(after) {
		d.compare(step(key.Value), old[key.Value], value, of.Child(key.Value))
		delete(old, key.Value)
	}
	for key, value := range yamldoc.Fields(before) {
		if old[key.Value] != nil {
			d.compare(step(key.Value), value, nil, nil)
		}
	}
}

func (d *fieldDiff) compareLists(path string, before, after []*yaml.Node, of *schema.Schema) {
	kind, keys := of.ListKeys()
	unordered := (kind == schema.MapList || kind == schema.SetList || d.id.Group == rbacGroup) &&
		!inTurn.MatchString(path) && !refersToEarlier(path, after)
	if kind != schema.MapList {
		keys = []string{krm.KeyName}
	}
	oldIDs, ids := entryIDs(before, keys), entryIDs(after, keys)
	if oldIDs == nil || ids == nil {
		// Of two entries with one key, the last wins.
		d.compareByPlace(path, before, after, of, unordered && kind != schema.MapList)
		return
	}
	old := make(map[string]*yaml.Node, len(before))
	for i, id := range oldIDs {
		old[id] = before[i]
	}
	var stay []string
	for i, id := range ids {
		d.compare(path+"["+id+"]", old[id], after[i], of.Child(""))
		if old[id] != nil {
			stay = append(stay, id)
		}
		delete(old, id)
	}
	for i, id := range oldIDs {
		if old[id] != nil {
			d.compare(path+"["+id+"]", before[i], nil, nil)
		}
	}
	// Where the order counts, so does the place of a new entry, unless it is the last.
	stayed := slices.DeleteFunc(slices.Clone(oldIDs), func(id string) bool { return old[id] != nil })
	if !unordered && !slices.Equal(stayed, ids[:len(stay)]) {
		d.add(path+" (order)", Field{Before: strings.Join(oldIDs, ", "), After: strings.Join(ids, ", ")})
	}
}

// refersToEarlier reports whether a list of variables has one that is made of others, which must come before it.
func refersToEarlier(path string, entries []*yaml.Node) bool {
	return strings.HasSuffix(path, ".env") && slices.ContainsFunc(entries, func(entry *yaml.Node) bool {
		return strings.Contains(yamldoc.Text(entry, "value"), "$(")
	})
}

// entryIDs returns nil unless the keys tell all entries apart.
func entryIDs(entries []*yaml.Node, keys []string) []string {
	ids, seen := make([]string, len(entries)), map[string]bool{}
	for i, entry := range entries {
		var parts []string
		for _, key := range keys {
			if value := yamldoc.Text(entry, key); value != "" {
				parts = append(parts, key+"="+value)
			}
		}
		if ids[i] = strings.Join(parts, ","); ids[i] == "" || seen[ids[i]] {
			return nil
		}
		seen[ids[i]] = true
	}
	return ids
}

// compareByPlace lines up the entries that are the same, and pairs off those between them.
func (d *fieldDiff) compareByPlace(path string, before, after []*yaml.Node, of *schema.Schema, unordered bool) {
	digests := func(entries []*yaml.Node) []string {
		all := make([]string, len(entries))
		for i, entry := range entries {
			all[i] = fmt.Sprintf("%x", yamldoc.Digest(entry))
		}
		return all
	}
	old, current := digests(before), digests(after)
	var gone, come []int
	flush := func() {
		for len(gone) > 0 && len(gone) == len(come) {
			d.compare(fmt.Sprintf("%s[%d]", path, come[0]), before[gone[0]], after[come[0]], of.Child(""))
			gone, come = gone[1:], come[1:]
		}
		for _, i := range gone {
			d.compare(fmt.Sprintf("%s[%d]", path, i), before[i], nil, nil)
		}
		for _, j := range come {
			d.compare(fmt.Sprintf("%s[%d]", path, j), nil, after[j], nil)
		}
		gone, come = nil, nil
	}
	i, j := 0, 0
	for _, line := range align(old, current) {
		switch line.Sign {
		case Kept:
			flush()
			// A digest does not tell no from "no".
			d.compare(fmt.Sprintf("%s[%d]", path, j), before[i], after[j], of.Child(""))
			i, j = i+1, j+1
		case Minus:
			if !unordered || !slices.Contains(current, line.Text) {
				gone = append(gone, i)
			}
			i++
		case Plus:
			if !unordered || !slices.Contains(old, line.Text) {
				come = append(come, j)
			}
			j++
		}
	}
	flush()
}
