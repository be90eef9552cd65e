// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// recordingPrefix starts the Kptfile's annotations that keep the passwords and keys that a chart generated.
const recordingPrefix = "helm.porch.kpt.dev/random."

var documentStart = regexp.MustCompile(`(?m)^---(\s|$)`)

// hideInPlace hides the values that are secret by where they stand. Any file may hold a manifest, whatever its name.
func (s *secrets) hideInPlace(name, text string) string {
	if !mayHoldSecret.MatchString(text) {
		return text
	}
	// Each document goes by itself, so that a mistake in one does not change how the others are shown.
	var out strings.Builder
	start := 0
	for _, next := range append(documentStart.FindAllStringIndex(text, -1), []int{len(text)}) {
		document := text[start:next[0]]
		hidden, err := s.hideFields(name, document)
		if err != nil {
			hidden = s.hideLines(document)
		}
		out.WriteString(hidden)
		start = next[0]
	}
	return out.String()
}

func (s *secrets) hideFields(name, text string) (string, error) {
	file, err := new(yamldoc.Parser).Parse(name, []byte(text))
	if err != nil {
		return "", err
	}
	docs, isSecret := slices.Clone(file.Documents), false
	for i, doc := range docs {
		if !yamldoc.IsMap(doc.Node) && !yamldoc.IsList(doc.Node) {
			return s.hideLines(text), nil
		}
		w := fieldWalk{secrets: s}
		if docs[i], err = file.Write(doc, w.node(doc.Node, false)); err != nil {
			return "", err
		}
		isSecret = isSecret || w.metSecret
	}
	if !slices.Equal(docs, file.Documents) {
		data, err := file.Assemble(docs)
		if err != nil {
			return "", err
		}
		text = string(data)
	}
	return s.hideComments(text, isSecret), nil
}

// fieldWalk makes a copy of a document with placeholders. It shares the nodes that stay.
type fieldWalk struct {
	*secrets
	metSecret bool
}

// node looks at any depth, since a List, a function's config or an operator's resource may wrap a Secret.
// The items of a SecretList need not say their kind.
func (w *fieldWalk) node(n *yaml.Node, inSecretList bool) *yaml.Node {
	if n.Kind == yaml.ScalarNode {
		// A string may hold a manifest: a patch, or kubectl's last applied configuration.
		return withText(n, w.hideLines(n.Value))
	}
	if yamldoc.IsList(n) {
		return mapValues(n, func(_ string, item *yaml.Node) *yaml.Node { return w.node(item, inSecretList) })
	}
	kind := yamldoc.Text(n, "kind")
	if kind == "CustomResourceDefinition" {
		// A schema may have a property named stringData, and has no values.
		return n
	}
	isSecret := inSecretList || strings.EqualFold(kind, "Secret")
	w.names[yamldoc.Text(n, "metadata", "name")], w.names[yamldoc.Text(n, "metadata", "namespace")] = true, true
	return mapValues(n, func(key string, value *yaml.Node) *yaml.Node {
		switch {
		case strings.EqualFold(key, "stringData"), isSecret && strings.EqualFold(key, "data"):
			w.metSecret = true
			return w.all(value)
		case strings.HasPrefix(key, recordingPrefix):
			return w.all(value)
		case key == "secretGenerator":
			return mapValues(value, w.generator)
		}
		return w.node(value, kind == "SecretList" && key == "items")
	})
}

// all hides every value below n. The keys stay, and so does an empty value.
func (w *fieldWalk) all(n *yaml.Node) *yaml.Node {
	if n.Kind != yaml.ScalarNode {
		return mapValues(n, func(_ string, value *yaml.Node) *yaml.Node { return w.all(value) })
	}
	if yamldoc.IsNull(n) || n.Value == "" {
		return n
	}
	return withText(n, w.value(n.Value))
}

// generator hides the literals in an entry of a kustomization's secretGenerator.
func (w *fieldWalk) generator(_ string, entry *yaml.Node) *yaml.Node {
	return mapValues(entry, func(key string, literals *yaml.Node) *yaml.Node {
		if key != "literals" {
			return literals
		}
		return mapValues(literals, func(_ string, literal *yaml.Node) *yaml.Node {
			name, value, found := strings.Cut(literal.Value, "=")
			if !found {
				return w.all(literal)
			}
			return withText(literal, name+"="+w.value(value))
		})
	})
}

// mapValues changes the values of a mapping, or the items of a list, which have no key.
func mapValues(n *yaml.Node, change func(key string, value *yaml.Node) *yaml.Node) *yaml.Node {
	children := slices.Clone(n.Content)
	for i, child := range children {
		if !yamldoc.IsMap(n) {
			children[i] = change("", child)
		} else if i%2 == 1 {
			children[i] = change(children[i-1].Value, child)
		}
	}
	if slices.Equal(children, n.Content) {
		return n
	}
	return yamldoc.WithContent(n, children)
}

func withText(scalar *yaml.Node, text string) *yaml.Node {
	if text == scalar.Value {
		return scalar
	}
	changed := yamldoc.String(text)
	changed.HeadComment, changed.LineComment = scalar.HeadComment, scalar.LineComment
	changed.FootComment = scalar.FootComment
	return changed
}
