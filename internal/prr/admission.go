// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"context"
	"errors"
	"fmt"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/namespace/lifecycle"
	"k8s.io/apiserver/pkg/admission/plugin/policy/mutating"
	"k8s.io/apiserver/pkg/registry/rest"
	genericserver "k8s.io/apiserver/pkg/server"
	genericoptions "k8s.io/apiserver/pkg/server/options"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	restclient "k8s.io/client-go/rest"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch
// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=validatingadmissionpolicies;validatingadmissionpolicybindings,verbs=list;watch
// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=validatingwebhookconfigurations;mutatingwebhookconfigurations,verbs=list;watch

// addAdmission runs the cluster's validating policies and webhooks, which kube-apiserver leaves to an aggregated
// server. Writes are refused until the informers that it returns have synced.
func addAdmission(config *genericserver.Config, cluster *restclient.Config) (informers.SharedInformerFactory, error) {
	typed, typedErr := kubernetes.NewForConfig(cluster)
	untyped, untypedErr := dynamic.NewForConfig(cluster)
	if err := errors.Join(typedErr, untypedErr); err != nil {
		return nil, err
	}
	watched := informers.NewSharedInformerFactoryWithOptions(typed, 0, informers.WithTransform(keepOurs))
	options := genericoptions.NewAdmissionOptions()
	// A namespace that goes takes its Repositories along. Mutating policies are not served by every supported cluster.
	options.DisablePlugins = []string{lifecycle.PluginName, mutating.PluginName}
	err := options.ApplyTo(config, watched, typed, untyped, feature.DefaultFeatureGate, config.EffectiveVersion)
	if err != nil {
		return nil, fmt.Errorf("setting up admission: %w", err)
	}
	config.AdmissionControl = byStoredName{config.AdmissionControl.(admissionChain)}
	return watched, nil
}

// keepOurs empties the policies and webhooks of other API groups. Each would be compiled, and a policy would have us
// watch every object of its parameter's kind.
func keepOurs(object any) (any, error) {
	ours := func(rule registrationv1.RuleWithOperations) bool {
		return slices.Contains(rule.APIGroups, resource.Group) || slices.Contains(rule.APIGroups, "*")
	}
	switch object := object.(type) {
	case *registrationv1.ValidatingAdmissionPolicy:
		match := object.Spec.MatchConstraints
		named := func(rule registrationv1.NamedRuleWithOperations) bool { return ours(rule.RuleWithOperations) }
		if match != nil && !slices.ContainsFunc(match.ResourceRules, named) {
			object.Spec = registrationv1.ValidatingAdmissionPolicySpec{MatchConstraints: match}
		}
	case *registrationv1.ValidatingWebhookConfiguration:
		object.Webhooks = slices.DeleteFunc(object.Webhooks, func(hook registrationv1.ValidatingWebhook) bool {
			return !slices.ContainsFunc(hook.Rules, ours)
		})
	case *registrationv1.MutatingWebhookConfiguration:
		object.Webhooks = slices.DeleteFunc(object.Webhooks, func(hook registrationv1.MutatingWebhook) bool {
			return !slices.ContainsFunc(hook.Rules, ours)
		})
	}
	if metadata, ok := object.(metav1.Object); ok {
		metadata.SetManagedFields(nil)
	}
	return object, nil
}

type admissionChain interface {
	admission.MutationInterface
	admission.ValidationInterface
}

// byStoredName validates a request under its object's name. The client's may carry options, be an alias, or be
// ignored, and so would get past a policy that goes by name.
type byStoredName struct {
	admissionChain
}

func (c byStoredName) Validate(ctx context.Context, request admission.Attributes, o admission.ObjectInterfaces) error {
	if object, ok := request.GetObject().(metav1.Object); ok {
		request = renamed{request, object.GetName()}
	}
	return c.admissionChain.Validate(ctx, request, o)
}

type renamed struct {
	admission.Attributes
	name string
}

func (r renamed) GetName() string { return r.name }

// admit shows the cluster the whole package before and after an update, whatever part of it the client sent.
func admit(
	ctx context.Context, validate rest.ValidateObjectUpdateFunc, found lookup.Found, stored, files content.Files,
) error {
	name := revision.Name{Repository: found.Repository.Name, Key: found.Revision.Key}.String()
	return validate(ctx, newObject(name, found, files), newObject(name, found, stored))
}
