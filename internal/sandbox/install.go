// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/porch-operator/porch/config"
)

// Names from config/.
const (
	namespace      = "porch-system"
	serviceAccount = "porch-controllers"
	serviceName    = "api"
	apiServiceName = "v1alpha1.porch.kpt.dev"
)

const managerKubeconfig = "manager.kubeconfig"

// kustomizeMu guards the schema that kustomize keeps in a global.
var kustomizeMu sync.Mutex

// manifests builds config/default, in an order in which it can be applied.
func manifests(folder fs.FS) ([]*unstructured.Unstructured, error) {
	files := filesys.MakeFsInMemory()
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, path)
		if err != nil {
			return err
		}
		return files.WriteFile("/"+path, data)
	})
	if err != nil {
		return nil, err
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy
	kustomizeMu.Lock()
	defer kustomizeMu.Unlock()
	built, err := krusty.MakeKustomizer(options).Run(files, "/default")
	if err != nil {
		return nil, fmt.Errorf("build config/default: %w", err)
	}
	objects := make([]*unstructured.Unstructured, built.Size())
	for i, resource := range built.Resources() {
		data, err := resource.MarshalJSON()
		if err != nil {
			return nil, err
		}
		objects[i] = &unstructured.Unstructured{}
		if err := objects[i].UnmarshalJSON(data); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// installPorch applies config/default, and runs the managers in place of its pods.
func (s *Sandbox) installPorch(ctx context.Context, o Options) error {
	for i := range o.Replicas + len(o.Shards) {
		if err := s.addManager(i, o); err != nil {
			return err
		}
	}
	s.route.caBundle = s.pki.ca.certPEM
	var err error
	if s.route.api, err = s.startService(func(m *Manager) port { return m.api }); err != nil {
		return err
	}
	if s.route.webhooks, err = s.startService(func(m *Manager) port { return m.webhooks }); err != nil {
		return err
	}
	receiver, err := s.startService(func(m *Manager) port { return m.receiver })
	if err != nil {
		return err
	}
	s.ReceiverURL = receiver.http()
	if o.Manifests == nil {
		o.Manifests = config.Files
	}
	if err := s.Apply(ctx, o.Manifests); err != nil {
		return err
	}
	if err := s.await(ctx, s.apiServer, "serve the CRDs", s.crdsServed); err != nil {
		return err
	}
	if err := s.writeManagerKubeconfig(ctx); err != nil {
		return err
	}
	return s.startManagers(ctx)
}

// Apply installs the manifests of a config folder, as the first step of an upgrade does.
func (s *Sandbox) Apply(ctx context.Context, folder fs.FS) error {
	objects, err := manifests(folder)
	if err != nil {
		return err
	}
	for _, object := range objects {
		if err := s.route.adapt(object); err != nil {
			return fmt.Errorf("adapt %s %s: %w", object.GetKind(), object.GetName(), err)
		}
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		_, err := s.dynamic.Resource(resource).Namespace(object.GetNamespace()).
			Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: "porch-sandbox", Force: true})
		if err != nil {
			return fmt.Errorf("apply %s %s: %w", object.GetKind(), object.GetName(), errors.Join(err, s.failure()))
		}
	}
	return nil
}

func (s *Sandbox) writeManagerKubeconfig(ctx context.Context) error {
	request := &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(credentialsLife.Seconds()))},
	}
	reply, err := s.kube.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, serviceAccount, request,
		metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("get a token for the manager: %w", err)
	}
	return s.writeKubeconfig(managerKubeconfig, &clientcmdapi.AuthInfo{Token: reply.Status.Token})
}

// routing tells kube-apiserver how to reach managers that are not pods.
type routing struct {
	api, webhooks port
	caBundle      []byte
}

// adapt makes the only changes that the sandbox needs in config/.
func (r routing) adapt(object *unstructured.Unstructured) error {
	switch object.GetKind() {
	case "CustomResourceDefinition":
		// If an earlier start was cut short before the CRD was established, only a change makes kube-apiserver finish.
		return unstructured.SetNestedField(object.Object, string(uuid.NewUUID()), "metadata", "annotations", probeName)
	case "Deployment":
		return edit(object, func(d *appsv1.Deployment) { d.Spec.Replicas = new(int32(0)) })
	case "Service":
		return edit(object, func(s *corev1.Service) {
			s.Spec = corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: loopback}
		})
	case "APIService":
		return edit(object, func(a *apiregistrationv1.APIService) {
			a.Spec.Service.Port, a.Spec.CABundle = new(int32(r.api)), r.caBundle
		})
	case "MutatingWebhookConfiguration":
		return edit(object, func(c *admissionv1.MutatingWebhookConfiguration) {
			for i := range c.Webhooks {
				r.adaptWebhook(&c.Webhooks[i].ClientConfig)
			}
		})
	case "ValidatingWebhookConfiguration":
		return edit(object, func(c *admissionv1.ValidatingWebhookConfiguration) {
			for i := range c.Webhooks {
				r.adaptWebhook(&c.Webhooks[i].ClientConfig)
			}
		})
	}
	return nil
}

func (r routing) adaptWebhook(c *admissionv1.WebhookClientConfig) {
	c.Service.Port, c.CABundle = new(int32(r.webhooks)), r.caBundle
}

// edit changes an object through its Go type, and refuses a field that the type lacks.
func edit[T any](object *unstructured.Unstructured, change func(*T)) (err error) {
	var typed T
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &typed,
		true); err != nil {
		return err
	}
	change(&typed)
	object.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&typed)
	return err
}
