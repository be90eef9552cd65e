// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Restore returns the data of after with the comments, key order and spelling of before.
// Only a line comment that after has is its own. Where nothing changed, the result is before itself.
func Restore(before, after *yaml.Node) *yaml.Node {
	if before == nil || after == nil || before == after {
		return after
	}
	var restored *yaml.Node
	switch {
	case before.Kind != after.Kind:
		restored = after
	case before.Kind == yaml.MappingNode:
		restored = WithContent(before, restoreFields(before, after))
	case before.Kind == yaml.SequenceNode:
		restored = WithContent(before, restoreItems(before, after))
	default:
		restored = restoreScalar(before, after)
	}
	line := cmp.Or(after.LineComment, before.LineComment)
	if restored.LineComment == line && restored.HeadComment == before.HeadComment &&
		restored.FootComment == before.FootComment {
		return restored
	}
	commented := *restored
	commented.HeadComment, commented.LineComment, commented.FootComment = before.HeadComment, line, before.FootComment
	return &commented
}

func restoreScalar(before, after *yaml.Node) *yaml.Node {
	if sameScalar(before, after) {
		return before
	}
	if before.Style&yaml.LiteralStyle != 0 && after.Style == yaml.DoubleQuotedStyle &&
		strings.Contains(after.Value, lf) {
		// A function's encoder escapes a block that has a space at the end of a line.
		block := *after
		block.Style = yaml.LiteralStyle
		return &block
	}
	quotes := before.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	if quotes == 0 || after.Style != 0 || after.ShortTag() != yaml.NodeTagString || isOldBool(after) {
		return after
	}
	requoted := *after
	requoted.Style = quotes
	return &requoted
}

func restoreFields(before, after *yaml.Node) []*yaml.Node {
	fields := make([]*yaml.Node, 0, len(after.Content))
	inBefore, inAfter := finder(before), finder(after)
	for key, old := range Fields(before) {
		if i := inAfter(key.Value); i >= 0 {
			comment := cmp.Or(lineComment(after.Content[i], after.Content[i+1]), lineComment(key, old))
			k, v := withLineComment(key, Restore(old, after.Content[i+1]), comment)
			fields = append(fields, k, v)
		}
	}
	for key, value := range Fields(after) {
		if inBefore(key.Value) < 0 {
			fields = append(fields, key, value)
		}
	}
	return fields
}

func restoreItems(before, after *yaml.Node) []*yaml.Node {
	items := slices.Clone(after.Content)
	for i, origin := range align(before.Content, after.Content) {
		if origin >= 0 {
			items[i] = Restore(before.Content[origin], items[i])
		}
	}
	return items
}
