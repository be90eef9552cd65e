// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// decodeJSON keeps the key order. The YAML parser would too, but refuses some of JSON's escapes.
func decodeJSON(text string) (*yaml.Node, error) {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("line %d: %w", 1+strings.Count(text[:max(syntax.Offset-1, 0)], lf), err)
		}
		return nil, err
	}
	reader := jsonReader{text: text, decoder: json.NewDecoder(strings.NewReader(text)), line: 1}
	reader.decoder.UseNumber()
	n, err := reader.value()
	return &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{n}}, err
}

type jsonReader struct {
	text    string
	decoder *json.Decoder
	offset  int64
	line    int
}

func (r *jsonReader) value() (*yaml.Node, error) {
	token, err := r.decoder.Token()
	if err != nil {
		return nil, err
	}
	r.line += strings.Count(r.text[r.offset:r.decoder.InputOffset()], lf)
	r.offset = r.decoder.InputOffset()
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: nullText}
	switch token := token.(type) {
	case string:
		n = String(token)
	case json.Number:
		n.Value = token.String()
	case bool:
		n.Value = strconv.FormatBool(token)
	case json.Delim:
		if n = Map(); token == '[' {
			n = List()
		}
	}
	n.Tag, n.Line = n.ShortTag(), r.line
	if n.Kind == yaml.ScalarNode {
		return n, nil
	}
	for r.decoder.More() {
		child, err := r.value()
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, child)
	}
	_, err = r.decoder.Token()
	return n, err
}

// encodeJSON writes n with the indentation and the ending of the text that it replaces.
func encodeJSON(n *yaml.Node, old string) (string, error) {
	var flat, out bytes.Buffer
	if err := writeJSON(&flat, n); err != nil {
		return "", err
	}
	if old == "" {
		old = "{\n  }\n"
	}
	body := strings.TrimRight(old, " \t\r\n")
	var err error
	if _, rest, indented := strings.Cut(strings.TrimSpace(body), lf); indented {
		err = json.Indent(&out, flat.Bytes(), "", rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))])
	} else {
		err = json.Compact(&out, flat.Bytes())
	}
	return strings.TrimSpace(out.String()) + old[len(body):], err
}

func writeJSON(out *bytes.Buffer, n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		return writeJSONScalar(out, n)
	}
	brackets := "[]"
	if IsMap(n) {
		brackets = "{}"
	}
	out.WriteByte(brackets[0])
	for i, child := range n.Content {
		isKey := IsMap(n) && i%2 == 0
		switch {
		case IsMap(n) && !isKey:
			out.WriteByte(':')
		case i > 0:
			out.WriteByte(',')
		}
		if isKey {
			child = String(child.Value)
		}
		if err := writeJSON(out, child); err != nil {
			return err
		}
	}
	return out.WriteByte(brackets[1])
}

func writeJSONScalar(out *bytes.Buffer, n *yaml.Node) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	switch value := meaning(n); {
	case value.tag == yaml.NodeTagNull:
		return encoder.Encode(nil)
	case value.tag != "":
		return encoder.Encode(n.Value)
	case json.Valid([]byte(n.Value)):
		return encoder.Encode(json.RawMessage(n.Value))
	default:
		return encoder.Encode(json.RawMessage(value.value))
	}
}
