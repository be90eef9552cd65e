// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package content

import "strings"

// Ellipsis stands for what was cut from a text.
const Ellipsis = "..."

// Clip cuts text to at most limit bytes of valid UTF-8.
func Clip(text string, limit int) string {
	if text = strings.ToValidUTF8(text, "?"); len(text) <= limit {
		return text
	}
	if limit < len(Ellipsis) {
		return ""
	}
	return strings.ToValidUTF8(text[:limit-len(Ellipsis)], "") + Ellipsis
}

// ClipMiddle is Clip for a log, whose last words tend to be the cause.
func ClipMiddle(text string, limit int) string {
	if text = strings.ToValidUTF8(text, "?"); len(text) <= limit {
		return text
	}
	return Clip(text, limit/2) + strings.ToValidUTF8(text[len(text)-limit/2:], "")
}
