// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package content

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns what an editor saved as UTF-8: it follows and drops a byte-order mark.
// Call it once, where a user's text comes in.
func Decode(data []byte) []byte {
	// These decoders replace what they cannot read, and do not fail.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return decoded
}

var plainLineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text is Decode for formats whose readers know only LF as the end of a line, such as PEM and known_hosts.
// It is for files that are only read, since it does not keep their form.
func Text(data []byte) string { return plainLineEnds.Replace(string(Decode(data))) }
