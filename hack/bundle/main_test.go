// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/manifests"
	corev1 "k8s.io/api/core/v1"
)

const configDir = "../../config"

func TestBundle(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(generate(configDir, dir, "1.2.3", "example.com/porch:v1.2.3")).To(Succeed())
	bundle, err := manifests.GetBundleFromDir(filepath.Join(dir, "bundle"))
	g.Expect(err).NotTo(HaveOccurred())
	spec := bundle.CSV.Spec
	strategy := spec.InstallStrategy.StrategySpec
	container := strategy.DeploymentSpecs[0].Spec.Template.Spec.Containers[0]

	t.Run("replaces every earlier version, and no later one", func(t *testing.T) {
		replaces := semver.MustParseRange(bundle.CSV.Annotations["olm.skipRange"])
		for version, want := range map[string]bool{"0.1.0": true, "1.2.3-rc.1": true, "1.2.3": false, "1.3.0": false} {
			NewWithT(t).Expect(replaces(semver.MustParse(version))).To(Equal(want), version)
		}
	})
	t.Run("owns every CRD", func(t *testing.T) {
		g := NewWithT(t)
		crds, err := kustomize(filepath.Join(configDir, "crd"))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(bundle.V1CRDs).To(HaveLen(len(crds)))
		for _, crd := range crds {
			g.Expect(spec.CustomResourceDefinitions.Owned).To(ContainElement(HaveField("Name", crd.GetName())))
		}
	})
	t.Run("uses OLM's certificate", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(container.Image).To(Equal("example.com/porch:v1.2.3"))
		g.Expect(container.Env).To(ContainElement(
			corev1.EnvVar{Name: "CERT_DIR", Value: "/tmp/k8s-webhook-server/serving-certs"}))
		g.Expect(container.Env).NotTo(ContainElement(HaveField("Name", "CERT_SECRET")))
		g.Expect(strategy.ClusterPermissions[0].Rules).NotTo(
			ContainElement(HaveField("Resources", ContainElement("apiservices"))))
		g.Expect(strategy.Permissions[0].Rules).NotTo(
			ContainElement(HaveField("ResourceNames", ContainElement("porch-serving-cert"))))
		g.Expect(strategy.Permissions[0].Rules).To(ContainElement(HaveField("Resources", ContainElement("leases"))))
	})
	t.Run("runs function pods in its own namespace", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(container.Env).To(ContainElement(HaveField("Name", "FUNCTION_POD_NAMESPACE")))
		g.Expect(bundle.CSV.Annotations["alm-examples"]).NotTo(ContainSubstring(`"namespace"`))
	})
	t.Run("gives the API and the webhooks different ports of OLM's one Service", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(spec.APIServiceDefinitions.Owned).To(HaveEach(HaveField("ContainerPort", BeEquivalentTo(4443))))
		// OLM lets the role view read what is listed here.
		g.Expect(spec.APIServiceDefinitions.Owned).NotTo(ContainElement(HaveField("Name", "packagerevisionresources")))
		g.Expect(spec.WebhookDefinitions).To(HaveEach(And(
			HaveField("ContainerPort", BeEquivalentTo(8443)), HaveField("TargetPort.IntVal", BeEquivalentTo(9443)))))
	})
	t.Run("names no namespace", func(t *testing.T) {
		for _, object := range bundle.Objects {
			NewWithT(t).Expect(object.GetNamespace()).To(BeEmpty(), object.GetName())
		}
	})
	t.Run("fails validation once it is broken", func(t *testing.T) {
		g, file := NewWithT(t), filepath.Join(dir, "bundle/manifests/porch-operator.clusterserviceversion.yaml")
		text, err := os.ReadFile(file)
		g.Expect(err).NotTo(HaveOccurred())
		broken := strings.Replace(string(text), "Basic Install", "Magic", 1)
		g.Expect(os.WriteFile(file, []byte(broken), 0o600)).To(Succeed())
		g.Expect(validate(filepath.Join(dir, "bundle"))).To(MatchError(ContainSubstring("Magic")))
	})
}
