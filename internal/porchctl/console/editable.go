// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"bytes"
	"errors"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	encodings "golang.org/x/text/encoding/unicode"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/review"
)

// maxEditable is the size past which a browser's text area is of no use.
const maxEditable = 2 << 20

// editable is a file as a text area can hold it, and all that it takes to save that in the file's own form.
type editable struct {
	mode     content.Mode
	encoding encoding.Encoding
	// lines have their own ends.
	lines []string
}

// newEditable refuses a file that would not come back from the browser as it is.
func newEditable(file content.File) (*editable, error) {
	e := &editable{mode: file.Mode, encoding: encoding.Nop}
	switch {
	case file.Mode == content.Symlink:
		return nil, errors.New("it is a symbolic link")
	case len(file.Data) > maxEditable:
		return nil, fmt.Errorf("it is larger than %d MiB", maxEditable>>20)
	case bytes.HasPrefix(file.Data, []byte("\xef\xbb\xbf")):
		e.encoding = encodings.UTF8BOM
	case bytes.HasPrefix(file.Data, []byte("\xff\xfe")):
		e.encoding = encodings.UTF16(encodings.LittleEndian, encodings.UseBOM)
	case bytes.HasPrefix(file.Data, []byte("\xfe\xff")):
		e.encoding = encodings.UTF16(encodings.BigEndian, encodings.UseBOM)
	}
	e.lines = slices.Collect(strings.Lines(string(content.Decode(file.Data))))
	text := e.text()
	if !utf8.ValidString(text) || (len(e.lines) > 0 && !e.with(text).Equal(file)) {
		return nil, errors.New("it is not text in UTF-8 or UTF-16")
	}
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		return nil, errors.New("it holds control characters, which a browser would change")
	}
	return e, nil
}

// text has LF for every line end.
func (e *editable) text() string { return strings.ReplaceAll(strings.Join(e.lines, ""), "\r\n", "\n") }

// markup is the text for a text area. References keep it from being spelled out with the rest of the page.
func (e *editable) markup() template.HTML {
	var out strings.Builder
	for _, r := range template.HTMLEscapeString(e.text()) {
		if unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&out, "&#%d;", r)
		} else {
			out.WriteRune(r)
		}
	}
	return template.HTML(out.String())
}

// with returns the file with other text. A line that stays keeps its end, and a new one gets the file's usual end.
func (e *editable) with(typed string) content.File {
	end, whole := "\n", strings.Join(e.lines, "")
	if 2*strings.Count(whole, "\r\n") > strings.Count(whole, "\n") {
		end = "\r\n"
	}
	var out strings.Builder
	next := 0
	for _, hunk := range review.Lines(e.text(), typed) {
		out.WriteString(strings.Join(e.lines[next:hunk.Before], ""))
		next = hunk.Before
		for _, line := range hunk.Lines {
			switch line.Sign {
			case review.Plus:
				out.WriteString(strings.Replace(line.Text, "\n", end, 1))
			case review.Kept:
				out.WriteString(e.lines[next])
				next++
			case review.Minus:
				next++
			}
		}
	}
	out.WriteString(strings.Join(e.lines[next:], ""))
	// These encoders can spell every character.
	data, _ := e.encoding.NewEncoder().Bytes([]byte(out.String()))
	return content.File{Data: data, Mode: e.mode}
}
