// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/content"
)

const (
	// A shorter value is hidden only in its Secret. Elsewhere the same text is likely to be a word of its own.
	minEchoedValue = 8
	// A line of a longer value is looked for by itself, since a key is indented differently in each file.
	minEchoedLine = 32
)

// mayHoldSecret saves parsing the other files.
var mayHoldSecret = regexp.MustCompile(`(?i)secret|stringData|` + regexp.QuoteMeta(recordingPrefix))

// secrets knows the secret values of the packages in one diff.
type secrets struct {
	// numbers tell values apart. A digest would too, but it lets a reader test guesses.
	numbers map[string]int
	// echoes are the texts that give a value away wherever they stand.
	echoes map[string]bool
	// names are those of resources, which a reader needs even if a Secret repeats one as its user or database.
	names    map[string]bool
	replacer *strings.Replacer
}

func findSecrets(packages ...content.Files) *secrets {
	s := &secrets{numbers: map[string]int{}, echoes: map[string]bool{}, names: map[string]bool{}}
	for _, files := range packages {
		for _, name := range files.Paths() {
			s.hideInPlace(name, content.Text(files[name].Data))
		}
	}
	maps.DeleteFunc(s.echoes, func(text string, _ bool) bool {
		for name := range s.names {
			if strings.Contains(name, text) {
				return true
			}
		}
		return false
	})
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) }
	pairs := make([]string, 0, 2*len(s.echoes))
	for _, text := range slices.SortedFunc(maps.Keys(s.echoes), longestFirst) {
		pairs = append(pairs, text, s.placeholder(text))
	}
	s.replacer = strings.NewReplacer(pairs...)
	return s
}

// hide returns a text file as a reader may see it.
func (s *secrets) hide(name string, data []byte) []byte {
	return []byte(s.replacer.Replace(s.hideInPlace(name, string(data))))
}

// placeholder stands for text, and for no other.
func (s *secrets) placeholder(text string) string {
	if _, known := s.numbers[text]; !known {
		s.numbers[text] = len(s.numbers) + 1
	}
	return fmt.Sprintf("(hidden %d)", s.numbers[text])
}

// value is placeholder for a secret value, which is then also hidden where a values file or a setter repeats it.
func (s *secrets) value(text string) string {
	forms := []string{text, base64.StdEncoding.EncodeToString([]byte(text))}
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && !isBinary(decoded) {
		forms = append(forms, string(decoded))
	}
	for _, form := range forms {
		if form = strings.TrimSpace(form); len(form) >= minEchoedValue && !strings.Contains(form, "\n") {
			s.echoes[form] = true
		}
		for line := range strings.Lines(form) {
			if line = strings.TrimSpace(line); len(line) >= minEchoedLine && !strings.Contains(line, " ") {
				s.echoes[line] = true
			}
		}
	}
	return s.placeholder(text)
}
