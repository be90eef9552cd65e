// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestAChartsOutputShowsJustTheCurrentPatches(t *testing.T) {
	g := NewWithT(t)
	files := Texts{
		"Kptfile": Mutating("{image: render-helm-chart, configMap: {name: app, releaseName: app}}",
			"{image: apply-patches, configMap: {kind: Pod, patch: 'spec: {containers: [{name: web, image: web:2}]}'}}",
			"{image: apply-patches, configMap: {kind: Pod, "+
				"patch: '[{op: add, path: /spec/containers/0/args/-, value: --first}]'}}"),
		".krmignore":            "charts/\n",
		"charts/app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
		"charts/app/templates/pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n" +
			"  - name: web\n    image: web:1\n    args:\n    - --own\n",
	}.Files()
	output := func() string {
		rendering := Render(g, Renderer, files)
		g.Expect(rendering.Failure).NotTo(HaveOccurred())
		g.Expect(rendering.Findings).To(BeEmpty())
		files = rendering.Files
		for _, name := range files.Paths() {
			if strings.HasPrefix(name, "generated/") && strings.Contains(TextOf(files, name), "kind: Pod") {
				return TextOf(files, name)
			}
		}
		return ""
	}
	first := output()
	g.Expect(first).To(ContainSubstring("image: web:2\n    args:\n    - --own\n    - --first\n"))
	g.Expect(output()).To(Equal(first))
	files = Edit(files, "Kptfile", "--first", "--second")
	g.Expect(output()).To(And(ContainSubstring("--own\n    - --second\n"), Not(ContainSubstring("--first"))))
}
