// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

var widgetCRD = doc("apiextensions.k8s.io/v1/CustomResourceDefinition", "widgets.example.com",
	"spec: {group: example.com, names: {kind: Widget}, versions: [{name: v1, schema: {openAPIV3Schema:",
	"  {type: object, properties: {spec: {type: object, properties: {id: {type: string}, size: {type: integer}}}}}}}]}")

func TestTheSchemaDecidesTheType(t *testing.T) {
	const container = "spec:\n  containers:\n  - "
	cases := map[string]testCase{}
	for name, c := range map[string]struct{ typ, field, old, value, want string }{
		"digits in a ConfigMap": {typeConfigMap, "data:\n  id", "x", "123456789012", `"123456789012"`},
		"an old boolean":        {typeConfigMap, "data:\n  id", "x", "no", `"no"`},
		"null":                  {"v1/Secret", "stringData:\n  id", "x", "null", `"null"`},
		"a variable":            {"v1/Pod", container + "env:\n    - value", "x", "true", `"true"`},
		"a quoted number":       {typeDeployment, "spec:\n  replicas", `"1"`, "3", "3"},
		"a quoted boolean":      {typeDeployment, "spec:\n  paused", `'x'`, "true", "true"},
		"text where none fits":  {typeDeployment, "spec:\n  replicas", "1", "many", "many"},
		"a port's number":       {"v1/Service", "spec:\n  ports:\n  - targetPort", `"http"`, "8080", "8080"},
		"a port's name":         {"v1/Service", "spec:\n  ports:\n  - targetPort", "80", "on", `"on"`},
		"a quantity, which is both": {
			"v1/Pod", container + "resources:\n      limits:\n        cpu", `"1"`, "2", `"2"`,
		},
		"a list of strings": {"v1/Pod", container + "args", "[a]", "[-p, 80]", `[-p, "80"]`},
		"a CRD's string":    {typeWidget, "spec:\n  id", "x", "1.10", `"1.10"`},
		"a CRD's number":    {typeWidget, "spec:\n  size", `"x"`, "7", "7"},
		"an unknown kind":   {"example.com/v1/Other", "spec:\n  id", "x", "7", "7"},
	} {
		with := func(value string) []string {
			return docs(widgetCRD, doc(c.typ, "a", c.field+": "+value+" # kpt-set: ${v}"))
		}
		cases[name] = testCase{tag: "v0.2.2", config: configMap("v: '" + c.value + "'"), items: with(c.old),
			want: with(c.want)}
	}
	runCases(t, "apply-setters", cases)

	settings := func(value string) []string {
		return docs(doc(typeConfigMap, "a", "data: {id: "+value+"}"), doc(typeDeployment, "a", "spec: {replicas: 7}"))
	}
	runCases(t, "search-replace", map[string]testCase{"search-replace": {
		config: configMap("by-value: x, put-value: '7'"), items: settings("x"), want: settings(`"7"`),
	}})
	runCases(t, "apply-replacements", map[string]testCase{"apply-replacements": {
		tag: "v0.1.1", items: settings("x"), want: settings(`"7"`),
		config: typed("ApplyReplacements", "replacements:", "- source: {kind: Deployment, fieldPath: spec.replicas}",
			"  targets: [{select: {kind: ConfigMap}, fieldPaths: [data.id]}]"),
	}})
}

// onFile returns a file as a render would write it after one function.
func onFile(t *testing.T, image, config, text string) string {
	g := NewWithT(t)
	file, err := (&yamldoc.Parser{}).Parse("a.yaml", []byte(text))
	g.Expect(err).NotTo(HaveOccurred())
	stored := file.Documents[0]
	call := function.Call{Image: image, Config: yaml.MustParse(configMap(config))}
	call.Items = append(call.Items, yaml.NewRNode(yamldoc.Copy(stored.Node)))
	output, err := New(Options{}).Run(t.Context(), call)
	g.Expect(output.ExitCode, err).To(BeZero(), output.Stderr)
	written, err := file.Write(stored, yamldoc.Restore(stored.Node, output.Items[0].YNode()))
	g.Expect(err).NotTo(HaveOccurred())
	data, err := file.Assemble([]*yamldoc.Document{written})
	g.Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func TestAliases(t *testing.T) {
	const setters = "apply-setters"
	for name, c := range map[string]struct{ image, config, text, old, new string }{
		"follow a setter": {
			setters, "p: '8080'", "a: &port 80 # kpt-set: ${p}\nb: *port\nc:\n- *port\nd: 80", "&port 80", "&port 8080",
		},
		"follow a list":       {setters, "l: '[b, c]'", "a: &l [a] # kpt-set: ${l}\nb: *l", "[a]", "[b, c]"},
		"follow a block list": {setters, "l: '[b]'", "a: &l # kpt-set: ${l}\n- a\nb: *l", "- a", "- b"},
		"follow a list whose first line has a comment": {
			setters, "l: '[a, b]'", "a: &l # kpt-set: ${l}\n- a # mine\nb: *l", "mine", "mine\n- b",
		},
		"follow inside a merged map": {
			setters, "p: '2'", "a: &m\n  p: 1 # kpt-set: ${p}\nb:\n  <<: *m\n  q: 1", "p: 1", "p: 2",
		},
		"with a setter of their own": {
			setters, "p: '2'", "a: &x 1\nb: *x # kpt-set: ${p}\nc: *x", "b: *x", "b: 2",
		},
		"tell an unknown field its type": {
			setters, "v: '7'", "a: &v x # kpt-set: ${v}\nspec:\n  hostname: *v", "&v x", `&v "7"`,
		},
		"do not follow set-image": {
			"set-image", "name: web, newTag: '2'", "spec:\n  containers:\n  - image: &i web:1\n    workingDir: *i",
			"web:1\n    workingDir: *i", "web:2\n    workingDir: web:1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := doc("v1/Pod", "a", c.text)
			once := onFile(t, c.image, c.config, text)
			NewWithT(t).Expect(once).To(Equal(strings.Replace(text, c.old, c.new, 1)))
			NewWithT(t).Expect(onFile(t, c.image, c.config, once)).To(Equal(once))
		})
	}
}

func TestCreateSetters(t *testing.T) {
	runCases(t, "create-setters", map[string]testCase{
		"values and parts of them, the longest first": {
			tag: "v0.1.0", config: configMap("image: nginx, app: nginx-app, tag: '1.27', count: '3'"),
			items: widget("image: nginx:1.27", "name: my-nginx-app", "replicas: 3", "other: 4"),
			want: widget("image: nginx:1.27 # kpt-set: ${image}:${tag}", "name: my-nginx-app # kpt-set: my-${app}",
				"replicas: 3 # kpt-set: ${count}", "other: 4"),
			result: `Added line comment "kpt-set: ${count}" for field with value "3"`,
		},
		"a list, in any order": {
			config: configMap(`zones: "- west\n- east"`), items: widget("zones:", "- east", "- west", "more: [east]"),
			want: widget("zones: # kpt-set: ${zones}", "- east", "- west", "more: [east]"),
		},
		"a comment that has the setter already": {
			config: configMap("image: nginx, tag: '1'"), items: widget("image: nginx:2 # kpt-set: ${image}:${tag}"),
		},
		"another comment": {
			config: configMap("a: x"), items: widget("f: x # mine"), want: widget("f: x # kpt-set: ${a}"),
			result: `"# mine"`,
		},
		"no match": {
			config: configMap("a: Widget, b: z"), items: widget("text: |", "  z", "  z"), result: "no matches",
		},
		"no setters": {config: configMap(""), failure: "no setters"},
	})
	for _, field := range []string{"a:\n  b: old\n  c: 1", "a: {b: old, c: 1}", "a: [old, 1]", "a:\n- old\n- 1"} {
		marked := onFile(t, "create-setters", "v: old", doc(typeWidget, "w", field))
		NewWithT(t).Expect(onFile(t, "apply-setters", "v: new", marked)).
			To(And(ContainSubstring("new"), Not(ContainSubstring("old"))), marked)
	}
}

func TestValidateSchema(t *testing.T) {
	g := NewWithT(t)
	place := "annotations: {internal.config.kubernetes.io/path: a.yaml, " +
		"internal.config.kubernetes.io/package-path: /db}"
	call := callOf("validate-schema", testCase{items: docs(doc("v1/Pod", "a, "+place, "spec: {}"))})
	g.Expect(New(Options{}).Run(t.Context(), call)).To(HaveField("ExitCode", 0))
	call.Deployment = true
	g.Expect(New(Options{}).Run(t.Context(), call)).To(And(HaveField("ExitCode", 1), HaveField("Results", ConsistOf(And(
		HaveField("Severity", function.SeverityError), HaveField("Message", ContainSubstring("required")),
		HaveField("File.Path", "db/a.yaml"), HaveField("Field.Path", "spec.containers"))))))
}
