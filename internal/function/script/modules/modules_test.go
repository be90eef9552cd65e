// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package modules

import (
	"maps"
	"testing"

	. "github.com/onsi/gomega"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

func evaluate(g Gomega, expression string) (starlark.Value, error) {
	globals := starlark.StringDict{}
	for file := range available {
		symbols, err := Load(nil, file)
		g.Expect(err).NotTo(HaveOccurred())
		maps.Copy(globals, symbols)
	}
	return starlark.EvalOptions(&syntax.FileOptions{}, &starlark.Thread{}, "test", expression, globals)
}

func TestFunctions(t *testing.T) {
	const pod = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}}`
	for expression, want := range map[string]string{
		`krmfn.match_gvk(` + pod + `, "v1", "Pod")`:       `True`,
		`krmfn.match_gvk(` + pod + `, "v2", "Pod")`:       `False`,
		`krmfn.match_name(` + pod + `, "p")`:              `True`,
		`krmfn.match_namespace(` + pod + `, "n")`:         `False`,
		`krmfn.match_name({}, "p")`:                       `False`,
		`base64.encode("a?>>")`:                           `"YT8+Pg=="`,
		`base64.encode("a?>>", encoding="url_raw")`:       `"YT8-Pg"`,
		`base64.decode("aGk=")`:                           `"hi"`,
		`csv.read_all('h;i\n"a;b";c', comma=";", skip=1)`: `[["a;b", "c"]]`,
		`csv.read_all("#x\na\nb", comment="#", limit=1)`:  `[["a"]]`,
		`csv.write_all([["a,b", 1]])`:                     `"\"a,b\",1\n"`,
		`json.decode(json.encode({"a": [1, None]}))`:      `{"a": [1, None]}`,
		`json.indent("[1]", indent=" ")`:                  `"[\n 1\n]"`,
		`yaml.dumps({"b": [1, "no"], "a": 1.5})`:          `"a: 1.5\nb:\n- 1\n- \"no\"\n"`,
		`yaml.loads("b: &x [1, yes, ~]\na: *x")`:          `{"a": [1, True, None], "b": [1, True, None]}`,
		`yaml.loads("2026-01-02")`:                        `"2026-01-02"`,
		`hash.md5("a")`:                                   `"0cc175b9c0f1b6a831c399e269772661"`,
		`hash.sha1("a")[:8]`:                              `"86f7e437"`,
		`hash.sha256("a")[:8]`:                            `"ca978112"`,
		`math.ceil(1.2)`:                                  `2`,
		`time.parse_duration("90m").hours`:                `1.5`,
		`re.search("b+", "abbc")`:                         `[1, 3]`,
		`re.search("x", "a")`:                             `None`,
		`re.match("(a)(.)", "abac")`:                      `[("ab", "a", "b"), ("ac", "a", "c")]`,
		`re.match("x", "a")`:                              `[]`,
		`re.findall("a.", "abac")`:                        `("ab", "ac")`,
		`re.split(",", "a,b,c")`:                          `("a", "b", "c")`,
		`re.sub("(a)", "${1}x", "aba")`:                   `"axbax"`,
		`re.compile("a").sub("x", "aba", count=1)`:        `"xba"`,
	} {
		t.Run(expression, func(t *testing.T) {
			g := NewWithT(t)
			got, err := evaluate(g, expression)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(got.String()).To(Equal(want))
		})
	}
}

func TestBadArguments(t *testing.T) {
	for expression, want := range map[string]string{
		`base64.decode("!")`:            "illegal base64",
		`base64.encode("a", "hex")`:     `not "hex"`,
		`csv.read_all("a", comma="ab")`: "one character",
		`csv.write_all([1])`:            "a row must be a list",
		`yaml.loads("[")`:               "line 1",
		`yaml.dumps(len)`:               "cannot hold",
		`yaml.dumps({(1,): 1})`:         "key of type tuple",
		`re.compile("(")`:               "missing closing",
		`re.search("a", "a", flags=2)`:  "(?i)",
		`krmfn.match_name("a", "a")`:    "want dict",
	} {
		t.Run(expression, func(t *testing.T) {
			g := NewWithT(t)
			_, err := evaluate(g, expression)
			g.Expect(err).To(MatchError(ContainSubstring(want)))
		})
	}
}
