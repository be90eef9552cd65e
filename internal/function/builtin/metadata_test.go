// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import "testing"

func TestSetAnnotations(t *testing.T) {
	const note = "annotations: {a: b}"
	config := configMap("a: b")
	runCases(t, "set-annotations", map[string]testCase{
		"local resources and the Kptfile get them too": {
			config: config, result: `set annotations: {"a":"b"}`,
			items: docs(doc(typeKptfile, "p, "+local)),
			want:  docs(doc(typeKptfile, `p, annotations: {config.kubernetes.io/local-config: "true", a: b}`)),
		},
		"both templates of a CronJob": {
			config: config, items: docs(doc("batch/v1/CronJob", "c")),
			want: docs(doc("batch/v1/CronJob", "c, "+note,
				"spec: {jobTemplate: {metadata: {"+note+"}, spec: {template: {metadata: {"+note+"}}}}}")),
		},
		"a null field, and values that look like other types": {
			config: configMap("a: 010, b: true, c: no, d: 1e3"), items: docs(doc(typeWidget, "w, annotations: null")),
			want: docs(doc(typeWidget, `w, annotations: {a: "010", b: "true", c: "no", d: "1e3"}`)),
		},
		"the old config kind, with more fields": {
			tag: "v0.1.4",
			config: typed("SetAnnotationConfig", note, "additionalAnnotationFields:",
				"- {kind: Widget, path: 'spec/parts[]/notes', create: true}",
				"- {kind: Widget, path: 'spec/no/list[]/notes', create: true}",
				"- {path: spec/absent}", "- {group: other, path: spec/other, create: true}"),
			items: widget("parts: [{}, {notes: {x: z}}]"),
			want:  docs(doc(typeWidget, "w, "+note, "spec: {parts: [{notes: {a: b}}, {notes: {x: z, a: b}}]}")),
		},
		"no config":      {failure: "no config"},
		"no annotations": {config: typed("SetAnnotations"), failure: "no annotations"},
		"another kind":   {config: typed("SetLabels"), failure: "must be of kind ConfigMap or SetAnnotations"},
		"a field spec with no path": {
			config: typed("SetAnnotations", note, "additionalAnnotationFields: [{kind: A}]"), items: widget(),
			failure: "no path",
		},
		"annotations that are not a map": {
			config: config, items: docs(doc(typeWidget, "w, annotations: x")),
			failure: `Widget "w": metadata.annotations must be a map`,
		},
	})
}

func TestSetLabels(t *testing.T) {
	const labels, selector = "labels: {a: b}", "selector: {matchLabels: {a: b}}"
	config := configMap("a: b")
	budget := func(metadata, matchLabels string) []string {
		return docs(doc("policy/v1/PodDisruptionBudget", metadata,
			"spec: {selector: {matchLabels: {"+matchLabels+"}}}"))
	}
	runCases(t, "set-labels", map[string]testCase{
		"a StatefulSet's selector, template and claims": {
			config: config, result: "set 4 labels in total",
			items: docs(doc("apps/v1/StatefulSet", "s", "spec: {template: {}, volumeClaimTemplates: [{}]}")),
			want: docs(doc("apps/v1/StatefulSet", "s, "+labels,
				"spec: {template: {metadata: {"+labels+"}}, volumeClaimTemplates: [{metadata: {"+labels+
					"}}], "+selector+"}")),
		},
		"a missing template is not created": {
			config: config, items: docs(doc(typeDeployment, "d, labels: ")),
			want: docs(doc(typeDeployment, "d, "+labels, "spec: {"+selector+"}")),
		},
		"v0.1 creates it": {
			tag: "v0.1", config: config, items: docs(doc(typeDeployment, "d")),
			want: docs(doc(typeDeployment, "d, "+labels, "spec: {"+selector+", template: {metadata: {"+labels+"}}}")),
		},
		"only the core Service has a selector": {
			config: config, items: docs(doc("v1/Service", "s"), doc("serving.knative.dev/v1/Service", "k")),
			want: docs(doc("v1/Service", "s, "+labels, "spec: {selector: {a: b}}"),
				doc("serving.knative.dev/v1/Service", "k, "+labels)),
		},
		"an optional selector gets no new key": {
			config: configMap("a: b, c: d"), items: budget("p", "a: old"),
			want: budget("p, labels: {a: b, c: d}", "a: b"),
		},
		"v0.1 adds keys to it": {
			tag: "v0.1.5", config: configMap("a: b, c: d"), items: budget("p", "a: old"),
			want: budget("p, labels: {a: b, c: d}", "a: b, c: d"),
		},
		"a spread constraint is updated": {
			config: config,
			items: docs(doc("batch/v1/Job", "j",
				"spec: {template: {spec: {topologySpreadConstraints: [{labelSelector: {matchLabels: {a: old}}}]}}}")),
			want: docs(doc("batch/v1/Job", "j, "+labels,
				"spec: {template: {spec: {topologySpreadConstraints: [{labelSelector: {matchLabels: {a: b}}}]}, "+
					"metadata: {"+labels+"}}}")),
		},
		"local resources are skipped": {config: config, items: docs(doc(typeWidget, "w, "+local))},
		"v0.1 labels them, and takes more fields": {
			tag: "v0.1.5", config: typed("SetLabels", labels, "additionalLabelFields: [{path: spec/l, create: true}]"),
			items: docs(doc(typeWidget, "w, "+local)),
			want:  docs(doc(typeWidget, "w, "+local+", "+labels, "spec: {l: {a: b}}")),
		},
		"more fields get a warning": {
			config: typed("SetLabels", "additionalLabelFields: [{path: a}]"), result: "is ignored",
		},
		"no labels":         {config: typed("SetLabels", "labels: {}"), items: widget(), result: "no labels"},
		"no labels in v0.1": {tag: "v0.1.5", config: typed("SetLabels"), failure: "no labels"},
		"no config":         {failure: "no config"},
		"labels as a list":  {config: typed("SetLabels", "labels: [a]"), failure: "cannot unmarshal"},
		"another group": {
			config: doc("example.com/v1alpha1/SetLabels", "c", labels), failure: "not SetLabels of example.com",
		},
	})
}

func TestSetNamespace(t *testing.T) {
	config := configMap("namespace: new")
	binding := func(kind, metadata, namespace string) []string {
		return docs(doc("rbac.authorization.k8s.io/v1/"+kind, metadata,
			"subjects: [{name: g}, {name: s, namespace: "+namespace+"}]"))
	}
	cloned := func(name, namespace, origin string) string {
		return doc(typeConfigMap, name+", namespace: "+namespace+
			", annotations: {internal.kpt.dev/upstream-identifier: '|ConfigMap|"+origin+"|"+name+"'}")
	}
	dependent := func(namespace string) []string {
		return docs(doc(typeConfigMap, "a, namespace: "+namespace+", annotations: {config.kubernetes.io/depends-on: "+
			"'/namespaces/old/Secret/outside, /namespaces/"+namespace+"/ConfigMap/b'}"), doc(typeConfigMap,
			"b, namespace: "+namespace))
	}
	references := func(namespace string) []string {
		return docs(doc("v1/Namespace", namespace),
			doc("apiregistration.k8s.io/v1/APIService", "a", "spec: {service: {namespace: "+namespace+"}}"),
			doc("apiextensions.k8s.io/v1/CustomResourceDefinition", "c",
				"spec: {conversion: {webhook: {clientConfig: {service: {namespace: "+namespace+"}}}}}"))
	}
	runCases(t, "set-namespace", map[string]testCase{
		"known kinds get one, and other kinds only change theirs": {
			config: typed("SetNamespace", "namespace: 010"),
			result: `namespace "default","old" updated to "010", 2 value(s) changed`,
			items: docs(doc(typeDeployment, "d, namespace: null"), doc(typeWidget, "a"),
				doc(typeWidget, "b, namespace: old")),
			want: docs(doc(typeDeployment, `d, namespace: "010"`), doc(typeWidget, "a"),
				doc(typeWidget, `b, namespace: "010"`)),
		},
		"local and cluster-scoped resources stay, and a CRD gains no webhook": {
			config: config, result: `all namespaces are already "new". no value changed`,
			items: docs(doc(typeConfigMap, "c, "+local), doc("v1/Node", "n, namespace: old"),
				doc("apiextensions.k8s.io/v1/CustomResourceDefinition", "c", "spec: {}")),
		},
		"the package context names it": {
			config: doc(typeConfigMap, "kptfile.kpt.dev", "data: {name: new}"), items: references("old"),
			want: references("new"),
		},
		"depends-on follows only what moved": {config: config, items: dependent("old"), want: dependent("new")},
		"a ClusterRoleBinding's subjects": {
			config: config, items: binding("ClusterRoleBinding", "b", "old"),
			want: binding("ClusterRoleBinding", "b", "new"),
		},
		"v0.4.1 changes a RoleBinding's subjects": {
			tag: "v0.4.1", config: config, items: binding("RoleBinding", "b", "old"), want: binding("RoleBinding",
				"b, namespace: new", "new"),
		},
		"v0.4.5 leaves them": {
			tag: "v0.4", config: config, items: binding("RoleBinding", "b", "old"), want: binding("RoleBinding",
				"b, namespace: new", "old"),
		},
		"the matcher takes the current or the upstream namespace": {
			config: configMap("namespace: new, namespaceMatcher: x"),
			items:  docs(cloned("a", "x", "o"), cloned("b", "o", "x"), cloned("c", "o", "o")),
			want:   docs(cloned("a", "new", "o"), cloned("b", "new", "x"), cloned("c", "o", "o")),
		},
		"several upstream namespaces change nothing": {
			config: config, items: docs(cloned("a", "x", "x"), cloned("b", "z", "z")),
			result: `several upstream namespaces ("x","z")`,
		},
		"v0.4.1 changes them all, whatever the matcher": {
			tag: "v0.4.1", config: configMap("namespace: new, namespaceMatcher: x"), result: "is ignored",
			items: docs(cloned("a", "x", "x"), cloned("b", "z", "z")), want: docs(cloned("a", "new", "x"),
				cloned("b", "new", "z")),
		},
		"no config is only reported":    {items: docs(doc(typeDeployment, "d")), result: "no config"},
		"no config fails v0.4.1":        {tag: "v0.4.1", failure: "no config"},
		"a name in any other ConfigMap": {config: configMap("name: new"), failure: "must give a namespace"},
	})
}

func TestEnsureNameSubstring(t *testing.T) {
	application := func(p string) []string {
		return docs(
			doc(typeConfigMap, p+"settings"), doc("v1/ServiceAccount", p+"robot, namespace: other"),
			doc("rbac.authorization.k8s.io/v1/ClusterRole", p+"reader"),
			doc(typeDeployment, p+"app, annotations: {config.kubernetes.io/depends-on: "+
				"'rbac.authorization.k8s.io/ClusterRole/"+p+"reader,/namespaces/default/ConfigMap/"+p+
				"settings,/Node/outside'}",
				"spec: {template: {spec: {serviceAccountName: robot, containers: [{envFrom: [{configMapRef: {name: "+p+
					"settings}}, "+
					"{secretRef: {name: settings}}]}]}}}"),
			doc("autoscaling/v2/HorizontalPodAutoscaler", p+"h",
				"spec: {scaleTargetRef: {kind: Deployment, name: "+p+"app}}"),
			doc("rbac.authorization.k8s.io/v1/RoleBinding", p+"b, namespace: other",
				"roleRef: {kind: ClusterRole, name: "+p+"reader}",
				"subjects: [{kind: ServiceAccount, name: "+p+"robot, namespace: other}, {kind: User, name: robot}]"),
		)
	}
	runCases(t, "ensure-name-substring", map[string]testCase{
		"references follow, by kind and namespace": {
			config: configMap("prepend: dev-"), items: application(""), want: application("dev-"),
		},
		"names that have it, or that have a meaning, stay": {
			config: configMap("append: dev"), items: docs(doc(typeWidget, "a-dev-b"), doc("v1/Namespace", "n"),
				doc(typeKptfile, "p")),
		},
		"appending, with more fields": {
			config: typed("EnsureNameSubstring", "substring: 0", "editMode: append",
				"additionalNameFields: [{path: spec/n}]"),
			items: widget("n: '1'"), want: docs(doc(typeWidget, "w0", "spec: {n: '10'}")),
		},
		"two keys":       {config: configMap("prepend: a, append: b"), failure: "exactly one key"},
		"an unknown key": {config: configMap("prefix: a"), failure: `not "prefix"`},
		"no substring":   {config: typed("EnsureNameSubstring"), failure: "must give a substring"},
	})
}
