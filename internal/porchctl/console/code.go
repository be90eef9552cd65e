// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"fmt"
	"html/template"
	"path"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"github.com/porch-operator/porch/internal/content/krm"
)

const (
	// A longer line is not coloured, and one past maxLine is cut.
	maxColoured = 400
	maxLine     = 10_000
	// After colourTime, the rest of a page is plain.
	colourTime = time.Second
)

// painter colours the lines of one page. Each line goes by itself, since a diff has only parts of a file.
type painter struct {
	until time.Time
	lexer chroma.Lexer
}

func newPainter() *painter { return &painter{until: time.Now().Add(colourTime)} }

func (p *painter) open(name string) {
	if krm.IsKptfile(name) || krm.IsYAML(name) {
		p.lexer = lexers.Get("yaml")
	} else if time.Now().Before(p.until) {
		p.lexer = lexers.Match(path.Base(name))
	}
}

// tokens always add up to the text.
func (p *painter) tokens(text string) []chroma.Token {
	plain := []chroma.Token{{Type: chroma.Text, Value: text}}
	if p.lexer == nil || len(text) > maxColoured || time.Now().After(p.until) {
		return plain
	}
	tokens, err := chroma.Tokenise(chroma.Coalesce(p.lexer), nil, text+"\n")
	if err != nil || len(tokens) == 0 || chroma.Stringify(tokens...) != text+"\n" {
		return plain
	}
	last := &tokens[len(tokens)-1]
	last.Value = strings.TrimSuffix(last.Value, "\n")
	return tokens
}

func classOf(kind chroma.TokenType) string {
	switch {
	case kind.InCategory(chroma.Comment):
		return "c"
	case kind == chroma.NameTag, kind == chroma.NameAttribute, kind == chroma.GenericHeading:
		return "k"
	case kind.InSubCategory(chroma.LiteralNumber), kind.InCategory(chroma.Keyword):
		return "n"
	case kind.InCategory(chroma.Literal):
		return "s"
	}
	return ""
}

// span is a range of bytes in a line.
type span struct{ from, to int }

// paint returns a line without its end as markup, with one part marked. All of the line's own text is escaped.
func (p *painter) paint(text string, marked span) template.HTML {
	rest := ""
	if len(text) > maxLine {
		cut := runeStart(text, maxLine)
		text, rest = text[:cut], text[cut:]
	}
	var out strings.Builder
	piece := func(tag, class string, from, to int) {
		switch {
		case from >= to:
		case class == "" && tag != "mark":
			out.WriteString(template.HTMLEscapeString(text[from:to]))
		default:
			fmt.Fprintf(&out, `<%s class="%s">%s</%[1]s>`, tag, class, template.HTMLEscapeString(text[from:to]))
		}
	}
	at := 0
	for _, token := range p.tokens(text) {
		class, end := classOf(token.Type), at+len(token.Value)
		piece("span", class, at, min(end, marked.from))
		piece("mark", class, max(at, marked.from), min(end, marked.to))
		piece("span", class, max(at, marked.to), end)
		at = end
	}
	if rest != "" {
		fmt.Fprintf(&out, `<em class="cut">%d more characters, which the raw file has</em>`,
			utf8.RuneCountInString(rest))
	}
	return template.HTML(out.String())
}

func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// differing returns what lies between the common start and the common end of two lines.
func differing(a, b string) (inA, inB span) {
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	start = runeStart(a, start)
	for end < min(len(a), len(b))-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	for end > 0 && !utf8.RuneStart(a[len(a)-end]) {
		end--
	}
	return span{start, len(a) - end}, span{start, len(b) - end}
}

// cutEnd splits a line from its end.
func cutEnd(line string) (text, end string) {
	text, ended := strings.CutSuffix(line, "\n")
	if ended {
		text = strings.TrimSuffix(text, "\r")
	}
	return text, line[len(text):]
}
