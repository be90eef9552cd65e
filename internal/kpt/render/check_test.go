// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render_test

import (
	"fmt"
	"path"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/yamldoc"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestEveryRenderEndsWithACheck(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containerz: []}\n"
	at := func(kind finding.Kind, file, field string) OmegaMatcher {
		return And(HaveField("Kind", kind), HaveField("File", file), HaveField("Field", field))
	}
	misspelt := at(finding.InvalidResource, "db/pod.yaml", "spec.containerz")
	for name, c := range map[string]struct {
		files      Texts
		deployment bool
		want       []OmegaMatcher
	}{
		"a blueprint with no pipeline": {
			Texts{"db/Kptfile": BareKptfile, "db/pod.yaml": pod}, false, []OmegaMatcher{misspelt},
		},
		"a deployment": {
			Texts{"db/pod.yaml": pod}, true,
			[]OmegaMatcher{misspelt, at(finding.InvalidResource, "db/pod.yaml", "spec.containers")},
		},
		"what the pipeline broke": {
			Texts{
				"Kptfile": Mutating("{image: set-namespace:v0.4.1, configMap: {namespace: site}}"),
				"a.yaml":  "{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: a}}",
				"b.yaml":  "{apiVersion: v1, kind: ConfigMap, metadata: {name: x, namespace: b}}",
			}, false, []OmegaMatcher{at(finding.Collision, "b.yaml", "metadata.name")},
		},
		"what the pipeline mended": {
			Texts{
				"Kptfile": Mutating("{image: apply-setters, configMap: {id: '123456789012'}}"),
				"a.yaml":  ConfigMap("a", "id: 0 # kpt-set: ${id}"),
			}, true, nil,
		},
		"the patch of a kustomization without a kind": {
			Texts{"k/kustomization.yaml": "patches: [{path: p.yaml}]\n", "k/p.yaml": pod}, true, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			if c.files["Kptfile"] == "" {
				c.files["Kptfile"] = BareKptfile
			}
			renderer := Renderer
			renderer.Deployment = c.deployment
			rendering := Render(g, renderer, c.files.Files())
			g.Expect(rendering.Failure).NotTo(HaveOccurred())
			g.Expect(rendering.Findings).To(HaveExactElements(c.want))

			c.files["Kptfile"] = BareKptfile + "pipeline: {validators: [{image: validate-schema}]}\n"
			validated := Render(g, renderer, With(rendering.Files, "Kptfile", c.files.Files()["Kptfile"]))
			g.Expect(validated.Steps).To(ConsistOf(HaveField("Results", HaveLen(len(c.want)))))
			g.Expect(validated.Failure != nil).To(Equal(len(c.want) > 0), "%v", validated.Failure)
		})
	}
}

func TestCorpusRaisesNoAlarm(t *testing.T) {
	renderer := Renderer
	renderer.Deployment = true
	expectNone := func(t *testing.T, _ string, files content.Files) {
		g := NewWithT(t)
		rendering := Render(g, renderer, Cloned(g, files, true))
		g.Expect(rendering.Failure).NotTo(HaveOccurred())
		g.Expect(rendering.Findings).To(BeEmpty())
	}
	EachNephioPackage(t, expectNone)

	charts, err := filepath.Glob(Corpus(t, "charts/*"))
	NewWithT(t).Expect(charts, err).NotTo(BeEmpty())
	for _, dir := range charts {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			step := "{image: render-helm-chart, configMap: {name: app, releaseName: app, includeCRDs: 'true'}}"
			files := Texts{"Kptfile": Mutating(step), ".krmignore": "charts/\n"}.Files()
			for name, file := range ReadDir(NewWithT(t), dir) {
				files[path.Join("charts/app", name)] = file
			}
			expectNone(t, dir, files)
		})
	}
}

// BenchmarkCheck compares the check with the whole of the quickest render, which runs no function.
func BenchmarkCheck(b *testing.B) {
	const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web-%d
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: web
        image: web:1
        ports:
        - containerPort: 80
        resources:
          limits: {cpu: 500m, memory: 1Gi}
`
	renderer := Renderer
	renderer.Deployment = true
	for _, size := range []int{10, 1000} {
		g, texts, pkg := NewWithT(b), Texts{"Kptfile": BareKptfile}, schema.Package{Deployment: true}
		for i := range size {
			name := fmt.Sprintf("%d.yaml", i)
			texts[name] = fmt.Sprintf(deployment, i)
			file, err := new(yamldoc.Parser).Parse(name, []byte(texts[name]))
			g.Expect(err).NotTo(HaveOccurred())
			pkg.Resources = append(pkg.Resources, schema.Resource{File: name, Node: file.Documents[0].Node})
		}
		pkg.Files = texts.Files()
		g.Expect(Render(g, renderer, pkg.Files).Findings).To(BeEmpty())
		b.Run(fmt.Sprintf("deployments=%d/render", size), func(b *testing.B) {
			for b.Loop() {
				Render(g, renderer, pkg.Files)
			}
		})
		b.Run(fmt.Sprintf("deployments=%d/check", size), func(b *testing.B) {
			for b.Loop() {
				schema.Check(pkg)
			}
		})
	}
}
