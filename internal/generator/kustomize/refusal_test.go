// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kustomize_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/subprocess"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func withPlugin(config string) content.Files {
	return overlaid("transformers: [plugin.yaml]\n", Texts{"kustomize/prod/plugin.yaml": config})
}

// patchedPlugin has a plugin whose path is replaced on the way.
func patchedPlugin(to string) content.Files {
	return overlaid("transformers: [../shared]\n", Texts{
		"kustomize/prod/other.yaml":    replicas,
		"kustomize/shared/plugin.yaml": builtinPlugin("PatchTransformer", "path: replicas.yaml"),
		"kustomize/shared/kustomization.yaml": "resources: [plugin.yaml]\npatches:\n- target: {name: mine}\n" +
			"  patch: '[{\"op\": \"replace\", \"path\": \"/path\", \"value\": \"" + to + "\"}]'\n",
	})
}

func TestNothingIsFetched(t *testing.T) {
	g := NewWithT(t)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	address, host := server.URL+"/org/repo?ref=v1", strings.TrimPrefix(server.URL, "http://")
	refused := func(files content.Files, parts ...string) {
		t.Helper()
		g.Expect(Render(g, Renderer, files).Failure).To(MatchError(ContainSubstring(strings.Join(parts, ""))))
	}
	for _, field := range []string{
		"bases: [%q]", "components: [%q]", "crds: [%q]", "configurations: [%q]", "openapi: {path: %q}",
		"patches: [{path: %q}]", "patchesJson6902: [{path: %q}]", "patchesStrategicMerge: [%q]",
		"replacements: [{path: %q}]", "generators: [%q]", "transformers: [%q]", "validators: [%q]",
		"configMapGenerator: [{name: a, files: [%q]}]", `configMapGenerator: [{name: a, files: ["key=%s"]}]`,
		"secretGenerator: [{name: a, envs: [%q]}]", "secretGenerator: [{name: a, env: %q}]", "Components: [%q]",
	} {
		refused(overlaid(fmt.Sprintf(field, address), nil), address, `" is remote`)
	}
	for kind, field := range map[string]string{
		"PatchTransformer": "path: %q", "PatchJson6902Transformer": "path: %q", "ConfigMapGenerator": "envs: [%q]",
		"PatchStrategicMergeTransformer": "paths: [%q]", "ReplacementTransformer": "replacements: [{path: %q}]",
		"ValueAddTransformer": "targetFilePath: %q", "SecretGenerator": "files: [%q]",
	} {
		refused(withPlugin(builtinPlugin(kind, fmt.Sprintf(field, address))), address, `" is remote`)
	}
	for _, base := range []string{"ssh://" + host + "/org/repo", "git@" + host + "/repo.git", "git::" + address,
		"file://" + t.TempDir()} {
		refused(shop(Texts{"kustomize/base/kustomization.yaml": fmt.Sprintf("resources: [%q]", base)}),
			`kustomize/base/kustomization.yaml: resources: "`, base, `" is remote`)
	}
	refused(overlaid("- http://ann:hunter2@"+host+"/a.yaml", nil), `"`, server.URL, `/a.yaml" is remote`)
	refused(patchedPlugin(address), address, `" is remote`)
	g.Expect(requests.Load()).To(BeZero())
}

func TestAFailureNamesItsCause(t *testing.T) {
	step := func(config string) content.Files {
		return shop(Texts{"Kptfile": Mutating("{image: render-kustomize" + config + "}")})
	}
	link := content.File{Data: []byte("base"), Mode: content.Symlink}
	for want, files := range map[string]content.Files{
		"needs the kustomization's folder":  step(""),
		`unknown key "dir"`:                 step(", configMap: {dir: kustomize/prod}"),
		`"kustomize/dev", and no folder`:    step(", configMap: {path: kustomize/dev}"),
		`"../prod" is outside the package`:  step(", configMap: {path: ../prod}"),
		`"../../../base" is outside`:        overlaid("- ../../../base", nil),
		`"/srv/a.yaml" is an absolute path`: overlaid("- /srv/a.yaml", nil),
		"kustomize/link is a symlink":       With(overlaid("- ../link", nil), "kustomize/link", link),
		`no file "kustomize/prod/typo"`:     overlaid("patches: [{path: typo}]", nil),
		`json: unknown field "patchs"`:      overlaid("patchs: []", nil),
		overlay + ": yaml: line 3":          overlaid("\tnamespace: a", nil),
		"only one kustomization":            shop(Texts{"kustomize/prod/Kustomization": "namespace: a"}),
		"cycle detected":                    overlaid("- ../prod", nil),
		"or below 'kustomize/prod'":         overlaid("- ../a.yaml", Texts{"kustomize/a.yaml": ConfigMap("a")}),
		"helmCharts: a build runs no Helm":  overlaid("helmCharts: [{name: redis}]", nil),
		"plugin.yaml: a build runs no Helm": withPlugin(builtinPlugin("HelmChartInflationGenerator", "name: a")),
		"plugin.yaml: it is a plugin":       withPlugin(customKind),
		"or its folder, in .krmignore":      shop(Texts{".krmignore": "/kustomize/prod/\n"}),
		"no resource matches":               Edit(shop(nil), "kustomize/prod/replicas.yaml", "web", "wob"),
		"but the build does not read it": Edit(patchedPlugin("other.yaml"), overlay,
			"transformers:", "patches: [{path: other.yaml}]\ntransformers:"),
	} {
		t.Run(want, func(t *testing.T) {
			g := NewWithT(t)
			rendering := Render(g, Renderer, files)
			g.Expect(rendering.Failure).To(MatchError(ContainSubstring(want)))
			g.Expect(generated(rendering.Files)).To(BeEmpty())
		})
	}
}

func TestAFailureQuotesNoSecret(t *testing.T) {
	g := NewWithT(t)
	const secret = "kind: Secret, apiVersion: v1, stringData: {a: hunter2}"
	for _, fields := range []string{
		"secretGenerator: [{name: a, literals: [a=hunter2, hunter2]}]",
		"secretGenerator: [{name: a, literals: [a=hunter2, a=hunter2]}]",
		"secretGenerator: [{name: a, envs: [latin.env]}]",
		"- exported.yaml",
		"patches: [{patch: '{" + secret + "'}]",
		"patches: [{patch: '{" + secret + "}', path: replicas.yaml}]",
		"patchesStrategicMerge: ['{" + secret + "}']",
		`patches: [{patch: '[{"op": "add", "path": "/a", "value": "hunter2"}]'}]`,
		"secretGenerator: [{name: a, literals: [a=hunter2]}]\nreplacements:\n- targets: [{select: {kind: Service}}]\n" +
			"  source: {kind: Secret, fieldPath: data.a, options: {delimiter: /, index: 4}}",
	} {
		rendering := Render(g, Renderer, overlaid(fields, Texts{
			"kustomize/prod/latin.env":     "A=hunter2\xe9\n",
			"kustomize/prod/exported.yaml": "kind: Secret\nmetadata:\n  annotations: {last-applied: hunter2}\n",
		}))
		g.Expect(rendering.Failure).To(HaveOccurred(), fields)
		said := fmt.Sprint(rendering.Failure, rendering.Steps, TextOf(rendering.Files, "Kptfile"))
		g.Expect(said).NotTo(Or(ContainSubstring("hunter2"), ContainSubstring("aHVudGVyMg")))
	}
}

func TestASecretGetsNothingFromTheEnvironment(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("TOKEN", "the operator's")
	files := Rendered(g, Renderer, overlaid(
		"secretGenerator: [{name: a, envs: [a.env], options: {disableNameSuffixHash: true}}]",
		Texts{"kustomize/prod/a.env": "TOKEN\n"}))
	g.Expect(TextOf(files, "generated/prod/secret_a.yaml")).To(ContainSubstring(`TOKEN: ""`))
}

func TestABuildHasTheWorkersLimits(t *testing.T) {
	g := NewWithT(t)
	pool := subprocess.NewPool(subprocess.Options{Timeout: 1})
	hurried := render.Renderer{Runtime: builtin.New(builtin.Options{Pool: pool})}
	g.Expect(Render(g, hurried, shop(nil)).Failure).To(MatchError(ContainSubstring("ran past its deadline")))
}
