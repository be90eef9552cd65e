// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"slices"
	"strings"
)

const (
	groupAdmission  = "admissionregistration.k8s.io"
	groupApps       = "apps"
	groupBatch      = "batch"
	groupNetworking = "networking.k8s.io"
	groupPolicy     = "policy"
	groupRBAC       = "rbac.authorization.k8s.io"
	groupStorage    = "storage.k8s.io"

	kindConfigMap             = "ConfigMap"
	kindSecret                = "Secret"
	kindCronJob               = "CronJob"
	kindDaemonSet             = "DaemonSet"
	kindDeployment            = "Deployment"
	kindJob                   = "Job"
	kindPod                   = "Pod"
	kindReplicaSet            = "ReplicaSet"
	kindReplicationController = "ReplicationController"
	kindService               = "Service"
	kindStatefulSet           = "StatefulSet"
)

type groupKind struct{ group, kind string }

var (
	apiServiceKind         = groupKind{"apiregistration.k8s.io", "APIService"}
	clusterRoleBindingKind = groupKind{groupRBAC, "ClusterRoleBinding"}
	crdKind                = groupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}
	kptfileKind            = groupKind{"kpt.dev", "Kptfile"}
	namespaceKind          = groupKind{"", "Namespace"}
	roleBindingKind        = groupKind{groupRBAC, "RoleBinding"}
)

// The scope of Kubernetes' own kinds, by group. kyaml has such a table too, but reads it beside
// state that loading its schema writes, without a lock.
var (
	namespacedKinds = kindsByGroup(map[string]string{
		"": "ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController " +
			"ResourceQuota Secret Service ServiceAccount",
		groupApps:             "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
		"autoscaling":         "HorizontalPodAutoscaler",
		groupBatch:            "CronJob Job",
		"coordination.k8s.io": "Lease",
		"discovery.k8s.io":    "EndpointSlice",
		"events.k8s.io":       "Event",
		"extensions":          "Ingress",
		groupNetworking:       "Ingress NetworkPolicy",
		groupPolicy:           "PodDisruptionBudget",
		groupRBAC:             "Role RoleBinding",
		"resource.k8s.io":     "ResourceClaim ResourceClaimTemplate",
		groupStorage:          "CSIStorageCapacity",
	})
	clusterKinds = kindsByGroup(map[string]string{
		"": "ComponentStatus Namespace Node PersistentVolume",
		groupAdmission: "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration " +
			"ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration",
		crdKind.group:                  crdKind.kind,
		apiServiceKind.group:           apiServiceKind.kind,
		"certificates.k8s.io":          "CertificateSigningRequest ClusterTrustBundle",
		"flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
		groupNetworking:                "IngressClass IPAddress ServiceCIDR",
		"node.k8s.io":                  "RuntimeClass",
		groupPolicy:                    "PodSecurityPolicy",
		groupRBAC:                      "ClusterRole ClusterRoleBinding",
		"resource.k8s.io":              "DeviceClass ResourceSlice",
		"scheduling.k8s.io":            "PriorityClass",
		groupStorage:                   "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",
	})
)

func kindsByGroup(groups map[string]string) map[groupKind]bool {
	kinds := map[groupKind]bool{}
	for group, names := range groups {
		for kind := range strings.FieldsSeq(names) {
			kinds[groupKind{group, kind}] = true
		}
	}
	return kinds
}

// isNamespaced goes by the kind if it is one of Kubernetes' own, and else by whether a namespace is set.
func (r resource) isNamespaced() bool {
	kind := r.groupKind()
	return namespacedKinds[kind] || !clusterKinds[kind] && r.namespace() != ""
}

const (
	jobTemplatePath = "spec/jobTemplate"
	podTemplatePath = "spec/template"
)

// podTemplates locates the pod template of each kind of workload.
var podTemplates = slices.Concat(
	ofKinds(podTemplatePath, kindDeployment, kindReplicaSet, kindDaemonSet, kindStatefulSet),
	[]fieldSpec{
		{Version: "v1", Kind: kindReplicationController, Path: podTemplatePath},
		{Group: groupBatch, Kind: kindJob, Path: podTemplatePath},
		{Group: groupBatch, Kind: kindCronJob, Path: jobTemplatePath + "/" + podTemplatePath},
	},
)

// templates adds a CronJob's job template to the pod templates.
var templates = append([]fieldSpec{{Group: groupBatch, Kind: kindCronJob, Path: jobTemplatePath}}, podTemplates...)
