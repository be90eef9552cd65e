// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// otherLineBreaks end a line for the parser, but not for an editor.
const otherLineBreaks = "\r\u0085\u2028\u2029"

// patcher edits the lines of a block-style document. It walks the parsed nodes ("old") beside the wanted ones,
// copies the lines of every entry that is unchanged, and encodes only the smallest entries that are not.
type patcher struct {
	lines  []string
	eol    string
	layout layout
	out    []string
	// targets holds what an anchor stands for after the edits so far; nil if it is gone.
	// The map is nil in a document without aliases.
	targets map[*yaml.Node]*yaml.Node
	failed  bool
}

// span locates an entry: its comments are lines [head, start), and the entry itself [start, end).
type span struct {
	head, start, end int
	column           int
}

// patch returns the text of doc changed to hold want. The caller checks the result.
func patch(doc *Document, want *yaml.Node) (string, bool) {
	if doc.source == nil || !canDescend(doc.source.Content[0], want) ||
		strings.ContainsAny(withEOL(doc.text, lf), otherLineBreaks) {
		return "", false
	}
	p := &patcher{lines: slices.Collect(strings.Lines(doc.text)), eol: doc.file.eol, layout: layoutOf(doc.source)}
	if !strings.HasSuffix(doc.text, lf) {
		p.lines[len(p.lines)-1] += p.eol
	}
	if Any(doc.source, func(n *yaml.Node) bool { return n.Kind == yaml.AliasNode }) {
		p.targets = map[*yaml.Node]*yaml.Node{}
	}
	p.collection(doc.source.Content[0], want, 0, len(p.lines))
	return strings.Join(p.out, ""), !p.failed
}

func canDescend(old, want *yaml.Node) bool {
	return isBlock(old) && old.Kind == want.Kind && len(want.Content) > 0
}

func (p *patcher) keep(from, to int) { p.out = append(p.out, p.lines[from:to]...) }

func (p *patcher) collection(old, want *yaml.Node, from, to int) {
	spans := p.spans(old, from, to)
	if spans == nil {
		p.failed = true
		return
	}
	if IsMap(old) {
		p.mapping(old, want, spans)
	} else {
		p.sequence(old, want, spans)
	}
	p.keep(spans[len(spans)-1].end, to)
	p.retarget(old, want)
}

// spans shares the lines [from, to) among the entries of a collection. It returns nil if they don't fit.
func (p *patcher) spans(n *yaml.Node, from, to int) []span {
	starts, column := p.starts(n, from, to)
	spans := make([]span, len(starts))
	for i, start := range starts {
		end := to
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		if start < from || start >= end || end > to {
			return nil
		}
		// A comment that is indented further than the entry is part of it.
		for end > start+1 && (isBlank(p.lines[end-1]) || isComment(p.lines[end-1]) &&
			indentOf(p.lines[end-1]) <= column) {
			end--
		}
		spans[i] = span{head: from, start: start, end: end, column: column}
		from = end
	}
	return spans
}

func (p *patcher) starts(n *yaml.Node, from, to int) (starts []int, column int) {
	for key := range Fields(n) {
		starts, column = append(starts, key.Line-1), key.Column-1
	}
	if IsMap(n) {
		return starts, column
	}
	if first := slices.IndexFunc(p.lines[from:to], isData); first >= 0 {
		column = indentOf(p.lines[from+first])
	}
	for _, item := range n.Content {
		line := min(item.Line, to) - 1
		for line >= from && (indentOf(p.lines[line]) != column || p.lines[line][column] != '-') {
			line--
		}
		starts = append(starts, line)
	}
	return starts, column
}

func isData(line string) bool { return !isBlank(line) && !isComment(line) }

func (p *patcher) mapping(old, want *yaml.Node, spans []span) {
	inOld, inWant := finder(old), finder(want)
	for key, value := range Fields(old) {
		if inWant(key.Value) < 0 && !isMergeKey(key) {
			p.dropAnchors(value)
		}
	}
	merge, inherited := p.inherited(old, inWant)
	inInherited := finder(inherited)
	for key, value := range Fields(want) {
		i, j := inOld(key.Value), inInherited(key.Value)
		if merge >= 0 && (i > merge || i < 0 && j >= 0) {
			p.keep(spans[merge/2].head, spans[merge/2].end)
			merge = -1
		}
		switch {
		case i >= 0:
			p.field(old.Content[i], old.Content[i+1], key, value, spans[i/2])
		case j < 0 || !Equal(inherited.Content[j+1], value):
			p.encode(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, value}}, spans[0].column)
		}
	}
}

// inherited returns the position of a merge key that can stay, or -1, and the fields that it brings.
func (p *patcher) inherited(old *yaml.Node, inWant func(string) int) (int, *yaml.Node) {
	at := find(old, mergeKey)
	if at < 0 || !isMergeKey(old.Content[at]) {
		return -1, Map()
	}
	fields, err := (&expander{targets: p.targets}).expand(WithContent(Map(), old.Content[at:at+2]), 0, false)
	if err != nil {
		return -1, Map()
	}
	for key := range Fields(fields) {
		if inWant(key.Value) < 0 {
			return -1, Map()
		}
	}
	return at, fields
}

func (p *patcher) field(oldKey, old, key, want *yaml.Node, at span) {
	p.head(oldKey.HeadComment, key.HeadComment, at)
	oldComment, comment := lineComment(oldKey, old), lineComment(key, want)
	switch {
	case oldComment == comment && Identical(p.current(old), want):
		p.keep(at.start, at.end)
	case canDescend(old, want):
		p.out = append(p.out, replaceComment(p.lines[at.start], oldComment, comment))
		p.collection(old, want, at.start+1, at.end)
	default:
		bareKey := *oldKey
		bareKey.HeadComment, bareKey.LineComment, bareKey.FootComment = "", comment, ""
		p.replace(old, want, at, oldComment, func(value *yaml.Node) *yaml.Node {
			return WithContent(Map(), []*yaml.Node{&bareKey, value})
		})
	}
}

func (p *patcher) sequence(old, want *yaml.Node, spans []span) {
	current := make([]*yaml.Node, len(old.Content))
	for i, item := range old.Content {
		if current[i] = p.current(item); current[i] == nil {
			current[i] = item
		}
	}
	origins := align(current, want.Content)
	kept := make([]bool, len(current))
	for _, i := range origins {
		if i >= 0 {
			kept[i] = true
		}
	}
	for i, item := range old.Content {
		if !kept[i] {
			p.dropAnchors(item)
		}
	}
	for j, i := range origins {
		if i < 0 {
			p.encode(List(want.Content[j]), spans[0].column)
		} else {
			p.item(old.Content[i], want.Content[j], spans[i])
		}
	}
}

func (p *patcher) item(old, want *yaml.Node, at span) {
	p.head(old.HeadComment, want.HeadComment, at)
	switch {
	case old.LineComment == want.LineComment && Identical(p.current(old), want):
		p.keep(at.start, at.end)
	case !canDescend(old, want):
		p.replace(old, want, at, old.LineComment, func(value *yaml.Node) *yaml.Node { return List(value) })
	case old.Content[0].Line-1 > at.start:
		p.keep(at.start, at.start+1)
		p.collection(old, want, at.start+1, at.end)
	default:
		// The dash shares a line with the first entry, and moves to whichever entry comes first afterwards.
		p.lines[at.start] = strings.Replace(p.lines[at.start], "-", " ", 1)
		from := len(p.out)
		p.collection(old, want, at.start, at.end)
		if i := slices.IndexFunc(p.out[from:], isData); i >= 0 && indentOf(p.out[from+i]) > at.column {
			p.out[from+i] = p.out[from+i][:at.column] + "-" + p.out[from+i][at.column+1:]
		}
	}
}

// head writes the lines above an entry, with its own comment changed from old to want.
func (p *patcher) head(old, want string, at span) {
	if old == want {
		p.keep(at.head, at.start)
		return
	}
	replaced := map[string]bool{}
	for line := range strings.Lines(old + lf + want) {
		replaced[strings.TrimSpace(line)] = true
	}
	for _, line := range p.lines[at.head:at.start] {
		if isBlank(line) || !replaced[strings.TrimSpace(line)] {
			p.out = append(p.out, line)
		}
	}
	p.write(want, at.column)
}

// replace writes an entry anew. wrap makes the entry around its value.
func (p *patcher) replace(old, want *yaml.Node, at span, oldComment string, wrap func(*yaml.Node) *yaml.Node) {
	value := *want
	value.HeadComment, value.FootComment, value.Anchor = "", "", old.Anchor
	p.dropAnchors(old)
	p.retarget(old, want)
	from := len(p.out)
	p.encode(wrap(&value), at.column)
	if oldComment != "" && from < len(p.out) {
		p.out[from] = respace(p.out[from], p.lines[at.start], oldComment)
	}
	if Any(old, func(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }) {
		return // What looks like a comment below a block scalar is its text.
	}
	foot := at.end
	for foot > at.start+1 && !isData(p.lines[foot-1]) {
		foot--
	}
	p.keep(foot, at.end)
}

func (p *patcher) encode(n *yaml.Node, column int) {
	text, err := p.layout.encode(n)
	p.failed = p.failed || err != nil
	p.write(text, column)
}

func (p *patcher) write(text string, column int) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSuffix(line, lf); line != "" {
			line = strings.Repeat(" ", column) + line
		}
		p.out = append(p.out, line+p.eol)
	}
}

// current returns what the text of old means after the edits so far, or nil if it has lost an anchor.
func (p *patcher) current(old *yaml.Node) *yaml.Node {
	n, err := (&expander{targets: p.targets}).expand(old, 0, false)
	if err != nil {
		return nil
	}
	return n
}

func (p *patcher) retarget(old, want *yaml.Node) {
	if p.targets != nil && old.Anchor != "" {
		p.targets[old] = want
	}
}

func (p *patcher) dropAnchors(old *yaml.Node) {
	Any(old, func(n *yaml.Node) bool {
		p.retarget(n, nil)
		return false
	})
}

func replaceComment(line, old, want string) string {
	if old == want {
		return line
	}
	text := strings.TrimRight(line, crlf)
	code := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(text, " \t"), strings.TrimSpace(old)), " \t")
	if want != "" {
		code += " # " + strings.TrimPrefix(strings.TrimPrefix(want, "#"), " ")
	}
	return code + line[len(text):]
}

// respace gives line the space that oldLine has before the same comment.
func respace(line, oldLine, comment string) string {
	at, oldAt := strings.LastIndex(line, " "+comment), strings.LastIndex(oldLine, comment)
	if at < 0 || oldAt < 0 {
		return line
	}
	return line[:at] + oldLine[len(strings.TrimRight(oldLine[:oldAt], " \t")):oldAt] + line[at+1:]
}
