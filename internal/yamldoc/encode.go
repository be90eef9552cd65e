// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const nullText = "null"

// layout is how a document indents.
type layout struct {
	indent int
	// listIndent is how far a list's dashes are to the right of its key.
	listIndent int
	// plain gives up comments and block scalars, which is the form that the encoder never gets wrong.
	plain bool
}

// layoutOf follows the first nested mapping and the first list of a parsed document.
func layoutOf(source *yaml.Node) layout {
	offset := func(kind yaml.Kind) (columns int) {
		Any(source, func(n *yaml.Node) bool {
			for key, value := range Fields(n) {
				if value.Kind == kind && isBlock(value) && value.Line > key.Line {
					columns = value.Column - key.Column
					return true
				}
			}
			return false
		})
		return columns
	}
	return layout{indent: max(offset(yaml.MappingNode), yaml.DefaultIndent), listIndent: offset(yaml.SequenceNode)}
}

// WideLists reports whether the document indents a list under its key.
func (d *Document) WideLists() bool { return layoutOf(d.source).listIndent > 0 }

func (l layout) encode(n *yaml.Node) (string, error) {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(l.indent)
	if l.listIndent >= l.indent {
		encoder.DefaultSeqIndent()
	}
	err := cmp.Or(encoder.Encode(l.prepare(n, false)), encoder.Close())
	if l.plain {
		return out.String(), err
	}
	return standIn.ReplaceAllStringFunc(out.String(), func(marked string) string {
		char, _ := strconv.ParseInt(strings.Trim(marked, standInMark), 16, 32)
		return string(rune(char))
	}), err
}

// The encoder escapes a whole block for a space at the end of a line, or for an emoji, though YAML allows both. So each
// passes through it as its number between two private characters.
const standInMark = "\uE000"

var (
	standIn      = regexp.MustCompile(standInMark + `[0-9a-f]{2,6}` + standInMark)
	spoilsABlock = regexp.MustCompile(`(?m) $|[\x{E000}\x{10000}-\x{10FFFF}]`)
)

func withStandIns(block string) string {
	return spoilsABlock.ReplaceAllStringFunc(block, func(char string) string {
		return standInMark + strconv.FormatInt(int64([]rune(char)[0]), 16) + standInMark
	})
}

// prepare returns a copy of n without the forms that the encoder mangles.
func (l layout) prepare(n *yaml.Node, inFlow bool) *yaml.Node {
	out := *n
	if l.plain {
		out.HeadComment, out.LineComment, out.FootComment = "", "", ""
	}
	if inFlow {
		out.Style |= yaml.FlowStyle
	}
	if n.Kind == yaml.ScalarNode {
		if out.Style = l.scalarStyle(n); !inFlow && out.Style&yaml.LiteralStyle != 0 && !l.plain {
			out.Value = withStandIns(n.Value)
		}
		if inFlow && IsNull(n) && n.Value == "" {
			out.Value = nullText
		}
		return &out
	}
	out.Content = make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		out.Content[i] = l.prepare(child, out.Style&yaml.FlowStyle != 0)
	}
	for key, value := range Fields(&out) {
		if comment := lineComment(key, value); isBlock(value) {
			key.LineComment, value.LineComment = comment, ""
		} else {
			key.LineComment, value.LineComment = "", comment
		}
	}
	return &out
}

func (l layout) scalarStyle(n *yaml.Node) yaml.Style {
	switch {
	case strings.ContainsAny(n.Value, otherLineBreaks):
		return yaml.DoubleQuotedStyle
	case !strings.Contains(n.Value, lf):
		return n.Style
	case l.plain || strings.TrimLeft(n.Value, " \t\n") != n.Value || strings.HasSuffix(n.Value, lf+lf):
		return yaml.DoubleQuotedStyle
	case n.Style&yaml.DoubleQuotedStyle != 0:
		return n.Style
	default:
		return n.Style&yaml.TaggedStyle | yaml.LiteralStyle
	}
}

// Inline returns n for a message: a scalar as it is spelled, and a collection on one line.
func Inline(n *yaml.Node) string {
	switch {
	case n == nil:
		return ""
	case IsNull(n):
		return nullText
	case n.Kind == yaml.ScalarNode:
		return cmp.Or(n.Value, `""`)
	}
	flow := *n
	flow.Style = yaml.FlowStyle
	text, err := layout{indent: yaml.DefaultIndent, plain: true}.encode(&flow)
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(text)
}
