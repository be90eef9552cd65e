// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package review says what a change means to a reader. It knows no cluster and no terminal.
package review

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator/generators"
	"github.com/porch-operator/porch/internal/kpt"
)

// Action is what became of a resource or a file.
type Action string

const (
	Added   Action = "added"
	Removed Action = "removed"
	Changed Action = "changed"
)

func actionOf(existed, exists bool) Action {
	switch {
	case !existed:
		return Added
	case !exists:
		return Removed
	}
	return Changed
}

// Change is what turns one version of a package into another.
type Change struct {
	// Resources are those whose data differs. What a site applies comes first.
	Resources []Resource `json:"resources"`
	// Files are all that differ, in the order of their roles.
	Files []File `json:"files"`
	// HidesSecrets says that some values have given way to a number, which equal values share.
	HidesSecrets bool `json:"hidesSecrets,omitempty"`
	// LeftOut counts the files that differ, and that Options do not cover.
	LeftOut int `json:"leftOut,omitempty"`

	// plain is the same with nothing hidden, if that is another.
	plain *Change
	// home is the namespace that most of the package was in.
	home string
}

// Role is what a file is for.
type Role string

const (
	// Manifest has resources, and all that matters of it is in Change.Resources.
	Manifest Role = "resources"
	// Other is neither of these.
	Other Role = "other"
	// Input is read by a generator, whose output stands for it.
	Input Role = "input"
)

// File is one that differs.
type File struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
	Role   Role   `json:"role"`
	// Mode names the new kind of a file, if that is news.
	Mode    string `json:"mode,omitempty"`
	Binary  bool   `json:"binary,omitempty"`
	Added   int    `json:"addedLines"`
	Removed int    `json:"removedLines"`
	Hunks   []Hunk `json:"hunks,omitempty"`

	// before and after are as they are stored, and nil where there is no file.
	before, after *content.File
	// shown are their texts as a reader may see them, and hides says that those leave something out.
	shown [2][]byte
	hides bool
	// withheld says that its patch would give away what is hidden.
	withheld bool
	// applies says that some of it reaches a site.
	applies bool
}

// Options say what a Change covers.
type Options struct {
	// ShowSecrets leaves secret values as they are.
	ShowSecrets bool
	// Raw also compares kpt's merge keys, and the Kptfile's record of the last render.
	Raw bool
	// Rendered keeps to what a site applies.
	Rendered bool
	// Paths, if there are any, are the only files and folders to cover.
	Paths []string

	// changesOnly leaves out the fields and notes of what is added or removed.
	changesOnly bool
}

var modeNames = map[content.Mode]string{
	content.Regular: "regular", content.Executable: "executable", content.Symlink: "symlink",
}

// Compare finds what turns one package into the other.
func Compare(before, after content.Files, options Options) Change {
	c := compare(before, after, options)
	c.home = homeNamespace(before)
	for i := range c.Files {
		c.Files[i].compareLines()
	}
	if c.HidesSecrets {
		options.ShowSecrets = true
		c.setPlain(compare(before, after, options))
	}
	return c
}

func (f *File) compareLines() {
	if !f.Binary {
		f.Hunks = Lines(string(f.shown[0]), string(f.shown[1]))
		f.Added, f.Removed = countLines(f.Hunks)
	}
}

// compare leaves the lines out.
func compare(before, after content.Files, options Options) Change {
	sides := [2]*side{newSide(before), newSide(after)}
	c := Change{Files: differing(before, after, options.Raw)}
	c.Files = append(c.Files, reassigned(sides, c.Files)...)
	shown := func(_ string, data []byte) []byte { return data }
	if !options.ShowSecrets && len(c.Files) > 0 {
		shown = findSecrets(before, after).hide
	}
	inputs := generators.InputsOf(before, after)
	built := builtOnSite(inputs, before, after)
	for i := range c.Files {
		file := &c.Files[i]
		file.show(shown)
		switch whole := file.readResources(sides); {
		case built[file.Path] && !file.applies:
			file.applies = true
		case whole:
			file.Role = Manifest
		case inputs.Reads(file.Path) && !file.applies:
			file.Role = Input
		}
	}
	c.Resources = matchResources(sides, options.changesOnly)
	c.narrow(options)
	c.HidesSecrets = slices.ContainsFunc(c.Files, func(file File) bool { return file.hides })
	c.Files = slices.DeleteFunc(c.Files, File.unchanged)
	order := []Role{Manifest, Other, Input}
	slices.SortStableFunc(c.Files, func(a, b File) int {
		return cmp.Or(firstIf(a.applies, b.applies), slices.Index(order, a.Role)-slices.Index(order, b.Role))
	})
	return c
}

func (f File) unchanged() bool { return f.Action == Changed && f.before.Equal(*f.after) }

func firstIf(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func differing(before, after content.Files, raw bool) []File {
	if !raw {
		// Only what may differ is worth parsing. The rest here decides which files hold resources.
		narrowed := func(files, other content.Files) content.Files {
			files = maps.Clone(files)
			maps.DeleteFunc(files, func(name string, file content.File) bool {
				twin, ok := other[name]
				return ok && file.Equal(twin) && !krm.IsKptfile(name) && !strings.HasSuffix(name, krm.IgnoreFile)
			})
			return kpt.WithoutBookkeeping(files)
		}
		before, after = narrowed(before, after), narrowed(after, before)
	}
	all := content.Files{}
	maps.Copy(all, before)
	maps.Copy(all, after)
	files := []File{}
	for _, name := range all.Paths() {
		old, existed := before[name]
		current, exists := after[name]
		if existed && exists && old.Equal(current) {
			continue
		}
		file := File{Path: name, Action: actionOf(existed, exists), Role: Other}
		if existed {
			file.before = &old
		}
		if exists {
			file.after = &current
		}
		if exists && old.Mode != current.Mode {
			file.Mode = modeNames[current.Mode]
		}
		files = append(files, file)
	}
	return files
}

func (f *File) show(hide func(name string, data []byte) []byte) {
	for i, stored := range []*content.File{f.before, f.after} {
		if stored == nil {
			continue
		}
		// A manifest may be in UTF-16.
		text := stored.Data
		if isBinary(text) {
			text = content.Decode(text)
		}
		// One stray byte makes a Secret binary, and a patch has such a file whole.
		hidden := hide(f.Path, text)
		if f.hides = f.hides || !bytes.Equal(hidden, text); isBinary(text) {
			f.Binary = true
		} else {
			f.shown[i] = hidden
		}
	}
}

func isBinary(data []byte) bool { return !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 }

func (c *Change) narrow(options Options) {
	covered := func(name string) bool {
		return len(options.Paths) == 0 || slices.ContainsFunc(options.Paths, func(dir string) bool {
			return krm.Within(dir, name)
		})
	}
	c.Files = slices.DeleteFunc(c.Files, func(file File) bool {
		out := !covered(file.Path) || (options.Rendered && !file.applies)
		if out && !file.unchanged() {
			c.LeftOut++
		}
		return out
	})
	c.Resources = slices.DeleteFunc(c.Resources, func(r Resource) bool {
		return (!covered(r.File) && !covered(cmp.Or(r.MovedFrom, r.File))) || (options.Rendered && !r.Applied)
	})
}

// Empty reports whether the packages are the same, in what Options cover.
func (c Change) Empty() bool { return len(c.Files)+len(c.Resources) == 0 }
