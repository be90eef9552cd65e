// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariant

import (
	"context"
	"crypto/sha256"
	"fmt"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/variant"
	"github.com/porch-operator/porch/internal/memory"
)

// maxPushes ends the game with a pipeline that never leaves the variant's changes as they were.
const maxPushes = 4

// change is what a revision is to become.
type change struct {
	files content.Files
	// inputs identifies the revision, the spec and the injected values.
	inputs string
}

// apply returns the files with the variant's changes.
func (p *pass) apply(
	ctx context.Context, rev *revisions.Revision, files content.Files,
) (content.Files, *injection, error) {
	in := &injection{injectors: p.variant.Spec.Injectors, objects: p.objects, values: sha256.New()}
	edits := newVariant(p.variant)
	edits.Inject = func(point variant.InjectionPoint) (variant.Injection, error) { return in.choose(ctx, point) }
	// A reworded message is not worth a new revision.
	edits.KeepMessages = !editable(rev)

	_, done, err := memory.Parse(ctx, files.Size())
	if err != nil {
		return nil, nil, err
	}
	defer done()
	changed, err := edits.Apply(files)
	if in.err == nil && err != nil {
		return nil, nil, failed("%s: %v", rev.Name, err)
	}
	return changed, in, in.err
}

// plan returns nil if the revision has all that the spec asks for.
func (p *pass) plan(ctx context.Context, rev *revisions.Revision, files content.Files) (*change, error) {
	changed, in, err := p.apply(ctx, rev, files)
	if err != nil {
		return nil, err
	}
	p.objects.Done()
	p.reportInjection(in)
	if changed.Equal(files) {
		return nil, nil
	}
	planned := &change{
		files: changed, inputs: fmt.Sprintf("%s %d %x", rev.Name, p.variant.Generation, in.values.Sum(nil)),
	}
	if held(&rev.ObjectMeta) && p.pushedFor != planned.inputs {
		return planned, nil
	}
	// A function may edit what the variant sets. Setting it again would then make commits and drafts without end.
	rendering, err := p.preview(ctx, changed)
	if err != nil {
		return nil, err
	}
	_, done, err := memory.Parse(ctx, files.Size(), changed.Size(), rendering.Files.Size())
	if err != nil {
		return nil, err
	}
	defer done()
	if rendering.Failure == nil && variant.Undone(files, changed, rendering.Files) {
		return nil, nil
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
			Image: f.Image, Exec: f.Exec, ConfigPath: f.ConfigPath, ConfigMap: f.ConfigMap, Name: f.Name,
			Tag: f.Tag, When: f.When,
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
