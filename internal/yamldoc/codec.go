// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The decoder's messages name Go types, which mean nothing to a package's author.
var (
	unknownField = regexp.MustCompile(`field (.*) not found in type .*`)
	wrongType    = regexp.MustCompile(`cannot unmarshal (.*) into .*`)
	linePrefix   = regexp.MustCompile(`(^|; )line \d+: `)
)

// Encode returns n as the text of a YAML document.
func Encode(n *yaml.Node) (string, error) {
	doc, err := NewFile("").Write(nil, n)
	if err != nil {
		return "", err
	}
	return doc.text, nil
}

// DecodeStrictly is DecodeText for a node, which has no lines to name.
func DecodeStrictly[T any](n *yaml.Node, into *T) error {
	text, err := Encode(n)
	if err != nil {
		return err
	}
	if err := DecodeText(text, into); err != nil {
		return errors.New(linePrefix.ReplaceAllString(err.Error(), "$1"))
	}
	return nil
}

// DecodeText reads a document into a struct, and refuses fields that this lacks.
func DecodeText[T any](text string, into *T) error {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		message := unknownField.ReplaceAllString(strings.Join(mismatch.Errors, "\n"), `unknown field "$1"`)
		message = wrongType.ReplaceAllString(message, "$1 is the wrong type of value for this field")
		return errors.New(strings.ReplaceAll(message, "\n", "; "))
	}
	return err
}

// Digest is the same for Equal nodes, in every process. Packages store it, so it must never change.
func Digest(n *yaml.Node) [sha256.Size]byte {
	return sha256.Sum256(appendCanonical(nil, n))
}

func appendCanonical(out []byte, n *yaml.Node) []byte {
	out = binary.AppendUvarint(append(out, byte(n.Kind)), uint64(len(n.Content)))
	switch n.Kind {
	case yaml.ScalarNode:
		value := meaning(n)
		return appendText(appendText(out, value.tag), value.value)
	case yaml.MappingNode:
		fields := make([]Entry, 0, len(n.Content)/2)
		for key, value := range Fields(n) {
			fields = append(fields, Entry{Key: key, Value: value})
		}
		slices.SortFunc(fields, func(a, b Entry) int { return strings.Compare(a.Key.Value, b.Key.Value) })
		for _, field := range fields {
			out = appendCanonical(appendText(out, field.Key.Value), field.Value)
		}
	default:
		for _, item := range n.Content {
			out = appendCanonical(out, item)
		}
	}
	return out
}

func appendText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}
