// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	podSpecType          = "PodSpec"
	containerType        = "Container"
	envVarType           = "EnvVar"
	volumeType           = "Volume"
	probeType            = "Probe"
	lifecycleHandlerType = "LifecycleHandler"

	keyContainers     = "containers"
	keyInitContainers = "initContainers"
	keyVolumeMounts   = "volumeMounts"
	keyVolumeDevices  = "volumeDevices"
	podLabels         = "template.metadata.labels"
)

// workloadRules are the kubernetesRules of what makes pods.
func workloadRules() map[string][]rule {
	const surge, unavailable, mode, indexed = "maxSurge", "maxUnavailable", "completionMode", "Indexed"
	selects := never(missesItsPods, "selector", podLabels)
	rolling := onlyIf("rollingUpdate", krm.KeyType, "", "RollingUpdate")
	return map[string][]rule{
		"DeploymentSpec": {selects, never(func(n *yaml.Node) bool {
			return number(n, "minReadySeconds", 0) >= number(n, "progressDeadlineSeconds", 600)
		}, "minReadySeconds", "progressDeadlineSeconds")},
		"StatefulSetSpec": {selects, refused(func(n *yaml.Node) []clash {
			volumes := named(itemsAt(n, "template.spec.volumes"))
			for _, claim := range itemsAt(n, "volumeClaimTemplates") {
				volumes[byName.id(get(claim, krm.KeyMetadata))] = claim
			}
			for _, container := range containersOf(get(n, "template.spec")) {
				if someItem(container, keyVolumeMounts, func(m *yaml.Node) bool {
					return volumes[byName.id(m)] == nil
				}) {
					return []clash{clashOf("volumeClaimTemplates", "template.spec")}
				}
			}
			return nil
		})},
		"DaemonSetSpec": {selects}, "ReplicaSetSpec": {selects},
		"ReplicationControllerSpec": {never(func(n *yaml.Node) bool {
			return !labels.SelectorFromSet(yamldoc.ToMap(get(n, "selector"))).Matches(podLabelsOf(n))
		}, "selector", podLabels)},
		"DeploymentStrategy": {rolling}, "StatefulSetUpdateStrategy": {rolling},
		"RollingUpdateDeployment": {never(func(n *yaml.Node) bool {
			return number(n, surge, 1) == 0 && number(n, unavailable, 1) == 0
		}, surge, unavailable)},
		"DaemonSetUpdateStrategy": {rolling, never(func(n *yaml.Node) bool {
			rolling := get(n, "rollingUpdate")
			return !is(n, krm.KeyType, "OnDelete") &&
				(number(rolling, surge, 0) == 0) == (number(rolling, unavailable, 1) == 0)
		}, krm.KeyType, "rollingUpdate")},
		"JobSpec": {
			selects, onlyIf("podFailurePolicy", "template.spec.restartPolicy", "Never"),
			never(func(n *yaml.Node) bool {
				return has(n, "podFailurePolicy") && !is(n, "podReplacementPolicy", "", "Failed")
			}, "podFailurePolicy", "podReplacementPolicy"),
			never(func(n *yaml.Node) bool {
				return is(n, mode, indexed) && has(n, "parallelism") && !has(n, "completions")
			},
				mode, "parallelism", "completions"),
			onlyIf("backoffLimitPerIndex", mode, indexed), onlyIf("successPolicy", mode, indexed),
			needs("maxFailedIndexes", "backoffLimitPerIndex"), atMost("maxFailedIndexes", "completions"),
			needs("selector", "manualSelector"), never(outrunsCompletions, "completions", "successPolicy"),
		},
	}
}

func outrunsCompletions(job *yaml.Node) bool {
	completions := number(job, "completions", 1)
	return someItem(job, "successPolicy.rules", func(n *yaml.Node) bool {
		indexes := yamldoc.Text(n, "succeededIndexes")
		last, err := strconv.Atoi(indexes[strings.LastIndexAny(indexes, ",-")+1:])
		return number(n, "succeededCount", 0) > completions || err == nil && last >= completions
	})
}

func podLabelsOf(spec *yaml.Node) labels.Set { return yamldoc.ToMap(get(spec, podLabels)) }

func missesItsPods(spec *yaml.Node) bool {
	selector := metav1.LabelSelector{MatchLabels: yamldoc.ToMap(get(spec, "selector.matchLabels"))}
	for _, term := range itemsAt(spec, "selector.matchExpressions") {
		requirement := metav1.LabelSelectorRequirement{
			Key: yamldoc.Text(term, "key"), Operator: metav1.LabelSelectorOperator(yamldoc.Text(term, "operator")),
		}
		for _, value := range itemsAt(term, "values") {
			requirement.Values = append(requirement.Values, value.Value)
		}
		selector.MatchExpressions = append(selector.MatchExpressions, requirement)
	}
	parsed, err := metav1.LabelSelectorAsSelector(&selector)
	return err == nil && has(spec, "selector") && (parsed.Empty() || !parsed.Matches(podLabelsOf(spec)))
}

// podRules are the kubernetesRules of a pod and its parts.
func podRules() map[string][]rule {
	const escalation, propagation = "allowPrivilegeEscalation", "mountPropagation"
	profile := []rule{
		onlyIf("localhostProfile", krm.KeyType, "Localhost"), neededIf("localhostProfile", krm.KeyType, "Localhost"),
	}
	return map[string][]rule{
		podSpecType: podSpecRules(),
		containerType: {
			never(func(n *yaml.Node) bool {
				return !isOn(n, "securityContext.privileged") &&
					someItem(n, keyVolumeMounts, func(m *yaml.Node) bool { return is(m, propagation, "Bidirectional") })
			}, "securityContext.privileged", keyVolumeMounts),
			never(mountsADevice, keyVolumeMounts, keyVolumeDevices), needs("restartPolicyRules", "restartPolicy"),
		},
		envVarType: {oneOf("value", "valueFrom")}, "EnvVarSource": {oneOf()},
		volumeType: {oneOf()}, "FlockerVolumeSource": {oneOf()}, "FCVolumeSource": {oneOf("targetWWNs", "wwids")},
		probeType: {oneOf(keyExec, "httpGet", "tcpSocket", "grpc")}, lifecycleHandlerType: {oneOf()},
		"PodResourceClaim": {oneOf()}, "SeccompProfile": profile, "AppArmorProfile": profile,
		"VolumeMount": {oneOf("subPath", "subPathExpr"), never(func(n *yaml.Node) bool {
			return !is(n, "recursiveReadOnly", "", "Disabled") &&
				(!isOn(n, "readOnly") || !is(n, propagation, "", "None"))
		}, "readOnly", "recursiveReadOnly", propagation)},
		"ResourceRequirements": {refused(requestsBeyondLimits)},
		"SecurityContext": {never(func(n *yaml.Node) bool {
			return isOff(n, escalation) && (isOn(n, "privileged") ||
				someItem(n, "capabilities.add", func(c *yaml.Node) bool { return c.Value == "CAP_SYS_ADMIN" }))
		}, escalation, "privileged", "capabilities.add")},
		"TopologySpreadConstraint": {
			onlyIf("minDomains", "whenUnsatisfiable", "DoNotSchedule"), needs("matchLabelKeys", "labelSelector"),
		},
	}
}

func podSpecRules() []rule {
	const hostNetwork = "hostNetwork"
	portsOf := func(pod *yaml.Node) (ports []*yaml.Node) {
		for _, container := range itemsAt(pod, keyContainers) {
			ports = append(ports, itemsAt(container, keyPorts)...)
		}
		return ports
	}
	return []rule{
		someOf(keyContainers), neededIf("dnsConfig.nameservers", "dnsPolicy", "None"),
		notBoth("hostPID", "shareProcessNamespace"),
		never(func(n *yaml.Node) bool { return repeats(containersOf(n), byName.id) }, keyInitContainers, keyContainers),
		never(func(n *yaml.Node) bool { return someItem(n, keyInitContainers, needsToBeASidecar) }, keyInitContainers),
		never(func(n *yaml.Node) bool {
			return isOff(n, "hostUsers") && (isOn(n, hostNetwork) || isOn(n, "hostPID") || isOn(n, "hostIPC"))
		}, "hostUsers", hostNetwork, "hostPID", "hostIPC"),
		never(func(n *yaml.Node) bool {
			return isOn(n, hostNetwork) && slices.ContainsFunc(portsOf(n), func(port *yaml.Node) bool {
				return !is(port, "hostPort", "", yamldoc.Text(port, "containerPort"))
			})
		}, hostNetwork, keyContainers),
		never(func(n *yaml.Node) bool {
			return repeats(portsOf(n), func(port *yaml.Node) string {
				taken := yamldoc.Text(port, "hostPort")
				if isOn(n, hostNetwork) {
					taken = yamldoc.Text(port, "containerPort")
				}
				if taken == "" {
					return ""
				}
				return taken + krm.ByFields("protocol", "hostIP")(port)
			})
		}, hostNetwork, keyContainers),
	}
}

func containersOf(pod *yaml.Node) []*yaml.Node {
	return slices.Concat(itemsAt(pod, keyInitContainers), itemsAt(pod, keyContainers))
}

func needsToBeASidecar(n *yaml.Node) bool {
	return !is(n, "restartPolicy", "Always") &&
		(has(n, "lifecycle") || has(n, "livenessProbe") || has(n, "readinessProbe") || has(n, "startupProbe"))
}

func mountsADevice(container *yaml.Node) bool {
	taken := map[string]bool{}
	for _, device := range itemsAt(container, keyVolumeDevices) {
		taken[byName.id(device)], taken[yamldoc.Text(device, "devicePath")] = true, true
	}
	return someItem(container, keyVolumeMounts,
		func(mount *yaml.Node) bool { return taken[byName.id(mount)] || taken[yamldoc.Text(mount, "mountPath")] })
}

func requestsBeyondLimits(n *yaml.Node) (found []clash) {
	limits := yamldoc.ToMap(get(n, "limits"))
	for key, value := range yamldoc.Fields(get(n, "requests")) {
		request, isRequested := quantity(value.Value)
		limit, isLimited := quantity(limits[key.Value])
		// Devices and huge pages cannot be overcommitted.
		exact := strings.Contains(key.Value, "/") || strings.HasPrefix(key.Value, "hugepages-")
		if isRequested && (isLimited && request.Cmp(limit) > 0 || exact && request.Cmp(limit) != 0) {
			found = append(found, clash{{"requests", key.Value}, {"limits", key.Value}})
		}
	}
	return found
}

func quantity(text string) (resource.Quantity, bool) {
	// A long exponent would take the parser minutes.
	if e := strings.IndexAny(text, "eE"); len(text) > 64 || e >= 0 && len(text)-e > len("e-99") {
		return resource.Quantity{}, false
	}
	parsed, err := resource.ParseQuantity(text)
	return parsed, err == nil
}
