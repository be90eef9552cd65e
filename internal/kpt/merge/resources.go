// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/variant"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// match is one resource in all versions of a file. A version that lacks it is nil.
type match = versions[*yamldoc.Document]

func (f *fileMerger) mergeResources(parsed versions[*yamldoc.File]) (*content.File, error) {
	matches, err := matchResources(f.name, parsed)
	if err != nil {
		return nil, err
	}
	file, stored := parsed.local, f.files.local
	if stored == nil {
		file, stored = parsed.upstream, f.files.upstream
	}
	var docs []*yamldoc.Document
	for _, resource := range mergeOrder(matches) {
		doc, err := f.mergeResource(file, *resource)
		if err != nil {
			return nil, err
		}
		if doc != nil {
			docs = append(docs, doc)
		}
	}
	if f.replace {
		f.reportLostComments(parsed, parsed.upstream)
		if !f.preferLocal || len(f.conflicts) == 0 {
			return f.files.upstream, nil
		}
	}
	out := content.Files{f.name: *stored}
	if err := krm.StoreFile(out, f.name, file, docs); err != nil {
		return nil, err
	}
	merged, exists := out[f.name]
	if !f.replace && len(addedComments(parsed)) > 0 {
		result, err := new(yamldoc.Parser).Parse(f.name, merged.Data)
		if err != nil {
			return nil, err
		}
		f.reportLostComments(parsed, result)
	}
	if !exists {
		return nil, nil
	}
	return &merged, nil
}

// mergeResource returns the document that file gets for a resource, or nil.
func (f *fileMerger) mergeResource(file *yamldoc.File, docs match) (*yamldoc.Document, error) {
	v := comparableResources(mapVersions(docs, func(doc *yamldoc.Document) *yaml.Node {
		if doc == nil {
			return nil
		}
		return doc.Node
	}))
	n := nodeMerger{fileMerger: f, resource: krm.IDOf(cmp.Or(v.local, v.upstream)), secret: holdsSecret(v)}
	n.values = f.inputs.holdsValues(n.resource)
	if docs.local == nil || docs.upstream == nil {
		return n.addOrRemove(docs, v), nil
	}
	sameKey := krm.MergeID(docs.local.Node) == krm.MergeID(v.local)
	merged := n.merge(withInjectedKept(v), location{schema: schemaOf(v.upstream)})
	switch {
	case docs.base != nil && docs.local.SameText(docs.base) && !docs.local.SameText(docs.upstream) &&
		f.name != krm.KptfileName:
		return docs.upstream, nil
	case sameKey && yamldoc.Identical(merged, v.local):
		return docs.local, nil
	}
	return file.Write(docs.local, merged)
}

// addOrRemove settles a resource that one side lacks. When merging, the local side wins: edits and deletions stay.
func (n nodeMerger) addOrRemove(docs match, v versions[*yaml.Node]) *yamldoc.Document {
	if !n.replace && yamldoc.Equal(v.base, v.upstream) {
		return docs.local
	}
	if !isEdited(v) && (docs.local == nil || len(addedComments(docs)) == 0) {
		return docs.upstream
	}
	n.report(v, location{})
	if n.replace && !n.preferLocal {
		return docs.upstream
	}
	return docs.local
}

// comparableResources takes out of the versions of a resource the differences that nobody made.
func comparableResources(v versions[*yaml.Node]) versions[*yaml.Node] {
	if v.rendered == nil && v.local != nil {
		v.rendered = v.base
	}
	key := krm.MergeID(cmp.Or(v.upstream, v.base, v.local))
	if key.Kind == krm.KptfileName {
		key = krm.MergeID(cmp.Or(v.local, v.upstream))
		if v.rendered != nil {
			// It was rendered with the local pipeline, whose edits are the user's.
			v.rendered = krm.SetSection(v.rendered, krm.KeyPipeline, yamldoc.Get(v.base, krm.KeyPipeline))
		}
	}
	return mapVersions(v, func(n *yaml.Node) *yaml.Node { return krm.SetMergeKey(n, key) })
}

// commented is a file or a document.
type commented interface {
	comparable
	Comments() []string
}

// addedComments returns the comments that the user wrote.
func addedComments[T commented](v versions[T]) []string {
	return missingComments(commentsOf(v.local), commentsOf(v.base), commentsOf(v.rendered))
}

func commentsOf[T commented](source T) []string {
	var absent T
	if source == absent {
		return nil
	}
	return source.Comments()
}

// missingComments returns the comments that none of the others has, merge keys aside.
func missingComments(comments []string, others ...[]string) []string {
	known := map[string]bool{"": true}
	for _, comment := range slices.Concat(others...) {
		known[krm.OwnComment(comment)] = true
	}
	return slices.DeleteFunc(comments, func(comment string) bool { return known[krm.OwnComment(comment)] })
}

func (f *fileMerger) reportLostComments(parsed versions[*yamldoc.File], result *yamldoc.File) {
	if lost := missingComments(addedComments(parsed), result.Comments()); len(lost) > 0 {
		values := versions[string]{local: strings.Join(lost, "\n")}
		f.conflicts = append(f.conflicts, newConflict(f.name, "", "(comments)", values, mayHoldSecret(f.files)))
	}
}

// matcher groups the documents of a file's versions by the resource that they are.
type matcher struct {
	file    string
	matches []*match
}

// matchResources returns the matches in the order of each version.
func matchResources(name string, parsed versions[*yamldoc.File]) (order versions[[]*match], err error) {
	m := &matcher{file: name}
	if order.base, err = m.add(parsed.base, func(v *match) **yamldoc.Document { return &v.base }); err != nil {
		return order, fmt.Errorf("old upstream: %w", err)
	}
	if order.upstream, err = m.add(parsed.upstream,
		func(v *match) **yamldoc.Document { return &v.upstream }); err != nil {
		return order, fmt.Errorf("new upstream: %w", err)
	}
	if order.rendered, err = m.add(parsed.rendered,
		func(v *match) **yamldoc.Document { return &v.rendered }); err != nil {
		return order, fmt.Errorf("old upstream, rendered: %w", err)
	}
	if order.local, err = m.add(parsed.local, func(v *match) **yamldoc.Document { return &v.local }); err != nil {
		return order, fmt.Errorf("current package: %w", err)
	}
	return order, nil
}

// identities are ways to recognise a resource, surest first. The later ones help where a copy took a merge key
// along, where a version has none, and where upstream changed a namespace.
func (m *matcher) identities() []func(*yaml.Node) [2]krm.ID {
	if krm.IsKptfile(m.file) {
		return []func(*yaml.Node) [2]krm.ID{func(*yaml.Node) [2]krm.ID { return [2]krm.ID{} }}
	}
	return []func(*yaml.Node) [2]krm.ID{
		fullID,
		func(n *yaml.Node) [2]krm.ID { return [2]krm.ID{krm.MergeID(n), {Name: krm.NameOf(n)}} },
		func(n *yaml.Node) [2]krm.ID { return [2]krm.ID{krm.MergeID(n)} },
		func(n *yaml.Node) [2]krm.ID { return [2]krm.ID{krm.IDOf(n)} },
		func(n *yaml.Node) [2]krm.ID {
			id := krm.IDOf(n)
			id.Namespace = ""
			return [2]krm.ID{id}
		},
	}
}

func fullID(n *yaml.Node) [2]krm.ID { return [2]krm.ID{krm.MergeID(n), krm.IDOf(n)} }

// add puts each document of one version into the slot of its match.
func (m *matcher) add(file *yamldoc.File, slot func(*match) **yamldoc.Document) ([]*match, error) {
	seen := map[[2]krm.ID]bool{}
	for _, doc := range file.Documents {
		id := fullID(doc.Node)
		if seen[id] && !krm.IsList(doc.Node) {
			return nil, fmt.Errorf("%s: line %d: found duplicate %s", m.file, doc.Line, krm.IDOf(doc.Node))
		}
		seen[id] = true
	}
	order := make([]*match, len(file.Documents))
	for _, identity := range m.identities() {
		free := map[[2]krm.ID][]*match{}
		for _, candidate := range m.matches {
			for _, doc := range candidate.all() {
				if doc != nil && *slot(candidate) == nil {
					id := identity(doc.Node)
					free[id] = append(free[id], candidate)
				}
			}
		}
		for i, doc := range file.Documents {
			id := identity(doc.Node)
			for ; order[i] == nil && len(free[id]) > 0; free[id] = free[id][1:] {
				if candidate := free[id][0]; *slot(candidate) == nil {
					order[i], *slot(candidate) = candidate, doc
				}
			}
		}
	}
	for i, doc := range file.Documents {
		if order[i] == nil {
			order[i] = new(match)
			*slot(order[i]) = doc
			m.matches = append(m.matches, order[i])
		}
	}
	return order, nil
}

// withInjectedKept hides upstream's changes to a field that was injected. They are to its example values,
// and so are no conflict.
func withInjectedKept(v versions[*yaml.Node]) versions[*yaml.Node] {
	if field, ok := variant.InjectedField(v.local, v.upstream); ok && v.base != nil {
		v.upstream = yamldoc.Set(v.upstream, yamldoc.Get(v.base, field), field)
	}
	return v
}
