// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/merge"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

// A frame is a resource with a gap, which each version of a case fills.
type frame struct{ kind, body, path string }

var (
	service   = frame{"v1 Service", "spec: {%s}", "spec"}
	pod       = frame{"v1 Pod", "spec: {%s}", "spec"}
	container = frame{"v1 Pod", "spec: {containers: [{name: c, %s}]}", "spec.containers[name=c]"}
	workload  = frame{"apps/v1 Deployment", "spec: {%s}", "spec"}
	custom    = frame{"example.com/v1 Machine", "spec: {%s}", "spec"}
	defined   = frame{"example.com/v1 Widget", "spec: {%s}", "spec"}
)

const widgetCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            oneOf: [{required: [git]}, {required: [bucket]}]
            x-kubernetes-validations: [{rule: self.min <= self.max}, {rule: self.min == oldSelf.min}]
            properties:
              slots: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [rack, row]}
              zones: {type: array, x-kubernetes-list-type: set}
              steps: {type: array, x-kubernetes-list-type: atomic}
              disks: {type: array}
`

func (f frame) files(fields string) content.Files {
	apiVersion, kind, _ := strings.Cut(f.kind, " ")
	text := "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata:\n  name: a\n" + fmt.Sprintf(f.body, fields)
	return Texts{"Kptfile": BareKptfile, "crd.yaml": widgetCRD, "a.yaml": text + "\n"}.Files()
}

// A fieldCase without want ends as the side that is preferred.
type fieldCase struct {
	in                          frame
	base, local, upstream, want string
	// conflict is the field of the only one, below the frame's path. A dot is that path itself.
	conflict string
}

func (c fieldCase) run(t *testing.T) {
	g := NewWithT(t)
	base, local, upstream := c.in.files(c.base), c.in.files(c.local), c.in.files(c.upstream)
	var fields []string
	if c.conflict != "" {
		fields = []string{strings.Trim(c.in.path+"."+c.conflict, ".")}
	}
	for preferLocal, winner := range map[bool]string{false: c.upstream, true: c.local} {
		files, conflicts := Upgraded(g, merge.Options{
			Base: base, Local: Cloned(g, local, false), Upstream: upstream, PreferLocal: preferLocal,
		})
		want := Cloned(g, c.in.files(cmp.Or(c.want, winner)), false)
		g.Expect(ParsedYAML(g, files)["a.yaml"]).To(Equal(ParsedYAML(g, want)["a.yaml"]), TextOf(files, "a.yaml"))
		g.Expect(fieldsOf(conflicts)).To(Equal(fields))
	}
	files, conflicts, err := merge.Rebase(base, local, upstream)
	g.Expect(ParsedYAML(g, files), err).To(Equal(ParsedYAML(g, c.in.files(cmp.Or(c.want, c.upstream)))))
	g.Expect(fieldsOf(conflicts)).To(Equal(fields))
}

func fieldsOf(conflicts []merge.Conflict) (fields []string) {
	for _, conflict := range conflicts {
		fields = append(fields, conflict.Field)
	}
	return fields
}

func TestAnEditToAKeyIsAnEditOfItsEntry(t *testing.T) {
	for name, c := range map[string]fieldCase{
		"a named port": {service, "ports: [{name: http, port: 80}]", "ports: [{name: http, port: 81}]",
			"ports: [{name: http, port: 8080}]", "", "ports[name=http].port"},
		"a port without a name": {service, "ports: [{port: 80}]", "ports: [{port: 81}]", "ports: [{port: 82}]", "",
			"ports[port=82].port"},
		"a port here and its target there": {service, "ports: [{port: 80, targetPort: 1}]",
			"ports: [{port: 81, targetPort: 1}]", "ports: [{port: 80, targetPort: 2}]",
			"ports: [{port: 81, targetPort: 2}]", ""},
		"ports that swap their numbers": {service, "ports: [{name: a, port: 1}, {name: b, port: 2}]",
			"ports: [{name: a, port: 2}, {name: b, port: 1}]",
			"ports: [{name: a, port: 1, targetPort: 9}, {name: b, port: 2}]",
			"ports: [{name: a, port: 2, targetPort: 9}, {name: b, port: 1}]", ""},
		"one number with two protocols": {service,
			"ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP}]",
			"ports: [{name: a, port: 53, protocol: TCP}, {name: b, port: 53, protocol: UDP}]",
			"ports: [{name: a, port: 53}, {name: b, port: 54, protocol: UDP}]",
			"ports: [{name: a, port: 53, protocol: TCP}, {name: b, port: 54, protocol: UDP}]", ""},
		"two new ports of one name": {container, "ports: []", "ports: [{name: m, containerPort: 1}]",
			"ports: [{name: m, containerPort: 2}]", "", "ports[name=m]"},
		"a new key that the other side has taken": {service, "ports: [{name: a, port: 1}]",
			"ports: [{name: a, port: 2}]", "ports: [{name: a, port: 1}, {name: b, port: 2}]", "", "ports[port=2]"},
		"a mount": {container, "volumeMounts: [{name: v, mountPath: /a}]", "volumeMounts: [{name: v, mountPath: /b}]",
			"volumeMounts: [{name: v, mountPath: /a, readOnly: true}]",
			"volumeMounts: [{name: v, mountPath: /b, readOnly: true}]", ""},
		"a renamed container": {pod, "containers: [{name: a, image: 'web:1'}]",
			"containers: [{name: b, image: 'web:1'}]", "containers: [{name: a, image: 'web:2'}]",
			"containers: [{name: b, image: 'web:2'}]", ""},
		"a variable that both rename": {container, "env: [{name: A, value: x}]", "env: [{name: B, value: x}]",
			"env: [{name: C, value: x}]", "", "env[name=C]"},
		"a switch that may be another one": {container, "env: [{name: A, value: 'true'}]",
			"env: [{name: B, value: 'true'}]", "env: [{name: A, value: 'false'}]", "", "env[name=A]"},
		"variables that replace one": {container, "env: [{name: A, value: one}]", "env: [{name: B, value: two}]",
			"env: [{name: C, value: six}]", "env: [{name: B, value: two}, {name: C, value: six}]", ""},
		"a pull secret": {pod, "imagePullSecrets: [{name: a}]", "imagePullSecrets: [{name: b}]",
			"imagePullSecrets: [{name: c}]", "", "imagePullSecrets[name=c]"},
		"a host alias": {pod, "hostAliases: [{ip: 1.1.1.1, hostnames: [db]}]",
			"hostAliases: [{ip: 2.2.2.2, hostnames: [db]}]", "hostAliases: [{ip: 1.1.1.1, hostnames: [db, sql]}]",
			"hostAliases: [{ip: 2.2.2.2, hostnames: [db, sql]}]", ""},
		"a list that is newer than kyaml": {pod, "schedulingGates: [{name: a}]",
			"schedulingGates: [{name: a}, {name: b}]", "schedulingGates: [{name: c}, {name: a}]",
			"schedulingGates: [{name: c}, {name: a}, {name: b}]", ""},
	} {
		t.Run(name, c.run)
	}
}

func TestFieldsThatExcludeEachOtherAreNotMixed(t *testing.T) {
	const from = "valueFrom: {secretKeyRef: {name: s, key: k}}"
	for name, c := range map[string]fieldCase{
		"an env value": {container, "env: [{name: A, value: old}]", "env: [{name: A, " + from + "}]",
			"env: [{name: A, value: new}]", "", "env[name=A]"},
		"a new variable": {container, "env: []", "env: [{name: A, " + from + "}]", "env: [{name: A, value: new}]", "",
			"env[name=A]"},
		"an env source": {container, "env: [{name: A, valueFrom: {fieldRef: {fieldPath: a}}}]",
			"env: [{name: A, " + from + "}]", "env: [{name: A, valueFrom: {configMapKeyRef: {key: k}}}]", "",
			"env[name=A].valueFrom"},
		"a volume source": {pod, "volumes: [{name: v, emptyDir: {}}]", "volumes: [{name: v, hostPath: {path: /}}]",
			"volumes: [{name: v, emptyDir: {medium: Memory}}]", "", "volumes[name=v]"},
		"a probe": {container, "livenessProbe: {httpGet: {port: 1}, periodSeconds: 1}",
			"livenessProbe: {exec: {command: [a]}, periodSeconds: 1}",
			"livenessProbe: {grpc: {port: 1}, periodSeconds: 1}", "", "livenessProbe.(exec|httpGet|grpc)"},
		"a probe's handler here and its period there": {container, "livenessProbe: {httpGet: {port: 1}}",
			"livenessProbe: {grpc: {port: 1}}", "livenessProbe: {httpGet: {port: 1}, periodSeconds: 1}",
			"livenessProbe: {grpc: {port: 1}, periodSeconds: 1}", ""},
		"a strategy": {workload, "strategy: {}", "strategy: {type: Recreate}",
			"strategy: {rollingUpdate: {maxSurge: 1}}", "", "strategy"},
		"a Service's type": {service, "type: NodePort, ports: [{port: 1}]", "type: ClusterIP, ports: [{port: 1}]",
			"type: NodePort, ports: [{port: 1, nodePort: 30000}]", "", "."},
		"a budget": {frame{"policy/v1 PodDisruptionBudget", "spec: {%s}", "spec"}, "", "minAvailable: 1",
			"maxUnavailable: 1", "", "."},
		"a request above its limit": {container, "resources: {requests: {cpu: 1}, limits: {cpu: 4}}",
			"resources: {requests: {cpu: 3}, limits: {cpu: 4}}", "resources: {requests: {cpu: 1}, limits: {cpu: 2}}",
			"", "resources.(requests.cpu|limits.cpu)"},
		"a request below its limit": {container, "resources: {requests: {cpu: 1}, limits: {cpu: 4}}",
			"resources: {requests: {cpu: 2}, limits: {cpu: 4}}", "resources: {requests: {cpu: 1}, limits: {cpu: 3}}",
			"resources: {requests: {cpu: 2}, limits: {cpu: 3}}", ""},
		"a mount of a volume that is gone": {pod, "containers: [{name: c}], volumes: [{name: v}]",
			"containers: [{name: c, volumeMounts: [{name: v, mountPath: /v}]}], volumes: [{name: v}]",
			"containers: [{name: c}]",
			"containers: [{name: c, volumeMounts: [{name: v, mountPath: /v}]}], volumes: [{name: v}]",
			"volumes[name=v]"},
	} {
		t.Run(name, c.run)
	}
}

func TestCustomResources(t *testing.T) {
	const disks = "disks: [{name: data, size: %d}, {name: log, size: %d}]"
	grown := func(in frame) fieldCase {
		return fieldCase{
			in, fmt.Sprintf(disks, 1, 1), fmt.Sprintf(disks, 5, 1), fmt.Sprintf(disks, 1, 7), fmt.Sprintf(disks, 5, 7),
			"",
		}
	}
	for name, c := range map[string]fieldCase{
		"names without a CRD":       grown(custom),
		"names where it has no key": grown(defined),
		"names that repeat": {custom, "l: [{name: a, v: 1}, {name: a, v: 2}]", "l: [{name: a, v: 3}, {name: a, v: 2}]",
			"l: [{name: a, v: 1}, {name: a, v: 4}]", "", "l"},
		"the CRD's keys": {defined, "slots: [{rack: a, row: 1}, {rack: a, row: 2}]",
			"slots: [{rack: a, row: 1, v: 1}, {rack: a, row: 2}]",
			"slots: [{rack: a, row: 1}, {rack: a, row: 2, v: 2}]",
			"slots: [{rack: a, row: 1, v: 1}, {rack: a, row: 2, v: 2}]", ""},
		"a set": {defined, "zones: [a, b]", "zones: [a, b, c]", "zones: [b]", "zones: [b, c]", ""},
		"an atomic list": {defined, "steps: [{name: a}]", "steps: [{name: a}, {name: b}]", "steps: [{name: a, v: 1}]",
			"", "steps"},
		"oneOf": {defined, "v: 1", "v: 1, git: a", "v: 1, bucket: b", "", "(git|bucket)"},
		"a CEL rule": {defined, "min: 1, max: 9, v: 1", "min: 5, max: 9, v: 1", "min: 1, max: 3, v: 1", "",
			"(min|max)"},
		"a CEL rule that holds": {defined, "min: 1, max: 9", "min: 2, max: 9", "min: 1, max: 3", "min: 2, max: 3", ""},
		"one field in place of another": {custom, "source: {git: {ref: a}}", "source: {bucket: b}",
			"source: {git: {ref: c}}", "", "source"},
		"two in place of one": {custom, "v: 1, git: a", "v: 1, bucket: b", "v: 1, oci: c", "", "(git|bucket|oci)"},
		"two new sources":     {custom, "v: 1", "v: 1, from: {git: a}", "v: 1, from: {oci: b}", "", "from"},
		"a type and its settings": {custom, "s: {type: Canary}", "s: {type: BlueGreen}",
			"s: {type: Canary, canary: {steps: 2}}", "", "s"},
		"a probe in a custom resource": {custom, "readinessProbe: {periodSeconds: 1}",
			"readinessProbe: {periodSeconds: 1, exec: {}}", "readinessProbe: {periodSeconds: 1, grpc: {}}", "",
			"readinessProbe.(exec|grpc)"},
		"fields that have nothing to do with each other": {custom, "a: 1, b: 1", "b: 1, c: 1", "a: 1, b: 2, d: 1",
			"b: 2, c: 1, d: 1", ""},
	} {
		t.Run(name, c.run)
	}
}

func TestPipelineSteps(t *testing.T) {
	labels := func(pairs string) string { return "{image: set-labels, configMap: {" + pairs + "}}" }
	named := func(name, step string) string { return "{name: " + name + ", " + step[1:] }
	type steps = []string
	for name, c := range map[string]struct{ base, local, upstream, want steps }{
		"an unnamed step beside a new named one": {
			steps{labels("a: p, b: p")}, steps{labels("a: q, b: p"), named("ours", SetNamespace)},
			steps{labels("a: p, b: r")}, steps{labels("a: q, b: r"), named("ours", SetNamespace)}},
		"a new step with the same image": {
			steps{labels("a: p, b: p")}, steps{named("ours", labels("a: p")), labels("a: q, b: p")},
			steps{labels("a: p, b: r")}, steps{named("ours", labels("a: p")), labels("a: q, b: r")}},
		"two unnamed steps with one image": {
			steps{labels("a: p"), labels("b: p")}, steps{labels("c: p"), labels("a: q"), labels("b: p")},
			steps{labels("a: p"), labels("b: r")}, steps{labels("c: p"), labels("a: q"), labels("b: r")}},
		"upstream names a step": {
			steps{labels("a: p")}, steps{labels("a: q")}, steps{named("theirs", labels("a: p"))},
			steps{named("theirs", labels("a: q"))}},
		"both add the same step": {
			steps{labels("a: p")}, steps{labels("a: q"), SetNamespace}, steps{labels("a: p"), SetNamespace},
			steps{labels("a: q"), SetNamespace}},
		"a variant's step is its own": {
			steps{labels("a: p")}, steps{named("PackageVariant.v.0", labels("a: p"))}, steps{SetNamespace},
			steps{named("PackageVariant.v.0", labels("a: p")), SetNamespace}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			of := func(list steps) content.Files { return Texts{"Kptfile": Mutating(list...)}.Files() }
			files, conflicts := Upgraded(g,
				merge.Options{Base: of(c.base), Local: Cloned(g, of(c.local), false), Upstream: of(c.upstream)})
			g.Expect(conflicts).To(BeEmpty())
			want := relocked(Cloned(g, of(c.want), false))
			g.Expect(ParsedYAML(g, content.Files{"k.yaml": files["Kptfile"]})).
				To(Equal(ParsedYAML(g, content.Files{"k.yaml": want["Kptfile"]})))
		})
	}
}
