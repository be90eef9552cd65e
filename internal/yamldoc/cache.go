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

// flatDocument is nodes in the order of the text, at a sixth of their size and with nothing for the collector to scan.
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
		flat := flatDocument{nodesIn(doc), string(appendFlat(make([]byte, 0, 3*len(text)), doc))}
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

func appendFlat(out []byte, n *yaml.Node) []byte {
	for _, number := range [...]int{int(n.Kind), int(n.Style), n.Line, n.Column, len(n.Content)} {
		out = binary.AppendUvarint(out, uint64(number))
	}
	for _, text := range [...]string{n.Tag, n.Value, n.HeadComment, n.LineComment, n.FootComment} {
		out = appendText(out, text)
	}
	for _, child := range n.Content {
		out = appendFlat(out, child)
	}
	return out
}

func (f flatDocument) inflate() *yaml.Node {
	r := &inflater{data: f.data, nodes: make([]yaml.Node, f.nodes), children: make([]*yaml.Node, f.nodes-1)}
	return r.node()
}

// inflater holds what is left to read, and the memory that is left to fill.
type inflater struct {
	data     string
	nodes    []yaml.Node
	children []*yaml.Node
}

func (r *inflater) node() *yaml.Node {
	n := &r.nodes[0]
	r.nodes = r.nodes[1:]
	n.Kind, n.Style, n.Line, n.Column = yaml.Kind(r.number()), yaml.Style(r.number()), r.number(), r.number()
	if count := r.number(); count > 0 {
		n.Content, r.children = r.children[:count:count], r.children[count:]
	}
	n.Tag, n.Value, n.HeadComment, n.LineComment, n.FootComment = r.text(), r.text(), r.text(), r.text(), r.text()
	for i := range n.Content {
		n.Content[i] = r.node()
	}
	return n
}

func (r *inflater) number() int {
	value, size := binary.Uvarint([]byte(r.data[:min(len(r.data), binary.MaxVarintLen64)]))
	r.data = r.data[size:]
	return int(value)
}

func (r *inflater) text() (text string) {
	size := r.number()
	text, r.data = r.data[:size], r.data[size:]
	return text
}
