// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/ascii85"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/porch-operator/porch/internal/content"
)

const (
	missing = "/dev/null"
	// base85 is git's alphabet, and bytesPerLine the most that a line of a binary patch holds.
	base85       = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	bytesPerLine = 52
)

var gitModes = map[content.Mode]string{
	content.Regular: "100644", content.Executable: "100755", content.Symlink: "120000",
}

// Patch returns the change as git apply takes it. A file that is Withheld only says that it differs, which git
// refuses, so that no placeholder is ever written into one.
func (c Change) Patch(style Style) string {
	p := &page{Style: style}
	for _, file := range c.byPath() {
		if file.replaced() {
			p.patch(File{Path: file.Path, before: file.before, withheld: file.withheld})
			file = File{Path: file.Path, after: file.after, withheld: file.withheld}
		}
		p.patch(file)
	}
	return p.String()
}

// replaced reports whether git takes it for two files, as it does a symlink and what that replaces.
func (f File) replaced() bool {
	return f.Action == Changed && (f.before.Mode == content.Symlink) != (f.after.Mode == content.Symlink)
}

// exact writes a line of a patch, which only a terminal must not get as it is.
func (p *page) exact(shade color, text string) {
	if p.Color || p.Terminal {
		text = content.Visible(text)
	}
	p.WriteString(p.paint(shade, text) + "\n")
}

func (p *page) patch(file File) {
	from, to := quote("a/"+file.Path), quote("b/"+file.Path)
	p.exact(bold, "diff --git "+from+" "+to)
	var before, after []byte
	switch {
	case file.before == nil:
		from, after = missing, file.after.Data
		p.exact(bold, "new file mode "+gitModes[file.after.Mode])
	case file.after == nil:
		to, before = missing, file.before.Data
		p.exact(bold, "deleted file mode "+gitModes[file.before.Mode])
	default:
		if before, after = file.before.Data, file.after.Data; file.before.Mode != file.after.Mode {
			p.exact(bold, "old mode "+gitModes[file.before.Mode])
			p.exact(bold, "new mode "+gitModes[file.after.Mode])
		}
	}
	switch {
	case bytes.Equal(before, after):
	case file.withheld:
		p.exact(bold, fmt.Sprintf("Files %s and %s differ", from, to))
	case isBinary(before) || isBinary(after):
		p.exact(bold, "index "+blobID(file.before)+".."+blobID(file.after))
		p.binary(after)
	default:
		p.exact(bold, "--- "+endName(from))
		p.exact(bold, "+++ "+endName(to))
		if file.Hunks == nil {
			file.Hunks = Lines(string(before), string(after))
		}
		for _, hunk := range file.Hunks {
			p.exact(cyan, hunk.header())
			for _, line := range hunk.Lines {
				text, ended := strings.CutSuffix(line.Text, "\n")
				if p.exact(signColors[line.Sign], string(line.Sign)+text); !ended {
					p.exact("", `\ No newline at end of file`)
				}
			}
		}
	}
}

func (h Hunk) header() string {
	added, removed := countLines([]Hunk{h})
	span := func(above, lines int) string { return fmt.Sprintf("%d,%d", above+min(lines, 1), lines) }
	return "@@ -" + span(h.Before, len(h.Lines)-added) + " +" + span(h.After, len(h.Lines)-removed) + " @@"
}

func endName(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

// quote keeps a file's name from passing for lines of the diff, with the escapes that git reads.
func quote(name string) string {
	if strconv.Quote(name) == `"`+name+`"` {
		return name
	}
	var out strings.Builder
	for _, char := range []byte(name) {
		if char < ' ' || char > '~' || char == '"' || char == '\\' {
			fmt.Fprintf(&out, `\%03o`, char)
		} else {
			out.WriteByte(char)
		}
	}
	return `"` + out.String() + `"`
}

func blobID(file *content.File) string {
	var id [sha1.Size]byte
	if file != nil {
		id = sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(file.Data)), file.Data...))
	}
	return fmt.Sprintf("%x", id)
}

func (p *page) binary(data []byte) {
	var packed bytes.Buffer
	writer := zlib.NewWriter(&packed)
	// A buffer takes every write.
	_, _ = writer.Write(data)
	_ = writer.Close()
	_, _ = fmt.Fprintf(p, "GIT binary patch\nliteral %d\n", len(data))
	for line := range slices.Chunk(packed.Bytes(), bytesPerLine) {
		// A letter gives the length.
		p.WriteByte(base85[9+len(line)])
		for part := range slices.Chunk(line, 4) {
			var group [4]byte
			digits := []byte("!!!!!")
			if copy(group[:], part); group != [4]byte{} {
				ascii85.Encode(digits, group[:])
			}
			for _, digit := range digits {
				p.WriteByte(base85[digit-'!'])
			}
		}
		p.WriteByte('\n')
	}
	p.WriteByte('\n')
}
