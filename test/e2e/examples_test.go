// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	"encoding/json"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

const csvPath = checkout + "/bundle/manifests/porch-operator.clusterserviceversion.yaml"

func readCSV() *olm.ClusterServiceVersion {
	GinkgoHelper()
	csv := &olm.ClusterServiceVersion{}
	text, err := os.ReadFile(csvPath)
	Expect(err).NotTo(HaveOccurred())
	Expect(yaml.Unmarshal(text, csv)).To(Succeed())
	return csv
}

// useExamples creates what OperatorHub offers, with only the Git server changed.
func useExamples() {
	var examples []unstructured.Unstructured
	Expect(json.Unmarshal([]byte(readCSV().Annotations["alm-examples"]), &examples)).To(Succeed())

	tenant := newTenant()
	tenant.Kubectl("create", "secret", "generic", "blueprints-auth", "--type=kubernetes.io/basic-auth",
		"--from-literal=username=u")
	tenant.AddRepository("deployments", harness.Deployment, func(repo *configv1alpha1.Repository) {
		repo.Labels = map[string]string{"tier": "edge"}
	})
	for _, example := range examples {
		example.SetNamespace(tenant.Namespace)
		if example.GetKind() == "Repository" {
			Expect(unstructured.SetNestedField(example.Object, tenant.NewRemote("blueprints").URL, "spec", "git",
				"repo")).To(Succeed())
		}
		Expect(tenant.Client.Create(tenant.Ctx, &example, client.FieldValidation("Strict"))).To(Succeed())
	}
	tenant.Ready("blueprints.web.first")
	tenant.Edit("blueprints.web.first", map[string]string{
		"cm.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cm}\n",
	})
	tenant.Publish("blueprints.web.first")

	for draft, label := range map[string]string{
		"deployments.shop.packagevariant-1": "team: shop",
		"deployments.web.packagevariant-1":  "site: deployments",
	} {
		tenant.Ready(draft)
		Expect(tenant.Files(draft)).To(HaveKeyWithValue("cm.yaml", ContainSubstring(label)))
	}
}
