// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/porch-operator/porch/test/harness"
)

const floorDefinition = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: floors.bench.example.com}
spec:
  group: bench.example.com
  scope: Namespaced
  names: {kind: Floor, plural: floors}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
`

// floor is what the API server alone needs: a spec write and a status write for each object and step,
// on a kind that nothing reconciles.
func floor(t *harness.Tenant, objects, steps int) time.Duration {
	Expect(t.TryKubectl(floorDefinition, "apply", "--filename=-")).Error().NotTo(HaveOccurred())
	namespace := t.Cluster.NewTenant().Namespace
	object := func(name string) *unstructured.Unstructured {
		made := &unstructured.Unstructured{}
		made.SetAPIVersion("bench.example.com/v1")
		made.SetKind("Floor")
		made.SetNamespace(namespace)
		made.SetName(name)
		made.Object["spec"] = map[string]any{"step": int64(0)}
		return made
	}
	// The server holds creates back while a CRD is new, and that is no part of the floor.
	Eventually(func() bool {
		began := time.Now()
		return t.Client.Create(t.Ctx, object("probe"), client.DryRunAll) == nil && time.Since(began) < time.Second
	}).Should(BeTrue())

	return timed(func() {
		for step := range steps {
			patch := func(part string) client.Patch {
				return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{%q:{"step":%d}}`, part, step))
			}
			each(objects, func(i int) (err error) {
				target := object(fmt.Sprint("object-", i))
				if step == 0 {
					err = t.Client.Create(t.Ctx, target)
				} else {
					err = t.Client.Patch(t.Ctx, target, patch("spec"))
				}
				if err != nil {
					return err
				}
				return t.Client.Status().Patch(t.Ctx, target, patch("status"))
			})
		}
	})
}
