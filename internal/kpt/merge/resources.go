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
	file, stored := parsed.local, f.files.local
	if stored == nil {
		file, stored = parsed.upstream, f.files.upstream
	}
	var docs []*yamldoc.Document
	for _, resource := range mergeOrder(matchResources(f.name, parsed)) {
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
	questions := 0
	n := nodeMerger{
		fileMerger: f, secret: holdsSecret(v),
		document: document{file: f.name, resource: krm.IDOf(cmp.Or(v.local, v.upstream)), known: f.schemas},
		ahead: func() *yaml.Node {
			// Each answer is a search of the resource. Past this many, a doubt stays a conflict.
			if questions++; questions > maxFields {
				return nil
			}
			return f.lookahead.find(f.name, docs.upstream.Node)
		},
	}
	n.values = f.inputs.holdsValues(n.resource)
	if docs.local == nil || docs.upstream == nil {
		return n.addOrRemove(docs, v), nil
	}
	sameKey := krm.MergeID(docs.local.Node) == krm.MergeID(v.local)
	merged := n.merge(withInjectedKept(v), location{schema: f.schemas.of(v.upstream)})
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
	keptLocal := !n.replace || n.preferLocal
	if n.report(v, location{}, keptLocal); keptLocal {
		return docs.local
	}
	return docs.upstream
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
	if !slices.ContainsFunc(v.all(), hasMergeKey) {
		return v
	}
	return mapVersions(v, func(n *yaml.Node) *yaml.Node { return krm.SetMergeKey(n, key) })
}

func hasMergeKey(n *yaml.Node) bool { return krm.AnnotationOf(n, krm.MergeKeyAnnotation) != "" }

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
		if f.mayHoldSecret() {
			values = hidden(values)
		}
		f.conflicts = append(f.conflicts, newConflict(f.name, "", commentsField, values, false))
	}
}

// identities are ways to recognise a resource, surest first. The later ones help where a copy took a merge key
// along, where a version has none, and where upstream changed a namespace.
var identities = []func(*yaml.Node) string{
	fullID,
	func(n *yaml.Node) string { return idText(krm.MergeID(n)) + krm.NameOf(n) },
	func(n *yaml.Node) string { return idText(krm.MergeID(n)) },
	func(n *yaml.Node) string { return idText(krm.IDOf(n)) },
	func(n *yaml.Node) string {
		id := krm.IDOf(n)
		id.Namespace = ""
		return idText(id)
	},
}

func idText(id krm.ID) string {
	return id.Group + "|" + id.Kind + "|" + id.Namespace + "|" + id.Name + "|"
}

func fullID(n *yaml.Node) string { return idText(krm.MergeID(n)) + idText(krm.IDOf(n)) }

// matchResources groups the documents of a file's versions by the resource that they are.
func matchResources(name string, parsed versions[*yamldoc.File]) versions[[]*match] {
	ways := identities
	// These hold one document, whatever its name.
	if !krm.IsYAML(name) || krm.IsKptfile(name) || isKustomization(name) {
		ways = []func(*yaml.Node) string{func(*yaml.Node) string { return name }}
	}
	docs := mapVersions(parsed, func(file *yamldoc.File) []*yamldoc.Document { return file.Documents })
	return matchAll(docs, func(p pairing[*yamldoc.Document]) {
		for _, identity := range ways {
			p.by(func(doc *yamldoc.Document) string { return identity(doc.Node) }, match.all)
		}
	})
}

func checkDuplicates(name string, parsed versions[*yamldoc.File]) error {
	labels := versions[string]{
		base: "old upstream", rendered: "old upstream, rendered", local: "current package", upstream: "new upstream",
	}
	for s := range upstreamSide + 1 {
		seen := map[string]bool{}
		for _, doc := range (*parsed.of(s)).Documents {
			id := fullID(doc.Node)
			if seen[id] && !krm.IsList(doc.Node) {
				return fmt.Errorf("%s: %s: line %d: found duplicate %s", *labels.of(s), name, doc.Line,
					krm.IDOf(doc.Node))
			}
			seen[id] = true
		}
	}
	return nil
}

// withInjectedKept hides upstream's changes to a field that was injected. They are to its example values,
// and so are no conflict.
func withInjectedKept(v versions[*yaml.Node]) versions[*yaml.Node] {
	if field, ok := variant.InjectedField(v.local, v.upstream); ok && v.base != nil {
		v.upstream = yamldoc.Set(v.upstream, yamldoc.Get(v.base, field), field)
	}
	return v
}
