// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// noIndex puts a resource after the others of its file.
const noIndex = -1

// exchange hands resources to one function, and takes back what it returns.
type exchange struct {
	tree      *tree
	pkg       *pkg
	step      step
	resources []*resource
	// selected are those that the function gets. An item's id is its position here, from 1.
	selected []*resource
}

// place is a position in a file.
type place struct {
	file  string
	index int
}

func (x *exchange) items() []*yaml.RNode {
	var items []*yaml.RNode
	for _, r := range x.resources {
		if !x.step.Selects(r.node) {
			continue
		}
		x.selected = append(x.selected, r)
		id := strconv.Itoa(len(x.selected))
		annotations := []string{krm.IDAnnotation, id, krm.LegacyIDAnnotation, id}
		if x.step.HasSelectors() {
			annotations = append(annotations, krm.SelectedAnnotation, id)
		}
		items = append(items, x.item(r, annotations...))
	}
	return items
}

// item returns a copy of r that says where it is.
func (x *exchange) item(r *resource, more ...string) *yaml.RNode {
	dir := x.tree.Owner(r.file)
	file, index, seqIndent := krm.Relative(dir, r.file), indexText(r.index), yaml.CompactSequenceStyle
	if r.origin != nil && r.origin.wideLists {
		seqIndent = yaml.WideSequenceStyle
	}
	annotations := yamldoc.Map(append(more,
		krm.PathAnnotation, file, krm.LegacyPathAnnotation, file, krm.IndexAnnotation, index, krm.LegacyIndexAnnotation,
		index,
		krm.SeqIndentAnnotation, string(seqIndent), krm.PackagePathAnnotation, path.Join("/", dir))...)
	if own := yamldoc.Get(r.node, krm.KeyMetadata, krm.KeyAnnotations); yamldoc.IsMap(own) {
		annotations.Content = slices.Concat(own.Content, annotations.Content)
	}
	return yaml.NewRNode(yamldoc.Copy(yamldoc.Set(r.node, annotations, krm.KeyMetadata, krm.KeyAnnotations)))
}

func indexText(index int) string {
	if index == noIndex {
		return ""
	}
	return strconv.Itoa(index)
}

// config returns the step's configuration as earlier steps left it.
func (x *exchange) config() *yaml.RNode {
	if x.step.config == nil {
		return nil
	}
	for _, r := range x.resources {
		if r.file == x.step.configFile {
			return x.item(r)
		}
	}
	return yaml.NewRNode(yamldoc.Copy(x.step.config))
}

// accept returns all resources, with the selected ones replaced by the function's output.
func (x *exchange) accept(items []*yaml.RNode, limits content.Limits) ([]*resource, error) {
	byPlace := make(map[place]*resource, len(x.selected))
	for _, r := range x.selected {
		byPlace[place{r.file, r.index}] = r
	}
	output := make([]*resource, 0, len(items))
	successors := map[*resource]*resource{}
	taken := map[place]bool{}
	var size int64
	for i, item := range items {
		r, input, err := x.take(item, byPlace)
		if err != nil {
			return nil, fmt.Errorf("output item %d%s: %w", i, describeItem(item), err)
		}
		if at := (place{r.file, r.index}); r.index != noIndex {
			if taken[at] {
				return nil, fmt.Errorf("two output resources have path %q and index %d", r.file, r.index)
			}
			taken[at] = true
		}
		size += yamldoc.Size(r.node)
		if err := limits.CheckTotals(0, size); err != nil {
			return nil, fmt.Errorf("output for %s: %w", r.file, err)
		}
		if input != nil && successors[input] == nil {
			successors[input] = r
		}
		output = append(output, r)
	}
	if x.step.HasSelectors() {
		output = x.rejoin(output, successors)
	}
	numberNew(output)
	return output, nil
}

func describeItem(item *yaml.RNode) string {
	if id := krm.IDOf(item.YNode()).String(); id != "" {
		return " (" + id + ")"
	}
	return ""
}

// take turns an output item into a resource, and returns the input that it came from, if any.
func (x *exchange) take(item *yaml.RNode, byPlace map[place]*resource) (r, input *resource, err error) {
	if item.YNode() == nil {
		return nil, nil, errors.New("it is empty")
	}
	n, err := yamldoc.Expand(item.YNode())
	if err != nil {
		return nil, nil, err
	}
	if err := krm.Check(n); err != nil {
		return nil, nil, err
	}
	id, _ := strconv.Atoi(cmp.Or(krm.AnnotationOf(n, krm.IDAnnotation), krm.AnnotationOf(n, krm.LegacyIDAnnotation),
		krm.AnnotationOf(n, krm.SelectedAnnotation)))
	if 0 < id && id <= len(x.selected) {
		input = x.selected[id-1]
	}
	at, err := x.placeOf(n, input)
	if err != nil {
		return nil, nil, err
	}
	if input = cmp.Or(input, byPlace[at]); input == nil {
		return &resource{node: krm.WithoutRunAnnotations(n, nil), file: at.file, index: at.index}, nil, nil
	}
	n = yamldoc.Restore(input.node, krm.WithoutRunAnnotations(n, input.node))
	return &resource{node: n, file: at.file, index: at.index, origin: input.origin}, input, nil
}

// placeOf returns where an output item asks to be stored.
func (x *exchange) placeOf(n *yaml.Node, input *resource) (place, error) {
	dir, oldFile, oldIndex := x.pkg.dir, "", ""
	if input != nil {
		dir = x.tree.Owner(input.file)
		oldFile, oldIndex = krm.Relative(dir, input.file), indexText(input.index)
	}
	if named := krm.AnnotationOf(n, krm.PackagePathAnnotation); named != "" {
		if named = path.Join(krm.Root, named); x.tree.IsPackage(named) && krm.Within(x.pkg.dir, named) {
			dir = named
		}
	}
	file, fileErr := changedAnnotation(n, krm.PathAnnotation, krm.LegacyPathAnnotation, oldFile)
	index, indexErr := changedAnnotation(n, krm.IndexAnnotation, krm.LegacyIndexAnnotation, oldIndex)
	if err := cmp.Or(fileErr, indexErr); err != nil {
		return place{}, err
	}
	if file == "" {
		id := krm.IDOf(n)
		file, index = path.Join(path.Dir(x.step.ConfigPath), id.Namespace,
			strings.ToLower(id.Kind)+"_"+id.Name+".yaml"), ""
	}
	file = path.Clean(strings.TrimLeft(file, "/"))
	if err := content.CheckPath(file); err != nil {
		return place{}, fmt.Errorf("a function must not write outside its package: %w", err)
	}
	at := place{file: path.Join(dir, file), index: noIndex}
	if index != "" {
		number, err := strconv.ParseUint(index, 10, 30)
		if err != nil {
			return place{}, fmt.Errorf("index %q is not a position in a file", index)
		}
		at.index = int(number)
	}
	return at, nil
}

// changedAnnotation returns the value of an annotation that has two names. Functions change either one.
func changedAnnotation(n *yaml.Node, key, legacyKey, old string) (string, error) {
	value, legacy := cmp.Or(krm.AnnotationOf(n, key), old), cmp.Or(krm.AnnotationOf(n, legacyKey), old)
	switch {
	case value == old:
		return legacy, nil
	case legacy == old || legacy == value:
		return value, nil
	default:
		return "", fmt.Errorf("annotations %s and %s disagree: %q and %q", key, legacyKey, value, legacy)
	}
}

// rejoin keeps unselected resources in their places, and appends the new ones.
func (x *exchange) rejoin(output []*resource, successors map[*resource]*resource) []*resource {
	var all []*resource
	placed := map[*resource]bool{}
	selected := x.selected
	for _, r := range x.resources {
		if len(selected) > 0 && selected[0] == r {
			selected, r = selected[1:], successors[r]
		}
		if r != nil {
			all, placed[r] = append(all, r), true
		}
	}
	return append(all, slices.DeleteFunc(output, func(r *resource) bool { return placed[r] })...)
}

// numberNew moves each resource that has no index, or one that is taken, to the end of its file.
func numberNew(resources []*resource) {
	next := map[string]int{}
	for _, r := range resources {
		next[r.file] = max(next[r.file], r.index+1)
	}
	taken := map[place]bool{}
	for i, r := range resources {
		if r.index == noIndex || taken[place{r.file, r.index}] {
			resources[i] = &resource{node: r.node, file: r.file, index: next[r.file], origin: r.origin}
			next[r.file]++
		}
		taken[place{r.file, r.index}] = true
	}
}
