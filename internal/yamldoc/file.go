// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const (
	byteOrderMark = "\uFEFF"
	separator     = "---"
	lf            = "\n"
	crlf          = "\r\n"
)

// marker matches a line that starts or ends a document, up to any content on it.
var marker = regexp.MustCompile(`^(---|\.\.\.)([ \t]+#.*\n?|[ \t]*\r?\n|[ \t]+|$)`)

// File is the text of one file, cut into documents.
type File struct {
	// Documents are those that hold data.
	Documents []*Document

	name string
	bom  string
	eol  string
	// parts are all documents, with the empty and comment-only ones.
	parts []*Document
}

// Document is one document of a File.
type Document struct {
	// Node is the data, with aliases and merge keys resolved.
	Node *yaml.Node
	// Line is where the document's text starts in its file, from 1.
	Line int

	file     *File
	position int
	// lead is the marker before text.
	lead string
	text string
	// source is the document node as parsed from text. Only a Document that a Parser returned has one.
	source *yaml.Node
}

// Parser reads the files of one package, which share the bounds on nodes and on alias expansion.
type Parser struct {
	nodes    int
	expander expander
}

// NewOutputParser returns a Parser for what a program printed. Like kubectl, it takes the last value of a repeated key.
func NewOutputParser() *Parser {
	return &Parser{expander: expander{lastKeyWins: true}}
}

// NewFile returns a file without documents. A name that ends in .json makes it JSON.
func NewFile(name string) *File {
	return &File{name: name, eol: lf}
}

// Parse reads a file. Its errors name the file, and the line where it is known.
func (p *Parser) Parse(name string, data []byte) (*File, error) {
	if !utf8.Valid(data) {
		return nil, fmt.Errorf("%s: the file is not UTF-8 text; save it as UTF-8", name)
	}
	f := NewFile(name)
	text, hasMark := strings.CutPrefix(string(data), byteOrderMark)
	if hasMark {
		f.bom = byteOrderMark
	}
	if first, _, _ := strings.Cut(text, lf); strings.HasSuffix(first, "\r") {
		f.eol = crlf
	}
	if err := p.count(markersIn(text)); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f.split(text)
	for _, doc := range f.parts {
		if err := p.parse(doc); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if doc.Node != nil {
			f.Documents = append(f.Documents, doc)
		}
	}
	return f, nil
}

func (f *File) isJSON() bool { return path.Ext(f.name) == ".json" }

func (f *File) split(text string) {
	doc := &Document{Line: 1}
	start, offset, number := 0, 0, 0
	finish := func() {
		if doc.text = text[start:offset]; doc.text != "" || doc.lead != "" {
			doc.file, doc.position = f, len(f.parts)
			f.parts = append(f.parts, doc)
		}
	}
	for line := range strings.Lines(text) {
		number++
		if !f.isJSON() && (line[0] == '-' || line[0] == '.') {
			if lead := marker.FindString(line); lead != "" {
				finish()
				doc = &Document{Line: number + strings.Count(lead, lf), lead: lead}
				start = offset + len(lead)
			}
		}
		offset += len(line)
	}
	finish()
}

func (p *Parser) parse(doc *Document) error {
	if !hasContent(doc.text) {
		return nil
	}
	if err := doc.checkEntries(); err != nil {
		return err
	}
	source, err := doc.file.decode(doc.text)
	if err != nil {
		// More people see a message than may read the package.
		return doc.syntaxError(!strings.Contains(doc.text, "Secret"))
	}
	if err := p.count(nodesIn(source)); err != nil || IsNull(source.Content[0]) {
		return err
	}
	p.expander.line = doc.Line - 1
	returnAnchorComments(source, doc.text)
	doc.source = source
	doc.Node, err = p.expander.expand(source.Content[0], 0, false)
	return err
}

// hasContent reports whether text has more than comments and directives.
func hasContent(text string) bool {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if !isBlank(line) && !isComment(line) && !strings.HasPrefix(line, "%YAML") {
			return true
		}
	}
	return false
}

func (f *File) decode(text string) (*yaml.Node, error) {
	if f.isJSON() {
		return decodeJSON(text)
	}
	if cache := sharedParses.Load(); cache != nil {
		return cache.decode(text)
	}
	return decodeYAML(text)
}

func decodeYAML(text string) (*yaml.Node, error) {
	// The parser misplaces comments when lines end in CRLF.
	decoder := yaml.NewDecoder(strings.NewReader(strings.ReplaceAll(text, crlf, lf)))
	var doc, next yaml.Node
	if err := decoder.Decode(&doc); err != nil {
		return nil, err
	}
	switch err := decoder.Decode(&next); {
	case errors.Is(err, io.EOF):
		return &doc, nil
	case err != nil:
		return nil, err
	default:
		return nil, fmt.Errorf("line %d: the line before a document must end in LF or CRLF", next.Line)
	}
}

// Source returns the document's text after enough empty lines to give it the line numbers of its file.
func (d *Document) Source() string {
	return strings.Repeat(lf, d.Line-1) + d.text
}

// SameText reports whether both documents are written alike, line endings aside.
func (d *Document) SameText(other *Document) bool {
	return withEOL(d.text, lf) == withEOL(other.text, lf)
}

// Comments returns the comment lines of the file, without their indentation.
func (f *File) Comments() []string {
	var comments []string
	for _, doc := range f.parts {
		comments = append(comments, doc.Comments()...)
	}
	return comments
}

// Comments returns the comment lines of a parsed document, without their indentation.
func (d *Document) Comments() []string {
	var comments []string
	add := func(text string) {
		for line := range strings.Lines(text) {
			if isComment(line) {
				comments = append(comments, strings.TrimSpace(line))
			}
		}
	}
	if d.source == nil {
		add(d.text)
	}
	Any(d.source, func(n *yaml.Node) bool {
		add(n.HeadComment)
		add(n.LineComment)
		add(n.FootComment)
		return false
	})
	return comments
}

func withEOL(text, eol string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, crlf, lf), lf, eol)
}

func isBlank(line string) bool   { return strings.TrimSpace(line) == "" }
func isComment(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " \t"), "#") }
func indentOf(line string) int   { return len(line) - len(strings.TrimLeft(line, " ")) }
