// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/controller/clusterobjects"
	"github.com/porch-operator/porch/internal/kpt/variant"
)

// injection chooses the objects for the points of one package.
type injection struct {
	injectors []configv1alpha1.InjectionSelector
	objects   *clusterobjects.Reader

	values hash.Hash
	// points are the names of those that the package has.
	points     []string
	problems   []string
	notGranted bool
	// err is a passing failure, which must not end up in the package.
	err error
}

func (in *injection) choose(ctx context.Context, point variant.InjectionPoint) (variant.Injection, error) {
	var chosen variant.Injection
	chosen, in.err = in.find(ctx, point)
	in.points = append(in.points, point.Name)
	in.values.Write(chosen.Value)
	if chosen.Problem != "" {
		in.problems = append(in.problems, point.ConditionType()+": "+chosen.Problem)
	}
	return chosen, in.err
}

func (in *injection) find(ctx context.Context, point variant.InjectionPoint) (variant.Injection, error) {
	problem := func(format string, args ...any) (variant.Injection, error) {
		return variant.Injection{Problem: fmt.Sprintf(format, args...)}, nil
	}
	if len(in.injectors) == 0 {
		return problem("no injectors defined")
	}
	const noMatch = "no resource matched any injection selector for this injection point"
	kind := schema.FromAPIVersionAndKind(point.APIVersion, point.Kind)
	names := in.namesFor(kind, point.Name)
	found, anyOfKind, err := in.objects.Select(ctx, kind, func(object *unstructured.Unstructured) bool {
		return slices.Contains(names, object.GetName())
	})
	switch unreadable, ok := errors.AsType[*clusterobjects.Unreadable](err); {
	case ok && len(names) == 0:
		return problem(noMatch)
	case ok:
		in.notGranted = in.notGranted || unreadable.Cause == clusterobjects.NotGranted
		return variant.Injection{Problem: err.Error(), Unsure: true}, nil
	case err != nil:
		return variant.Injection{}, err
	case !anyOfKind:
		return problem("no in-cluster resources of type %s.%s", point.APIVersion, point.Kind)
	case len(found) == 0:
		return problem(noMatch)
	}
	first := slices.MinFunc(found, func(a, b *unstructured.Unstructured) int {
		return slices.Index(names, a.GetName()) - slices.Index(names, b.GetName())
	})
	value := first.Object[point.Field()]
	if value == nil {
		return problem("field %q not found in resource %q", point.Field(), first.GetName())
	}
	encoded, err := json.Marshal(value)
	return variant.Injection{Name: first.GetName(), Value: encoded}, err
}

// namesFor returns the names that the injectors offer to a point, in order. Once one of them names the point, those
// that name none are out: they are meant for another point, whose values would pass for the missing ones.
func (in *injection) namesFor(kind schema.GroupVersionKind, point string) []string {
	fits := func(want *string, have string) bool { return want == nil || *want == have }
	byPoint := map[string][]string{}
	for _, injector := range in.injectors {
		if fits(injector.Group, kind.Group) && fits(injector.Version, kind.Version) && fits(injector.Kind, kind.Kind) {
			byPoint[injector.Point] = append(byPoint[injector.Point], injector.Name)
		}
	}
	if names := byPoint[point]; names != nil {
		return names
	}
	return byPoint[""]
}

func (p *pass) reportInjection(in *injection) {
	for i, injector := range in.injectors {
		if injector.Point != "" && !slices.Contains(in.points, injector.Point) {
			in.problems = append(in.problems,
				fmt.Sprintf("spec.injectors[%d].point: the package has no injection point %q", i, injector.Point))
		}
	}
	condition := metav1.Condition{
		Type: configv1alpha1.ConditionInjected, Status: metav1.ConditionFalse,
		Reason: configv1alpha1.ReasonNoResourceSelected, Message: strings.Join(in.problems, "; "),
	}
	switch {
	case len(in.points)+len(in.problems) == 0:
		meta.RemoveStatusCondition(&p.status.Conditions, condition.Type)
		return
	case in.notGranted:
		condition.Reason = configv1alpha1.ReasonNotGranted
	case len(in.problems) == 0:
		condition.Status, condition.Reason = metav1.ConditionTrue, configv1alpha1.ReasonConfigInjected
		condition.Message = "every injection point is filled"
	}
	SetConditions(&p.status.Conditions, p.variant.Generation, condition)
}
