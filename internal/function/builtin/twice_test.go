// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator/kustomize"
)

// A render starts from the last one's output, in which the function's own config may have changed too.
func TestEveryBuiltinGivesTheSameResultTwice(t *testing.T) {
	config := func(typ string, rest ...string) string { return doc(typ, "config, "+local, rest...) }
	data := func(entries string) string { return config(typeConfigMap, "data: {"+entries+"}") }
	configs := map[string]string{
		"apply-patches": data("kind: Deployment, " +
			"patch: '[{op: add, path: /spec/template/spec/containers/0/args/-, value: b}]'"),
		"apply-replacements": config(configAPIVersion+"/ApplyReplacements", "replacements:",
			"- source: {name: kptfile.kpt.dev, fieldPath: data.name}",
			"  targets: [{select: {kind: Deployment}, options: {delimiter: '-', index: -1}}]"),
		"apply-setters":          data("tag: 2-rc"),
		"create-setters":         data("secret: settings"),
		"ensure-name-substring":  data("prepend: prod-"),
		"generate-kustomization": data(""),
		"no-op":                  data(""),
		"search-replace":         data("by-path: spec.replicas, by-value: '1', put-value: '3'"),
		"set-annotations":        data("team: a"),
		"set-image":              data("name: web, newName: mirror/web, newTag: '2'"),
		"set-labels":             data("team: a"),
		"set-namespace":          data("namespace: shop"),
		"starlark":               data(`source: 'ctx.resource_list["items"][-1]["spec"]["replicas"] = 2'`),
		"upsert-resource":        config("v1/List", "items: [{apiVersion: v1, kind: Secret, metadata: {name: new}}]"),
		"validate-schema":        data(""),
	}
	items := docs(
		doc(typeKptfile, "app, "+local),
		doc(typeConfigMap, packageContextName+", "+local, "data: {name: site-1}"),
		doc("v1/Secret", "settings"),
		doc(typeDeployment, "web", "spec:", "  replicas: 1", "  template:", "    spec:", "      containers:",
			"      - image: web:1-a # kpt-set: web:${version}-${tag}",
			"        args: [a]", "        envFrom:", "        - secretRef:", "            name: settings"),
	)
	for name, releases := range catalog {
		if name == kustomize.Function {
			continue // The renderer takes a generator's earlier output away, so its own tests render twice.
		}
		for i := range releases {
			tag := append([]string{""}, releases[i].versions...)[min(1, len(releases[i].versions))]
			t.Run(name+":"+tag, func(t *testing.T) {
				g := NewWithT(t)
				g.Expect(configs).To(HaveKey(name), "give the new builtin a config here")
				run := func(items []*yaml.RNode) []*yaml.RNode {
					call := function.Call{Image: name, Tag: tag, Items: items, Config: items[0].Copy()}
					output, err := New(Options{}).Run(t.Context(), call)
					g.Expect(output.ExitCode, err).To(BeZero(), output.Stderr)
					g.Expect(output.Results).NotTo(ContainElement(HaveField("Severity", function.SeverityError)))
					return output.Items
				}
				input := parseAll(append(docs(configs[name]), items...))
				before := textOf(input)
				first := textOf(run(input))
				unchanged := first == before
				onlyReads := name == "no-op" || name == "validate-schema" || name == "generate-kustomization"
				g.Expect(unchanged).To(Equal(onlyReads), "whether nothing changed")
				g.Expect(first).To(ContainSubstring("name: " + packageContextName))
				g.Expect(textOf(run(parseAll(strings.Split(first, "---\n"))))).To(Equal(first))
			})
		}
	}
}

func TestAReplacementAddsItsPieceOnce(t *testing.T) {
	cases := map[string]testCase{}
	for index, want := range map[string]string{"-1": "p.q.a.b", "0": "p.q.b", "1": "a.p.q", "2": "a.b.p.q",
		"3": "a.b.p.q", "9": "a.b.p.q"} {
		cases["index "+index] = testCase{
			config: typed("ApplyReplacements", "replacements:", "- source: {fieldPath: spec.from}",
				"  targets: [{select: {}, fieldPaths: [spec.to], options: {delimiter: ., index: "+index+"}}]"),
			items: widget("from: p.q", "to: a.b"), want: widget("from: p.q", "to: "+want),
		}
	}
	runCases(t, "apply-replacements", cases)
}

func TestEveryPodTemplateIsReached(t *testing.T) {
	const template = "{metadata: {labels: {a: old}, annotations: {b: old}}, " +
		"spec: {containers: [{image: 'web:1'}], initContainers: [{image: 'web:1'}], " +
		"volumes: [{image: {reference: 'web:1'}}]}}"
	for typ, body := range map[string]string{
		"v1/PodTemplate": "template: T", "v1/ReplicationController": "spec: {template: T}",
		typeDeployment: "spec: {template: T}", "apps/v1/ReplicaSet": "spec: {template: T}",
		"apps/v1/DaemonSet": "spec: {template: T}", "apps/v1/StatefulSet": "spec: {template: T}",
		"batch/v1/Job": "spec: {template: T}", "batch/v1/CronJob": "spec: {jobTemplate: {spec: {template: T}}}",
	} {
		for image, c := range map[string]struct{ config, gone string }{
			"set-image": {"name: web, newTag: '2'", "web:1"}, "set-annotations": {"b: new", "b: old"},
			"set-labels": {"a: new", "a: old"}, "set-labels:v0.1": {"a: new", "a: old"},
		} {
			item := doc(typ, "a", strings.Replace(body, ": T", ": "+template, 1))
			output, err := New(Options{}).Run(t.Context(),
				callOf(image, testCase{config: configMap(c.config), items: docs(item)}))
			NewWithT(t).Expect(textOf(output.Items), err).To(
				And(ContainSubstring("containers"), Not(ContainSubstring(c.gone))), "%s on %s", image, typ)
		}
	}
}
