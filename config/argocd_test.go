// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package config

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/porch-operator/porch/test/harness/agenttest"
)

const healthKey = "resource.customizations.health."

func healthScripts(g Gomega) map[string]string {
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), "argocd")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(built.Resources()).To(ConsistOf(HaveField("GetName()", "argocd-cm")))
	return built.Resources()[0].GetDataMap()
}

func TestArgoCDHasAScriptForEachKindWithConditions(t *testing.T) {
	g := NewWithT(t)
	crds, err := filepath.Glob("crd/bases/*.yaml")
	g.Expect(crds, err).NotTo(BeEmpty())
	for _, name := range crds {
		crd, err := kyaml.ReadFile(name)
		g.Expect(err).NotTo(HaveOccurred())
		if strings.Contains(crd.MustString(), " conditions:\n") {
			group, _ := crd.GetString("spec.group")
			kind, _ := crd.GetString("spec.names.kind")
			g.Expect(healthScripts(g)).To(HaveKey(healthKey + group + "_" + kind))
		}
	}
}

func TestArgoCDsHealth(t *testing.T) {
	script := healthScripts(NewWithT(t))[healthKey+"porch.kpt.dev_PackageRevision"]
	observed := func(conditions string) string {
		return "status: {observedGeneration: 2, conditions: [" + conditions + "]}"
	}
	rollout := func(status, reason string) string {
		return observed("{type: Ready, status: 'True'}, {type: RolledOut, status: '" + status + "', reason: " +
			reason + "}")
	}
	for fields, want := range map[string]string{
		"":                                   "Progressing",
		"apiVersion: porch.kpt.dev/v1alpha1": "Healthy",
		"status: {observedGeneration: 1, conditions: [{type: Stalled, status: 'True'}]}": "Progressing",
		observed(""): "Progressing",
		observed("{type: Ready, status: 'False', reason: Suspended}"):               "Suspended",
		observed("{type: Ready, status: 'False'}, {type: Stalled, status: 'True'}"): "Degraded",
		observed("{type: Stalled, status: 'False'}, {type: Ready, status: 'True'}"): "Healthy",
		rollout("False", "Progressing"):                                             "Progressing",
		rollout("False", "Paused"):                                                  "Suspended",
		rollout("False", "RolledBack"):                                              "Degraded",
		rollout("True", "Completed"):                                                "Healthy",
	} {
		g, object := NewWithT(t), &unstructured.Unstructured{}
		text, err := yaml.YAMLToJSON([]byte("kind: Any\nmetadata: {generation: 2}\n" + fields))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(object.UnmarshalJSON(text)).To(Succeed())
		g.Expect(agenttest.Judge(g, script, object).ArgoCD).To(Equal(want), fields)
	}
}
