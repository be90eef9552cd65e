// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/merge"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

// A filesCase has the files of a package whose pipeline sets a namespace, as they are before any render.
type filesCase struct {
	base, local, upstream, want Texts
	// conflicts are "file field".
	conflicts []string
}

func (c filesCase) run(t *testing.T) {
	g := NewWithT(t)
	blueprint := func(texts Texts) content.Files {
		files := Texts{"Kptfile": Mutating(SetNamespace), ".krmignore": "hidden/\n"}.Files()
		maps.Copy(files, texts.Files())
		return files
	}
	site := func(texts Texts) content.Files { return Rendered(g, Renderer, Cloned(g, blueprint(texts), false)) }
	expect := func(files content.Files, conflicts []merge.Conflict) {
		places := make([]string, 0, len(conflicts))
		for _, conflict := range conflicts {
			places = append(places, strings.TrimSpace(conflict.File+" "+conflict.Field))
		}
		g.ExpectWithOffset(1, places).To(HaveExactElements(c.conflicts))
		files, want := Rendered(g, Renderer, files), site(c.want)
		files["Kptfile"] = want["Kptfile"]
		ExpectSame(g, files, want)
	}
	expect(Upgraded(g, merge.Options{Base: blueprint(c.base), Local: site(c.local), Upstream: blueprint(c.upstream)}))
	files, conflicts, err := merge.Rebase(site(c.base), site(c.local), site(c.upstream))
	g.Expect(err).NotTo(HaveOccurred())
	expect(files, conflicts)
}

func TestResourcesThatMove(t *testing.T) {
	quota := func(ours, theirs int) string {
		return ConfigMap("quota", fmt.Sprint("ours: v", ours), fmt.Sprint("theirs: v", theirs))
	}
	other := ConfigMap("other")
	both := func(text string) Texts { return Texts{"all.yaml": other + "---\n" + text} }
	apart := func(name, text string) Texts { return Texts{"all.yaml": other, name: text} }
	for name, c := range map[string]filesCase{
		"upstream moves what was edited": {both(quota(1, 1)), both(quota(2, 1)),
			apart("quota.yaml", "# Licence.\n---\n"+quota(1, 2)), apart("quota.yaml", "# Licence.\n---\n"+quota(2, 2)),
			nil},
		"upstream edits what was moved": {both(quota(1, 1)), apart("a/q.yaml", quota(2, 1)), both(quota(1, 2)),
			apart("a/q.yaml", quota(2, 2)), nil},
		"upstream joins two files": {apart("q.yaml", quota(1, 1)), apart("q.yaml", quota(2, 1)), both(quota(1, 1)),
			both(quota(2, 1)), nil},
		"upstream renames a file": {Texts{"a.yaml": quota(1, 1)}, Texts{"a.yaml": quota(2, 1)},
			Texts{"b.yaml": quota(1, 1)}, Texts{"b.yaml": quota(2, 1)}, nil},
		"both make the same move": {both(quota(1, 1)), apart("q.yaml", quota(2, 1)), apart("q.yaml", quota(1, 2)),
			apart("q.yaml", quota(2, 2)), nil},
		"each moves it elsewhere": {both(quota(1, 1)), apart("a.yaml", quota(2, 1)), apart("b.yaml", quota(1, 2)),
			apart("b.yaml", quota(2, 2)), []string{"b.yaml (file)"}},
		"upstream moves what was deleted": {both(quota(1, 1)), Texts{"all.yaml": other}, apart("q.yaml", quota(1, 1)),
			Texts{"all.yaml": other}, nil},
		"upstream deletes what was moved": {both(quota(1, 1)), apart("q.yaml", quota(1, 1)), Texts{"all.yaml": other},
			Texts{"all.yaml": other}, nil},
		"both add it, in different files": {nil, Texts{"a.yaml": quota(1, 1)}, Texts{"b.yaml": quota(1, 1)},
			Texts{"b.yaml": quota(1, 1)}, nil},
		"upstream renames a hidden file": {Texts{"hidden/a.yaml": quota(1, 1)}, Texts{"hidden/a.yaml": quota(2, 1)},
			Texts{"hidden/b.yaml": quota(1, 2)}, Texts{"hidden/b.yaml": quota(2, 2)}, nil},
		"each adds an overlay": {nil, Texts{"hidden/a/p.yaml": quota(2, 1)}, Texts{"hidden/b/p.yaml": quota(1, 2)},
			Texts{"hidden/a/p.yaml": quota(2, 1), "hidden/b/p.yaml": quota(1, 2)}, nil},
	} {
		t.Run(name, c.run)
	}
}

func one(name, base, local, upstream, want string, conflicts ...string) filesCase {
	return filesCase{Texts{name: base}, Texts{name: local}, Texts{name: upstream}, Texts{name: want}, conflicts}
}

func TestTextMergesByLine(t *testing.T) {
	lines := func(letters string) string { return strings.Join(strings.Split(letters, ""), "\n") + "\n" }
	for name, form := range map[string]func(string) string{
		"LF":               func(text string) string { return text },
		"CRLF":             CRLF,
		"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"byte-order mark":  func(text string) string { return "\uFEFF" + text },
		"Latin-1":          func(text string) string { return strings.ReplaceAll(text, "e", "\xe9") },
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(CRLF(text))
			return encoded
		},
	} {
		for _, c := range [][]string{
			{"abcdefghi", "Abcdefghi", "abcdefghI", "AbcdefghI"},
			{"abcd", "aBcd", "abCd", "aBCd"},
			{"abcd", "abcdx", "bcd", "bcdx"},
			{"abcd", "Abcd", "abcdx", "Abcdx"},
			{"abcd", "axbcD", "axbcd", "axbcD"},
			{"abcde", "Abxde", "abydE", "AbydE", "a.txt (line 3)"},
			{"abc", "Abcx", "abcyz", "Abcyz", "a.txt (lines 4-5)"},
			{"abc", "aBc", "ac", "ac", "a.txt (line 2)"},
		} {
			in := func(i int) string { return form(lines(c[i])) }
			t.Run(name+" "+c[3], one("a.txt", in(0), in(1), in(2), in(3), append([]string(nil), c[4:]...)...).run)
		}
		if name != "Latin-1" {
			t.Run(name+" on one side",
				one("a.txt", lines("abc"), form(lines("Abc")), lines("abC"), form(lines("AbC"))).run)
			t.Run(name+" on the other",
				one("a.txt", lines("abc"), lines("Abc"), form(lines("abC")), form(lines("AbC"))).run)
		}
	}
}

func TestFilesThatAreNotRendered(t *testing.T) {
	kustomization := func(resources, image, literals string) string {
		return "resources:\n" + resources + "images:\n- {name: web, " + image + "}\n" +
			"configMapGenerator:\n- name: a\n  literals: [" + literals + "]\n"
	}
	patch := func(env string) string {
		return "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  containers:\n  - name: a\n    env:\n" + env
	}
	const json = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a","namespace":"prod"},"data":{%s}}`
	renamed := strings.Replace(json, `"name":"a"`, `"name":"b"`, 1)
	for name, c := range map[string]filesCase{
		"a kustomization": one("hidden/kustomization.yaml",
			kustomization("- a\n", "newTag: a", "A=1, B=1"), kustomization("- a\n- b\n", "newTag: b", "A=2, B=1"),
			kustomization("- a\n- c\n", "newTag: a, newName: c", "A=1, B=2"),
			kustomization("- a\n- c\n- b\n", "newTag: b, newName: c", "A=2, B=2")),
		"a patch": one("hidden/patch.yaml", patch("    - name: A\n"), patch("    - name: A\n    - name: B\n"),
			patch("    - name: A\n    - name: C\n"), patch("    - name: A\n    - name: C\n    - name: B\n")),
		"a template": one("hidden/t.yaml", "a: {{ .a }}\nb: 1\n", "a: {{ .A }}\nb: 1\n", "a: {{ .a }}\nb: 2\n",
			"a: {{ .A }}\nb: 2\n"),
		"settings that both add to": one("hidden/s.yaml", "a: 1\n", "a: 1\nb: 1\n", "a: 1\nc: 1\n",
			"a: 1\nc: 1\nb: 1\n"),
		"a key that both add, in different places": one("hidden/s.yaml", "a: 1\nb: 1\n", "k: 1\na: 1\nb: 1\n",
			"a: 1\nb: 1\nk: 2\n", "k: 2\na: 1\nb: 1\n", "hidden/s.yaml k"),
		"a renamed resource in JSON": one("a.json", fmt.Sprintf(json, `"a":"1"`), fmt.Sprintf(json, `"a":"2"`),
			fmt.Sprintf(renamed, `"a":"1"`), fmt.Sprintf(renamed, `"a":"2"`)),
		"a resource in JSON": one("a.json", fmt.Sprintf(json, `"a":"1","b":"1"`), fmt.Sprintf(json, `"a":"2","b":"1"`),
			fmt.Sprintf(json, `"a":"1","b":"2"`), fmt.Sprintf(json, `"a":"2","b":"2"`)),
	} {
		t.Run(name, c.run)
	}
}

func TestABlockStaysABlock(t *testing.T) {
	block := func(key, first, last string) string {
		return ConfigMap("a", "key: "+key, "text: |", "  "+first, "  trailing ", "  \U0001F680\t", "  "+last)
	}
	t.Run("beside another key",
		one("a.yaml", block("a", "x", "y"), block("b", "x", "y"), block("a", "x", "z"), block("b", "x", "z")).run)
	t.Run("where both change a line",
		one("a.yaml", block("a", "x", "y"), block("a", "w", "y"), block("a", "x", "z"), block("a", "w", "z")).run)
}
