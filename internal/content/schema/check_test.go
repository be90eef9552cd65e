// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package schema

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/finding"
)

// resources reads "[file:]apiVersion kind name fields", where the fields continue a flow map.
func resources(texts ...string) []Resource {
	all := make([]Resource, len(texts))
	for i, text := range texts {
		words := strings.SplitN(text+" ", " ", 4)
		file, apiVersion, found := strings.Cut(words[0], ":")
		if !found {
			file, apiVersion = fmt.Sprintf("%d.yaml", i), file
		}
		name, namespace, _ := strings.Cut(words[2], "@")
		text = fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: %q}, %s}",
			apiVersion, words[1], name, namespace, words[3])
		all[i] = Resource{File: file, Node: yaml.MustParse(text).YNode()}
	}
	return all
}

const widgets = `apiextensions.k8s.io/v1 CustomResourceDefinition widgets.example.com spec: {
  group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets},
  versions: [{name: v0, served: false, storage: false}, {name: v1, served: true, storage: true, schema: {
    openAPIV3Schema: {type: object, properties: {spec: {type: object, required: [size, mode], properties: {
      size: {type: integer}, mode: {type: string, default: a}, port: {x-kubernetes-int-or-string: true},
      free: {type: object, x-kubernetes-preserve-unknown-fields: true},
      tags: {type: object, additionalProperties: {type: string}},
      inner: {type: object, x-kubernetes-embedded-resource: true},
      disks: {type: array, items: {type: object, properties: {name: {type: string}}}}}}}}}}]}`

func TestCheck(t *testing.T) {
	const pod, widget = "v1 Pod a spec: {containers: [{name: a, ", "example.com/v1 Widget a spec: "
	for name, c := range map[string]struct {
		resources []string
		// want has the start of each finding, after its resource. A blueprint gets those that are not about gaps.
		want []string
	}{
		"an unknown field": {
			[]string{"apps/v1 Deployment a spec: {selector: {}, template: {spec: {containerz: []}}}"},
			[]string{"spec.template.spec.containerz: there is no such field",
				"spec.template.spec.containers: this field is required"},
		},
		"a field in the wrong case": {[]string{"v1 ConfigMap a Data: {}"}, []string{"Data: there is no such field"}},
		"numbers and booleans for strings": {
			[]string{"v1 ConfigMap a data: {a: 1, b: no, c: 'no', d: 2026-01-02, e: null, f: 12:30}"},
			[]string{"data.a: the value must be a string, and is a whole number; put it in quotes",
				"data.b: the value must be a string"},
		},
		"other types": {
			[]string{pod + "tty: 'true', stdin: yes, args: x, ports: [{containerPort: 1.5}, {containerPort: 1.0}]}]}"},
			[]string{"spec.containers[0].tty: ", "spec.containers[0].args: the value must be a list",
				"spec.containers[0].ports[0].containerPort: "},
		},
		"quantities": {
			[]string{pod + "resources: {limits: {a: 0.5, b: 500m, c: 1GB, d: '1e-999999999'}}}]}"},
			[]string{"spec.containers[0].resources.limits.c: ", "spec.containers[0].resources.limits.d: "},
		},
		"base64": {
			[]string{"v1 Secret a data: {a: YQ==, b: hunter2}"},
			[]string{"data.b: the value must be a string in base64"},
		},
		"what sops encrypted": {[]string{"v1 Secret a data: {a: 'ENC[x]'}, sops: {mac: x}"}, nil},
		"optional by a comment": {
			[]string{"rbac.authorization.k8s.io/v1 ClusterRole a", pod + "startupProbe: {grpc: {port: 1}}}]}"}, nil,
		},
		"an exported status": {
			[]string{"apps/v1 StatefulSet a spec: {selector: {}, template: {}}, status: {}"}, nil,
		},
		"a misspelt kind": {
			[]string{"apps/v1 Deploymnet a"}, []string{"kind: Kubernetes has no kind Deploymnet in apps/v1"},
		},
		"a wrong apiVersion": {
			[]string{"v1 Deployment a", "app/v1 Deployment b", "apps/v2 Deployment c", "v1 configmap d"},
			[]string{
				"kind: Kubernetes has no kind Deployment in v1; use Deployment of apps/v1", "kind: ", "kind: ",
				"kind: Kubernetes has no kind configmap in v1; use ConfigMap of v1",
			},
		},
		"kinds that a cluster may know": {
			[]string{"example.com/v1 Service a spec: 1", "gateway.networking.k8s.io/v1 Gateway a",
				"autoscaling/v2beta9 HorizontalPodAutoscaler a"},
			nil,
		},
		"one identity twice": {
			[]string{"v1 ConfigMap x@site", "v1 ConfigMap x@site", "v1 ConfigMap x@other", "v1 Secret x@site"},
			[]string{"metadata.name: 0.yaml has this resource too"},
		},
		"in two versions, and with no namespace to tell apart": {
			[]string{"a.com/v1 A x", "a.com/v2 A x", "v1 Namespace x@a", "v1 Namespace x@b"},
			[]string{"metadata.name: 0.yaml", "metadata.name: 2.yaml"},
		},
		"a sound custom resource": {
			[]string{widget + "{size: 1, port: http, free: {a: [1]}, tags: {a: b}, " +
				"inner: {kind: A, metadata: {name: a}}}", widgets}, nil,
		},
		"a custom resource": {
			[]string{widgets, widget + "{tags: {a: 1}, disks: [{nam: a}], port: []}"},
			[]string{"spec.tags.a: ", "spec.disks[0].nam: ", "spec.port: ", "spec.size: this field is required"},
		},
		"a version that the CRD does not serve": {
			[]string{widgets, "example.com/v0 Widget a"},
			[]string{"kind: the package's CRD does not serve example.com/v0; use example.com/v1"},
		},
		"overlays that a site builds": {
			[]string{
				"a/k.yaml:kustomize.config.k8s.io/v1beta1 Kustomization k patches: [{path: p.yaml}]",
				"b/k.yaml:kustomize.config.k8s.io/v1beta1 Kustomization k",
				"a/p.yaml:v1 Service x $patch: delete", "a/s.yaml:v1 Service x", "b/sub/s.yaml:v1 Service x",
				"b/s.yaml:v1 Service x",
			},
			[]string{"metadata.name: b/sub/s.yaml"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, deployment := range []bool{true, false} {
				findings := Check(Package{Resources: resources(c.resources...), Deployment: deployment})
				got := make([]string, 0, len(findings))
				var want []OmegaMatcher
				for _, found := range findings {
					got = append(got, found.Field+": "+found.Message)
				}
				for _, start := range c.want {
					if deployment || !strings.Contains(start, "required") {
						want = append(want, HavePrefix(start))
					}
				}
				NewWithT(t).Expect(got).To(HaveExactElements(want), "deployment: %t", deployment)
			}
		})
	}
}

func TestAFindingSaysWhereAndShowsNoValue(t *testing.T) {
	secret := "db/s.yaml:v1 Secret login@shop data: {password: hunter2}"
	NewWithT(t).Expect(Check(Package{Resources: resources(secret, secret)})).To(HaveExactElements(
		And(HaveField("Kind", finding.InvalidResource), HaveField("File", "db/s.yaml"),
			HaveField("Resource", "Secret/login"), HaveField("String()", Not(ContainSubstring("hunter2")))),
		HaveField("Kind", finding.Collision), HaveField("Kind", finding.InvalidResource)))
}

func TestLocalResourcesAreNotChecked(t *testing.T) {
	local := Resource{Node: yaml.MustParse(`{apiVersion: v1, kind: ConfigMap, data: {a: 1},
  metadata: {name: a, annotations: {config.kubernetes.io/local-config: "true"}}}`).YNode()}
	NewWithT(t).Expect(Check(Package{Resources: []Resource{local, local}})).To(BeEmpty())
}

func TestFindingsAreBounded(t *testing.T) {
	account := "v1 ServiceAccount a secrets: [" + strings.Repeat("1, ", maxFindings+7) + "]"
	found := Check(Package{Resources: resources(account)})
	NewWithT(t).Expect(found).To(And(HaveLen(maxFindings+1),
		ContainElement(HaveField("Message", ContainSubstring("the rest")))))
}
