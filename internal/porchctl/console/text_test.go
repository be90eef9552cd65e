// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/review"
)

func TestAnEditKeepsTheFilesForm(t *testing.T) {
	for name, c := range map[string]struct{ stored, typed, want string }{
		"LF":               {"a\nb\n", "a\nc\nb\n", "a\nc\nb\n"},
		"CRLF":             {"a\r\nb\r\n", "a\nc\nb\n", "a\r\nc\r\nb\r\n"},
		"mixed ends":       {"a\r\nb\nc\r\n", "a\nb\nc\nd\n", "a\r\nb\nc\r\nd\r\n"},
		"no final newline": {"a\r\nb", "a\nc", "a\r\nc"},
		"a first blank":    {"\na\n", "\nb\n", "\nb\n"},
		"a BOM":            {"\ufeffa\n", "é\n", "\ufeffé\n"},
		"UTF-16LE":         {"\xff\xfea\x00\r\x00\n\x00", "b\n", "\xff\xfeb\x00\r\x00\n\x00"},
		"UTF-16BE":         {"\xfe\xff\x00a", "é", "\xfe\xff\x00\xe9"},
		"an empty file":    {"", "a\n", "a\n"},
	} {
		t.Run(name, func(t *testing.T) {
			g, file := NewWithT(t), content.File{Data: []byte(c.stored), Mode: content.Executable}
			text, err := newEditable(file)
			g.Expect(err).NotTo(HaveOccurred())
			saved := text.with(c.typed)
			g.Expect(string(saved.Data)).To(Equal(c.want))
			g.Expect(saved.Mode).To(Equal(content.Executable))
		})
	}
}

func TestAFileThatABrowserWouldChangeIsNotEdited(t *testing.T) {
	for cause, files := range map[string][]content.File{
		"symbolic link":      {{Data: []byte("target"), Mode: content.Symlink}},
		"not text":           {{Data: []byte("caf\xe9\n")}, {Data: []byte("\xff\xfea\x00b")}},
		"control characters": {{Data: []byte("a\rb\r")}, {Data: []byte("a\x00")}, {Data: []byte("a\u0085")}},
		"larger than":        {{Data: make([]byte, maxEditable+1)}},
	} {
		for _, file := range files {
			NewWithT(t).Expect(newEditable(file)).Error().To(MatchError(ContainSubstring(cause)))
		}
	}
}

func TestTheEditorGetsBidiCharactersAsTheyAre(t *testing.T) {
	const stored = "a\u202e</textarea>&amp;\n"
	g := NewWithT(t)
	text, err := newEditable(content.File{Data: []byte(stored)})
	g.Expect(err).NotTo(HaveOccurred())
	sent := content.Visible(string(text.markup()))
	g.Expect(sent).NotTo(ContainSubstring("<"))
	g.Expect(html.UnescapeString(sent)).To(Equal(stored))
}

var ownTags = regexp.MustCompile(`</?(span|mark)( class="\w?")?>`)

func TestEachSideOfADiffSpellsItsOwnFile(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	pieces := []string{"key: ", "é", "è", "世", "<b>", "&amp;", `"`, " # ", "- ", "|", "1", "\n", "\n", "\r\n"}
	text := func() (made string) {
		for range random.IntN(40) {
			made += pieces[random.IntN(len(pieces))]
		}
		return made
	}
	for range 200 {
		versions := [2]string{text(), text()}
		p := newPainter()
		p.open("a.yaml")
		for _, r := range p.rows(sideBySide(review.Lines(versions[0], versions[1]))) {
			for side, c := range []cell{r.Left, r.Right} {
				if c.Number == 0 {
					continue
				}
				escaped := ownTags.ReplaceAllString(content.Visible(string(c.Code)), "")
				g.Expect(escaped).NotTo(ContainSubstring("<"))
				want := strings.TrimSuffix(strings.Split(versions[side], "\n")[c.Number-1], "\r")
				g.Expect(html.UnescapeString(escaped)).To(Equal(want))
			}
		}
	}
}

func TestAReadmeIsLaidOutAndFetchesNothing(t *testing.T) {
	const web = `<a rel="noreferrer" target="_blank" href="https://example.test/`
	for source, want := range map[string]string{
		"<div onclick=x>\nhi\n</div>":                             "<pre>&lt;div onclick=x&gt;\nhi\n&lt;/div&gt;</pre>",
		"a <img src=x> b":                                         "<p>a &lt;img src=x&gt; b</p>",
		"![logo](https://example.test/a.png)":                     "<p>" + web + `a.png">Image: logo</a></p>`,
		"[![CI](https://example.test/a)](https://example.test/b)": "<p>" + web + `b">CI</a></p>`,
		"[a](JavaScript:x) [b](//example.test) [c](data:,x)":      "<p><a>a</a> <a>b</a> <a>c</a></p>",
		"<javascript:x>":                                          "<p><a>javascript:x</a></p>",
		"[a](../../decide)":                                       `<p><a href="/r/files?path=decide">a</a></p>`,
	} {
		got, err := readme(source, "/r")
		g := NewWithT(t)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(strings.TrimSpace(string(got))).To(Equal(want))
	}
}
