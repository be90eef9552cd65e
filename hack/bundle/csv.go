// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"
)

const (
	clusterRoleKind = "ClusterRole"
	mutatingKind    = "MutatingWebhookConfiguration"
	// authDelegator is the role that OLM itself binds for whoever serves an APIService.
	authDelegator = "system:auth-delegator"
)

// manifests returns the files of bundle/manifests.
func (in *input) manifests(version semver.Version, image string) (map[string][]byte, error) {
	csv := in.base.DeepCopy()
	csv.Name, csv.Spec.Version.Version = packageName+".v"+version.String(), version
	csv.Annotations["containerImage"] = image
	// Each release opens what any earlier one stored, so OLM may go to it in one step.
	csv.Annotations["olm.skipRange"] = "<" + version.String()
	csv.Spec.RelatedImages = []olm.RelatedImage{{Name: "manager", Image: image}}
	csv.Spec.Icon = []olm.Icon{{MediaType: "image/svg+xml", Data: base64.StdEncoding.EncodeToString(in.icon)}}
	in.addDeployment(csv, image)
	in.addServers(csv)
	inlined, err := in.addPermissions(csv)
	if err := errors.Join(err, in.addKinds(csv)); err != nil {
		return nil, err
	}
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(csv)
	if err != nil {
		return nil, err
	}
	delete(object, "status")

	files := map[string][]byte{}
	add := func(name string, object map[string]any) {
		data, marshalErr := yaml.Marshal(object)
		files["manifests/"+strings.ToLower(name)+".yaml"], err = data, errors.Join(err, marshalErr)
	}
	add(packageName+"."+csv.Kind, object)
	for _, other := range in.copied {
		if other.GetKind() != clusterRoleKind || !slices.Contains(inlined, other.GetName()) {
			other.SetNamespace("")
			add(other.GetName()+"."+other.GetKind(), other.Object)
		}
	}
	return files, err
}

func (in *input) addDeployment(csv *olm.ClusterServiceVersion, image string) {
	deployment := in.deployment.DeepCopy()
	deployment.Spec.Template.Spec.Containers[0].Image = image
	csv.Spec.InstallStrategy.StrategyName = olm.InstallStrategyNameDeployment
	csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs = []olm.StrategyDeploymentSpec{
		{Name: deployment.Name, Label: deployment.Labels, Spec: deployment.Spec},
	}
}

// addServers keeps the Service's own port for the webhooks, since OLM puts them on one Service with the API.
func (in *input) addServers(csv *olm.ClusterServiceVersion) {
	target := func(port int32) intstr.IntOrString {
		ports := in.service.Spec.Ports
		return ports[slices.IndexFunc(ports, func(p corev1.ServicePort) bool { return p.Port == port })].TargetPort
	}
	api := in.apiService.Spec
	for i := range csv.Spec.APIServiceDefinitions.Owned {
		owned := &csv.Spec.APIServiceDefinitions.Owned[i]
		owned.Group, owned.Version, owned.DisplayName = api.Group, api.Version, displayName(owned.Kind)
		owned.DeploymentName, owned.ContainerPort = in.deployment.Name, target(*api.Service.Port).IntVal
	}
	for _, configuration := range in.webhooks {
		kind := olm.ValidatingAdmissionWebhook
		if configuration.Kind == mutatingKind {
			kind = olm.MutatingAdmissionWebhook
		}
		for _, hook := range configuration.Webhooks {
			service := hook.ClientConfig.Service
			csv.Spec.WebhookDefinitions = append(csv.Spec.WebhookDefinitions, olm.WebhookDescription{
				GenerateName:            hook.Name,
				Type:                    kind,
				DeploymentName:          in.deployment.Name,
				ContainerPort:           *service.Port,
				TargetPort:              new(target(*service.Port)),
				WebhookPath:             service.Path,
				Rules:                   hook.Rules,
				FailurePolicy:           hook.FailurePolicy,
				MatchPolicy:             hook.MatchPolicy,
				ObjectSelector:          hook.ObjectSelector,
				SideEffects:             hook.SideEffects,
				TimeoutSeconds:          hook.TimeoutSeconds,
				AdmissionReviewVersions: hook.AdmissionReviewVersions,
				ReinvocationPolicy:      hook.ReinvocationPolicy,
			})
		}
	}
}

// addPermissions gives the manager the rules of the roles that are bound to it. It returns the names of those that
// the bundle can leave out.
func (in *input) addPermissions(csv *olm.ClusterServiceVersion) (inlined []string, err error) {
	account := in.deployment.Spec.Template.Spec.ServiceAccountName
	var clusterRules, namespaceRules []rbacv1.PolicyRule
	for _, binding := range in.bindings {
		if binding.RoleRef.Name == authDelegator {
			continue
		}
		roles := in.resolve(binding.RoleRef)
		if len(roles) == 0 || len(binding.Subjects) != 1 || binding.Subjects[0].Name != account {
			return nil, fmt.Errorf("%s %s must bind a role in config/ to %s alone", binding.Kind, binding.Name, account)
		}
		for _, role := range roles {
			// The manager reads an aggregated role, to learn what variants may inject.
			if roles[0].AggregationRule == nil {
				inlined = append(inlined, role.Name)
			}
			if binding.Namespace == "" {
				clusterRules = append(clusterRules, role.Rules...)
			} else {
				namespaceRules = append(namespaceRules, role.Rules...)
			}
		}
	}
	strategy := &csv.Spec.InstallStrategy.StrategySpec
	strategy.ClusterPermissions = []olm.StrategyDeploymentPermissions{
		{ServiceAccountName: account, Rules: clusterRules},
	}
	strategy.Permissions = []olm.StrategyDeploymentPermissions{{ServiceAccountName: account, Rules: namespaceRules}}
	return inlined, nil
}

// resolve returns a role and those that it aggregates, since OLM takes only rules.
func (in *input) resolve(ref rbacv1.RoleRef) []rbacv1.ClusterRole {
	index := slices.IndexFunc(in.roles, func(r rbacv1.ClusterRole) bool {
		return r.Kind == ref.Kind && r.Name == ref.Name
	})
	if index < 0 {
		return nil
	}
	roles := []rbacv1.ClusterRole{in.roles[index]}
	if rule := roles[0].AggregationRule; rule != nil {
		for _, role := range in.roles {
			if slices.ContainsFunc(rule.ClusterRoleSelectors, func(s metav1.LabelSelector) bool {
				selector, err := metav1.LabelSelectorAsSelector(&s)
				return err == nil && selector.Matches(labels.Set(role.Labels))
			}) {
				roles = append(roles, role)
			}
		}
	}
	return roles
}

// addKinds lists the CRDs and the examples. A kind with no sample is not for users, and consoles hide it.
func (in *input) addKinds(csv *olm.ClusterServiceVersion) error {
	internal := []string{}
	for _, crd := range in.crds {
		csv.Spec.CustomResourceDefinitions.Owned = append(csv.Spec.CustomResourceDefinitions.Owned, describe(crd)...)
		if !slices.ContainsFunc(in.samples, func(sample unstructured.Unstructured) bool {
			return sample.GetKind() == crd.Spec.Names.Kind && sample.GroupVersionKind().Group == crd.Spec.Group
		}) {
			internal = append(internal, crd.Name)
		}
	}
	for i := range in.samples {
		in.samples[i].SetNamespace("") // The console fills in the user's.
	}
	examples, examplesErr := json.MarshalIndent(in.samples, "", "  ")
	hidden, hiddenErr := json.Marshal(internal)
	csv.Annotations["alm-examples"] = string(examples)
	csv.Annotations["operators.operatorframework.io/internal-objects"] = string(hidden)
	return errors.Join(examplesErr, hiddenErr)
}
