// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Write returns a document for this file that holds n. It keeps as much of the text of origin,
// which is nil or a parsed document of any file, as it can.
func (f *File) Write(origin *Document, n *yaml.Node) (*Document, error) {
	if origin == nil || origin.file.isJSON() != f.isJSON() {
		origin = &Document{file: NewFile(f.name)}
	}
	if Identical(origin.Node, n) {
		return origin, nil
	}
	text, err := origin.rewrite(n)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return &Document{Node: n, file: origin.file, position: origin.position, lead: origin.lead, text: text}, nil
}

// rewrite prefers to edit the lines that changed, and trusts only text that reads back as n.
func (d *Document) rewrite(n *yaml.Node) (string, error) {
	if d.file.isJSON() {
		text, err := encodeJSON(n, d.text)
		return withEOL(text, d.file.eol), err
	}
	if text, ok := patch(d, n); ok {
		if open := strings.TrimSuffix(text, d.file.eol); !strings.HasSuffix(d.text, lf) && d.file.holds(open, n) {
			return open, nil
		}
		if d.file.holds(text, n) {
			return text, nil
		}
	}
	whole := &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{n}}
	if d.source != nil {
		whole.HeadComment, whole.FootComment = d.source.HeadComment, d.source.FootComment
	}
	for _, layout := range []layout{layoutOf(d.source), {indent: yaml.DefaultIndent, plain: true}} {
		if text, err := layout.encode(whole); err == nil && d.file.holds(text, n) {
			return withEOL(text, d.file.eol), nil
		}
	}
	return "", errors.New("a value cannot be written as YAML")
}

func (f *File) holds(text string, n *yaml.Node) bool {
	source, err := f.decode(text)
	if err != nil {
		return false
	}
	read, err := Expand(source)
	return err == nil && Equal(read, n)
}

// Assemble returns the file with docs as its data. Its comment-only documents stay where they were.
func (f *File) Assemble(docs []*Document) ([]byte, error) {
	if f.isJSON() && len(docs) > 1 {
		return nil, fmt.Errorf("%s: a JSON file holds one resource, not %d", f.name, len(docs))
	}
	var out strings.Builder
	for i, doc := range f.withComments(docs) {
		lead, text := doc.lead, doc.text
		own := doc.file == f
		if !own {
			lead, text = "", withEOL(text, f.eol)
		}
		switch {
		case i > 0 && !strings.HasSuffix(out.String(), lf):
			out.WriteString(f.eol)
		case i == 0 && doc.position > 0 && strings.TrimSpace(lead) == separator:
			lead = ""
		}
		if i > 0 && lead == "" || own && !strings.HasSuffix(lead, lf) && lead != "" && doc.Node != nil &&
			isBlock(doc.Node) {
			lead = separator + f.eol
		}
		out.WriteString(lead)
		out.WriteString(text)
	}
	return []byte(f.bom + out.String()), nil
}

// withComments puts each part without data before the first document that followed it.
func (f *File) withComments(docs []*Document) []*Document {
	if f.isJSON() {
		return docs
	}
	var all []*Document
	next := 0
	upTo := func(position int) {
		for ; next < position; next++ {
			if f.parts[next].Node == nil {
				all = append(all, f.parts[next])
			}
		}
	}
	if len(f.Documents) == 0 {
		upTo(len(f.parts))
	} else {
		upTo(f.Documents[0].position)
	}
	for _, doc := range docs {
		if doc.file == f {
			upTo(doc.position)
		}
		all = append(all, doc)
	}
	upTo(len(f.parts))
	return all
}
