// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

const (
	podTemplate = "template: {metadata: {labels: {a: b, c: d}}, spec: {containers: [{name: a, image: a}]}}"
	ofPods      = "spec: {selector: {matchLabels: {a: b}}, " + podTemplate + "}"
	inPod       = "spec.template.spec"
	inContainer = inPod + ".containers.0"
)

func ofDeployment(at string, edits ...string) subject {
	return subject{"apps/v1 Deployment", ofPods, at, edits}
}

var strategyEdits = []string{
	"type=Recreate; rollingUpdate=", "type=OnDelete; rollingUpdate=", "type=RollingUpdate", "type=",
	"rollingUpdate.maxSurge=0", "rollingUpdate.maxSurge=1", "rollingUpdate.maxUnavailable=0",
	"rollingUpdate.maxUnavailable=2", "rollingUpdate={maxSurge: 1, maxUnavailable: 0}", "rollingUpdate.partition=1",
	"rollingUpdate=",
}

var mergeSubjects = []subject{
	{"v1 Service", "spec: {ports: [{port: 80}]}", "spec.ports", []string{
		"0.port=81", "0.port=8080", "0.name=http", "0.name=web", "0.name=", "0.targetPort=90", "0.protocol=UDP", "0=",
		"1=", "0.name=http; 9={name: web, port: 81}", "9={name: web, port: 443}", "9={name: tls, port: 443}",
		"1.port=80",
		"0={port: 82, targetPort: 82}",
	}},
	{"v1 Service", "spec: {ports: [{name: a, port: 80}, {name: b, port: 81}]}", "spec", []string{
		"type=NodePort", "type=LoadBalancer", "type=", "type=ExternalName; externalName=a.example", "externalName=",
		"clusterIP=None", "clusterIP=", "ports=", "ports.0=", "ports.1=", "ports.0.nodePort=30080",
		"ports.1.nodePort=30080",
		"externalTrafficPolicy=Local", "loadBalancerSourceRanges=[10.0.0.0/8]", "loadBalancerClass=a.example/b",
		"allocateLoadBalancerNodePorts=false", "healthCheckNodePort=30090", "sessionAffinity=ClientIP",
		"sessionAffinity=",
		"sessionAffinityConfig.clientIP.timeoutSeconds=9", "ipFamilyPolicy=SingleStack", "internalTrafficPolicy=Local",
	}},
	ofDeployment(inContainer+".env",
		"9={name: A, value: old}", "9={name: B, value: old}", "9={name: A}", "0.name=B", "0.name=C", "0.value=new",
		"0=",
		"0.value=; 0.valueFrom=; 0.valueFrom.secretKeyRef={name: s, key: k}", "0.valueFrom=; 0.value=plain",
		"0.value=; 0.valueFrom=; 0.valueFrom.fieldRef.fieldPath=metadata.name", "0.valueFrom.secretKeyRef.key=other",
		"9={name: A, valueFrom: {configMapKeyRef: {name: c, key: k}}}"),
	ofDeployment(inContainer,
		"livenessProbe={httpGet: {port: 1}}", "livenessProbe={exec: {command: [a]}}", "livenessProbe={grpc: {port: 1}}",
		"livenessProbe.httpGet.path=/a", "livenessProbe.periodSeconds=3", "livenessProbe=",
		"lifecycle.preStop={sleep: {seconds: 1}}", "lifecycle.preStop={exec: {command: [a]}}", "lifecycle="),
	ofDeployment(inContainer+".resources",
		"requests.cpu=1", "requests.cpu=3", "limits.cpu=2", "limits.cpu=4", "limits=", "requests.memory=2Gi",
		"limits.memory=1500Mi", "limits.a/gpu=1", "limits.a/gpu=2", "requests.a/gpu=1"),
	ofDeployment(inContainer+".securityContext",
		"privileged=true", "privileged=", "allowPrivilegeEscalation=false", "capabilities.add=[CAP_SYS_ADMIN]",
		"seccompProfile={type: RuntimeDefault}", "seccompProfile={type: Localhost, localhostProfile: a}",
		"seccompProfile.localhostProfile=b", "seccompProfile.type=Unconfined", "runAsUser=1", "procMount=Default"),
	ofDeployment(inPod,
		"volumes.9={name: v, emptyDir: {}}", "volumes.9={name: v, hostPath: {path: /a}}", "volumes.9={name: w}",
		"volumes.0=", "volumes.0.name=x", "volumes.0.emptyDir.medium=Memory",
		"volumes.0={name: v, secret: {secretName: s}}",
		"containers.0.volumeMounts.9={name: v, mountPath: /a}", "containers.0.volumeMounts.9={name: w, mountPath: /b}",
		"containers.0.volumeMounts.0.mountPath=/b", "containers.0.volumeMounts.0.subPath=a",
		"containers.0.volumeMounts=",
		"containers.0.volumeMounts.0.subPathExpr=b", "volumes=; containers.0.volumeMounts=",
		"volumes.9={name: v, configMap: {name: c}}; containers.0.volumeMounts.9={name: v, mountPath: /c}"),
	ofDeployment(inPod,
		"containers.9={name: b, image: b}", "containers.0=", "containers.1=", "containers.0.name=b",
		"containers.0.image=c",
		"initContainers.9={name: b, image: b}", "initContainers.9={name: i, image: i, restartPolicy: Always}",
		"initContainers.0.restartPolicy=", "initContainers.0.readinessProbe.tcpSocket.port=1"),
	ofDeployment(inPod,
		"containers.0.ports.9={name: a, containerPort: 1}", "containers.0.ports.9={name: a, containerPort: 2}",
		"containers.0.ports.9={containerPort: 3, hostPort: 4}", "containers.0.ports.0.hostPort=4", "hostNetwork=true",
		"containers.0.ports.0.containerPort=5",
		"containers.9={name: b, image: b, ports: [{containerPort: 1, hostPort: 4}]}",
		"hostPID=true", "shareProcessNamespace=true", "hostUsers=false", "dnsPolicy=None", "dnsConfig=",
		"dnsConfig.nameservers=[192.0.2.1]"),
	ofDeployment(inPod+".topologySpreadConstraints",
		"9={maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule}", "0.topologyKey=b", "0.maxSkew=2", "0=",
		"9={maxSkew: 1, topologyKey: b, whenUnsatisfiable: DoNotSchedule}", "0.whenUnsatisfiable=ScheduleAnyway",
		"0.minDomains=2", "0.labelSelector.matchLabels.a=b", "0.labelSelector=", "0.matchLabelKeys=[c]"),
	ofDeployment("spec",
		"selector.matchLabels.c=d", "selector.matchLabels.a=", "selector.matchLabels.c=", "template.metadata.labels.c=",
		"template.metadata.labels.c=e", "selector.matchLabels.a=z; template.metadata.labels.a=z", "minReadySeconds=90",
		"selector.matchExpressions=[{key: c, operator: Exists}]", "progressDeadlineSeconds=60", "replicas=3"),
	ofDeployment("spec.strategy", strategyEdits...),
	{"apps/v1 DaemonSet", ofPods, "spec.updateStrategy", strategyEdits},
	{"apps/v1 StatefulSet", ofPods, "spec.updateStrategy", strategyEdits},
	{"batch/v1 Job", "spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}", "spec",
		[]string{
			"completionMode=Indexed; completions=4", "completionMode=", "completions=2",
			"completions=", "parallelism=2",
			"backoffLimitPerIndex=1", "backoffLimitPerIndex=", "maxFailedIndexes=3",
			"template.spec.restartPolicy=OnFailure",
			"podFailurePolicy.rules=[{action: FailJob, onExitCodes: {operator: In, values: [1]}}]",
			"podReplacementPolicy=TerminatingOrFailed", "successPolicy.rules=[{succeededCount: 3}]",
		}},
	{"autoscaling/v2 HorizontalPodAutoscaler",
		"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 9}", "", []string{
			"spec.minReplicas=2", "spec.minReplicas=6", "spec.maxReplicas=4", "spec.maxReplicas=8",
			"apiVersion=autoscaling/v1", "apiVersion=autoscaling/v2", "spec.targetCPUUtilizationPercentage=50",
			"spec.behavior.scaleUp.stabilizationWindowSeconds=1",
		}},
	{"policy/v1 PodDisruptionBudget", "spec: {selector: {}}", "spec", []string{
		"minAvailable=1", "minAvailable=2", "maxUnavailable=1", "minAvailable=; maxUnavailable=2", "maxUnavailable=",
		"selector.matchLabels.a=b",
	}},
	{"networking.k8s.io/v1 Ingress", "spec: {defaultBackend: {service: {name: a, port: {number: 1}}}}", "spec",
		[]string{
			"defaultBackend.service.port=; defaultBackend.service.port.name=http",
			"defaultBackend.service.port.number=2",
			"defaultBackend=; defaultBackend.resource={kind: A, name: a}", "defaultBackend.service.name=b",
			"defaultBackend=",
			"rules=[{host: a.example}]", "rules=",
		}},
	{"v1 ConfigMap", "", "", []string{"data.a=b", "data.c=d", "binaryData.a=YQ==", "binaryData.c=YQ==", "data=",
		"immutable=true"}},
	{"v1 Secret", "stringData: {username: a, password: b}", "", []string{
		"type=kubernetes.io/basic-auth", "type=", "stringData.username=", "stringData.password=", "stringData=",
		"type=kubernetes.io/ssh-auth", "stringData.ssh-privatekey=a", "stringData.ssh-privatekey=",
	}},
	{"v1 PersistentVolume", "spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a}}",
		"spec",
		[]string{
			"hostPath.path=/b", "hostPath=; csi=; nfs={server: a, path: /a}", "capacity.storage=2Gi", "nodeAffinity=",
			"hostPath=; nfs=; csi={driver: a, volumeHandle: a}", "hostPath=; local.path=/a",
			"nodeAffinity.required.nodeSelectorTerms=[{matchExpressions: [{key: a, operator: Exists}]}]",
			"persistentVolumeReclaimPolicy=Recycle",
		}},
	{"v1 ResourceQuota", "spec: {hard: {pods: 1}}", "spec", []string{
		"hard.cpu=1", "hard.services=1", "hard.pods=2", "scopes=[BestEffort]", "scopes=[Terminating]", "scopes=",
	}},
	{"admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration",
		"webhooks: [{name: a.b.example, admissionReviewVersions: [v1], sideEffects: None, " +
			"clientConfig: {service: {name: a, namespace: a}}}]", "webhooks.0", []string{
			"clientConfig=; clientConfig.url=https://a.example", "clientConfig.service.port=1", "name=c.b.example",
			"name=d.b.example", "matchConditions.9={name: a, expression: 'true'}", "matchConditions.0.name=b",
			"matchConditions.9={name: b, expression: 'false'}",
		}},
}
