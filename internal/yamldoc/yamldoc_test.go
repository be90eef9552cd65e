// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func parse(g Gomega, name, text string) *yamldoc.File {
	file, err := new(yamldoc.Parser).Parse(name, []byte(text))
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred(), text)
	return file
}

// rewrite returns text with its first document changed to hold the data of want.
func rewrite(g Gomega, name, text string, want *yaml.Node) string {
	file := parse(g, name, text)
	first := file.Documents[0]
	doc, err := file.Write(first, yamldoc.Restore(first.Node, want))
	g.Expect(err).NotTo(HaveOccurred())
	data, err := file.Assemble(append([]*yamldoc.Document{doc}, file.Documents[1:]...))
	g.Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func TestWriteEditsOnlyWhatChanged(t *testing.T) {
	for name, c := range map[string]struct{ text, data, want string }{
		"odd spacing and blank lines": {
			"# head\n\na:    1   # one\n\n\nb:   2    # two\n# foot\n", "a: 1\nb: 3",
			"# head\n\na:    1   # one\n\n\nb: 3    # two\n# foot\n"},
		"four-space indent": {
			"a:\n    b: 1\n    l:\n        - x\n", "a:\n b: 1\n l: [x]\n c:\n  d:\n  - z",
			"a:\n    b: 1\n    l:\n        - x\n    c:\n        d:\n            - z\n"},
		"byte-order mark and CRLF": {
			"\uFEFFa: 1 # c\r\nb: 2\r\n", "a: 2\nb: 2\nc: 3", "\uFEFFa: 2 # c\r\nb: 2\r\nc: 3\r\n",
		},
		"no final newline": {"a: 1", "a: 1\nb: 2", "a: 1\nb: 2"},
		"spellings of unchanged values": {
			"a: \"010\"\nb: 010\nc: ~\nd: 1.0\ne: yes\nf: 2020-01-01\ng: 'x'\n",
			`{a: '010', b: 8, c: null, d: 1, e: "yes", f: "2020-01-01", g: z}`,
			"a: \"010\"\nb: 010\nc: ~\nd: 1.0\ne: yes\nf: 2020-01-01\ng: 'z'\n"},
		"a list element is removed": {
			"l:\n# about a\n- name: a\n  v:  1\n# about b\n- name: b\n  v:  2\n", "l: [{name: b, v: 2}]",
			"l:\n# about b\n- name: b\n  v:  2\n"},
		"the field on the dash line is removed": {"l:\n  - a: 1\n    b:  2\n", "l: [{b: 2}]", "l:\n  - b:  2\n"},
		"nested lists":                          {"l:\n- - a\n  - b\n", "l: [[c, b]]", "l:\n- - c\n  - b\n"},
		"a commented-out element stays with its list": {
			"a:\n  - x\n  # - y\n", "a: [x]\nb: 1", "a:\n  - x\n  # - y\nb: 1\n"},
		"a script that ends in a comment": {"s: |\n  x\n  # y\nb: 1\n", "s: z\nb: 1", "s: z\nb: 1\n"},
		"a folded scalar beside a change": {
			"s: >\n  one\n  two\nb: 1\n", "s: \"one two\\n\"\nb: 2", "s: >\n  one\n  two\nb: 2\n",
		},
		"flow style": {
			"m: {a: 1} # c\nn: [ 1,2 ]\n", "m:\n a: 1\n b:\nn: [1, 2]", "m: {a: 1, b: null} # c\nn: [ 1,2 ]\n",
		},
		"a whole document in flow style": {"# c\n\n{a: 1}\n", "a: 2", "# c\n\n{a: 2}\n"},
		"an empty mapping is filled":     {"m: {} # c\n", "m:\n a: 1", "m: # c\n  a: 1\n"},
		"an alias follows its anchor":    {"a: &x\n  k: 1\nb: *x\n", "a: {k: 2}\nb: {k: 2}", "a: &x\n  k: 2\nb: *x\n"},
		"an alias parts from its anchor": {
			"a: &x\n  k: 1\nb: *x\nc:  1\n", "a: {k: 2}\nb: {k: 1}\nc: 1", "a: &x\n  k: 2\nb:\n  k: 1\nc:  1\n",
		},
		"an anchor is removed": {"a: &x 1\nb: *x\nc:  1\n", "b: 1\nc: 1", "b: 1\nc:  1\n"},
		"a merged field is overridden": {
			"a: &x {k: 1, l: 1}\nb:\n  <<: *x\n  m: 1\n", "a: {k: 1, l: 1}\nb: {k: 1, l: 2, m: 1}",
			"a: &x {k: 1, l: 1}\nb:\n  <<: *x\n  l: 2\n  m: 1\n"},
		"a merged field is removed": {
			"a: &x {k: 1, l: 1}\nb:\n  <<: *x\n", "a: {k: 1, l: 1}\nb: {k: 1}", "a: &x {k: 1, l: 1}\nb:\n  k: 1\n",
		},
		"other documents and their markers": {
			"%YAML 1.2\n---\n# only a comment\n--- # first\na: 1\n...\n---\nb:   1\n---\n", "a: 2",
			"%YAML 1.2\n---\n# only a comment\n--- # first\na: 2\n...\n---\nb:   1\n---\n"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(rewrite(g, "f.yaml", c.text, parse(g, "data.yaml", c.data).Documents[0].Node)).To(Equal(c.want))
		})
	}
}

func TestJSONStaysJSON(t *testing.T) {
	g := NewWithT(t)
	text := "{\n\t\"z\": \"\\ud83d\\ude00 \\/ <\",\n\t\"n\": 1.50,\n\t\"a\": [true, null]\n}\n"
	want := yamldoc.Set(parse(g, "f.json", text).Documents[0].Node, yamldoc.String("010"), "m", "k")
	g.Expect(rewrite(g, "f.json", text, want)).To(Equal(
		"{\n\t\"z\": \"😀 / <\",\n\t\"n\": 1.50,\n\t\"a\": [\n\t\ttrue,\n\t\tnull\n\t],\n\t\"m\": {\n" +
			"\t\t\"k\": \"010\"\n\t}\n}\n"))
}

func TestParseNamesTheCause(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x]\n")
	for i := 1; i < 40; i++ {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for name, c := range map[string]struct{ file, text, want string }{
		"an error in a later document": {"f.yaml", "a: 1\n---\nb: 1\nc: d: e\n", "f.yaml: yaml: line 4:"},
		"a key with two values": {
			"f.yaml", "---\na: 1\na: 2\n", `f.yaml: line 3: key "a" already has another value on line 2`,
		},
		"a template":         {"f.yaml", "a: {{ .x }}\n", "line 1: a key must be a single value"},
		"an alias bomb":      {"f.yaml", bomb.String(), "aliases expand to more than"},
		"an alias to itself": {"f.yaml", "a: &a [*a]\n", "nested more than 200 levels"},
		"deep nesting": {
			"f.yaml", strings.Repeat("[", 300) + strings.Repeat("]", 300), "nested more than 200 levels",
		},
		"UTF-16":      {"f.yaml", "\xff\xfea\x00", "f.yaml: the file is not UTF-8"},
		"broken JSON": {"f.json", "{\n\"a\": 1,\n}", "f.json: line 3:"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := new(yamldoc.Parser).Parse(c.file, []byte(c.text))
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.want)))
		})
	}
}

var awkwardText = []string{"", "a", "010", "yes", "null", " x", "a: b", "# c", "- d", "x\n", "x\n# y", "x\n\n", "\n",
	"\tx\ny", "a\r\nb", "---", "x\n---\n", "<<", "é\u2028", "1:30"}

func drawNode(t *rapid.T, depth int) *yaml.Node {
	var n *yaml.Node
	switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
	case depth == 0 || kind == 0 && depth < 3:
		n = yamldoc.Map()
		for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "name", "y", "<<"}), 0, 4,
			rapid.ID).Draw(t, "keys") {
			n.Content = append(n.Content, yamldoc.String(key), drawNode(t, depth+1))
		}
	case kind == 1 && depth < 3:
		n = yamldoc.List()
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			n.Content = append(n.Content, drawNode(t, depth+1))
		}
	default:
		n = yamldoc.String(rapid.SampledFrom(awkwardText).Draw(t, "text"))
		n.LineComment = rapid.SampledFrom([]string{"", "", "# note"}).Draw(t, "comment")
		return n
	}
	if rapid.IntRange(0, 5).Draw(t, "flow") == 0 {
		n.Style = yaml.FlowStyle
	}
	return n
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		name := rapid.SampledFrom([]string{"f.yaml", "f.yaml", "f.json"}).Draw(t, "name")
		file := yamldoc.NewFile(name)
		doc, err := file.Write(nil, drawNode(t, 0))
		g.Expect(err).NotTo(HaveOccurred())
		before, err := file.Assemble([]*yamldoc.Document{doc})
		g.Expect(err).NotTo(HaveOccurred())

		want := drawNode(t, 0)
		after := rewrite(g, name, string(before), want)
		g.Expect(yamldoc.Equal(parse(g, name, after).Documents[0].Node, want)).To(BeTrue(), after)
		g.Expect(rewrite(g, name, after, want)).To(Equal(after))
	})
}
