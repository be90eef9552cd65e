// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

var (
	hashSeed = maphash.MakeSeed()
	// YAML 1.1, which Kubernetes reads, has booleans and numbers that YAML 1.2 takes as text.
	oldBools = []string{
		"y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "n", "N", "no", "No", "NO", "off", "Off", "OFF",
	}
	sexagesimal = regexp.MustCompile(`^[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?$`)
)

// Equal reports whether both nodes hold the same data, whatever their key order, style and comments.
func Equal(a, b *yaml.Node) bool { return compare(a, b, false) }

// Identical reports whether both nodes hold the same data, and the same comments above and beside their children.
func Identical(a, b *yaml.Node) bool { return compare(a, b, true) }

func compare(a, b *yaml.Node, comments bool) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.Kind != b.Kind || len(a.Content) != len(b.Content):
		return false
	case a.Kind == yaml.ScalarNode:
		return sameScalar(a, b) && isOldBool(a) == isOldBool(b)
	case a.Kind == yaml.SequenceNode:
		return slices.EqualFunc(a.Content, b.Content, func(x, y *yaml.Node) bool {
			return (!comments || x.HeadComment == y.HeadComment && x.LineComment == y.LineComment) &&
				compare(x, y, comments)
		})
	}
	position := finder(b)
	for key, value := range Fields(a) {
		i := position(key.Value)
		if i < 0 || !compare(value, b.Content[i+1], comments) {
			return false
		}
		if comments && (key.HeadComment != b.Content[i].HeadComment ||
			lineComment(key, value) != lineComment(b.Content[i], b.Content[i+1])) {
			return false
		}
	}
	return true
}

func isOldBool(n *yaml.Node) bool {
	return n.Style == 0 && len(n.Value) <= len("yes") && slices.Contains(oldBools, n.Value)
}

func sameScalar(a, b *yaml.Node) bool {
	if a.Value == b.Value && a.ShortTag() == b.ShortTag() {
		return true
	}
	return meaning(a) == meaning(b)
}

type scalar struct{ tag, value string }

// meaning is the same for all spellings of a scalar, such as 0x10 and 16, or ~ and null.
func meaning(n *yaml.Node) scalar {
	switch tag := n.ShortTag(); tag {
	case yaml.NodeTagNull:
		return scalar{tag: tag}
	case "!!timestamp", yaml.MergeTag:
		return scalar{yaml.NodeTagString, n.Value}
	case yaml.NodeTagBool, yaml.NodeTagInt, yaml.NodeTagFloat:
		var value any
		if n.Decode(&value) != nil {
			return scalar{tag, n.Value}
		}
		if number, ok := value.(float64); ok {
			return scalar{value: strconv.FormatFloat(number, 'f', -1, 64)}
		}
		return scalar{value: fmt.Sprint(value)}
	default:
		return scalar{tag, n.Value}
	}
}

// hash is the same for Equal nodes.
func hash(n *yaml.Node) uint64 {
	if n.Kind == yaml.ScalarNode {
		return maphash.Comparable(hashSeed, meaning(n))
	}
	var sum uint64
	for key, value := range Fields(n) {
		sum += maphash.Comparable(hashSeed, [2]uint64{maphash.String(hashSeed, key.Value), hash(value)})
	}
	for _, item := range Items(n) {
		sum = maphash.Comparable(hashSeed, [2]uint64{sum, hash(item)})
	}
	return sum
}

// align returns for each element of after the position in before that it came from, or -1.
// Elements pair by content, then by name, then in order.
func align(before, after []*yaml.Node) []int {
	if len(before) == 1 && len(after) == 1 {
		return []int{0}
	}
	origins := slices.Repeat([]int{-1}, len(after))
	taken := make([]bool, len(before))
	name := func(n *yaml.Node) uint64 { return maphash.String(hashSeed, Text(n, "name")) }
	passes := []func(*yaml.Node) uint64{hash, name}
	if len(before) == len(after) {
		passes = append(passes, func(*yaml.Node) uint64 { return 0 })
	}
	for _, key := range passes {
		free := map[uint64][]int{}
		for i, item := range before {
			if !taken[i] {
				k := key(item)
				free[k] = append(free[k], i)
			}
		}
		for i, item := range after {
			if origins[i] >= 0 {
				continue
			}
			if k := key(item); len(free[k]) > 0 {
				origins[i], free[k] = free[k][0], free[k][1:]
				taken[origins[i]] = true
			}
		}
	}
	return origins
}
