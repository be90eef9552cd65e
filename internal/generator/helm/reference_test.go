// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/test/harness/helmtest"
)

// changedValues are understood, or ignored, by most charts.
const changedValues = `
replicaCount: 3
replicas: 2
fullnameOverride: changed
podAnnotations: {"example.com/on": "yes", multi: "a\nb\n"}
serviceMonitor: {enabled: true}
redis: {enabled: true}
ingress: {enabled: true}
podDisruptionBudget: {enabled: true, minAvailable: 1}
dashboard: {enabled: true}
resources: {requests: null, limits: {memory: 1Gi}}
`

func chartPackage(t testing.TB, dir, options, values string) content.Files {
	entry := "{chartArgs: {name: c}, templateOptions: {" + options + ", values: {valuesFiles: [values.yaml]}}}"
	files := texts{"Kptfile": mutating(helmStep), ".krmignore": "charts\nvalues.yaml\n", "helm.yaml": config(entry),
		"values.yaml": values}
	return withFolder(with(nil, files), "charts/c", helmtest.ReadDir(t, dir))
}

// objects returns resources as kubectl would send them, without our marks.
func objects(g Gomega, text string) []string {
	var all []string
	var add func(map[string]any)
	add = func(fields map[string]any) {
		object := unstructured.Unstructured{Object: fields}
		if items, _ := fields["items"].([]any); object.GetKind() == "List" || fields == nil {
			for _, item := range items {
				add(item.(map[string]any))
			}
			return
		}
		metadata := fields["metadata"].(map[string]any)
		annotations, _ := metadata["annotations"].(map[string]any)
		maps.DeleteFunc(annotations, func(key string, _ any) bool { return strings.HasPrefix(key, helm.Prefix) })
		if len(annotations) == 0 {
			delete(metadata, "annotations")
		}
		data, err := json.Marshal(fields)
		g.Expect(err).NotTo(HaveOccurred())
		all = append(all, string(data))
	}
	for _, document := range regexp.MustCompile(`(?m)^---$`).Split(text, -1) {
		var fields map[string]any
		g.Expect(yaml.Unmarshal([]byte(document), &fields)).To(Succeed())
		add(fields)
	}
	slices.Sort(all)
	return all
}

func expectAsHelm(t *testing.T, dir, values, options string, flags ...string) {
	g := NewWithT(t)
	cmd := helmtest.Template(t, dir, append(flags, "--values", "-")...)
	cmd.Stdin = strings.NewReader(values)
	want, err := cmd.Output()
	g.Expect(err).NotTo(HaveOccurred())

	files, _ := rendered(g, chartPackage(t, dir, options, values))
	var got strings.Builder
	for _, name := range generated(files) {
		got.WriteString("---\n" + textOf(files, name))
	}
	g.Expect(objects(g, got.String())).To(And(Not(BeEmpty()), Equal(objects(g, string(want)))))
	again, _ := rendered(g, files)
	expectSame(g, again, files)
}

func TestOutputIsThatOfHelmTemplate(t *testing.T) {
	for _, dir := range append(helmtest.CorpusCharts(), "testdata/umbrella") {
		cases := map[string]string{"default": "{}", "changed": changedValues}
		samples, _ := filepath.Glob(filepath.Join(dir, "ci", "*.yaml"))
		more, _ := filepath.Glob(filepath.Join(dir, "values-*.yaml"))
		for _, sample := range append(samples, more...) {
			data, err := os.ReadFile(sample)
			NewWithT(t).Expect(err).NotTo(HaveOccurred())
			cases[filepath.Base(sample)] = string(data)
		}
		for name, values := range cases {
			if strings.Contains(name, "tls-helm") {
				continue // Its certificate is random.
			}
			t.Run(fmt.Sprintf("%s/%s", filepath.Base(dir), name), func(t *testing.T) {
				t.Parallel()
				expectAsHelm(t, dir, values, "skipTests: true", "--skip-tests")
			})
		}
	}
}

func TestOptionsAreThoseOfHelmTemplate(t *testing.T) {
	expectAsHelm(t, "testdata/umbrella", "{}",
		`nameTemplate: '{{ "shop" | upper | lower }}', namespace: team, includeCRDs: true, kubeVersion: 1.30, `+
			`apiVersions: [example.com/v1/Widget]`,
		"--name-template", "shop", "--namespace", "team", "--include-crds", "--kube-version", "1.30", "--api-versions",
		"example.com/v1/Widget")
}
