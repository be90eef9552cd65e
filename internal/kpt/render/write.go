// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	attributionAnnotation = "cnrm.cloud.google.com/blueprint"
	attribution           = "krm-fn"
)

// write returns the package's files with its resources as they are now.
// With keepFiles, a file that has lost all its resources stays as it was.
func (t *tree) write(keepFiles bool) (content.Files, error) {
	byFile := map[string][]*resource{}
	for name := range t.parsed {
		// The root Kptfile is what makes this a package, so no function can remove it.
		if !keepFiles && name != krm.KptfileName {
			byFile[name] = nil
		}
	}
	for _, r := range t.packages[krm.Root].gather(nil) {
		byFile[r.file] = append(byFile[r.file], r)
	}
	files := maps.Clone(t.files)
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		resources := byFile[name]
		slices.SortStableFunc(resources, func(a, b *resource) int { return cmp.Compare(a.index, b.index) })
		file, err := t.target(name)
		if err != nil {
			return nil, err
		}
		docs, err := documentsFor(name, file, resources)
		if err != nil {
			return nil, err
		}
		if err := krm.StoreFile(files, name, file, docs); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// target returns the file that output goes to. A file hidden from rendering is replaced only if it
// holds resources, as it does after an earlier render wrote it.
func (t *tree) target(name string) (*yamldoc.File, error) {
	if file := t.parsed[name]; file != nil {
		return file, nil
	}
	stored, exists := t.files[name]
	if !exists {
		return yamldoc.NewFile(name), nil
	}
	if stored.Mode == content.Symlink {
		return nil, fmt.Errorf("%s: a function's output must not replace a symlink", name)
	}
	file, err := t.parser.Parse(name, stored.Data)
	if err == nil {
		err = krm.CheckFile(name, file)
	}
	if err != nil || len(file.Documents) == 0 && len(stored.Data) > 0 {
		return nil, fmt.Errorf("%s: a function's output must not replace a file that does not hold resources", name)
	}
	return file, nil
}

// draft is a document about to be written.
type draft struct {
	origin *yamldoc.Document
	node   *yaml.Node
	// items are the resources of a List.
	items []*yaml.Node
}

func documentsFor(name string, file *yamldoc.File, resources []*resource) ([]*yamldoc.Document, error) {
	var drafts []*draft
	lists := map[*yamldoc.Document]*draft{}
	vacant := vacated(file, resources)
	for _, r := range resources {
		n := r.storedForm()
		switch {
		case r.origin == nil:
			// A generator that drops its output and makes it again must not disturb the file.
			id, d := krm.IDOf(n), &draft{node: n}
			if len(vacant[id]) > 0 {
				d.origin, vacant[id] = vacant[id][0], vacant[id][1:]
				// The old spelling of yes or no may mean something else.
				if restored := yamldoc.Restore(d.origin.Node, n); yamldoc.Equal(restored, n) {
					d.node = restored
				}
			}
			drafts = append(drafts, d)
		case !krm.IsList(r.origin.doc.Node):
			drafts = append(drafts, &draft{origin: r.origin.doc, node: n})
		case r.origin.file != name:
			drafts = append(drafts, &draft{node: n})
		case lists[r.origin.doc] == nil:
			lists[r.origin.doc] = &draft{origin: r.origin.doc, items: []*yaml.Node{n}}
			drafts = append(drafts, lists[r.origin.doc])
		default:
			lists[r.origin.doc].items = append(lists[r.origin.doc].items, n)
		}
	}
	docs := make([]*yamldoc.Document, len(drafts))
	for i, d := range drafts {
		if d.items != nil {
			d.node = yamldoc.Set(d.origin.Node, yamldoc.List(d.items...), krm.KeyItems)
		}
		var err error
		if docs[i], err = file.Write(d.origin, d.node); err != nil {
			return nil, err
		}
	}
	for i, doc := range file.Documents {
		if len(krm.Unwrap(doc.Node)) == 0 {
			docs = slices.Insert(docs, min(i, len(docs)), doc)
		}
	}
	return docs, nil
}

// vacated returns the documents of a file that none of its resources came from.
func vacated(file *yamldoc.File, resources []*resource) map[krm.ID][]*yamldoc.Document {
	used := map[*yamldoc.Document]bool{}
	for _, r := range resources {
		if r.origin != nil {
			used[r.origin.doc] = true
		}
	}
	vacant := map[krm.ID][]*yamldoc.Document{}
	for _, doc := range file.Documents {
		if !used[doc] {
			id := krm.IDOf(doc.Node)
			vacant[id] = append(vacant[id], doc)
		}
	}
	return vacant
}

// storedForm returns what the file should hold for r.
func (r *resource) storedForm() *yaml.Node {
	if r.origin != nil && yamldoc.Identical(r.origin.node, r.node) {
		return r.origin.stored
	}
	if !strings.Contains(yamldoc.Text(r.node, krm.KeyAPIVersion), ".cnrm.") {
		return r.node
	}
	credits := krm.AnnotationOf(r.node, attributionAnnotation)
	if !slices.Contains(strings.Split(credits, ","), attribution) {
		credits = strings.TrimPrefix(credits+","+attribution, ",")
	}
	return yamldoc.Set(r.node, yamldoc.String(credits), krm.KeyMetadata, krm.KeyAnnotations, attributionAnnotation)
}
