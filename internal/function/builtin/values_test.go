// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/function"
)

func TestSetImage(t *testing.T) {
	pod := func(image string) []string {
		return docs(doc("v1/Pod", "p", "spec: {containers: [{image: '"+image+"'}, {image: host:5000/app2}]}"))
	}
	workload := func(image string) []string {
		return docs(doc(typeDeployment, "d", "spec: {template: {spec: {initContainers: [{image: "+image+"}]}}}"))
	}
	const old = "host:5000/app:1@sha256:00"
	runCases(t, "set-image", map[string]testCase{
		"a new name keeps the tag and digest": {
			config: configMap("name: host:5000/app, newName: b"), items: pod(old), want: pod("b:1@sha256:00"),
			result: "summary: updated a total of 1 image(s)",
		},
		"a new tag drops the digest": {
			config: configMap("name: host:5000/app, newTag: 1.10"), items: pod(old), want: pod("host:5000/app:1.10"),
		},
		"a digest beats a tag": {
			config: configMap("name: a, newTag: 2, digest: sha256:11"), items: pod("a:1"), want: pod("a@sha256:11"),
		},
		"init containers": {
			config: configMap("name: a, newName: b"), items: workload("a"), want: workload("b"),
		},
		"more fields": {
			config: typed("SetImage", "image: {name: a, newName: b}",
				"additionalImageFields: [{path: 'spec/images[]'}, {path: spec/absent, create: true}]"),
			items: widget("images: [a, c]"), want: widget("images: [b, c]"),
		},
		"no name":           {config: configMap("newName: b"), failure: "name of the image"},
		"nothing to change": {config: configMap("name: a"), failure: "at least one of"},
		"no config":         {failure: "no config"},
	})
}

func TestApplySetters(t *testing.T) {
	runCases(t, "apply-setters", map[string]testCase{
		"the type is inferred, unless the value has quotes": {
			config: configMap("n: '3'"), result: `set field value to "3"`,
			items: widget("a: x # kpt-set: ${n}", "b: 'x' # kpt-set: ${n}", "c:", "- x # kpt-set: ${n}",
				"d: # kpt-set: ${n}"),
			want: widget("a: 3 # kpt-set: ${n}", "b: '3' # kpt-set: ${n}", "c:", "- 3 # kpt-set: ${n}",
				"d: 3 # kpt-set: ${n}"),
		},
		"a label stays a string": {
			config: configMap("n: 'true'"), items: widget("metadata:", "  labels:", "    a: x # kpt-set: ${n}"),
			want: widget("metadata:", "  labels:", `    a: "true" # kpt-set: ${n}`),
		},
		"other setters keep their part": {
			config: configMap("tag: '${image}'"), items: widget("a: r.io/app:1 # kpt-set: r.io/${image}:${tag}"),
			want: widget("a: r.io/app:${image} # kpt-set: r.io/${image}:${tag}"),
		},
		"a value cannot forge structure": {
			config: configMap("n: 'a: b', e: ''"), items: widget("a: x # kpt-set: ${n}", "b: x # kpt-set: ${e}"),
			want: widget("a: 'a: b' # kpt-set: ${n}", `b: "" # kpt-set: ${e}`),
		},
		"lists": {
			config: configMap(`l: "- p\n- q", e: ''`),
			items:  widget("a: # kpt-set: ${l}", "- x", "b: [x] # kpt-set: ${l}", "c: # kpt-set: ${e}", "- x"),
			want:   widget("a: # kpt-set: ${l}", "- p", "- q", "b: [p, q] # kpt-set: ${l}", "c: [] # kpt-set: ${e}"),
		},
		"a list's value is not searched for setters": {
			config: configMap(`l: "- [] # kpt-set: ${l}"`), items: widget("a: # kpt-set: ${l}", "- x"),
			want: widget("a: # kpt-set: ${l}", "- [] # kpt-set: ${l}"),
		},
		"no setter matches": {
			config: configMap("m: 1"), items: widget("a: x # kpt-set: ${n}"), result: "no matches for input setter(s)",
		},
		"no config": {items: widget("a: x # kpt-set: ${n}"), result: "no matches"},
		"a part that cannot be recovered": {
			config: configMap("n: 1"), items: widget("a: x # kpt-set: ${m}-${n}"),
			failure: "spec.a: values for setters [${m}] must be provided",
		},
		"a scalar for a list": {
			config: configMap("l: x"), items: widget("a: [] # kpt-set: ${l}"), failure: "must be a YAML list",
		},
		"anchors in a list": {
			config: configMap("l: '&a [*a]'"), items: widget("a: [] # kpt-set: ${l}"), failure: "anchors",
		},
		"a pattern for a list": {
			config: configMap("l: '[]'"), items: widget("a: [] # kpt-set: x${l}"), failure: "a single ${name}",
		},
		"another kind": {config: typed("ApplySetters"), failure: "must be of kind ConfigMap"},
	})
}

func TestSearchReplace(t *testing.T) {
	inFile := func(path, value string) string {
		return doc(typeWidget, "w, annotations: {internal.config.kubernetes.io/path: "+path+
			", internal.config.kubernetes.io/index: '0'}",
			"a: "+value)
	}
	nested := func(a, b, c string) []string { return widget("l: [{v: "+a+"}, {v: "+b+"}]", "v: "+c) }
	byPath := func(path string, want []string) testCase {
		return testCase{
			config: configMap("by-path: '" + path + "', put-value: z"), items: nested("x", "x", "x"), want: want,
		}
	}
	runCases(t, "search-replace", map[string]testCase{
		"any depth":   byPath("**.v", nested("z", "z", "z")),
		"one level":   byPath("spec.*.v", nested("z", "z", "x")),
		"an index":    byPath("spec.l[1].v", nested("x", "z", "x")),
		"every index": byPath("*.*[*].v", nested("z", "z", "x")),
		"matchers combine": {
			config: configMap("by-path: 'spec.l[*].v', by-value: x, put-value: '4'"),
			result: `Mutated field value to "4"`,
			items:  nested("x", "o", "x"), want: nested("4", "o", "x"),
		},
		"captures in a value and a setter comment": {
			config: configMap(
				"by-value-regex: 'app-(.*)', put-value: 'web-${1}', put-comment: 'kpt-set: ${name}-${1}'"),
			items: widget("a: app-db"), want: widget("a: web-db # kpt-set: ${name}-db"),
		},
		"a plain path is created, but not as a new section of the Kptfile": {
			config: configMap("by-path: spec.b.c, put-value: '1'"),
			items:  append(widget("b:"), doc(typeKptfile, "p")), want: append(widget("b: {c: 1}"),
				doc(typeKptfile, "p")),
		},
		"a key with dots, in a map of strings": {
			config: configMap("by-path: metadata.labels.a.io/b, put-value: '1'"),
			items:  docs(doc(typeWidget, "w, labels: {a.io/b: x}")),
			want:   docs(doc(typeWidget, `w, labels: {a.io/b: "1"}`)),
		},
		"files by glob, and never the renderer's annotations": {
			config: configMap("by-file-path: '**/a.yaml', by-value: '0', put-value: '7'"),
			items:  docs(inFile("x/y/a.yaml", "0"), inFile("b.yaml", "0")), want: docs(inFile("x/y/a.yaml", "7"),
				inFile("b.yaml", "0")),
		},
		"a search alone": {
			config: configMap("by-value: x"), items: widget("a: x"), result: `Matched field value "x"`,
		},
		"no match": {
			config: configMap("by-value: z, put-value: q"), items: widget("a: x"), result: "no matches",
		},
		"an unknown key":      {config: configMap("by-name: x"), failure: `unknown key "by-name"`},
		"two value matchers":  {config: configMap("by-value: x, by-value-regex: x"), failure: "only one of"},
		"a bad expression":    {config: configMap("by-value-regex: '('"), failure: "by-value-regex"},
		"a bad glob":          {config: configMap("by-file-path: '['"), failure: "not a valid glob"},
		"nothing to match by": {config: configMap("put-value: x"), failure: "need one of"},
		"a comment of lines":  {config: configMap(`by-value: x, put-comment: "a\nb"`), failure: "single line"},
		"a missing capture": {
			config: configMap("by-value-regex: ^x, put-value: '${1}'"), items: widget("a: x"),
			failure: "no capture group for ${1}",
		},
	})
}

func TestResultsNameTheFieldAndFile(t *testing.T) {
	g := NewWithT(t)
	item := doc(typeWidget, "w, annotations: {config.kubernetes.io/path: a.yaml, config.kubernetes.io/index: '2'}",
		"l: [{v: x}]")
	output, err := New(Options{}).
		Run(t.Context(), callOf("search-replace", testCase{config: configMap("by-value: x"), items: docs(item)}))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(output.Results).To(ConsistOf(And(
		HaveField("Field.Path", "l[0].v"), HaveField("File", &function.File{Path: "a.yaml", Index: 2}))))
}

func TestApplyReplacements(t *testing.T) {
	source := doc(typeConfigMap, "s, "+local, "data: {text: a-b, number: 3, digits: '7', map: {k: v}}")
	config := func(from, target string) string {
		return typed("ApplyReplacements", "replacements: [{source: {name: s, "+from+"}, targets: [{"+target+"}]}]")
	}
	copying := func(key, to string) string { return config("fieldPath: data."+key, "select: {kind: Widget}, "+to) }
	with := func(lines ...string) []string { return append(widget(lines...), source) }
	named := func(a, b, c string) []string {
		return docs(doc(typeWidget, a+", labels: {l: x}"), doc(typeWidget, b+", labels: {l: z}"),
			doc(typeWidget, c+", namespace: o"), source)
	}
	runCases(t, "apply-replacements", map[string]testCase{
		"each form of path": {
			config: copying("text",
				"fieldPaths: [spec.l.0.v, 'spec.l.[n=a.b].v', 'spec.[x.io/k]', spec.m.*, 'spec.[p]']"),
			items: with("l: [{v: o}, {n: a.b, v: o}, {n: a.bc, v: o}]", "x.io/k: o # stays", "m: [o, o]", "p:"),
			want: with("l: [{v: a-b}, {n: a.b, v: a-b}, {n: a.bc, v: o}]", "x.io/k: a-b # stays",
				"m: [a-b, a-b]", "p: a-b"),
		},
		"a piece of the source": {
			config: config("fieldPath: data.text, options: {delimiter: '-', index: 1}",
				"select: {kind: Widget}, fieldPaths: [spec.a]"),
			items: with("a: o"), want: with("a: b"),
		},
		"a piece of the target": {
			tag: "v0.1.1", config: copying("number", "fieldPaths: [spec.a], options: {delimiter: ., index: 1}"),
			items: with("a: x.o.z"), want: with("a: x.3.z"),
		},
		"a negative index prepends": {
			config: copying("number", "fieldPaths: [spec.a], options: {delimiter: /, index: -1}"), items: with("a: x"),
			want: with("a: 3/x"),
		},
		"an index past the end appends": {
			config: copying("number", "fieldPaths: [spec.a], options: {delimiter: /, index: 9}"), items: with("a: x"),
			want: with("a: x/3"),
		},
		"creating": {
			config: copying("map", "fieldPaths: [spec.a.b, 'spec.l.[id=x].v', spec.m.0], options: {create: true}"),
			items:  with("a:"), want: with("a: {b: {k: v}}", "l: [{id: x, v: {k: v}}]", "m: [{k: v}]"),
		},
		"selecting by label, with names as the default path": {
			config: config("", "select: {labelSelector: 'l in (x)'}"), items: named("a", "b", "c"),
			want: named("s", "b", "c"),
			// The target now has the name that finds the source.
			once: true,
		},
		"rejecting": {
			config: config("", "select: {group: example.com}, reject: [{labelSelector: l=x}, {namespace: o}]"),
			items:  named("a", "b", "c"), want: named("a", "s", "c"), once: true,
		},
		"v0.1.5 keeps a string a string": {
			config: copying("number", "fieldPaths: [spec.a]"), items: with("a: x"), want: with(`a: "3"`),
		},
		"v0.1.5 keeps a number a number": {
			config: copying("digits", "fieldPaths: [spec.a]"), items: with("a: 1"), want: with("a: 7"),
		},
		"v0.1.1 copies the type": {
			tag: "v0.1.1", config: copying("number", "fieldPaths: [spec.a]"), items: with("a: 'x'"), want: with("a: 3"),
		},
		"but a name stays a string": {
			tag: "v0.1.1", config: copying("number", ""), items: docs(doc(typeWidget, "w"), source),
			want: docs(doc(typeWidget, `"3"`), source),
		},
		"v0.1.1 skips a missing field": {
			tag: "v0.1.1", config: copying("text", "fieldPaths: [spec.b, spec.a.0, spec.l.3]"), items: with("l: []"),
		},
		"v0.1.5 fails on it": {
			tag: "v0.1", config: copying("text", "fieldPaths: [spec.b]"), items: with("a: x"),
			failure: `unable to find field "spec.b" in replacement target`,
		},
		"no source": {
			config: copying("text", ""), items: widget(), failure: "nothing selected by the source {name: s}",
		},
		"two sources": {
			config: copying("text", ""), items: docs(source, source), failure: "multiple matches",
		},
		"a missing source field": {config: copying("absent", ""), items: with(), failure: `"data.absent" is missing`},
		"a piece out of bounds": {
			config: config("options: {delimiter: x, index: 1}", ""), items: with(), failure: "out of bounds",
		},
		"a piece of a map": {
			config: copying("map", "options: {delimiter: x}"), items: with(), failure: "needs a scalar",
		},
		"no select": {config: config("", ""), items: with(), failure: "needs a select"},
		"no target": {
			config: typed("ApplyReplacements", "replacements: [{source: {}}]"), failure: "at least one target",
		},
		"a bad selector": {config: config("", "select: {labelSelector: '('}"), failure: `selector "("`},
		"a ConfigMap":    {config: configMap("a: b"), failure: "must be of kind ApplyReplacements"},
	})
}

func TestUpsertResource(t *testing.T) {
	at := func(path string) string {
		return ", annotations: {config.kubernetes.io/path: " + path + ", internal.config.kubernetes.io/path: " + path +
			"}"
	}
	const target = ", annotations: {config.kubernetes.io/target-path: b.yaml}"
	runCases(t, "upsert-resource", map[string]testCase{
		"a match of any version is replaced where it is": {
			config: doc("example.com/v2/Widget", "w"+at("config.yaml"), "new: 1"),
			items:  docs(doc(typeWidget, "w"+at("a.yaml"), "old: 1"), doc(typeWidget, "w, namespace: o")),
			want:   docs(doc("example.com/v2/Widget", "w"+at("a.yaml"), "new: 1"), doc(typeWidget, "w, namespace: o")),
		},
		"a new resource does not take the config's place": {
			config: doc(typeWidget, "w"+at("config.yaml")), want: docs(doc(typeWidget, "w")),
		},
		"a target path must match too": {
			config: doc(typeWidget, "w"+target), items: docs(doc(typeWidget, "w"+at("a.yaml"))),
			want: docs(doc(typeWidget, "w"+at("a.yaml")), doc(typeWidget, "w"+at("b.yaml"))),
		},
		"a list": {
			config: doc("v1/List", "l", "items:", "- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {}}",
				"- {apiVersion: v1, kind: ConfigMap, metadata: {name: b}}"),
			items: docs(doc(typeConfigMap, "a")), want: docs(doc(typeConfigMap, "a", "data: {}"),
				doc(typeConfigMap, "b")),
		},
		"no config": {failure: "no config"},
		"a resource has no name": {
			config: doc("v1/List", "l", "items: [{apiVersion: v1, kind: A}]"), failure: "metadata.name",
		},
		"a list has no items": {config: doc("v1/List", "l"), failure: "list of items"},
	})
}
