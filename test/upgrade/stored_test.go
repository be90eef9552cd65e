// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package upgrade_test

import (
	"fmt"
	"maps"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/porch-operator/porch/test/harness"
)

// site is a Repository, named after the API that serves it.
type site struct {
	api    string
	remote harness.Remote
}

func (s site) name(rest string) string { return s.api + "." + rest }

func (s site) resource() string { return "packagerevisions." + s.api + ".porch.kpt.dev" }

func (s site) field(revision, path string) string {
	out, _ := t.TryKubectl("", "get", s.resource(), s.name(revision), "-o", "jsonpath={"+path+"}")
	return out
}

// awaitDraft waits until a variant has finished it.
func (s site) awaitDraft(variant, revision string) {
	GinkgoHelper()
	Eventually(t.Kubectl).WithArguments("get", "packagevariants", "-o", `jsonpath={range .items[*]}`+
		`{.status.downstreamTargets[0].name} {.status.conditions[?(@.type=="Ready")].status};{end}`).
		Should(ContainSubstring(s.name(variant+"."+revision) + " True;"))
}

const fleet = `
apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata: {name: single-API}
spec:
  upstream: {repo: API, package: base, revision: 1}
  downstream: {repo: API, package: single}
  packageContext: {data: {tier: gold}}
---
apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata: {name: set-API}
spec:
  upstream: {repo: API, package: base, revision: 1}
  targets:
  - repositories: [{name: API, packageNames: [member]}]
---
apiVersion: config.porch.kpt.dev/v1alpha1
kind: FunctionConfig
metadata: {name: own-API}
spec:
  image: own-API
  podExecutor: {tags: [v1], timeToLive: 10m}
`

// store makes every kind, and a revision in every state.
func store(api string) site {
	GinkgoHelper()
	s := site{api, t.NewRemote(api)}
	porchctl(fmt.Sprintf("repo reg --create-branch --wait --name %s --v1alpha2=%t", api, api == "v1alpha2"),
		s.remote.URL)
	for _, pkg := range []string{"base", "doomed", "proposed", "busy"} {
		porchctl("rpkg init --workspace v1 --repository "+api, pkg)
	}
	edit(s.name("base.v1"), settings("one"))
	publish(s.name("base.v1"))
	porchctl("rpkg copy --workspace v2", s.name("base.v1"))
	edit(s.name("base.v2"), settings("two"))
	porchctl("rpkg clone --workspace v1 --repository "+api, s.name("base.v1"), "clone")
	edit(s.name("clone.v1"), map[string]string{"own.txt": "Mine\n", "logo.bin": "\x00\xff\xfe"})
	publish(s.name("clone.v1"))
	publish(s.name("doomed.v1"))
	porchctl("rpkg propose-delete", s.name("doomed.v1"))
	porchctl("rpkg propose", s.name("proposed.v1"))
	for _, revision := range []string{"base.v1", "base.v2"} {
		t.Kubectl("label", s.resource(), s.name(revision), "team=shop")
		t.Kubectl("annotate", s.resource(), s.name(revision), "example.com/ticket=OPS-7")
	}

	out, err := t.TryKubectl(strings.ReplaceAll(fleet, "API", api), "apply", "-f", "-")
	Expect(err).NotTo(HaveOccurred(), out)
	s.awaitDraft("member", "packagevariant-1")
	s.awaitDraft("single", "packagevariant-1")
	publish(s.name("single.packagevariant-1"))
	Eventually(s.field).WithArguments("single.main", ".status.selfLock.git.ref").Should(Equal("main"))
	return s
}

// leaves maps a path to the value that is there.
type leaves map[string]string

func (l leaves) add(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			l.add(path+"."+key, inner)
		}
	case []any:
		for i, inner := range value {
			l.add(fmt.Sprintf("%s[%d]", path, i), inner)
		}
	default:
		l[path] = fmt.Sprint(value)
	}
}

// stored returns all that users can read of what they have stored, but for the package busy.
func stored(sites []site) leaves {
	GinkgoHelper()
	all := leaves{}
	for _, kind := range []string{
		"porch.kpt.dev/v1alpha2 PackageRevision", "porch.kpt.dev/v1alpha1 PackageRevision",
		"porch.kpt.dev/v1alpha1 PackageRevisionResources", "config.porch.kpt.dev/v1alpha1 Repository",
		"config.porch.kpt.dev/v1alpha1 PackageVariant", "config.porch.kpt.dev/v1alpha2 PackageVariantSet",
		"config.porch.kpt.dev/v1alpha1 FunctionConfig",
	} {
		list := &unstructured.UnstructuredList{}
		version, name, _ := strings.Cut(kind, " ")
		list.SetAPIVersion(version)
		list.SetKind(name + "List")
		Expect(t.Client.List(t.Ctx, list, client.InNamespace(t.Namespace))).To(Succeed())
		Expect(list.Items).NotTo(BeEmpty(), kind)
		for _, object := range list.Items {
			object.SetResourceVersion("")
			object.SetManagedFields(nil)
			if name == "Repository" {
				// Asking for a sync is an edit.
				object.SetGeneration(0)
			}
			// The rest is what a controller has observed, and observes anew.
			if unstructured.RemoveNestedField(object.Object, "status", "conditions"); name != "PackageRevision" {
				delete(object.Object, "status")
			}
			all.add(kind+" "+object.GetName(), object.Object)
		}
	}
	for _, s := range sites {
		for ref, commit := range s.remote.Refs() {
			all["Git "+s.api+" "+ref] = commit
		}
	}
	maps.DeleteFunc(all, func(path, _ string) bool { return strings.Contains(path, "busy") })
	return all
}

// lostFrom returns the values that are no longer there. A release may add fields, and no refs.
func (l leaves) lostFrom(before leaves) (lost []string) {
	for path, value := range before {
		if l[path] != value {
			lost = append(lost, fmt.Sprintf("%s: %q, and now %q", path, value, l[path]))
		}
	}
	for path := range l {
		if _, known := before[path]; !known && strings.HasPrefix(path, "Git ") {
			lost = append(lost, path+" is new")
		}
	}
	return lost
}
