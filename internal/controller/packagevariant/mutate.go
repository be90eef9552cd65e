// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariant

import (
	"context"
	"crypto/sha256"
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
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/clusterobjects"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/variant"
)

// maxPushes ends the game with a pipeline that never leaves the variant's changes as they were.
const maxPushes = 4

// change is what a revision is to become.
type change struct {
	files content.Files
	// inputs identifies the revision, the spec and the injected values.
	inputs string
}

// plan returns nil if the revision has all that the spec asks for.
func (p *pass) plan(ctx context.Context, rev *revisions.Revision, files content.Files) (*change, error) {
	in := &injection{injectors: p.variant.Spec.Injectors, objects: p.objects, values: sha256.New()}
	edits := newVariant(p.variant)
	edits.Inject = func(point variant.InjectionPoint) (variant.Injection, error) { return in.choose(ctx, point) }
	// A reworded message is not worth a new revision.
	edits.KeepMessages = !editable(rev)

	changed, err := edits.Apply(files)
	if in.err != nil {
		return nil, in.err
	} else if err != nil {
		return nil, failed("%s: %v", rev.Name, err)
	}
	p.objects.Done()
	p.reportInjection(in)
	if changed.Equal(files) {
		return nil, nil
	}
	planned := &change{files: changed, inputs: fmt.Sprintf("%s %d %x", rev.Name, p.variant.Generation, in.values.Sum(nil))}
	if held(&rev.ObjectMeta) && p.pushedFor != planned.inputs {
		return planned, nil
	}
	// A function may edit what the variant sets. Setting it again would then make commits and drafts without end.
	rendering, err := p.preview(ctx, changed)
	if err != nil || (rendering.Failure == nil && variant.Undone(files, changed, rendering.Files)) {
		return nil, err
	}
	return planned, nil
}

func newVariant(object *configv1alpha1.PackageVariant) variant.Variant {
	edits := variant.Variant{Name: object.Name}
	if packageContext := object.Spec.PackageContext; packageContext != nil {
		edits.Context, edits.RemoveKeys = packageContext.Data, packageContext.RemoveKeys
	}
	if pipeline := object.Spec.Pipeline; pipeline != nil {
		edits.Mutators, edits.Validators = newFunctions(pipeline.Mutators), newFunctions(pipeline.Validators)
	}
	return edits
}

func newFunctions(functions []configv1alpha1.Function) []kptfile.Function {
	converted := make([]kptfile.Function, len(functions))
	for i, f := range functions {
		converted[i] = kptfile.Function{
			Image: f.Image, Exec: f.Exec, ConfigPath: f.ConfigPath, ConfigMap: f.ConfigMap, Name: f.Name, Tag: f.Tag, When: f.When,
			Selectors: newSelectors(f.Selectors), Exclude: newSelectors(f.Exclude),
		}
	}
	return converted
}

func newSelectors(selectors []configv1alpha1.ResourceSelector) []kptfile.Selector {
	converted := make([]kptfile.Selector, len(selectors))
	for i, selector := range selectors {
		converted[i] = kptfile.Selector(selector)
	}
	return converted
}

// injection chooses the objects for the points of one package.
type injection struct {
	injectors []configv1alpha1.InjectionSelector
	objects   *clusterobjects.Reader

	values     hash.Hash
	points     int
	problems   []string
	notGranted bool
	// err is a passing failure, which must not end up in the package.
	err error
}

func (in *injection) choose(ctx context.Context, point variant.InjectionPoint) (variant.Injection, error) {
	var chosen variant.Injection
	chosen, in.err = in.find(ctx, point)
	in.points++
	in.values.Write(chosen.Value)
	if chosen.Problem != "" {
		in.problems = append(in.problems, point.ConditionType()+": "+chosen.Problem)
	}
	return chosen, in.err
}

func (in *injection) find(ctx context.Context, point variant.InjectionPoint) (variant.Injection, error) {
	if len(in.injectors) == 0 {
		return variant.Injection{Problem: "no injectors defined"}, nil
	}
	noMatch := variant.Injection{Problem: "no resource matched any injection selector for this injection point"}
	kind := schema.FromAPIVersionAndKind(point.APIVersion, point.Kind)
	names := in.namesFor(kind)
	found, anyOfKind, err := in.objects.Select(ctx, kind, func(object *unstructured.Unstructured) bool { return slices.Contains(names, object.GetName()) })
	switch unreadable, ok := errors.AsType[*clusterobjects.Unreadable](err); {
	case ok && len(names) == 0:
		return noMatch, nil
	case ok:
		in.notGranted = in.notGranted || unreadable.Cause == clusterobjects.NotGranted
		return variant.Injection{Problem: err.Error(), Unsure: true}, nil
	case err != nil:
		return variant.Injection{}, err
	case !anyOfKind:
		return variant.Injection{Problem: fmt.Sprintf("no in-cluster resources of type %s.%s", point.APIVersion, point.Kind)}, nil
	case len(found) == 0:
		return noMatch, nil
	}
	first := slices.MinFunc(found, func(a, b *unstructured.Unstructured) int {
		return slices.Index(names, a.GetName()) - slices.Index(names, b.GetName())
	})
	value := first.Object[point.Field()]
	if value == nil {
		return variant.Injection{Problem: fmt.Sprintf("field %q not found in resource %q", point.Field(), first.GetName())}, nil
	}
	encoded, err := json.Marshal(value)
	return variant.Injection{Name: first.GetName(), Value: encoded}, err
}

// namesFor returns the names that the injectors offer to a kind, in order.
func (in *injection) namesFor(kind schema.GroupVersionKind) []string {
	fits := func(want *string, have string) bool { return want == nil || *want == have }
	var names []string
	for _, injector := range in.injectors {
		if fits(injector.Group, kind.Group) && fits(injector.Version, kind.Version) && fits(injector.Kind, kind.Kind) {
			names = append(names, injector.Name)
		}
	}
	return names
}

func (p *pass) reportInjection(in *injection) {
	condition := metav1.Condition{
		Type: configv1alpha1.ConditionInjected, Status: metav1.ConditionFalse,
		Reason: configv1alpha1.ReasonNoResourceSelected, Message: strings.Join(in.problems, "; "),
	}
	switch {
	case in.points == 0:
		meta.RemoveStatusCondition(&p.status.Conditions, condition.Type)
		return
	case in.notGranted:
		condition.Reason = configv1alpha1.ReasonNotGranted
	case len(in.problems) == 0:
		condition.Status, condition.Reason, condition.Message = metav1.ConditionTrue, configv1alpha1.ReasonConfigInjected, "every injection point is filled"
	}
	SetConditions(&p.status.Conditions, p.variant.Generation, condition)
}
