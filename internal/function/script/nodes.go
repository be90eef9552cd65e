// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package script

import (
	"math/big"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// originals are the lists and maps that a script was given, in the order of their Origin.
// They let a value that the script left alone keep its spelling: 0644, 1.50, a date, a bare "yes".
type originals []*yaml.Node

func (o *originals) flatten(node *yaml.Node) value {
	if node.Kind == yaml.AliasNode {
		return o.flatten(node.Alias)
	}
	if node.Kind == yaml.ScalarNode {
		return flattenScalar(node)
	}
	*o = append(*o, node)
	flat := value{Kind: kindMap, Origin: int32(len(*o)), Items: make([]value, len(node.Content))}
	if node.Kind == yaml.SequenceNode {
		flat.Kind = kindList
	}
	for i, child := range node.Content {
		flat.Items[i] = o.flatten(child)
	}
	return flat
}

// flattenScalar gives a string for whatever Starlark has no type for, such as a timestamp.
func flattenScalar(node *yaml.Node) value {
	switch node.ShortTag() {
	case yaml.NodeTagNull:
		return value{Kind: kindNull}
	case yaml.NodeTagBool:
		return value{Kind: kindBool, Text: strings.ToLower(node.Value)}
	case yaml.NodeTagInt:
		if n, ok := new(big.Int).SetString(strings.ReplaceAll(node.Value, "_", ""), 0); ok {
			return value{Kind: kindInt, Text: n.String()}
		}
	case yaml.NodeTagFloat:
		if f := 0.0; node.Decode(&f) == nil {
			return floatValue(f)
		}
	}
	return value{Kind: kindString, Text: node.Value}
}

func floatValue(f float64) value {
	return value{Kind: kindFloat, Text: strconv.FormatFloat(f, 'g', -1, 64)}
}

// restore builds the node for a value. was is the node that stood in its place, if any.
func (o originals) restore(v value, was *yaml.Node) *yaml.Node {
	if !v.isCollection() {
		return restoreScalar(v, was)
	}
	if v.Origin > 0 {
		was = o[v.Origin-1]
	}
	node := &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}
	if v.Kind == kindList {
		node = &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq}
	}
	var old []*yaml.Node
	if was != nil && was.Kind == node.Kind {
		*node, old = *was, was.Content
		if len(old) == 0 && len(v.Items) > 0 && was.LineComment == "" {
			// An empty collection is in flow style for lack of another.
			node.Style = 0
		}
	}
	node.Content = make([]*yaml.Node, len(v.Items))
	if v.Kind == kindList {
		o.restoreElements(node.Content, v.Items, old)
	} else {
		o.restoreEntries(node.Content, v.Items, old)
	}
	return node
}

func (o originals) restoreElements(into []*yaml.Node, elements []value, old []*yaml.Node) {
	positions := scalarPositions(old, 1)
	for i, element := range elements {
		var was *yaml.Node
		if queue := positions[element.scalar()]; len(queue) > 0 {
			was, positions[element.scalar()] = old[queue[0]], queue[1:]
		} else if len(elements) == len(old) {
			was = old[i]
		}
		into[i] = o.restore(element, was)
	}
}

func (o originals) restoreEntries(into []*yaml.Node, entries []value, old []*yaml.Node) {
	// Most keys are where they were, so few maps need an index.
	var positions map[scalar][]int
	for i := 0; i < len(entries); i += 2 {
		var wasKey, wasValue *yaml.Node
		key := entries[i].scalar()
		if i < len(old) && flattenScalar(old[i]).scalar() == key {
			wasKey, wasValue = old[i], old[i+1]
		} else {
			if positions == nil {
				positions = scalarPositions(old, 2)
			}
			if found := positions[key]; len(found) > 0 {
				wasKey, wasValue = old[found[0]], old[found[0]+1]
			}
		}
		into[i], into[i+1] = o.restore(entries[i], wasKey), o.restore(entries[i+1], wasValue)
	}
}

// scalarPositions tells where each scalar is among every stride-th node.
func scalarPositions(nodes []*yaml.Node, stride int) map[scalar][]int {
	positions := map[scalar][]int{}
	for i := 0; i < len(nodes); i += stride {
		if nodes[i].Kind == yaml.ScalarNode {
			key := flattenScalar(nodes[i]).scalar()
			positions[key] = append(positions[key], i)
		}
	}
	return positions
}

func restoreScalar(v value, was *yaml.Node) *yaml.Node {
	node := &yaml.Node{}
	if was != nil && was.Kind == yaml.ScalarNode {
		if *node = *was; flattenScalar(was).scalar() == v.scalar() {
			return node
		}
	}
	text := v.Text
	switch v.Kind {
	case kindString:
		yamldoc.SetString(node, text)
		return node
	case kindNull:
		text = "null"
	case kindFloat:
		text = spellFloat(text)
	}
	node.Style = 0
	yamldoc.SetInferred(node, text)
	return node
}

// spellFloat turns strconv's form into one that both YAML 1.1 and 1.2 read as a float.
func spellFloat(text string) string {
	switch text {
	case "NaN":
		return ".nan"
	case "+Inf":
		return ".inf"
	case "-Inf":
		return "-.inf"
	}
	if strings.Contains(text, ".") {
		return text
	}
	if digits, exponent, ok := strings.Cut(text, "e"); ok {
		return digits + ".0e" + exponent
	}
	return text + ".0"
}
