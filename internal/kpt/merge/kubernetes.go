// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// kubernetesRules are what the API server demands of fields together, by the name of their Go type. No schema says it.
// A type that occurs only in lists without a key needs none, since those are never mixed.
var kubernetesRules = sync.OnceValue(func() map[string][]rule {
	rules := map[string][]rule{
		"ServiceSpec":        serviceRules(),
		"IngressSpec":        {someOf("defaultBackend", "rules")},
		"Ingress":            {never(hasTwoClasses, "metadata.annotations", "spec.ingressClassName")},
		"IngressBackend":     {oneOf()},
		"ServiceBackendPort": {oneOf(krm.KeyName, "number")},
		"IngressClassParametersReference": {
			onlyIf(krm.KeyNamespace, "scope", "Namespace"), neededIf(krm.KeyNamespace, "scope", "Namespace"),
		},
		"ConfigMap":         {refused(keysInBoth)},
		"Secret":            {refused(missingSecretKeys)},
		"ResourceQuotaSpec": {never(exceedsScopes, "scopes", "scopeSelector", "hard")},
		"PersistentVolumeSpec": {
			oneOf(jsonKeys[corev1.PersistentVolumeSource]()...), needs("local", "nodeAffinity"),
		},
		"PersistentVolumeClaimSpec":      {tied("dataSource", "dataSourceRef")},
		"PodDisruptionBudgetSpec":        {oneOf("minAvailable", "maxUnavailable")},
		"HorizontalPodAutoscalerSpec":    {atMost("minReplicas", "maxReplicas")},
		"RoleRef":                        {tied(krm.KeyKind, krm.KeyName)},
		"WebhookClientConfig":            {oneOf("url", "service")},
		"ParamRef":                       {oneOf(krm.KeyName, "selector")},
		"ValidatingAdmissionPolicySpec":  {someOf("validations", "auditAnnotations")},
		"APIServiceSpec":                 {never(skipsItsOwnCA, "caBundle", "insecureSkipTLSVerify")},
		"CustomResourceConversion":       {onlyIf("webhook", "strategy", "Webhook")},
		"PriorityLevelConfigurationSpec": {oneOf("limited", "exempt"), onlyIf("limited", krm.KeyType, "Limited")},
		"LimitResponse":                  {onlyIf("queuing", krm.KeyType, "Queue")},
		"VolumeAttachmentSource":         {oneOf()},
		"ResourceSliceSpec":              {oneOf("nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection")},
	}
	maps.Copy(rules, workloadRules())
	maps.Copy(rules, podRules())
	return rules
})

func jsonKeys[T any]() (keys []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	return keys
}

const (
	keyPorts    = "ports"
	keyNodePort = "nodePort"
)

func serviceRules() []rule {
	const (
		balancer, external, none = "LoadBalancer", "ExternalName", "None"
		kind, clusterIP, policy  = krm.KeyType, "clusterIP", "externalTrafficPolicy"
	)
	isExposed := func(n *yaml.Node) bool { return is(n, kind, "NodePort", balancer) }
	return []rule{
		never(func(n *yaml.Node) bool {
			return len(itemsAt(n, keyPorts)) > 1 &&
				someItem(n, keyPorts, func(port *yaml.Node) bool { return !has(port, krm.KeyName) })
		}, keyPorts),
		never(func(n *yaml.Node) bool {
			return !has(n, keyPorts) && !is(n, clusterIP, none) && !is(n, kind, external)
		}, kind, clusterIP, keyPorts),
		never(func(n *yaml.Node) bool {
			return is(n, kind, "", "ClusterIP") &&
				someItem(n, keyPorts, func(port *yaml.Node) bool { return has(port, keyNodePort) })
		}, kind, keyPorts),
		never(func(n *yaml.Node) bool { return isExposed(n) && is(n, clusterIP, none) }, kind, clusterIP),
		never(func(n *yaml.Node) bool { return has(n, policy) && !isExposed(n) && !has(n, "externalIPs") },
			kind, "externalIPs", policy),
		never(func(n *yaml.Node) bool {
			return is(n, kind, external) &&
				(has(n, clusterIP) || has(n, "clusterIPs") || has(n, "ipFamilies") || has(n, "ipFamilyPolicy") ||
					has(n, policy))
		}, kind, "externalName", clusterIP, "clusterIPs", "ipFamilies", "ipFamilyPolicy", policy),
		neededIf("externalName", kind, external),
		tied(clusterIP, "clusterIPs", "ipFamilies", "ipFamilyPolicy"),
		onlyIf("loadBalancerSourceRanges", kind, balancer), onlyIf("loadBalancerClass", kind, balancer),
		onlyIf("allocateLoadBalancerNodePorts", kind, balancer), onlyIf("healthCheckNodePort", kind, balancer),
		onlyIf("healthCheckNodePort", policy, "Local"), onlyIf("sessionAffinityConfig", "sessionAffinity", "ClientIP"),
	}
}

func hasTwoClasses(ingress *yaml.Node) bool {
	const field = "spec.ingressClassName"
	class := krm.AnnotationOf(ingress, "kubernetes.io/ingress.class")
	return class != "" && !is(ingress, field, "", class)
}

const keyData = "data"

func keysInBoth(configMap *yaml.Node) (found []clash) {
	text := fieldsOf(get(configMap, keyData))
	for _, key := range keysOf(get(configMap, "binaryData")) {
		if text.byKey[key].Value != nil {
			found = append(found, clash{{keyData, key}, {"binaryData", key}})
		}
	}
	return found
}

// secretKeys has groups of keys for each type of Secret, which needs one of each group.
var secretKeys = map[corev1.SecretType][][]string{
	corev1.SecretTypeTLS:              {{corev1.TLSCertKey}, {corev1.TLSPrivateKeyKey}},
	corev1.SecretTypeBasicAuth:        {{corev1.BasicAuthUsernameKey, corev1.BasicAuthPasswordKey}},
	corev1.SecretTypeSSHAuth:          {{corev1.SSHAuthPrivateKey}},
	corev1.SecretTypeDockercfg:        {{corev1.DockerConfigKey}},
	corev1.SecretTypeDockerConfigJson: {{corev1.DockerConfigJsonKey}},
}

func missingSecretKeys(secret *yaml.Node) (found []clash) {
	for _, group := range secretKeys[corev1.SecretType(yamldoc.Text(secret, krm.KeyType))] {
		places := make(clash, 0, 2*len(group))
		for _, key := range group {
			places = append(places, []string{keyData, key}, []string{"stringData", key})
		}
		if len(places.pick(secret).Content) == 0 {
			found = append(found, append(clashOf(krm.KeyType), places...))
		}
	}
	return found
}

// exceedsScopes reports whether a quota limits something that one of its scopes does not count.
func exceedsScopes(spec *yaml.Node) bool {
	items := slices.Concat(itemsAt(spec, "scopes"), itemsAt(spec, "scopeSelector.matchExpressions"))
	scopes := make([]string, len(items))
	for i, scope := range items {
		scopes[i] = yamldoc.Text(scope) + yamldoc.Text(scope, "scopeName")
	}
	return len(scopes) > 0 && slices.ContainsFunc(keysOf(get(spec, "hard")), func(key string) bool {
		compute := strings.HasSuffix(key, "cpu") || strings.HasSuffix(key, "memory")
		return key != "pods" && !strings.Contains(key, "/") && (!compute || slices.Contains(scopes, "BestEffort"))
	})
}

func skipsItsOwnCA(spec *yaml.Node) bool {
	return has(spec, "caBundle") && isOn(spec, "insecureSkipTLSVerify")
}
