// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package guides_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

var (
	// fence also takes in the comment on the line above a block.
	fence = regexp.MustCompile("(?ms)^(?: *<!-- ([^\n]*) -->\n)? *```(\\w*)\n(.*?)^ *```$")

	dataLanguages = []string{"text", "yaml", "json", "dockerfile", "diff"}
)

// step is a shell block that a reader would paste.
type step struct {
	line     int
	commands string
	// output is the text block directly below, if there is one.
	output string
	// needs names a program that not every machine has.
	needs string
}

// parseGuide returns the steps that are not marked "not run".
func parseGuide(page string) ([]step, error) {
	var steps []step
	lastStepEnd := -1
	for _, at := range fence.FindAllStringSubmatchIndex(page, -1) {
		marker, language, body := page[max(at[2], 0):max(at[3], 0)], page[at[4]:at[5]], page[at[6]:at[7]]
		line := 1 + strings.Count(page[:at[4]], "\n")
		kind, detail, _ := strings.Cut(marker, ": ")
		switch {
		case language == "text" && lastStepEnd >= 0 && strings.TrimSpace(page[lastStepEnd:at[0]]) == "":
			steps[len(steps)-1].output = body
		case slices.Contains(dataLanguages, language):
		case language != "sh":
			return nil, fmt.Errorf("line %d: a block must be sh or one of %v", line, dataLanguages)
		case kind == "not run" && detail != "":
		case marker == "", kind == "needs" && detail != "":
			steps, lastStepEnd = append(steps, step{line: line, commands: body, needs: detail}), at[1]
		default:
			return nil, fmt.Errorf(`line %d: a marker must be "not run: REASON" or "needs: PROGRAM"`, line)
		}
	}
	return steps, nil
}

func TestParseGuide(t *testing.T) {
	g := NewWithT(t)
	parse := func(page string) ([]step, error) { return parseGuide(strings.ReplaceAll(page, "~", "```")) }

	g.Expect(parse(`# Title
~sh
one
~

~text
1
~
<!-- not run: needs a cluster -->
~sh
two
~

~text
2
~
<!-- needs: helm -->
~sh
three
~
This is no output:
~text
3
~
`)).To(Equal([]step{{line: 2, commands: "one\n", output: "1\n"}, {line: 18, commands: "three\n", needs: "helm"}}))

	g.Expect(parse("<!-- not run -->\n~sh\nx\n~\n")).Error().To(MatchError(ContainSubstring("line 2: a marker")))
	g.Expect(parse("~bash\nx\n~\n")).Error().To(MatchError(ContainSubstring("line 1: a block must be sh")))
}
