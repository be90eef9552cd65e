// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// input is config/manifests and config/samples, built.
type input struct {
	base       olm.ClusterServiceVersion
	icon       []byte
	deployment appsv1.Deployment
	service    corev1.Service
	apiService apiregistrationv1.APIService
	crds       []apiextensionsv1.CustomResourceDefinition
	// The cluster-scoped kinds have the fields of the namespaced ones, and so do the mutating webhooks.
	roles    []rbacv1.ClusterRole
	bindings []rbacv1.ClusterRoleBinding
	webhooks []admissionv1.MutatingWebhookConfiguration
	// copied are the objects that may go in the bundle as they are.
	copied  []unstructured.Unstructured
	samples []unstructured.Unstructured
}

func readConfig(dir string) (*input, error) {
	objects, err := kustomize(filepath.Join(dir, "manifests"))
	if err != nil {
		return nil, err
	}
	in := &input{}
	for _, object := range objects {
		if err := in.add(object); err != nil {
			return nil, fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	if in.samples, err = kustomize(filepath.Join(dir, "samples")); err != nil {
		return nil, err
	}
	in.icon, err = os.ReadFile(filepath.Join(dir, "manifests", "icon.svg"))
	return in, err
}

func (in *input) add(object unstructured.Unstructured) error {
	var into any
	switch object.GetKind() {
	case "Namespace", "ServiceAccount":
		return nil // OLM makes its own.
	case "PodDisruptionBudget":
		in.copied = append(in.copied, object)
		return nil
	case olm.ClusterServiceVersionKind:
		into = &in.base
	case "Deployment":
		if in.deployment.Name != "" {
			return fmt.Errorf("there is already the Deployment %s", in.deployment.Name)
		}
		into = &in.deployment
	case "Service":
		// OLM makes only the one that kube-apiserver calls.
		if object.GetName() != "api" {
			in.copied = append(in.copied, object)
			return nil
		}
		into = &in.service
	case "APIService":
		into = &in.apiService
	case "CustomResourceDefinition":
		in.copied, into = append(in.copied, object), grow(&in.crds)
	case clusterRoleKind:
		in.copied, into = append(in.copied, object), grow(&in.roles)
	case "Role":
		into = grow(&in.roles)
	case "ClusterRoleBinding", "RoleBinding":
		into = grow(&in.bindings)
	case mutatingKind, "ValidatingWebhookConfiguration":
		into = grow(&in.webhooks)
	default:
		return fmt.Errorf("hack/bundle does not know where this kind goes")
	}
	data, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// grow adds an element, and returns it.
func grow[T any](list *[]T) *T {
	*list = append(*list, *new(T))
	return &(*list)[len(*list)-1]
}

func kustomize(dir string) ([]unstructured.Unstructured, error) {
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), dir)
	if err != nil {
		return nil, err
	}
	objects := make([]unstructured.Unstructured, built.Size())
	for i, resource := range built.Resources() {
		if objects[i].Object, err = resource.Map(); err != nil {
			return nil, err
		}
	}
	return objects, nil
}
