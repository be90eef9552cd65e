// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function"
)

func TestMain(m *testing.M) {
	ServeWorker()
	os.Exit(m.Run())
}

// testCase is one call of a builtin. Items are YAML documents.
type testCase struct {
	// tag is the version to run, if not the newest.
	tag    string
	config string
	items  []string
	// want is compared as text, so quotes and comments count. Nil means that nothing changes.
	want []string
	// result is part of the message of one result.
	result string
	// failure is part of the message that the call must fail with.
	failure string
	// once is for a config that asks for more at every run. Any other must leave its own output as it is.
	once bool
}

func runCases(t *testing.T, image string, cases map[string]testCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			output, err := New(Options{}).Run(t.Context(), callOf(image, c))
			g.Expect(err).NotTo(HaveOccurred())
			if c.failure != "" {
				g.Expect(output.ExitCode).To(Equal(1))
				g.Expect(output.Stderr).To(ContainSubstring(c.failure))
				g.Expect(output.Results).To(ConsistOf(And(
					HaveField("Severity", function.SeverityError), HaveField("Message", ContainSubstring(c.failure)))))
				return
			}
			g.Expect(output.ExitCode).To(BeZero(), output.Stderr)
			if c.want == nil {
				c.want = c.items
			}
			g.Expect(textOf(output.Items)).To(Equal(textOf(parseAll(c.want))))
			if c.result != "" {
				g.Expect(output.Results).To(ContainElement(HaveField("Message", ContainSubstring(c.result))))
			}
			if image != "starlark" && !c.once {
				again := callOf(image, c)
				again.Items = output.Items
				g.Expect(New(Options{}).Run(t.Context(), again)).To(And(HaveField("ExitCode", 0),
					HaveField("Items", WithTransform(textOf, Equal(textOf(parseAll(c.want)))))), "a second run")
			}
		})
	}
}

func callOf(image string, c testCase) function.Call {
	call := function.Call{Image: image, Tag: c.tag, Items: parseAll(c.items)}
	if c.config != "" {
		call.Config = yaml.MustParse(c.config)
	}
	return call
}

func parseAll(documents []string) []*yaml.RNode {
	nodes := make([]*yaml.RNode, len(documents))
	for i, document := range documents {
		nodes[i] = yaml.MustParse(document)
	}
	return nodes
}

// textOf writes every collection in block style, so that cases can use the shorter flow style.
func textOf(items []*yaml.RNode) string {
	var unflow func(*yaml.Node)
	unflow = func(node *yaml.Node) {
		if node.LineComment == "" {
			node.Style &^= yaml.FlowStyle
		}
		for _, child := range node.Content {
			unflow(child)
		}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		unflow(item.YNode())
		texts[i] = item.MustString()
	}
	return strings.Join(texts, "---\n")
}

// doc is a resource of a type such as apps/v1/Deployment. metadata continues a flow map after "name:".
func doc(typ, metadata string, rest ...string) string {
	slash := strings.LastIndex(typ, "/")
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s\n",
		typ[:slash], typ[slash+1:], metadata, strings.Join(rest, "\n"))
}

func docs(documents ...string) []string { return documents }

func configMap(data string) string { return doc(typeConfigMap, "function-input", "data: {"+data+"}") }

func typed(kind string, rest ...string) string {
	return doc(configAPIVersion+"/"+kind, "config", rest...)
}

// widget is a list of one custom resource, whose spec has the given lines.
func widget(lines ...string) []string {
	return docs(doc(typeWidget, "w", "spec:\n  "+strings.Join(lines, "\n  ")))
}

const (
	typeConfigMap  = "v1/ConfigMap"
	typeDeployment = "apps/v1/Deployment"
	typeWidget     = "example.com/v1/Widget"
	typeKptfile    = "kpt.dev/v1/Kptfile"

	local = `annotations: {config.kubernetes.io/local-config: "true"}`
)
