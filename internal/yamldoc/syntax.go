// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxSearched bounds the documents that are read several times to find a mistake.
	maxSearched = 1 << 20
	maxQuoted   = 80
)

var decoderMessage = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

// syntaxError says why a document does not decode, and on which line.
func (d *Document) syntaxError(quote bool) error {
	// Reading it at its place in the file makes the line numbers those of the file.
	source := d.Source()
	_, err := d.file.decode(source)
	number, problem := complaint(err)
	if problem == "" {
		return err
	}
	lines := slices.Collect(strings.Lines(source))
	at := min(max(number, d.Line), len(lines)) - 1
	// The decoder names no line, or that of the block around the mistake. The mistake itself is on the first line at
	// which the text so far gets the same complaint.
	for last := len(lines) - 1; at < last && len(source) <= maxSearched; {
		middle := (at + last) / 2
		_, err := d.file.decode(strings.Join(lines[:middle+1], ""))
		if _, same := complaint(err); same == problem {
			last = middle
		} else {
			at = middle + 1
		}
	}
	line := strings.TrimRight(lines[at], crlf)
	if indentation := strings.TrimSuffix(line, strings.TrimLeft(line, " \t")); strings.Contains(indentation, "\t") {
		problem = "a tab in the indentation; indent with spaces"
	}
	if !quote {
		return fmt.Errorf("yaml: line %d: %s", at+1, problem)
	}
	return fmt.Errorf("yaml: line %d: %s: %.*q", at+1, problem, maxQuoted, line)
}

// CheckSyntax says on which line a YAML text is broken, if it is. It quotes nothing, so the text may hold passwords.
func CheckSyntax(data []byte) error {
	f := NewFile("")
	f.split(string(data))
	for _, doc := range f.parts {
		if _, err := f.decode(doc.text); err != nil && hasContent(doc.text) {
			return doc.syntaxError(false)
		}
	}
	return nil
}

// complaint returns the parts of an error of the decoder, or nothing for any other.
func complaint(err error) (line int, problem string) {
	parts := decoderMessage.FindStringSubmatch(fmt.Sprint(err))
	if parts == nil {
		return 0, ""
	}
	line, _ = strconv.Atoi(parts[1])
	return line, parts[2]
}
