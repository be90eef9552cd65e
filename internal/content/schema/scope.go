// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package schema

import (
	"strings"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
)

// Scope says whether the resources of a kind are in a namespace.
type Scope int

// The scopes. Only Kubernetes' own kinds have a known one.
const (
	UnknownScope Scope = iota
	NamespaceScope
	ClusterScope
)

// ScopeOf returns the scope of a kind.
func ScopeOf(group, kind string) Scope {
	return scopes[runtimeschema.GroupKind{Group: group, Kind: kind}]
}

// Kyaml has such a table too, but reads it beside state that loading its schema writes, without a lock.
var scopes = byKind([]groupScopes{
	{"", "ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController " +
		"ResourceQuota Secret Service ServiceAccount", "ComponentStatus Namespace Node PersistentVolume"},
	{"admissionregistration.k8s.io", "", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding " +
		"MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding " +
		"ValidatingWebhookConfiguration"},
	{"apiextensions.k8s.io", "", "CustomResourceDefinition"},
	{"apiregistration.k8s.io", "", "APIService"},
	{"apps", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", ""},
	{"autoscaling", "HorizontalPodAutoscaler", ""},
	{"batch", "CronJob Job", ""},
	{"certificates.k8s.io", "", "CertificateSigningRequest ClusterTrustBundle"},
	{"coordination.k8s.io", "Lease", ""},
	{"discovery.k8s.io", "EndpointSlice", ""},
	{"events.k8s.io", "Event", ""},
	{"extensions", "Ingress", ""},
	{"flowcontrol.apiserver.k8s.io", "", "FlowSchema PriorityLevelConfiguration"},
	{"networking.k8s.io", "Ingress NetworkPolicy", "IngressClass IPAddress ServiceCIDR"},
	{"node.k8s.io", "", "RuntimeClass"},
	{"policy", "PodDisruptionBudget", "PodSecurityPolicy"},
	{"rbac.authorization.k8s.io", "Role RoleBinding", "ClusterRole ClusterRoleBinding"},
	{"resource.k8s.io", "ResourceClaim ResourceClaimTemplate", "DeviceClass ResourceSlice"},
	{"scheduling.k8s.io", "", "PriorityClass"},
	{"storage.k8s.io", "CSIStorageCapacity", "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass"},
})

type groupScopes struct{ group, namespaced, cluster string }

func byKind(groups []groupScopes) map[runtimeschema.GroupKind]Scope {
	all := map[runtimeschema.GroupKind]Scope{}
	for _, g := range groups {
		for scope, kinds := range map[Scope]string{NamespaceScope: g.namespaced, ClusterScope: g.cluster} {
			for kind := range strings.FieldsSeq(kinds) {
				all[runtimeschema.GroupKind{Group: g.group, Kind: kind}] = scope
			}
		}
	}
	return all
}
