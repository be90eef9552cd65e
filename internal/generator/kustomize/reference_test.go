// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kustomize_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/generator/kustomize"
	"github.com/porch-operator/porch/internal/yamldoc"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

const (
	addLabel   = "- {op: add, path: /metadata/labels, value: {patched: 'yes'}}\n"
	copyName   = "source: {kind: Service}\ntargets:\n- select: {kind: Deployment}\n  fieldPaths: [metadata.name]\n"
	webTarget  = "target: {group: apps, version: v1, kind: Deployment, name: web}"
	customKind = "apiVersion: example.com/v1\nkind: Disk\nmetadata:\n  name: d\nspec:\n  image: web:1\n"
)

// features use every field that loads a file.
var features = map[string]content.Files{
	"an overlay": shop(nil),
	"transformer fields": overlaid("namespace: shop\nnameSuffix: -eu\ncommonLabels: {tier: front}\n"+
		"commonAnnotations: {port: '80', enabled: 'on'}\nimages:\n- {name: web, newTag: '2'}\n"+
		"replicas:\n- {name: web, count: 7}\nbuildMetadata: [originAnnotations]\n", nil),
	"patches": overlaid("patchesStrategicMerge:\n- replicas.yaml\n- |\n  apiVersion: v1\n  kind: Service\n"+
		"  metadata: {name: web}\n  $patch: delete\npatchesJson6902:\n- path: label.yaml\n  "+webTarget+"\n",
		Texts{"kustomize/prod/label.yaml": addLabel}),
	"generators": overlaid("configMapGenerator:\n- {name: settings, behavior: merge, env: more.env}\n"+
		"- {name: pages, files: [menu=café menu.txt, icon@2x.png]}\n"+
		"secretGenerator:\n- {name: login, literals: [user=ann], envs: [more.env], files: [icon@2x.png]}\n", Texts{
		"kustomize/prod/more.env": "A=010\r\nHOME\r\nPATH\r\n", "kustomize/prod/icon@2x.png": "\xff\xfe\x00\r\n\x89",
		"kustomize/prod/café menu.txt": "\uFEFFtea \r\n\tcake\n",
	}),
	"a component": overlaid("components: [../tls]\nreplacements:\n- path: name.yaml\n", Texts{
		"kustomize/prod/name.yaml": copyName,
		"kustomize/tls/Kustomization": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" +
			"Resources: [list.json]\n",
		"kustomize/tls/list.json": `{"apiVersion":"v1","kind":"List","items":[` +
			`{"apiVersion":"v1","kind":"ServiceAccount","metadata":{"name":"tls"}}]}`,
	}),
	"custom kinds": overlaid("bases: [disk.yaml]\nconfigurations: [images.yaml]\ncrds: [crd.json]\n"+
		"openapi: {path: api.json}\nimages:\n- {name: web, newTag: '2'}\n", Texts{
		"kustomize/prod/disk.yaml": customKind, "kustomize/prod/crd.json": "{}",
		"kustomize/prod/api.json":    `{"definitions": {}}`,
		"kustomize/prod/images.yaml": "images:\n- {kind: Disk, path: spec/image}\n",
	}),
	"builtin plugins": overlaid("generators: [maker.yaml]\ntransformers:\n- ../shared\n"+
		"- '{apiVersion: builtin, kind: PatchStrategicMergeTransformer, "+
		"metadata: {name: a}, paths: [replicas.yaml]}'\n",
		Texts{
			"kustomize/prod/maker.yaml":           builtinPlugin("SecretGenerator", "files: [label.yaml]"),
			"kustomize/prod/label.yaml":           addLabel,
			"kustomize/prod/name.yaml":            copyName,
			"kustomize/shared/kustomization.yaml": "resources: [plugins.yaml]\n",
			"kustomize/shared/plugins.yaml": builtinPlugin("PatchTransformer", "path: label.yaml\n"+webTarget) +
				"---\n" + builtinPlugin("ReplacementTransformer", "replacements:\n- path: name.yaml"),
		}),
}

func TestTheOutputIsThatOfKubectlKustomize(t *testing.T) {
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	if assets == "" {
		t.Skip("KUBEBUILDER_ASSETS is not set")
	}
	for _, name := range slices.Sorted(maps.Keys(features)) {
		t.Run(name, func(t *testing.T) {
			g, files, dir := NewWithT(t), features[name], t.TempDir()
			for name, file := range files {
				g.Expect(os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o750)).To(Succeed())
				g.Expect(os.WriteFile(filepath.Join(dir, name), file.Data, 0o600)).To(Succeed())
			}
			printed, err := exec.Command(filepath.Join(assets, "kubectl"), "kustomize", dir+"/kustomize/prod").Output()
			g.Expect(err).NotTo(HaveOccurred())
			want := ParsedYAML(g, Texts{"all.yaml": string(printed)}.Files())["all.yaml"]
			g.Expect(want).NotTo(BeEmpty())
			g.Expect(unmarkedOutput(g, Rendered(g, Renderer, files))).To(ConsistOf(want))
		})
	}
}

func unmarkedOutput(g Gomega, files content.Files) (resources []any) {
	for _, name := range generated(files) {
		file, err := new(yamldoc.Parser).Parse(name, files[name].Data)
		g.Expect(err).NotTo(HaveOccurred())
		for _, doc := range file.Documents {
			text, err := yamldoc.Encode(kustomize.Terms.WithoutMarks(doc.Node))
			g.Expect(err).NotTo(HaveOccurred())
			resources = append(resources, ParsedYAML(g, Texts{name: text}.Files())[name]...)
		}
	}
	return resources
}
