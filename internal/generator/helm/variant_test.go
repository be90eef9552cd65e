// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/variant"
)

func customized(g Gomega, files content.Files, mutators ...kptfile.Function) content.Files {
	files, err := variant.Variant{Name: "site", Mutators: mutators}.Apply(clone(g, files))
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return files
}

// script runs a statement that has all resources as items, and those of a kind as found.
func script(kind, statement string) kptfile.Function {
	return kptfile.Function{Image: "starlark", ConfigMap: map[string]string{
		"source": "items = ctx.resource_list['items']\nfound = [r for r in items if r['kind'] == '" + kind + "']\n" +
			statement,
	}}
}

func TestAVariantsMutatorsReachTheOutput(t *testing.T) {
	g := NewWithT(t)
	blueprint := settled(g, with(appPackage(namespaceStep), texts{
		"helm.yaml":  config(appEntry("valuesFrom: [{name: site}]")),
		"site.yaml":  local(configMap("site", "replicas: '1' # kpt-set: ${replicas}")),
		"plain.yaml": configMap("plain", "show: plain"),
	}))
	site := customized(g, blueprint,
		kptfile.Function{Image: "apply-setters", ConfigMap: map[string]string{"replicas": "4"}},
		// This one fails until the chart has run.
		script("Deployment", "found[0]['spec']['paused'] = True"),
		script(
			"Service", "[items.append({'apiVersion': 'v1', 'kind': 'ServiceAccount', 'metadata': {'name': 'made'}}) "+
				"for r in found if 'ServiceAccount' not in [r['kind'] for r in items]]"),
		kptfile.Function{Image: "set-labels:v0.2", ConfigMap: map[string]string{"site": "paris"}},
	)
	files := settled(g, site)
	g.Expect(textOf(files, deploymentFile)).To(And(ContainSubstring("site: paris"), ContainSubstring("replicas: 4"),
		ContainSubstring("paused: true"), ContainSubstring("namespace: prod")))
	g.Expect(textOf(files, "plain.yaml")).To(ContainSubstring("site: paris"))
	g.Expect(textOf(files, "serviceaccount_made.yaml")).To(ContainSubstring("site: paris"))
	g.Expect(attempt(g, renderer, site).Steps).To(HaveLen(6))

	files, _ = rendered(g, customized(g, blueprint,
		script("ConfigMap", "for r in found:\n  if 'show' in r['data']: r['data']['show'] += '!'")))
	g.Expect(textOf(files, "plain.yaml")).To(ContainSubstring("show: plain!\n"))
	g.Expect(shown(files)).To(ContainSubstring("{}!'"))
}

func TestAVariantsMutatorThatFailsIsNamed(t *testing.T) {
	g := NewWithT(t)
	failing := script("Kptfile", "fail('no site')")
	for _, files := range []content.Files{appPackage(), withTemplate(`{{ required "a site" .Values.site }}`)} {
		g.Expect(attempt(g, renderer, customized(g, files, failing)).Failure).
			To(MatchError(And(ContainSubstring("PackageVariant.site..0"), ContainSubstring("no site"))))
	}
}
