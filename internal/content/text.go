// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package content

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var plainLineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text reads what an editor saved: it follows and drops a byte-order mark, and ends each line in LF.
// It is for files that are only read, since it does not keep their form.
func Text(data []byte) string {
	// These decoders replace what they cannot read, and do not fail.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return plainLineEnds.Replace(string(decoded))
}
