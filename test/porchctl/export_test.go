// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("rpkg export", onBothAPIs(func(a api) {
	It("prints what kubectl applies in one go", func() {
		a.register("sites", "--deployment")
		save("chart", files{
			"Chart.yaml":  "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
			"values.yaml": "name: " + t.Namespace + "-x\n",
			"templates/all.yaml": "apiVersion: v1\nkind: ConfigMap\n" +
				"metadata: {name: a, namespace: {{ .Values.name }}}\n" +
				"---\n{apiVersion: v1, kind: Namespace, metadata: {name: {{ .Values.name }}}}\n",
		})
		must("rpkg import --repository sites chart shop")
		Expect(t.Files(shop)).To(HaveKey("kustomization.yaml"))
		admin := *t
		admin.Namespace = t.Namespace + "-x"
		Expect(admin.TryKubectl(must("rpkg export", shop), "apply", "--filename=-")).
			To(Equal(lines("namespace/"+admin.Namespace+" created", "configmap/a created")))

		must("rpkg init empty --repository sites --workspace v1")
		Expect(porchctl("rpkg export sites.empty.v1")).To(ends(0, "", ContainSubstring("nothing to apply")))
		Expect(porchctl("rpkg export sites.none.v1")).To(failsSaying("not found"))
		if a == v1alpha2 {
			Expect(t.Push("sites.empty.v1", scripted(`fail("no")`))).To(Succeed())
			Expect(porchctl("rpkg export sites.empty.v1")).To(failsSaying("is not rendered"))
		}
	})
}))
