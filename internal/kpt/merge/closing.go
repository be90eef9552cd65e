// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Edit is a change that a person made to a draft with conflicts.
type Edit struct {
	before, after *draft
	schemas       *schemas
}

// NewEdit returns the change from one content to the next.
func NewEdit(before, after content.Files) Edit {
	return Edit{before: newDraft(before), after: newDraft(after), schemas: &schemas{unread: []content.Files{before}}}
}

// Settles reports whether the edit changes the very place that a conflict's finding is about. If it does not, the
// finding is returned with where that place is now.
func (e Edit) Settles(f finding.Finding) (finding.Finding, bool) {
	was, existed := e.before.files[f.File]
	now, exists := e.after.files[f.File]
	lines, isLines := parseLineRange(f.Field)
	switch {
	case f.Kind != finding.MergeConflict || f.File == "" || f.Field == renderField:
		return f, false
	case f.Resource != "":
		return e.settlesResource(f)
	case existed != exists:
		return f, true
	case f.Field == modeField:
		return f, was.Mode != now.Mode
	case was.Equal(now):
		return f, false
	case f.Field == commentsField:
		old, edited := e.before.parse(f.File), e.after.parse(f.File)
		return f, old != nil && edited != nil && len(missingComments(edited.Comments(), old.Comments())) > 0
	case f.Field == "" && krm.IsKptfile(f.File):
		return f, false // The conflict is about the whole subpackage.
	case f.Field != "" && !isLines:
		old, edited := e.before.parse(f.File), e.after.parse(f.File)
		return f, old != nil && edited != nil &&
			e.differAt(document{file: f.File}, f.Field, firstNode(old), firstNode(edited))
	}
	old, wasText := readText(was.Data)
	edited, isText := readText(now.Data)
	if !wasText || !isText {
		return f, !sameContent(&was, &now)
	}
	hunks := hunksOf(old, edited, localSide)
	if !isLines {
		return f, len(hunks) > 0
	}
	shift := 0
	for _, h := range hunks {
		if h.from < lines.to && h.to > lines.from || h.from == h.to && h.from >= lines.from && h.from <= lines.to {
			return f, true
		}
		if h.to <= lines.from {
			shift += h.growth()
		}
	}
	f.Field = lineRange{lines.from + shift, lines.to + shift}.String()
	return f, false
}

func firstNode(file *yamldoc.File) *yaml.Node {
	if len(file.Documents) == 0 {
		return nil
	}
	return file.Documents[0].Node
}

func (e Edit) differAt(d document, field string, old, edited *yaml.Node) bool {
	d.known = e.schemas
	before, after := d.valuesAt(old, field), d.valuesAt(edited, field)
	if strings.HasSuffix(field, orderField) {
		labels := func(nodes []*yaml.Node) (all []string) {
			for _, n := range nodes {
				all = append(all, n.Value)
			}
			return all
		}
		return !sameOrder(labels(before), labels(after))
	}
	return !slices.EqualFunc(before, after, yamldoc.Equal)
}

func (e Edit) settlesResource(f finding.Finding) (finding.Finding, bool) {
	// What a broken file holds is not known.
	if e.before.parse(f.File) == nil || e.after.parse(f.File) == nil {
		return f, false
	}
	kind, name, _ := strings.Cut(f.Resource, "/")
	name = name[strings.LastIndex(name, "/")+1:]
	isNamed := func(n *yaml.Node) bool {
		return krm.IDOf(n).String() == f.Resource || krm.MergeID(n).String() == f.Resource
	}
	// The pipeline may have given it another namespace.
	isAlike := func(n *yaml.Node) bool { return krm.IDOf(n).Kind == kind && krm.NameOf(n) == name }

	if f.Field == "" && e.before.in(f.File, isNamed) == nil {
		return f, e.after.count(isAlike)+e.after.count(isNamed) > e.before.count(isAlike)+e.before.count(isNamed)
	}
	old := cmp.Or(e.before.in(f.File, isNamed), e.before.in(f.File, isAlike))
	if old == nil {
		return f, false
	}
	file, edited := e.after.find(f.File, old, e.before)
	switch {
	case edited == nil:
		return f, true
	case f.Field == fileField:
		return f, file != f.File
	case f.Field != "" && e.differAt(document{file: f.File, resource: krm.IDOf(old)}, f.Field, old, edited):
		return f, true
	}
	if f.File = file; krm.IDOf(old) != krm.IDOf(edited) {
		f.Resource = krm.IDOf(edited).String()
	}
	return f, false
}

// draft is files whose documents are read as they are needed.
type draft struct {
	files  content.Files
	parser yamldoc.Parser
	parsed map[string]*yamldoc.File
}

func newDraft(files content.Files) *draft {
	return &draft{files: files, parsed: map[string]*yamldoc.File{}}
}

// parse returns nil for a file that is no YAML or JSON. An absent one has no documents.
func (d *draft) parse(name string) *yamldoc.File {
	if _, done := d.parsed[name]; !done {
		d.parsed[name], _ = d.parser.Parse(name, d.files[name].Data)
	}
	return d.parsed[name]
}

func (d *draft) documents(name string) []*yamldoc.Document {
	if !isData(name) && !isKustomization(name) || d.parse(name) == nil {
		return nil
	}
	return d.parse(name).Documents
}

func (d *draft) in(name string, matches condition) *yaml.Node {
	for _, doc := range d.documents(name) {
		if matches(doc.Node) {
			return doc.Node
		}
	}
	return nil
}

func (d *draft) count(matches condition) (n int) {
	for _, name := range d.files.Paths() {
		if d.in(name, matches) != nil {
			n++
		}
	}
	return n
}

// find returns what has become of a resource that an earlier draft had in a file.
func (d *draft) find(home string, old *yaml.Node, earlier *draft) (string, *yaml.Node) {
	for _, name := range append([]string{home}, d.files.Paths()...) {
		for _, identity := range identities {
			same := func(n *yaml.Node) bool { return identity(n) == identity(old) }
			if n := d.in(name, same); n != nil && (name == home || earlier.in(name, same) == nil) {
				return name, n
			}
		}
	}
	return "", nil
}
