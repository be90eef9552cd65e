// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build bench

package bench_test

import (
	"fmt"
	"time"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

const floorGroup = "bench.example.com"

// lifecycles are the steps of a burst.
var lifecycles = []api.Lifecycle{api.LifecycleDraft, api.LifecycleProposed, api.LifecyclePublished}

func reportAgainstFloor(work string, g goal, took, least time.Duration) {
	report(work, g, ratio(took, least), "%.1f s, %.2f x the floor of %.1f s", took.Seconds(), ratio(took, least),
		least.Seconds())
}

// measureFloor is what the API server alone needs: a spec write and a status write for each object and step, on a kind
// that nothing reconciles. It has the schema of PackageRevision, and its objects are copies of a real one.
func measureFloor(t *harness.Tenant, model *api.PackageRevision, objects, steps int) time.Duration {
	Expect(apiextensionsv1.AddToScheme(t.Cluster.Scheme)).To(Succeed())
	revisions := &apiextensionsv1.CustomResourceDefinition{}
	Expect(t.Client.Get(t.Ctx, client.ObjectKey{Name: "packagerevisions.porch.kpt.dev"}, revisions)).To(Succeed())

	model = model.DeepCopy()
	model.ObjectMeta = metav1.ObjectMeta{Labels: model.Labels, Annotations: model.Annotations}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(model)
	Expect(err).NotTo(HaveOccurred())
	schema := revisions.Spec.Versions[0].Schema.OpenAPIV3Schema
	return floor(t, define(t, schema, &unstructured.Unstructured{Object: content}), objects, steps)
}

// define adds a kind, and makes the model one of its objects.
func define(
	t *harness.Tenant, schema *apiextensionsv1.JSONSchemaProps, model *unstructured.Unstructured,
) *unstructured.Unstructured {
	const kind, plural = "Floor", "floors"
	Expect(t.Client.Create(t.Ctx, &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + "." + floorGroup},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: floorGroup,
			Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true,
				Subresources: &apiextensionsv1.CustomResourceSubresources{
					Status: &apiextensionsv1.CustomResourceSubresourceStatus{},
				},
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: schema},
			}},
		},
	})).To(Succeed())
	model.SetAPIVersion(floorGroup + "/v1")
	model.SetKind(kind)
	model.SetNamespace(t.Namespace)
	model.SetName("probe")
	// The server holds creates back while a CRD is new, and that is no part of the floor.
	Eventually(func() bool {
		began := time.Now()
		return t.Client.Create(t.Ctx, model.DeepCopy(), client.DryRunAll) == nil && time.Since(began) < time.Second
	}).Should(BeTrue())
	return model
}

func floor(t *harness.Tenant, model *unstructured.Unstructured, objects, steps int) time.Duration {
	return timed(func() {
		for step, lifecycle := range lifecycles[:steps] {
			at := model.DeepCopy()
			patch := func(part string) client.Patch {
				Expect(unstructured.SetNestedField(at.Object, string(lifecycle), part, "lifecycle")).To(Succeed())
				fields, err := json.Marshal(at.Object[part])
				Expect(err).NotTo(HaveOccurred())
				return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{%q:%s}`, part, fields))
			}
			spec, status := patch("spec"), patch("status")
			delete(at.Object, "status")
			each(objects, func(i int) (err error) {
				target := at.DeepCopy()
				target.SetName(fmt.Sprint("object-", i))
				if step == 0 {
					err = t.Client.Create(t.Ctx, target)
				} else {
					err = t.Client.Patch(t.Ctx, target, spec)
				}
				if err != nil {
					return err
				}
				return t.Client.Status().Patch(t.Ctx, target, status)
			})
		}
	})
}
