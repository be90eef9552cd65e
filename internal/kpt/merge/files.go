// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// mergeRules are what sets the strategies apart.
type mergeRules struct {
	// replace puts upstream's version even where upstream changed nothing, which makes every local edit a conflict.
	replace bool
	// keepAdded exempts the files that only the local package has from replace.
	keepAdded   bool
	preferLocal bool
}

// merger merges the files of a package.
type merger struct {
	mergeRules
	files   versions[content.Files]
	layouts versions[krm.Layout]
	parsers versions[*yamldoc.Parser]
	// paths are those of all versions, in order.
	paths   []string
	inputs  generatorInputs
	schemas *schemas
	// ahead is nil if there is no pipeline to allow for.
	ahead     *lookahead
	out       content.Files
	conflicts []Conflict
}

func newMerger(files versions[content.Files], rules mergeRules) *merger {
	paths := slices.Concat(files.base.Paths(), files.local.Paths(), files.upstream.Paths())
	slices.Sort(paths)
	return &merger{
		mergeRules: rules, files: files, layouts: mapVersions(files, krm.LayoutOf),
		parsers: newParsers(), schemas: &schemas{unread: []content.Files{files.local, files.upstream}},
		paths: slices.Compact(paths), out: maps.Clone(files.local),
		inputs: generatorInputsOf(files.local, files.upstream),
	}
}

func newParsers() versions[*yamldoc.Parser] {
	return mapVersions(versions[bool]{}, func(bool) *yamldoc.Parser { return new(yamldoc.Parser) })
}

func (m *merger) mergePackage() error {
	settled := map[string]bool{}
	for _, name := range m.paths {
		if m.replace || !krm.IsKptfile(name) || name == krm.KptfileName {
			continue
		}
		if err := m.settleSubpackages(path.Dir(name), settled); err != nil {
			return err
		}
	}
	m.settleVersioned(settled)
	return m.mergeFiles(slices.DeleteFunc(slices.Clone(m.paths), func(name string) bool { return settled[name] }))
}

// settleSubpackages deals with the subpackage in dir, after those around it, if it stays or goes as a whole.
func (m *merger) settleSubpackages(dir string, settled map[string]bool) error {
	if dir == krm.Root {
		return nil
	}
	if err := m.settleSubpackages(path.Dir(dir), settled); err != nil {
		return err
	}
	kptfile := path.Join(dir, krm.KptfileName)
	if _, seen := settled[kptfile]; seen {
		return nil
	}
	settled[kptfile] = false
	from, _ := slices.BinarySearch(m.paths, dir+"/")
	to, _ := slices.BinarySearch(m.paths, dir+"0") // "0" follows "/".
	whole, err := m.settleSubpackage(dir, m.paths[from:to])
	if whole {
		for _, name := range m.paths[from:to] {
			settled[name] = true
		}
	}
	return err
}

func (m *merger) settleSubpackage(dir string, names []string) (whole bool, err error) {
	has := mapVersions(m.layouts, func(l krm.Layout) bool { return l.IsPackage(dir) })
	files := mapVersions(m.files, func(all content.Files) content.Files {
		picked := content.Files{}
		for _, name := range names {
			krm.CopyFile(picked, all, name)
		}
		return picked
	})
	report := func(local, upstream string) {
		values := versions[string]{local: local, upstream: upstream}
		if has.base {
			values.base = "subpackage"
		}
		m.conflicts = append(m.conflicts, newConflict(path.Join(dir, krm.KptfileName), "", "", values, true))
	}
	switch {
	case !has.base && has.local && has.upstream:
		return false, fmt.Errorf("subpackage %q added in both upstream and local", dir)
	case has.base && has.local && len(files.upstream) == 0:
		removal := newMerger(files, mergeRules{replace: true})
		if err := removal.mergeFiles(names); err != nil || len(removal.conflicts) > 0 {
			report("subpackage with local edits", "")
			return true, err
		}
		for _, name := range names {
			delete(m.out, name)
		}
	case has.base && len(files.local) == 0:
		if has.upstream && !files.base.Equal(files.upstream) {
			report("", "changed subpackage")
		}
	case has.local && yamldoc.Get(krm.KptfileNode(m.files.local, dir), krm.KeyUpstream) != nil:
		if !files.base.Equal(files.upstream) {
			report("subpackage with its own upstream", "changed subpackage")
		}
	default:
		return false, nil
	}
	return true, nil
}

func (m *merger) versionsOf(name string) versions[*content.File] {
	return mapVersions(m.files, func(all content.Files) *content.File {
		if file, ok := all[name]; ok {
			return &file
		}
		return nil
	})
}

func (m *merger) mergeFiles(names []string) error {
	if err := m.followMoves(names); err != nil {
		return err
	}
	for _, name := range names {
		files := m.versionsOf(name)
		rules := m.mergeRules
		if name == krm.KptfileName || m.keepAdded && files.base == nil && files.upstream == nil {
			rules.replace = false
		}
		file := fileMerger{mergeRules: rules, inputs: m.inputs, name: name, files: files, schemas: m.schemas}
		merged, err := m.mergeContent(&file)
		if err != nil {
			return err
		}
		if delete(m.out, name); merged != nil {
			m.out[name] = content.File{Data: merged.Data, Mode: file.mergeMode(merged)}
		}
		m.conflicts = append(m.conflicts, file.conflicts...)
	}
	return nil
}

// fileMerger merges one file. A nil file is absent.
type fileMerger struct {
	mergeRules
	inputs  generatorInputs
	schemas *schemas
	// lookahead is nil for a file that no pipeline changes.
	lookahead *lookahead
	name      string
	files     versions[*content.File]
	conflicts []Conflict
}

func sameContent(a, b *content.File) bool {
	if a == nil || b == nil {
		return a == b
	}
	return bytes.Equal(a.Data, b.Data) && (a.Mode == content.Symlink) == (b.Mode == content.Symlink)
}

func (m *merger) mergeContent(f *fileMerger) (*content.File, error) {
	v := f.files
	switch {
	case sameContent(v.local, v.upstream), !f.replace && sameContent(v.base, v.upstream):
		return v.local, nil
	case v.upstream == nil && v.base != nil && v.local.Mode != v.base.Mode:
		return f.conflict(), nil
	case sameContent(v.local, v.base):
		return v.upstream, nil
	}
	if parsed, ok := m.parse(f.name, v, m.parsers); ok {
		rendered := f.name == krm.KptfileName || m.layouts.local.HoldsResources(f.name)
		if rendered && !krm.IsKptfile(f.name) {
			f.lookahead = m.ahead
		}
		// A hidden file may well patch one resource twice.
		if err := checkDuplicates(f.name, parsed); err == nil {
			return f.mergeResources(parsed)
		} else if rendered {
			return nil, err
		}
	}
	if sameContent(v.local, v.rendered) {
		return v.upstream, nil
	}
	if data, ok := f.mergeText(); ok {
		return &content.File{Data: data, Mode: v.local.Mode}, nil
	}
	return f.conflict(), nil
}

// conflict settles a whole file. When merging, an edited file stays and a deleted one comes back.
func (f *fileMerger) conflict() *content.File {
	keptLocal := f.preferLocal || !f.replace && f.files.local != nil
	if f.conflicts = append(f.conflicts, newConflict(f.name, "", "", f.describeFiles(), keptLocal)); keptLocal {
		return f.files.local
	}
	return f.files.upstream
}

// mergeMode merges the executable bit apart from the content.
func (f *fileMerger) mergeMode(merged *content.File) content.Mode {
	v := f.files
	for _, file := range []*content.File{v.base, v.local, v.upstream} {
		if file == nil || file.Mode == content.Symlink {
			return merged.Mode
		}
	}
	if v.local.Mode == v.base.Mode || v.local.Mode == v.upstream.Mode {
		return v.upstream.Mode
	}
	if f.replace {
		names := map[content.Mode]string{content.Regular: "regular", content.Executable: "executable"}
		modes := versions[string]{
			base: names[v.base.Mode], local: names[v.local.Mode], upstream: names[v.upstream.Mode],
		}
		f.conflicts = append(f.conflicts, newConflict(f.name, "", modeField, modes, f.preferLocal))
	}
	if f.replace && !f.preferLocal {
		return v.upstream.Mode
	}
	return v.local.Mode
}

// parse returns the versions of a file if they are all resources. An absent one has no documents. A file that is hidden
// from the pipeline counts too, as the input of a kustomization is.
func (m *merger) parse(
	name string, files versions[*content.File], parsers versions[*yamldoc.Parser],
) (parsed versions[*yamldoc.File], ok bool) {
	ok = isData(name)
	documents := 0
	read := func(s side) *yamldoc.File {
		file := *files.of(s)
		if file == nil || !ok {
			return yamldoc.NewFile(name)
		}
		result, err := (*parsers.of(s)).Parse(name, file.Data)
		readable := m.layouts.of(s).HoldsResources(name) ||
			file.Mode != content.Symlink && !isTemplate(name) && !m.inputs.values[name]
		if ok = err == nil && (name == krm.KptfileName || readable && krm.CheckFile(name, result) == nil); ok {
			documents += len(result.Documents)
		}
		return result
	}
	parsed.base, parsed.local, parsed.upstream = read(baseSide), read(localSide), read(upstreamSide)
	if parsed.rendered = parsed.base; !sameContent(files.rendered, files.base) {
		parsed.rendered = read(renderedSide)
	}
	return parsed, ok && documents > 0
}
