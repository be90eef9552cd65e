// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	kindClusterRole = "ClusterRole"
	kindIngress     = "Ingress"
	kindRole        = "Role"
	kindVolume      = "PersistentVolume"
	kindVolumeClaim = "PersistentVolumeClaim"

	resourceNamesPath = "rules/resourceNames"
	roleRefPath       = "roleRef/name"
)

var (
	podSpecs = slices.Concat(ownPodSpecs,
		[]fieldSpec{{Group: "serving.knative.dev", Kind: kindService, Path: podTemplatePath + "/spec"}})
	containers   = below(podSpecs, "containers", "initContainers")
	scaleTargets = ofKinds("spec/scaleTargetRef/name", "HorizontalPodAutoscaler")
	ingressSpec  = ofKinds("spec", kindIngress)
	ingressNotes = ofKinds(annotationsPath, kindIngress)
)

// nameReferences lists, for each kind, the fields that name a resource of that kind.
var nameReferences = map[groupKind][]fieldSpec{
	{"", kindConfigMap}: slices.Concat(
		below(podSpecs, "volumes/configMap/name", "volumes/projected/sources/configMap/name"),
		below(containers, "env/valueFrom/configMapKeyRef/name", "envFrom/configMapRef/name"),
		below(ingressNotes, `nginx.ingress.kubernetes.io\/fastcgi-params-configmap`),
		ofKinds("spec/configSource/configMap/name", "Node"),
		ofKinds(resourceNamesPath, kindRole, kindClusterRole),
	),
	{"", kindSecret}: slices.Concat(
		below(podSpecs, "volumes/secret/secretName", "volumes/projected/sources/secret/name", "imagePullSecrets/name"),
		below(containers, "env/valueFrom/secretKeyRef/name", "envFrom/secretRef/name"),
		below(ingressSpec, "tls/secretName"),
		below(ingressNotes, `ingress.kubernetes.io\/auth-secret`, `nginx.ingress.kubernetes.io\/auth-secret`,
			`nginx.ingress.kubernetes.io\/auth-tls-secret`),
		below(ofKinds("parameters", "StorageClass"), "secretName", "adminSecretName", "userSecretName", "secretRef"),
		ofKinds("imagePullSecrets/name", "ServiceAccount"),
		ofKinds("spec/azureFile/secretName", kindVolume),
		ofKinds(resourceNamesPath, kindRole, kindClusterRole),
	),
	{"", kindService}: slices.Concat(
		below(ingressSpec, "rules/http/paths/backend/serviceName", "rules/http/paths/backend/service/name",
			"backend/serviceName", "defaultBackend/service/name"),
		ofKinds("spec/serviceName", kindStatefulSet),
		ofKinds("spec/service/name", apiServiceKind.kind),
		ofKinds("webhooks/clientConfig/service/name", "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"),
	),
	{"", "ServiceAccount"}: slices.Concat(
		below(podSpecs, "serviceAccountName"),
		ofKinds("subjects/name", roleBindingKind.kind, clusterRoleBindingKind.kind),
	),
	{"", kindVolumeClaim}: below(podSpecs, "volumes/persistentVolumeClaim/claimName"),
	{"", kindVolume}: append(ofKinds("spec/volumeName", kindVolumeClaim),
		ofKinds(resourceNamesPath, kindClusterRole)...),
	{groupStorage, "StorageClass"}: slices.Concat(
		ofKinds("spec/storageClassName", kindVolume, kindVolumeClaim),
		ofKinds("spec/volumeClaimTemplates/spec/storageClassName", kindStatefulSet),
	),
	{"", kindReplicationController}: scaleTargets,
	{groupApps, kindDeployment}:     scaleTargets,
	{groupApps, kindReplicaSet}:     scaleTargets,
	{groupApps, kindStatefulSet}:    scaleTargets,
	{groupRBAC, kindRole}:           ofKinds(roleRefPath, roleBindingKind.kind),
	{groupRBAC, kindClusterRole}: ofKinds(roleRefPath, roleBindingKind.kind,
		clusterRoleBindingKind.kind),
	{"scheduling.k8s.io", "PriorityClass"}:        below(podSpecs, "priorityClassName"),
	{groupNetworking, "IngressClass"}:             below(ingressSpec, "ingressClassName"),
	{groupAdmission, "ValidatingAdmissionPolicy"}: ofKinds("spec/policyName", "ValidatingAdmissionPolicyBinding"),
}

// followRenames updates the fields that name a renamed resource.
func followRenames(items []resource, moves map[identity]identity) error {
	// The same moves without their namespace, for references that have none.
	anywhere := map[identity]identity{}
	renamedKinds := map[groupKind]bool{}
	for from, to := range moves {
		anywhere[identity{groupKind: from.groupKind, name: from.name}] = to
		renamedKinds[from.groupKind] = true
	}
	for kind := range renamedKinds {
		for _, item := range items {
			fields, err := findFields(item, nameReferences[kind])
			if err != nil {
				return err
			}
			for _, reference := range fields {
				target, ok := referent(item, reference, kind)
				known := moves
				if target.namespace == "" {
					known = anywhere
				}
				if to, renamed := known[target]; ok && renamed {
					yamldoc.SetString(reference.value, to.name)
				}
			}
		}
	}
	return nil
}

// referent is the resource of the given kind that a field names. Its namespace is empty if any will do.
// It returns false if the reference says that it is to another kind.
func referent(item resource, reference field, kind groupKind) (identity, bool) {
	target := identity{groupKind: kind, name: reference.value.Value}
	var statedKind, statedNamespace string
	if strings.HasSuffix(reference.path, "."+yaml.NameField) {
		statedKind = yamldoc.Text(reference.parent, yaml.KindField)
		statedNamespace = yamldoc.Text(reference.parent, yaml.NamespaceField)
	}
	switch {
	case kind.isClusterScoped():
	case item.groupKind().isClusterScoped():
		target.namespace = statedNamespace
	default:
		target.namespace = cmp.Or(statedNamespace, item.identity().namespace)
	}
	return target, matchesIfSet(statedKind, kind.kind)
}
