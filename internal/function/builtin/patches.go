// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// appliedAnnotation lists the patches that a resource has had and must not have again, such as one that appends to
// a list. Kustomize starts from its input at every build, but a render starts from the last one's output.
const appliedAnnotation = "porch.kpt.dev/applied-patches"

func applyPatches(ctx context.Context, in *invocation) error {
	patches, err := readPatches(in)
	if err != nil {
		return err
	}
	run := patcher{invocation: in, patches: patches, used: map[*patch]bool{}}
	var kept []resource
	for _, item := range in.items {
		if err := ctx.Err(); err != nil {
			return interruptedError{err}
		}
		patched, err := run.patch(item)
		if err != nil {
			return err
		}
		if patched.node != nil {
			kept = append(kept, patched)
		}
	}
	in.items = kept
	for _, p := range patches {
		// What an earlier render deleted is not there to be found.
		if !run.used[p] && !p.deletes() {
			in.report(function.SeverityError, "%s changes nothing, since no resource matches %s; "+
				"correct its target, or remove it", p.where, p.target)
		}
	}
	return nil
}

type patcher struct {
	*invocation
	patches []*patch
	used    map[*patch]bool
}

// patch returns the item after all patches. It has no node if one deleted it.
func (r patcher) patch(item resource) (resource, error) {
	marks := strings.FieldsFunc(item.annotation(appliedAnnotation), func(char rune) bool { return char == ',' })
	var applied []*patch
	patched := item
	for _, p := range r.patches {
		switch {
		case slices.Contains(marks, p.digest):
			r.used[p] = true
		case p.target.matches(patched):
			next, err := r.applyOne(p, patched)
			if err != nil {
				return item, fmt.Errorf("%s: %s: %w", p.where, item, err)
			}
			r.used[p], applied, patched = true, append(applied, p), next
			r.results = append(r.results, function.Result{
				Severity: function.SeverityInfo, Message: fmt.Sprintf("%s patched %s", p.where, item),
				File: item.file(),
			})
			if patched.node == nil {
				return patched, nil
			}
		}
	}
	known := len(marks)
	for _, p := range applied {
		again, err := r.applyOne(p, patched)
		if errors.Is(err, errTooMuchGrowth) {
			return item, err
		}
		if err != nil || !p.target.matches(patched) || !yamldoc.Equal(again.node, patched.node) {
			marks = append(marks, p.digest)
		}
	}
	if len(marks) > known {
		mark := yamldoc.Ensure(patched.node, yaml.MetadataField, yaml.AnnotationsField, appliedAnnotation)
		yamldoc.SetString(mark, strings.Join(marks, ","))
	}
	return patched, nil
}

// applyOne leaves the item as it is.
func (r patcher) applyOne(p *patch, item resource) (resource, error) {
	if err := r.growth.add(sizeOf(p.body)); err != nil {
		return item, err
	}
	node, err := p.apply(item.node)
	if err != nil || node == nil {
		return resource{}, err
	}
	if err := r.growth.add(max(sizeOf(node)-sizeOf(item.node), 0)); err != nil {
		return item, err
	}
	// A patch that replaces all annotations must not move the resource to another file, or make it forget its marks.
	patched := resource{yamldoc.Copy(yamldoc.Restore(item.node, node))}
	for key, value := range yamldoc.Fields(item.annotations()) {
		if !isBookkeeping(key.Value) && key.Value != appliedAnnotation {
			continue
		}
		if own := yamldoc.Ensure(patched.node, yaml.MetadataField, yaml.AnnotationsField, key.Value); own != nil {
			yamldoc.Replace(own, value)
		}
	}
	if notes := patched.annotations(); patched.name() == "" || !yamldoc.IsNull(notes) && !yamldoc.IsMap(notes) {
		return item, errors.New("the result needs a metadata.name, and its metadata.annotations must be a map")
	}
	return patched, nil
}
