// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/generator/generators"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Resource is one whose data differs.
type Resource struct {
	Action    Action `json:"action"`
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	File      string `json:"file"`
	MovedFrom string `json:"movedFrom,omitempty"`
	// Applied says that it is meant for the cluster, or was.
	Applied bool `json:"applied"`
	// Notes call out what a reviewer looks for first.
	Notes []Note `json:"notes,omitempty"`
	// Fields has one with no path for the whole of a resource.
	Fields []Field `json:"fields"`
}

// Title is the kind, and the name with its namespace.
func (r Resource) Title() string {
	if r.Namespace == "" {
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}

// side is the resources of one version's files that differ.
type side struct {
	generators.Sorter
	files     content.Files
	parser    yamldoc.Parser
	resources []*located
}

type located struct {
	id      krm.ID
	file    string
	node    *yaml.Node
	applied bool
	// twin is the same resource in the other version.
	twin *located
}

// key is the same in both versions. A package has one Kptfile, whose name a clone changes.
func (l *located) key() krm.ID {
	if krm.IsKptfile(l.file) && l.id.Kind == krm.KptfileName {
		return krm.ID{Group: l.id.Group, Kind: l.id.Kind, Name: l.file}
	}
	return l.id
}

func newSide(files content.Files) *side {
	return &side{Sorter: generators.SorterOf(files), files: files}
}

// read fails for a file that has anything but resources, whose lines are then all there is to show.
func (s *side) read(name string, text []byte) (found []*located, ok bool) {
	file, err := s.parser.Parse(name, text)
	if err != nil || krm.CheckFile(name, file) != nil {
		return nil, false
	}
	for _, doc := range file.Documents {
		for _, n := range krm.Unwrap(doc.Node) {
			// A generator's marks have a checksum, which changes with every field.
			plain := krm.WithoutAnnotations(n, nil, generators.OwnsAnnotation)
			found = append(found, &located{id: krm.IDOf(n), file: name, node: plain, applied: s.Applies(name, n)})
		}
	}
	return found, true
}

// readResources adds a file's resources to each side, and reports whether they are all that it has.
func (f *File) readResources(sides [2]*side) (whole bool) {
	var found [2][]*located
	whole = true
	for i, stored := range []*content.File{f.before, f.after} {
		if stored == nil {
			continue
		}
		if !sides[i].HoldsResources(f.Path) {
			// An agent follows a link.
			whole, f.applies = false, f.applies || (stored.Mode == content.Symlink && krm.IsYAML(f.Path))
			continue
		}
		var ok bool
		if found[i], ok = sides[i].read(f.Path, f.shown[i]); !ok || f.Binary {
			// Nobody can say what an agent makes of a manifest that does not parse.
			f.applies = true
			return false
		}
	}
	for i, resources := range found {
		sides[i].resources = append(sides[i].resources, resources...)
		f.applies = f.applies || slices.ContainsFunc(resources, func(l *located) bool { return l.applied })
	}
	return whole
}

func matchResources(sides [2]*side, changesOnly bool) []Resource {
	before, after := sides[0].resources, sides[1].resources
	byID := map[krm.ID][]*located{}
	for _, old := range before {
		byID[old.key()] = append(byID[old.key()], old)
	}
	// Subpackages repeat names, so a resource is first looked for in its own file.
	for _, anyFile := range []bool{false, true} {
		for _, current := range after {
			for _, old := range byID[current.key()] {
				if current.twin == nil && old.twin == nil && (anyFile || old.file == current.file) {
					current.twin, old.twin = old, current
				}
			}
		}
	}
	var schemas schema.Set
	for _, current := range after {
		schemas.Add(current.node)
	}
	changed := []Resource{}
	for _, old := range before {
		if old.twin == nil && changesOnly {
			changed = append(changed, identify(old, nil))
		} else if old.twin == nil {
			changed = append(changed, describe(old, nil, &schemas))
		}
	}
	for _, current := range after {
		if current.twin == nil && changesOnly {
			changed = append(changed, identify(nil, current))
		} else if r := describe(current.twin, current, &schemas); len(r.Fields)+len(r.Notes) > 0 {
			changed = append(changed, r)
		}
	}
	sortResources(changed)
	return changed
}

func sortResources(resources []Resource) {
	order := []Action{Removed, Added, Changed}
	slices.SortStableFunc(resources, func(a, b Resource) int {
		return cmp.Or(firstIf(a.Applied, b.Applied), slices.Index(order, a.Action)-slices.Index(order, b.Action),
			cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

// identify takes nil for the side that lacks the resource.
func identify(old, current *located) Resource {
	known := cmp.Or(current, old)
	return Resource{
		Action: actionOf(old != nil, current != nil), Group: known.id.Group, Kind: known.id.Kind,
		Namespace: known.id.Namespace, Name: known.id.Name, File: known.file,
		Applied: known.applied || (old != nil && old.applied),
	}
}

// describe is identify, with what changes.
func describe(old, current *located, schemas *schema.Set) Resource {
	r, known := identify(old, current), cmp.Or(current, old)
	old, current = cmp.Or(old, &located{file: known.file}), cmp.Or(current, &located{})
	if old.file != known.file {
		r.MovedFrom = old.file
	}
	w := fieldDiff{id: known.id, fields: []Field{}}
	if !yamldoc.Equal(old.node, current.node) {
		w.compare("", old.node, current.node, schemas.Of(known.node))
	}
	if r.Action == Changed && old.applied != current.applied {
		// All of it is new to the site, or goes from there.
		if r.Action = actionOf(old.applied, current.applied); r.Action == Added {
			w.compare("", nil, current.node, nil)
		}
	}
	r.Fields = w.fields
	if r.Applied && (len(r.Fields) > 0 || old.applied != current.applied) {
		r.Notes = notesOf(old, current, known.id)
	}
	return r
}
