// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/function"
)

func patchConfig(patch, target string) string {
	return configMap("patch: " + strconv.Quote(patch) + ", " + target)
}

func TestApplyPatches(t *testing.T) {
	web := func(name, replicas, image string) string {
		return doc(typeDeployment, name, "spec:", "  replicas: "+replicas+" # mine", "  template:", "    spec:",
			"      containers: [{name: app, image: "+image+", args: [a]}, {name: proxy, image: envoy}]")
	}
	file := func(name string) string { return "internal.config.kubernetes.io/path: " + name }
	localPatch := doc(typeDeployment,
		"web, annotations: {config.kubernetes.io/local-config: 'true', "+file("p.yaml")+"}",
		"spec: {replicas: 3}")
	runCases(t, "apply-patches", map[string]testCase{
		"a merge patch names its resource, and merges lists by key": {
			config: patchConfig(doc(typeDeployment, "web",
				"spec: {template: {spec: {containers: [{name: app, image: b}]}}}"), ""),
			items: docs(web("web, namespace: shop", "1", "a"), web("web2", "1", "a")),
			want:  docs(web("web, namespace: shop", "1", "b"), web("web2", "1", "a")),
		},
		"a target overrules the patch's names": {
			config: patchConfig(doc("v1/Any", "any", "spec: {replicas: 2}"),
				"kind: Deployment, name: 'web.*', labelSelector: '!keep'"),
			items: docs(web("web", "1", "a"), web("web2, labels: {keep: x}", "1", "a"), web("my-web", "1", "a")),
			want:  docs(web("web", "2", "a"), web("web2, labels: {keep: x}", "1", "a"), web("my-web", "1", "a")),
		},
		"null removes a field": {
			config: patchConfig("spec: {a: null}", "kind: Widget"), items: widget("a: 1", "b: 2"), want: widget("b: 2"),
		},
		"a resource is deleted": {
			config: patchConfig(doc(typeDeployment, "web", "$patch: delete"), ""),
			items:  docs(web("web", "1", "a"), web("db", "1", "a")), want: docs(web("db", "1", "a")),
		},
		"a JSON patch keeps the order, comments and spelling of the rest": {
			config: patchConfig("- {op: replace, path: /spec/a, value: '2'}", "kind: Widget"),
			items:  widget("z: 0644 # mode", "day: 2026-01-02", "ok: yes", "a: 1"),
			want:   widget("z: 0644 # mode", "day: 2026-01-02", "ok: yes", `a: "2"`),
		},
		"replacing the annotations moves nothing": {
			config: patchConfig(`[{"op": "add", "path": "/metadata/annotations", "value": {"a": "b"}}]`, "name: w"),
			items:  docs(doc(typeWidget, "w, annotations: {"+file("w.yaml")+"}")),
			want:   docs(doc(typeWidget, "w, annotations: {a: b, "+file("w.yaml")+"}")),
		},
		"several, in order, and one from a file": {
			config: typed("ApplyPatches", "patches:", "- path: p.yaml",
				"- target: {group: apps}",
				"  patch: '[{op: replace, path: /spec/template/spec/containers/0/image, value: b}]'"),
			items: docs(localPatch, web("web", "1", "a")), want: docs(localPatch, web("web", "3", "b")),
		},
		"no match": {
			config: patchConfig("a: b", "name: other"), items: widget("a: 1"),
			result: "no resource matches {name: other}",
		},
		"no patch":          {config: configMap(""), failure: "exactly one of patch and path"},
		"no target":         {config: patchConfig("[]", ""), failure: "needs a target"},
		"a misspelt target": {config: patchConfig("a: b", "knd: Widget"), failure: `unknown field "knd"`},
		"a bad expression":  {config: patchConfig("a: b", "name: '('"), failure: "target: "},
		"bad YAML":          {config: patchConfig("a: [", "name: w"), failure: "the patch: "},
		"a missing field": {
			config: patchConfig("[{op: remove, path: /spec/b}]", "name: w"), items: widget("a: 1"),
			failure: `Widget "w"`,
		},
		"a file that would be deployed": {
			config: configMap("path: p.yaml"), items: docs(web("web, annotations: {"+file("p.yaml")+"}", "1", "a")),
			failure: "would be deployed",
		},
		"copies that multiply": {
			config: patchConfig(strings.Repeat("- {op: copy, from: /spec, path: /spec/a/-}\n", 60), "name: w"),
			items:  widget("a: []"), failure: "limit",
		},
	})
}

func TestAPatchThatCannotBeRepeatedIsAppliedOnce(t *testing.T) {
	for operation, want := range map[string]string{
		"{op: add, path: /spec/list/-, value: c}":       "list: [a, b, c]",
		"{op: remove, path: /spec/list/0}":              "list: [b]",
		"{op: move, from: /spec/list, path: /spec/new}": "new: [a, b]",
		"{op: replace, path: /metadata/name, value: v}": "list: [a, b]",
	} {
		t.Run(operation, func(t *testing.T) {
			g := NewWithT(t)
			items := parseAll(widget("list: [a, b]"))
			for range 3 {
				call := callOf("apply-patches", testCase{config: patchConfig("["+operation+"]", "name: w")})
				call.Items = items
				output, err := New(Options{}).Run(t.Context(), call)
				g.Expect(output.ExitCode, err).To(BeZero(), output.Stderr)
				g.Expect(output.Results).NotTo(ContainElement(HaveField("Severity", function.SeverityError)))
				items = output.Items
				g.Expect(items[0].GetAnnotations()).To(HaveKeyWithValue(appliedAnnotation, HaveLen(8)))
				g.Expect(items[0].Field("spec").Value.MustString()).To(MatchYAML(want))
			}
		})
	}
}
