// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"crypto/sha256"
	"encoding/binary"
	"sync"
	"sync/atomic"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

var sharedParses atomic.Pointer[parseCache]

// ShareParses lets the process remember that many bytes of parsed documents, so that a blueprint is parsed once for all
// of its sites. Each caller still gets nodes of its own.
func ShareParses(bytes int) {
	sharedParses.Store(newParseCache(bytes))
}

type textID = [sha256.Size]byte

// entryBytes is about what the cache spends on a document beside its data.
const entryBytes = 100

// parseCache forgets the older half at a time. What is used again moves to the recent one.
type parseCache struct {
	half int

	mu            sync.Mutex
	recent, older map[textID]flatDocument
	recentBytes   int
}

func newParseCache(bytes int) *parseCache {
	return &parseCache{half: bytes / 2, recent: map[textID]flatDocument{}}
}

// flatDocument is nodes in the order of the text, at a tenth of their size and with nothing for the collector to scan.
type flatDocument struct {
	nodes int
	data  string
}

func (c *parseCache) decode(text string) (*yaml.Node, error) {
	// One large document must not push out all others.
	if len(text) > c.half/8 {
		return decodeYAML(text)
	}
	id := sha256.Sum256([]byte(text))
	if flat, known := c.get(id); known {
		return flat.inflate(), nil
	}
	doc, err := decodeYAML(text)
	if err == nil && !Any(doc, func(n *yaml.Node) bool { return n.Anchor != "" }) {
		flat := flatDocument{nodesIn(doc), string(appendFlat(make([]byte, 0, 2*len(text)), doc))}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.put(id, flat)
	}
	return doc, err
}

func (c *parseCache) get(id textID) (flatDocument, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	flat, known := c.recent[id]
	if !known {
		if flat, known = c.older[id]; known {
			c.put(id, flat)
		}
	}
	return flat, known
}

func (c *parseCache) put(id textID, flat flatDocument) {
	size := len(flat.data) + entryBytes
	if c.recentBytes += size; c.recentBytes > c.half {
		c.older, c.recent, c.recentBytes = c.recent, map[textID]flatDocument{}, size
	}
	c.recent[id] = flat
}

// usualNodes are nearly all nodes, apart from their place and their content. A flat node starts with its index here, or
// with one past the end, and then has all its fields.
var usualNodes = []yaml.Node{
	{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString},
	{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap},
	{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq},
	{Kind: yaml.ScalarNode, Tag: yaml.NodeTagInt},
}

func appendNumbers(out []byte, numbers ...int) []byte {
	for _, number := range numbers {
		out = binary.AppendUvarint(out, uint64(number))
	}
	return out
}

func appendFlat(out []byte, n *yaml.Node) []byte {
	plain := n.Style == 0 && n.HeadComment == "" && n.LineComment == "" && n.FootComment == ""
	usual := 0
	for usual < len(usualNodes) && (!plain || usualNodes[usual].Kind != n.Kind || usualNodes[usual].Tag != n.Tag) {
		usual++
	}
	if out = appendNumbers(out, usual); usual == len(usualNodes) {
		out = appendNumbers(out, int(n.Kind), int(n.Style))
		for _, text := range [...]string{n.Tag, n.HeadComment, n.LineComment, n.FootComment} {
			out = appendText(out, text)
		}
	}
	out = appendText(appendNumbers(out, n.Line, n.Column, len(n.Content)), n.Value)
	for _, child := range n.Content {
		out = appendFlat(out, child)
	}
	return out
}

func (f flatDocument) inflate() *yaml.Node {
	r := &inflater{data: f.data, nodes: make([]yaml.Node, f.nodes), children: make([]*yaml.Node, f.nodes-1)}
	return r.node()
}

// inflater reads a flat document into memory that was allocated at once.
type inflater struct {
	data     string
	nodes    []yaml.Node
	children []*yaml.Node
	// These say how much of each is used.
	read, filled, linked int
}

func (r *inflater) node() *yaml.Node {
	n := &r.nodes[r.filled]
	r.filled++
	if usual := r.number(); usual < len(usualNodes) {
		n.Kind, n.Tag = usualNodes[usual].Kind, usualNodes[usual].Tag
	} else {
		n.Kind, n.Style = yaml.Kind(r.number()), yaml.Style(r.number())
		n.Tag, n.HeadComment, n.LineComment, n.FootComment = r.text(), r.text(), r.text(), r.text()
	}
	n.Line, n.Column = r.number(), r.number()
	if start, end := r.linked, r.linked+r.number(); end > start {
		n.Content, r.linked = r.children[start:end:end], end
	}
	n.Value = r.text()
	for i := range n.Content {
		n.Content[i] = r.node()
	}
	return n
}

func (r *inflater) number() (value int) {
	for shift := 0; ; shift += 7 {
		next := r.data[r.read]
		r.read++
		if value |= int(next&0x7f) << shift; next < 0x80 {
			return value
		}
	}
}

func (r *inflater) text() string {
	size := r.number()
	r.read += size
	return r.data[r.read-size : r.read]
}
