// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// A node takes 160 bytes of memory and as little as one of text, so the size of a package does not bound them.
const (
	// maxNodes bounds the keys, values and documents of everything that one Parser reads.
	maxNodes = 1_000_000
	// maxEntries bounds one document before it is parsed, since the decoder cannot be stopped half way.
	maxEntries = maxNodes / 2
)

func (p *Parser) count(nodes int) error {
	if p.nodes += nodes; p.nodes > maxNodes {
		return fmt.Errorf("the package has more than the limit of %d YAML keys, values and documents", maxNodes)
	}
	return nil
}

func nodesIn(n *yaml.Node) int {
	nodes := 1
	for _, child := range n.Content {
		nodes += nodesIn(child)
	}
	return nodes
}

func markersIn(text string) int {
	return strings.Count(text, lf+separator) + strings.Count(text, lf+"...")
}

// checkEntries counts the punctuation that can begin an entry of a list or a mapping, also within strings.
func (d *Document) checkEntries() error {
	entries := 0
	for i, char := range []byte(d.text) {
		switch char {
		case ',', '[', '{':
			entries++
		case ':', '-', '?':
			if next := i + 1; next == len(d.text) || d.text[next] <= ' ' || d.text[next] >= 0x80 {
				entries++
			}
		}
	}
	if entries > maxEntries {
		return fmt.Errorf("line %d: the document has more than the limit of %d entries", d.Line, maxEntries)
	}
	return nil
}
