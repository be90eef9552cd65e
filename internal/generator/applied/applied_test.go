// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package applied_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator/applied"
	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/internal/kpt/packaging"
	"github.com/porch-operator/porch/internal/subprocess"
	"github.com/porch-operator/porch/internal/yamldoc"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestMain(m *testing.M) { Main(m) }

const (
	step      = "{image: generate-kustomization:v0.1}"
	generated = krm.KustomizationFile
	typed     = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"
)

func local(name, value string) string {
	return ConfigMap(name) + "  annotations:\n    config.kubernetes.io/local-config: \"" + value + "\"\n"
}

// listing returns a package with the step, unless it has a Kptfile.
func listing(texts Texts) content.Files {
	files := Texts{"Kptfile": Mutating(step)}
	maps.Copy(files, texts)
	return files.Files()
}

func exported(g Gomega, files content.Files) (names []string, objects []any) {
	nodes, err := applied.Export(context.Background(), subprocess.NewPool(subprocess.Options{}), files)
	g.Expect(err).NotTo(HaveOccurred())
	for _, n := range nodes {
		text, err := yamldoc.Encode(n)
		g.Expect(err).NotTo(HaveOccurred())
		names, objects = append(names, krm.NameOf(n)), append(objects, asObject(g, text))
	}
	return names, objects
}

// asObject reads text as kubectl does. Kustomize drops an empty map of annotations.
func asObject(g Gomega, text string) any {
	var object map[string]any
	g.Expect(kubeyaml.Unmarshal([]byte(text), &object)).To(Succeed())
	metadata := object["metadata"].(map[string]any)
	if annotations, _ := metadata["annotations"].(map[string]any); len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	return object
}

// built is what an agent gets from kustomize.
func built(g Gomega, files content.Files) (objects []any) {
	disk := filesys.MakeFsOnDisk()
	dir, err := os.MkdirTemp("", "package")
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { g.Expect(disk.RemoveAll(dir)).To(Succeed()) }()
	for name, file := range files {
		name = filepath.Join(dir, name)
		g.Expect(errors.Join(disk.MkdirAll(filepath.Dir(name)), disk.WriteFile(name, file.Data))).To(Succeed())
	}
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(disk, dir)
	g.Expect(err).NotTo(HaveOccurred())
	for _, resource := range resources.Resources() {
		objects = append(objects, asObject(g, resource.MustYaml()))
	}
	return objects
}

// expectApplied renders, and checks that an agent and export agree, and that nothing is left to do.
func expectApplied(g Gomega, files content.Files, want ...string) content.Files {
	rendering := Render(g, Renderer, files)
	g.Expect(rendering.Failure).NotTo(HaveOccurred())
	g.Expect(rendering.Findings).To(BeEmpty(), TextOf(files, generated))
	names, objects := exported(g, rendering.Files)
	g.Expect(names).To(ConsistOf(want))
	g.Expect(built(g, rendering.Files)).To(ConsistOf(objects...))
	ExpectSame(g, Rendered(g, Renderer, rendering.Files), rendering.Files)
	return rendering.Files
}

func TestAnAgentAndExportGetTheSame(t *testing.T) {
	const adding = `{image: starlark:v0.5, configMap: {source: "ctx.resource_list['items'] = ` +
		`[r for r in ctx.resource_list['items'] if r['metadata']['name'] not in ['gone', 'new']] + ` +
		`[{'apiVersion': 'v1', 'kind': 'ConfigMap', 'metadata': {'name': 'new'}}]"}}`
	const labels = "apiVersion: fn.kpt.dev/v1alpha1\nkind: SetLabels\nmetadata:\n  name: labels\nlabels: {a: b}\n"
	for name, c := range map[string]struct {
		files Texts
		want  []string
	}{
		"nothing":      {},
		"local config": {Texts{"a.yaml": local("a", "true"), "b.yml": local("b", "false")}, []string{"b"}},
		"function configs": {Texts{
			"Kptfile": Mutating("{image: set-labels:v0.2, configPath: l.yaml}", step,
				"{image: set-labels:v0.2, configPath: used.yaml}"),
			"l.yaml": ConfigMap("l", "a: b"), "used.yaml": local("used", "false") + "data: {c: d}\n",
			"idle.yaml": labels, "package-context.yaml": ConfigMap("kptfile.kpt.dev"),
		}, []string{"used"}},
		"mixed files": {Texts{
			"m.yaml": ConfigMap("a") + "---\n" + local("b", "true") + "---\n" + labels + "---\n# only a comment\n",
		}, []string{"a"}},
		"JSON, lists and odd names": {Texts{
			"a.json": "{\n\t\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"a\"}\n}",
			"git@x:y.yml": "apiVersion: v1\nkind: List\nitems:\n" +
				"- {apiVersion: v1, kind: ConfigMap, metadata: {name: b}}\n",
			"no #1.yaml": "\ufeff" + CRLF(ConfigMap("c")+"---\n"+ConfigMap("d")), "empty.yaml": "", "notes.md": "x",
		}, []string{"a", "b", "c", "d"}},
		"hidden files": {Texts{
			".krmignore": "old/\n", "old/a.yaml": ConfigMap("a"), "old/kustomization.yaml": "resources: [a.yaml]\n",
		}, nil},
		"subpackages with the step and without": {Texts{
			"a/Kptfile": Mutating(step), "a/a.yaml": ConfigMap("a"), "a/context.yaml": local("same", "true"),
			"b/Kptfile": BareKptfile, "b/b.yaml": ConfigMap("b"), "b/context.yaml": local("same", "true"),
		}, []string{"a", "b"}},
		"a later mutator": {Texts{"Kptfile": Mutating(step, adding), "gone.yaml": ConfigMap("gone")}, []string{"new"}},
		"a parent's mutator": {Texts{
			"Kptfile": Mutating(adding), "kustomization.yaml": "resources: [sub]\n",
			"sub/Kptfile": Mutating(step), "sub/gone.yaml": ConfigMap("gone"), "sub/a.yaml": ConfigMap("a"),
		}, []string{"a"}},
		"a base and its overlay": {Texts{
			"top.yaml": ConfigMap("top"), "base/a.yaml": ConfigMap("a"), "base/unlisted.yaml": ConfigMap("u"),
			"base/kustomization.yml": typed + "resources: [a.yaml]\n",
			"site/Kustomization":     "namePrefix: x-\nresources: [../base]\npatches: [{path: p.yaml}]\n",
			"site/p.yaml":            ConfigMap("a", "k: v"),
		}, []string{"top", "x-a"}},
		"a kustomization that is hidden from the pipeline": {Texts{
			".krmignore": "kustomization.yaml\n", "d/a.yaml": ConfigMap("a"),
			"d/kustomization.yaml": "namePrefix: x-\nresources: [a.yaml]\n",
		}, []string{"x-a"}},
		"one of Flux's": {Texts{
			"flux/kustomization.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n" +
				"metadata: {name: apps}\n",
		}, []string{"apps"}},
	} {
		t.Run(name, func(t *testing.T) { expectApplied(NewWithT(t), listing(c.files), c.want...) })
	}
}

func TestAPersonsKustomizationStays(t *testing.T) {
	for _, name := range []string{generated, "kustomization.yml", "Kustomization"} {
		for _, text := range []string{"resources: [a.yaml] # mine\n", typed + "resources: [a.yaml]\n"} {
			g := NewWithT(t)
			files := expectApplied(g, listing(Texts{"a.yaml": ConfigMap("a"), "b.yaml": ConfigMap("b")}), "a", "b")
			files = expectApplied(g, With(files, name, content.File{Data: []byte(text)}), "a")
			g.Expect(files.Paths()).To(ConsistOf("Kptfile", "a.yaml", "b.yaml", name))
			g.Expect(TextOf(files, name)).To(Equal(text))
		}
	}
}

func TestTheGeneratedFileFollowsThePackage(t *testing.T) {
	g := NewWithT(t)
	files := expectApplied(g, listing(Texts{"b.yaml": ConfigMap("b")}), "b")
	added := With(files, "a.yaml", content.File{Data: []byte(ConfigMap("a"))})
	expectApplied(g, added, "a", "b")
	expectApplied(g, With(added, generated, content.File{Data: []byte("\ufeff" + CRLF(TextOf(files, generated)))}),
		"a", "b")
	expectApplied(g, Edit(added, generated, "- b.yaml\n", "- b.yaml\n- a.yaml\n"), "a", "b")
	expectApplied(g, Cloned(g, added, true), "a", "b")
	for _, kptfile := range []string{BareKptfile, Mutating("{image: generate-kustomization:v0.1, when: 'false'}")} {
		g.Expect(Rendered(g, Renderer, With(files, "Kptfile", content.File{Data: []byte(kptfile)}))).
			NotTo(HaveKey(generated))
	}

	edited := Edit(files, generated, "resources:", "namePrefix: x-\nresources:")
	rendering := Render(g, Renderer, edited)
	g.Expect(rendering.Files[generated]).To(Equal(edited[generated]))
	g.Expect(rendering.Findings).To(ConsistOf(HaveField("Message", ContainSubstring("edited by hand"))))
	expectApplied(g, Edit(edited, generated, krm.KustomizationMark, "note"), "x-b")
}

func TestWhatAnAgentWouldGetWrongIsAFinding(t *testing.T) {
	for want, files := range map[string]Texts{
		"cannot read all": {
			"a.json": `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, ` +
				`"data": {"a": "\ud83d\ude00"}}`,
		},
		"refuses to read both": {
			"a.yaml": ConfigMap("a") + "---\n" + local("same", "true"),
			"b.yaml": ConfigMap("b") + "---\n" + local("same", "true"),
		},
		"would apply both": {
			"base/a.yaml": ConfigMap("a"), "base/kustomization.yaml": "resources: [a.yaml]\n",
			"dev/kustomization.yaml": "resources: [../base]\n", "prod/kustomization.yaml": "resources: [../base]\n",
		},
		"would keep only one": {
			"a.yaml": ConfigMap("a"), "sub/a.yaml": ConfigMap("a"), "sub/Kptfile": Mutating(step),
		},
		"in place of what the package renders": {
			"Kptfile":    Mutating("{image: render-kustomize:v0.1, configMap: {path: .}}", step),
			".krmignore": "/a.yaml\n", "a.yaml": ConfigMap("a"), generated: "resources: [a.yaml]\n",
		},
	} {
		t.Run(want, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(Render(g, Renderer, Rendered(g, Renderer, listing(files))).Findings).
				To(ConsistOf(HaveField("Message", ContainSubstring(want))))
		})
	}
}

func TestTheStepHasNoSettings(t *testing.T) {
	for _, setting := range []string{"configMap: {a: b}", "exclude: [{kind: Secret}]"} {
		g := NewWithT(t)
		files := Texts{"Kptfile": Mutating("{image: generate-kustomization:v0.1, " + setting + "}")}.Files()
		g.Expect(Render(g, Renderer, files).Failure).To(MatchError(ContainSubstring("mark it as local config")))
	}
}

func TestAMergeNeverConflictsOverIt(t *testing.T) {
	g := NewWithT(t)
	adding := func(files content.Files, name string) content.Files {
		return Rendered(g, Renderer, With(files, name+".yaml", content.File{Data: []byte(ConfigMap(name))}))
	}
	base := adding(listing(nil), "a")
	site := Rendered(g, Renderer, Cloned(g, base, true))
	for strategy, mine := range map[merge.Strategy][]string{
		merge.ResourceMerge: {"b"}, merge.CopyMerge: {"b"}, merge.FastForward: nil, merge.ForceDeleteReplace: nil,
	} {
		o := merge.Options{Base: base, Upstream: adding(base, "c"), Local: site, Strategy: strategy, Deployment: true}
		for _, name := range mine {
			o.Local = adding(o.Local, name)
		}
		upgraded, conflicts := Upgraded(g, o)
		g.Expect(conflicts).To(BeEmpty(), strategy)
		expectApplied(g, upgraded, append(mine, "a", "c")...)
	}
	rebased, conflicts, err := merge.Rebase(base, adding(base, "b"), adding(base, "c"))
	g.Expect(conflicts, err).To(BeEmpty())
	expectApplied(g, rebased, "a", "b", "c")

	own := With(site, generated, content.File{Data: []byte("resources: [a.yaml]\n")})
	upgraded, conflicts := Upgraded(g, merge.Options{Base: base, Upstream: adding(base, "c"), Local: own})
	g.Expect(conflicts).To(BeEmpty())
	expectApplied(g, upgraded, "a")
}

func TestImportsAreReadyForAnAgent(t *testing.T) {
	g, o := NewWithT(t), packaging.Options{Name: "app", Limits: content.DefaultLimits}
	chart, err := packaging.FromChart(packaging.Stored(Texts{
		"Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n", "values.yaml": "name: a\n",
		"templates/a.yaml": ConfigMap("{{ .Values.name }}"),
	}.Files()), o)
	g.Expect(err).NotTo(HaveOccurred())
	expectApplied(g, chart, "a")
	overlay, err := packaging.FromKustomization(packaging.Stored(Texts{
		"a.yaml": ConfigMap("a"), generated: "namePrefix: x-\nresources: [a.yaml]\n",
	}.Files()), ".", o)
	g.Expect(err).NotTo(HaveOccurred())
	expectApplied(g, overlay, "x-a")

	// A clone from a time when imports did not add the step has not been edited.
	older := Edit(chart, "Kptfile", "  - image: "+function.DefaultImagePrefix+"/generate-kustomization:v0.1\n", "")
	_, conflicts := Upgraded(g, merge.Options{
		Base: chart, Upstream: chart, Local: Rendered(g, Renderer, Cloned(g, older, false)),
		Strategy: merge.FastForward,
	})
	g.Expect(conflicts).To(BeEmpty())
}

func TestExportPutsWhatOthersNeedFirst(t *testing.T) {
	kinds := []string{"ValidatingWebhookConfiguration", "Widget", "Deployment", "Secret", applied.CRDKind, "Namespace"}
	var text strings.Builder
	for _, kind := range kinds {
		text.WriteString("---\n{apiVersion: v1, kind: " + kind + ", metadata: {name: " + kind + "}}\n")
	}
	g := NewWithT(t)
	names, _ := exported(g, listing(Texts{"all.yaml": text.String()}))
	g.Expect(names).To(Equal([]string{kinds[5], kinds[4], kinds[3], kinds[1], kinds[2], kinds[0]}))
}

func TestCorpusBuildsToItsExport(t *testing.T) {
	check := func(t *testing.T, _ string, files content.Files) {
		g := NewWithT(t)
		files, err := krm.EditKptfile(files, func(n *yaml.Node) *yaml.Node {
			steps := append([]*yaml.Node{krm.KustomizationStep(function.DefaultImagePrefix)},
				yamldoc.Items(yamldoc.Get(n, krm.KeyPipeline, krm.KeyMutators))...)
			return yamldoc.Set(n, yamldoc.List(steps...), krm.KeyPipeline, krm.KeyMutators)
		})
		g.Expect(err).NotTo(HaveOccurred())
		rendering := Render(g, Renderer, files)
		g.Expect(rendering.Failure).NotTo(HaveOccurred())
		for _, found := range rendering.Findings {
			if found.Kind == finding.Collision {
				t.Skip("it is not published as it is: ", found)
			}
		}
		_, objects := exported(g, rendering.Files)
		g.Expect(built(g, rendering.Files)).To(ConsistOf(objects...))
	}
	EachNephioPackage(t, check)
	charts, err := filepath.Glob(Corpus(t, "charts/*/Chart.yaml"))
	NewWithT(t).Expect(charts, err).NotTo(BeEmpty())
	for _, chart := range charts {
		t.Run(filepath.Base(filepath.Dir(chart)), func(t *testing.T) {
			g := NewWithT(t)
			files, err := packaging.FromChart(packaging.Stored(ReadDir(g, filepath.Dir(chart))),
				packaging.Options{Name: "app", Limits: content.DefaultLimits, StoreSecrets: true})
			g.Expect(err).NotTo(HaveOccurred())
			check(t, chart, files)
		})
	}
	cases, err := filepath.Glob(Corpus(t, "*/*/expected"))
	NewWithT(t).Expect(cases, err).NotTo(BeEmpty())
	for _, expected := range cases {
		dir := filepath.Dir(expected)
		if input, _ := filepath.Glob(dir + "/input/Kptfile"); len(input) > 0 {
			t.Run(filepath.Base(dir), func(t *testing.T) { check(t, dir, ReadDir(NewWithT(t), dir+"/input")) })
		}
	}
}
