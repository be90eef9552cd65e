// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kustomize_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/generator/kustomize"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/kpt/variant"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestTheOutputIsReplacedAtEachRender(t *testing.T) {
	g := NewWithT(t)
	input := shop(Texts{"Kptfile": Mutating(buildStep, SetNamespace)})
	first := Rendered(g, Renderer, input)
	g.Expect(generated(first)).To(ConsistOf(webDeployment, "generated/prod/service_prod-web.yaml",
		HavePrefix("generated/prod/configmap_prod-settings-")))
	g.Expect(TextOf(first, webDeployment)).To(And(ContainSubstring("replicas: 3"), ContainSubstring("namespace: prod"),
		ContainSubstring(kustomize.PathAnnotation+": kustomize/prod")))
	ExpectSame(g, first.Sub("kustomize"), input.Sub("kustomize"))
	second := Render(g, Renderer, first)
	g.Expect(second.Findings).To(BeEmpty())
	ExpectSame(g, second.Files, first)

	changed := Render(g, Renderer, Edit(first, "kustomize/base/settings.env", "A=1", "A=2"))
	g.Expect(changed.Findings).To(BeEmpty())
	g.Expect(generated(changed.Files)).To(HaveLen(3))
	g.Expect(generated(changed.Files)).NotTo(ContainElement(generated(first)[0]), "the ConfigMap has a new hash")

	edited := Render(g, Renderer, Edit(first, webDeployment, "replicas: 3", "replicas: 9"))
	ExpectSame(g, edited.Files.Sub("generated"), first.Sub("generated"))
	g.Expect(edited.Findings).To(ConsistOf(And(HaveField("Kind", finding.LostEdit), HaveField("File", webDeployment))))
}

func TestAVariantsMutatorsReachTheOutput(t *testing.T) {
	g := NewWithT(t)
	label := kptfile.Function{Image: "set-labels:v0.2", ConfigMap: map[string]string{"site": "paris"}}
	site, err := variant.Variant{Name: "site", Mutators: []kptfile.Function{label}}.
		Apply(Cloned(g, Rendered(g, Renderer, shop(nil)), true))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(TextOf(Rendered(g, Renderer, site), webDeployment)).To(ContainSubstring("site: paris"))
}

func TestInputMayBeSavedInAnyForm(t *testing.T) {
	g := NewWithT(t)
	want := Rendered(g, Renderer, shop(nil)).Sub("generated")
	for _, save := range []func(string) string{
		CRLF, strings.TrimSpace, func(text string) string { return "\uFEFF" + text },
		func(text string) string {
			saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(CRLF(text))
			return saved
		},
	} {
		files := shop(nil)
		for name, file := range files.Sub("kustomize") {
			files["kustomize/"+name] = content.File{Data: []byte(save(string(file.Data)))}
		}
		ExpectSame(g, Rendered(g, Renderer, files).Sub("generated"), want)
	}
}

func TestTheManagedByLabelHasNoVersionOfOurs(t *testing.T) {
	g := NewWithT(t)
	files := Rendered(g, Renderer, overlaid("namePrefix: prod-\nbuildMetadata: [managedByLabel]", nil))
	g.Expect(TextOf(files, webDeployment)).To(ContainSubstring("managed-by: kustomize-v5\n"))
}

func TestValidatorsSkipOnlyWhatTheBuildReads(t *testing.T) {
	g := NewWithT(t)
	files := Rendered(g, Renderer, shop(Texts{"kustomize/base/unlisted.yaml": ConfigMap("unlisted")}))
	list := kptfile.Function{Image: "starlark", ConfigMap: map[string]string{
		"source": "fail([r['metadata']['name'] for r in ctx.resource_list['items']])",
	}}
	rendering, err := Renderer.Validate(t.Context(), files, []render.Validator{{Function: list}})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(rendering.Failure).To(MatchError(And(
		ContainSubstring(`"unlisted"`), ContainSubstring(`"prod-web"`), Not(ContainSubstring(`"web"`)))))
}

func TestAnUpgradeMergesTheInput(t *testing.T) {
	g := NewWithT(t)
	const manifest, settings = "kustomize/base/web.yaml", "kustomize/base/settings.env"
	base := Rendered(g, Renderer, shop(nil))
	// Each pair of YAML edits is on one line or on neighbours, which no merge by line could take.
	local := Edit(Cloned(g, base, true), manifest, "labels: {app: web}", "labels: {app: web, site: paris}")
	local = Edit(local, overlay, "- ../base\n", "- ../base\n- mine.yaml\n")
	local = With(Edit(local, settings, "A=1", "A=2"), "kustomize/prod/mine.yaml",
		content.File{Data: []byte(ConfigMap("mine"))})
	upstream := Edit(base, manifest, "labels: {app: web}", "labels: {app: web, tier: front}")
	upstream = Edit(upstream, overlay, "- ../base\n", "- ../base\n- theirs.yaml\n")
	upstream = With(Edit(upstream, settings, "E=1", "E=2"), "kustomize/prod/theirs.yaml",
		content.File{Data: []byte(ConfigMap("theirs"))})
	upgrade := func(local, upstream content.Files) (content.Files, []merge.Conflict) {
		return Upgraded(g, merge.Options{
			Base: base, Local: Rendered(g, Renderer, local), Upstream: Rendered(g, Renderer, upstream),
			Deployment: true,
		})
	}

	merged, conflicts := upgrade(local, upstream)
	g.Expect(conflicts).To(BeEmpty())
	g.Expect(TextOf(merged, settings)).To(Equal("A=2\nB=1\nC=1\nD=1\nE=2\n"))
	rendering := Render(g, Renderer, merged)
	g.Expect(rendering.Failure).NotTo(HaveOccurred())
	g.Expect(rendering.Findings).To(BeEmpty())
	g.Expect(TextOf(rendering.Files, webDeployment)).
		To(And(ContainSubstring("site: paris"), ContainSubstring("tier: front")))
	g.Expect(generated(rendering.Files)).
		To(And(HaveLen(5), ContainElements(HaveSuffix("prod-mine.yaml"), HaveSuffix("prod-theirs.yaml"))))

	const patch = "kustomize/prod/replicas.yaml"
	_, conflicts = upgrade(Edit(local, patch, "3", "4"), Edit(upstream, patch, "3", "5"))
	g.Expect(conflicts).To(ConsistOf(And(HaveField("File", patch), HaveField("Field", "spec.replicas"))))
}
