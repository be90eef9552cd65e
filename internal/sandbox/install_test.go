// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/config"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
)

// built returns the objects of one kind in config/default.
func built[T any](g Gomega, kind string) []T {
	objects, err := manifests(config.Files)
	g.Expect(err).NotTo(HaveOccurred())
	var found []T
	for _, object := range objects {
		if object.GetKind() == kind {
			var typed T
			g.Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed)).To(Succeed())
			found = append(found, typed)
		}
	}
	return found
}

func TestWebhookConfigurationsHaveTheNamesThatClientsExpect(t *testing.T) {
	g := NewWithT(t)
	hooks := map[string][]string{}
	for _, kind := range []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"} {
		// The fields read here are the same in both kinds.
		for _, configuration := range built[admissionv1.ValidatingWebhookConfiguration](g, kind) {
			for _, hook := range configuration.Webhooks {
				hooks[configuration.Name] = append(hooks[configuration.Name], hook.Name)
				g.Expect(hook.ClientConfig.Service).To(And(
					HaveField("Namespace", namespace), HaveField("Name", serviceName), HaveField("Port",
						HaveValue(BeEquivalentTo(8443)))))
			}
		}
	}
	g.Expect(hooks).To(Equal(map[string][]string{
		"packagerevision-mutating-webhook-configuration": {
			"mpackagerevision.porch.kpt.dev", "mvariants.porch.kpt.dev",
		},
		"packagerevision-validating-webhook-configuration": {"vpackagerevision.porch.kpt.dev"},
		"repository-validating-webhook-configuration":      {"vrepository.porch.kpt.dev"},
	}))
}

// The sandbox replaces this wiring, so no other test would notice if it broke.
func TestServiceLeadsToThePod(t *testing.T) {
	g := NewWithT(t)
	services := built[corev1.Service](g, "Service")
	pod := built[appsv1.Deployment](g, "Deployment")[0].Spec.Template
	api := built[apiregistrationv1.APIService](g, "APIService")[0].Spec.Service

	g.Expect(pod.Spec.ServiceAccountName).To(Equal(serviceAccount))
	targets := map[string]map[int32]int32{}
	for _, service := range services {
		g.Expect(service.Spec.Selector).NotTo(BeEmpty())
		for key, value := range service.Spec.Selector {
			g.Expect(pod.Labels).To(HaveKeyWithValue(key, value))
		}
		targets[service.Name] = map[int32]int32{}
		for _, p := range service.Spec.Ports {
			targets[service.Name][p.Port] = p.TargetPort.IntVal
			g.Expect(pod.Spec.Containers[0].Ports).To(ContainElement(HaveField("ContainerPort", p.TargetPort.IntVal)))
		}
	}
	g.Expect(targets).To(Equal(map[string]map[int32]int32{
		serviceName: {443: 4443, 8443: 9443}, "porch-receiver": {80: 9292},
	}))
	g.Expect(api).To(Equal(&apiregistrationv1.ServiceReference{
		Namespace: services[0].Namespace, Name: serviceName, Port: new(int32(443)),
	}))
}
