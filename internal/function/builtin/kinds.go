// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"slices"

	"github.com/porch-operator/porch/internal/content/schema"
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

func (k groupKind) isClusterScoped() bool {
	return schema.ScopeOf(k.group, k.kind) == schema.ClusterScope
}

// isNamespaced goes by the kind if it is one of Kubernetes' own, and else by whether a namespace is set.
func (r resource) isNamespaced() bool {
	kind := r.groupKind()
	scope := schema.ScopeOf(kind.group, kind.kind)
	return scope == schema.NamespaceScope || scope == schema.UnknownScope && r.namespace() != ""
}

const (
	jobTemplatePath = "spec/jobTemplate"
	podTemplatePath = "spec/template"
)

// podTemplates locates the pod template of each of Kubernetes' kinds that has one.
var podTemplates = slices.Concat(
	ofKinds(podTemplatePath, kindDeployment, kindReplicaSet, kindDaemonSet, kindStatefulSet),
	[]fieldSpec{
		{Version: "v1", Kind: kindReplicationController, Path: podTemplatePath},
		{Version: "v1", Kind: "PodTemplate", Path: "template"},
		{Group: groupBatch, Kind: kindJob, Path: podTemplatePath},
		{Group: groupBatch, Kind: kindCronJob, Path: jobTemplatePath + "/" + podTemplatePath},
	},
)

// ownPodSpecs adds a Pod's own spec to those of the templates.
var ownPodSpecs = append(below(podTemplates, "spec"), ofKinds("spec", kindPod)...)

// templates adds a CronJob's job template to the pod templates.
var templates = append([]fieldSpec{{Group: groupBatch, Kind: kindCronJob, Path: jobTemplatePath}}, podTemplates...)
