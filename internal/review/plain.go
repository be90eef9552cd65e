// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review

import (
	"bytes"
	"slices"
)

// setPlain takes the same change with nothing hidden, and adds what hiding has made look alike.
func (c *Change) setPlain(plain Change) {
	c.plain = &plain
	files := make(map[string]*File, len(c.Files))
	for i := range c.Files {
		files[c.Files[i].Path] = &c.Files[i]
	}
	for i := range plain.Files {
		stored := &plain.Files[i]
		file := files[stored.Path]
		if file != nil && !file.hides {
			stored.Hunks = file.Hunks
			continue
		}
		if stored.compareLines(); file != nil {
			file.withheld = file.givesAway(stored.Hunks)
		}
	}
	for _, r := range plain.Resources {
		if file := files[r.File]; file == nil || !file.hides || file.Role != Manifest {
			continue
		}
		at := slices.IndexFunc(c.Resources, func(shown Resource) bool {
			return shown.File == r.File && shown.Group == r.Group && shown.Title() == r.Title()
		})
		if at < 0 {
			at, c.Resources = len(c.Resources), append(c.Resources, r)
			c.Resources[at].Fields, c.Resources[at].Notes = []Field{}, nil
		}
		if shown := &c.Resources[at]; len(shown.Fields) < len(r.Fields) {
			shown.Notes = append(shown.Notes, Note{Hidden, "a hidden value differs"})
		}
	}
	sortResources(c.Resources)
}

// givesAway reports whether the patch of a file with hidden values would have one, given its true hunks.
func (f File) givesAway(hunks []Hunk) bool {
	switch {
	case f.Action != Changed || f.replaced():
		return true
	case isBinary(f.before.Data) || isBinary(f.after.Data):
		return !bytes.Equal(f.before.Data, f.after.Data)
	}
	return !slices.EqualFunc(f.Hunks, hunks, func(a, b Hunk) bool {
		return a.Before == b.Before && a.After == b.After && slices.Equal(a.Lines, b.Lines)
	})
}

// Withheld names the files that a Patch leaves out, since it would show their hidden values.
func (c Change) Withheld() (names []string) {
	for _, file := range c.byPath() {
		if file.withheld {
			names = append(names, file.Path)
		}
	}
	return names
}
