// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package content

import (
	"fmt"
	"strings"
	"unicode"
)

// Visible spells out the characters with which a package's author could redraw or reorder a reviewer's screen.
func Visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
