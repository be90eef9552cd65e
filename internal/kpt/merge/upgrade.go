// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package merge upgrades a package: it merges the changes of a new upstream revision with the local ones.
package merge

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator"
	"github.com/porch-operator/porch/internal/kpt"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Strategy says how an upgrade treats local edits. Under each, the root Kptfile is merged.
type Strategy string

const (
	// ResourceMerge merges field by field. An empty or unknown Strategy means this one.
	ResourceMerge Strategy = "resource-merge"
	// FastForward takes the new upstream, and fails if there are local edits.
	FastForward Strategy = "fast-forward"
	// ForceDeleteReplace takes the new upstream, and drops local edits and additions.
	ForceDeleteReplace Strategy = "force-delete-replace"
	// CopyMerge takes upstream's files, and keeps those that only the local package has.
	CopyMerge Strategy = "copy-merge"
)

// Options describe an upgrade.
type Options struct {
	// Base is the revision that Local came from, and Upstream the one to move to, both as they were published.
	Base, Upstream, Local content.Files
	// Lock is the location of Upstream.
	Lock     kptfile.Lock
	Strategy Strategy
	// PreferLocal lets the local side win each conflict.
	PreferLocal bool
	// Deployment says that Local is in a deployment repository, where the package context is its own.
	Deployment bool
}

// versions are the four forms of something that an upgrade compares.
type versions[T any] struct {
	base, local, upstream T
	// rendered is base as the local pipeline leaves it. A local value that is there too is nobody's edit.
	rendered T
}

func (v versions[T]) all() []T { return []T{v.base, v.rendered, v.local, v.upstream} }

func mapVersions[T, U any](v versions[T], convert func(T) U) versions[U] {
	return versions[U]{
		base: convert(v.base), rendered: convert(v.rendered), local: convert(v.local), upstream: convert(v.upstream),
	}
}

// Upgrade moves a package to a new upstream revision, and reports where one side's change gave way to the other's.
// The result still has to be rendered.
func Upgrade(ctx context.Context, r render.Renderer, o Options) (content.Files, []Conflict, error) {
	files, conflicts, err := upgrade(o, func(files content.Files) (content.Files, error) { return r.Probe(ctx, files) })
	return checked(ctx, r, files, conflicts, err)
}

func checked(
	ctx context.Context, r render.Renderer, files content.Files, conflicts []Conflict, err error,
) (content.Files, []Conflict, error) {
	if ctx.Err() != nil {
		// The pipeline was cut short, so its changes would pass for edits.
		return nil, nil, ctx.Err()
	}
	if err != nil {
		return nil, nil, err
	}
	if err := r.CheckLimits(files); err != nil {
		return nil, nil, fmt.Errorf("after merging: %w", err)
	}
	return files, conflicts, nil
}

func upgrade(o Options, run func(content.Files) (content.Files, error)) (content.Files, []Conflict, error) {
	// What a generator makes follows from its input, so only that is merged.
	local, crds := o.Local, []content.Files{o.Local, o.Upstream}
	o.Base, o.Upstream, o.Local = withoutOutput(o.Base), withoutOutput(o.Upstream), withoutOutput(o.Local)
	files, err := upgradeInputs(o)
	if err != nil {
		return nil, nil, err
	}
	rules := mergeRules{
		replace:     slices.Contains([]Strategy{FastForward, ForceDeleteReplace, CopyMerge}, o.Strategy),
		keepAdded:   o.Strategy == CopyMerge,
		preferLocal: o.PreferLocal,
	}
	nothingNew := files.base.Equal(files.upstream)
	pipeline := &baseline{run: run, local: files.local, stored: local}
	if files.rendered = files.base; rules.replace || !nothingNew {
		if files.rendered = pipeline.of(files.base); pipeline.err != nil {
			return nil, nil, pipeline.err
		}
	}
	if o.Strategy == FastForward {
		if pipeline.misfit != nil {
			return nil, nil, fmt.Errorf("the pipeline fails without the local edits: %w; use %s to keep them",
				pipeline.misfit, ResourceMerge)
		}
		if err := checkUnmodified(files); err != nil {
			return nil, nil, err
		}
	}
	m := newMerger(files, rules)
	m.schemas.unread = crds
	if !nothingNew {
		m.ahead = &lookahead{render: func() content.Files { return pipeline.of(files.upstream) }}
	}
	if err := m.mergePackage(); err != nil || pipeline.err != nil {
		return nil, nil, cmp.Or(pipeline.err, err)
	}
	if pipeline.misfit != nil {
		failure := versions[string]{base: pipeline.misfit.Error()}
		m.conflicts = append(m.conflicts, newConflict(krm.KptfileName, "", renderField, failure, o.PreferLocal))
	}
	if nothingNew && len(m.conflicts) == 0 {
		m.out = local
	} else {
		m.out = restoreOutput(m.out, local, o.Local)
	}
	upgraded, err := krm.EditKptfile(m.out, func(n *yaml.Node) *yaml.Node { return kptfile.SetUpstream(n, o.Lock) })
	slices.SortStableFunc(m.conflicts, func(a, b Conflict) int { return strings.Compare(a.File, b.File) })
	return upgraded, m.conflicts, err
}

// upgradeInputs returns the inputs with both upstream revisions as a clone of them would be.
func upgradeInputs(o Options) (files versions[content.Files], err error) {
	local, err := krm.ReadKptfile(new(yamldoc.Parser), o.Local, krm.KptfileName)
	if err != nil {
		return files, fmt.Errorf("current package: %w", err)
	}
	files.local = o.Local
	if files.base, err = asLocal(o.Base, local.Documents[0].Node, o); err != nil {
		return files, fmt.Errorf("old upstream: %w", err)
	}
	if files.upstream, err = asLocal(o.Upstream, local.Documents[0].Node, o); err != nil {
		return files, fmt.Errorf("new upstream: %w", err)
	}
	return files, nil
}

// asLocal gives an upstream revision what a clone gets: merge keys, and the local name, lock and package context.
func asLocal(files content.Files, local *yaml.Node, o Options) (content.Files, error) {
	files, err := krm.EditKptfile(files, func(n *yaml.Node) *yaml.Node {
		n = yamldoc.Set(kptfile.WithoutRenderStatus(n), yamldoc.Get(local, krm.KeyMetadata, krm.KeyName),
			krm.KeyMetadata, krm.KeyName)
		n = krm.SetSection(n, krm.KeyUpstream, yamldoc.Get(local, krm.KeyUpstream))
		return krm.SetSection(n, krm.KeyUpstreamLock, yamldoc.Get(local, krm.KeyUpstreamLock))
	})
	if err != nil {
		return nil, err
	}
	if o.Deployment {
		return kpt.AdoptDeployed(files, o.Base, o.Local)
	}
	return kpt.Adopt(files, false)
}

// checkUnmodified finds local edits as what going back to the base would lose.
func checkUnmodified(files versions[content.Files]) error {
	files.upstream = files.base
	m := newMerger(files, mergeRules{replace: true})
	if err := m.mergeFiles(m.paths); err != nil {
		return err
	}
	modified := map[string]bool{}
	for _, conflict := range m.conflicts {
		modified[conflict.File] = true
	}
	// An upstream that is no package is made one anew, with a step that the local package may never have got.
	kptfiles := mapVersions(files, func(f content.Files) *yaml.Node {
		n := yamldoc.Set(krm.KptfileNode(f, krm.Root), nil, krm.KeyStatus)
		steps := slices.DeleteFunc(slices.Clone(yamldoc.Items(yamldoc.Get(n, krm.KeyPipeline, krm.KeyMutators))),
			func(step *yaml.Node) bool {
				return generator.IsFunction(yamldoc.Text(step, krm.KeyImage), krm.KustomizationFunction)
			})
		return yamldoc.Set(n, yamldoc.List(steps...), krm.KeyPipeline, krm.KeyMutators)
	})
	if isEdited(comparableResources(kptfiles)) {
		modified[krm.KptfileName] = true
	}
	if len(modified) == 0 {
		return nil
	}
	names := strings.Join(slices.Sorted(maps.Keys(modified)), ", ")
	return fmt.Errorf("local package files have been modified: %s; use %s to keep the changes",
		content.Clip(names, kptfile.MaxText), ResourceMerge)
}
