// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/porch-operator/porch/internal/content"
)

var gitModes = map[content.Mode]filemode.FileMode{
	content.Regular:    filemode.Regular,
	content.Executable: filemode.Executable,
	content.Symlink:    filemode.Symlink,
}

// Content is a set of files as Git objects.
type Content struct {
	Root    Hash
	objects *Overlay
}

// NewContent checks and hashes files.
func NewContent(files content.Files, limits content.Limits) (Content, error) {
	if err := limits.Check(files); err != nil {
		return Content{}, err
	}
	for name, file := range files {
		if _, ok := gitModes[file.Mode]; !ok {
			return Content{}, fmt.Errorf("file %q has an unknown mode", name)
		}
	}
	c := Content{objects: NewOverlay(nil)}
	c.Root = c.objects.addFiles(files)
	return c, nil
}

func (o *Overlay) addFiles(files content.Files) Hash {
	entries := map[string]Entry{}
	dirs := map[string]content.Files{}
	for name, file := range files {
		dir, rest, nested := strings.Cut(name, "/")
		switch {
		case !nested:
			entries[name] = Entry{gitModes[file.Mode], o.add(plumbing.BlobObject, file.Data)}
		case dirs[dir] == nil:
			dirs[dir] = content.Files{rest: file}
		default:
			dirs[dir][rest] = file
		}
	}
	for dir, below := range dirs {
		entries[dir+"/"] = Entry{filemode.Dir, o.addFiles(below)}
	}
	var tree Tree
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		tree = tree.append(strings.TrimSuffix(key, "/"), entries[key])
	}
	return o.add(plumbing.TreeObject, tree)
}

// Adopt adds the objects of some content, except those that an earlier tree has at the same path.
func (o *Overlay) Adopt(c Content, earlier Hash) error {
	if c.Root == earlier {
		return nil
	}
	old, err := ReadTree(o, earlier)
	if err != nil {
		return err
	}
	had := maps.Collect(old.All())
	o.made[c.Root] = c.objects.made[c.Root]
	for name, e := range Tree(o.made[c.Root].data).All() {
		if !e.Dir().IsZero() {
			if err := o.Adopt(Content{e.Hash, c.objects}, had[name].Dir()); err != nil {
				return err
			}
		} else if e.Hash != had[name].Hash {
			o.made[e.Hash] = c.objects.made[e.Hash]
		}
	}
	return nil
}

// Survey is the files below a tree, before any is read.
type Survey struct {
	Bytes int64

	reader Reader
	limits content.Limits
	found  map[string]Entry
	dirs   int
}

// NewSurvey fails unless the files are within the limits.
func NewSurvey(r Reader, root Hash, limits content.Limits) (*Survey, error) {
	s := &Survey{reader: r, limits: limits, found: map[string]Entry{}}
	return s, s.walk(root, "", 0)
}

// Paths returns the paths in order.
func (s *Survey) Paths() []string {
	return slices.Sorted(maps.Keys(s.found))
}

// Read returns those of the named files that exist.
func (s *Survey) Read(names ...string) (content.Files, error) {
	files := make(content.Files, len(names))
	for _, name := range names {
		e, exists := s.found[name]
		if !exists {
			continue
		}
		data, err := s.reader.Read(e.Hash)
		if err != nil {
			return nil, err
		}
		file := content.File{Data: data}
		if !e.IsFile() {
			file.Mode = content.Symlink
		} else if e.Mode&0o100 != 0 {
			file.Mode = content.Executable
		}
		files[name] = file
	}
	return files, nil
}

func (s *Survey) walk(hash Hash, prefix string, depth int) error {
	if depth > MaxDepth {
		return content.CheckPath(prefix)
	}
	// Trees that name each other many times can describe countless directories, and no file.
	if s.dirs++; s.dirs/MaxDepth > s.limits.Files {
		return fmt.Errorf("%w: it has too many directories", content.ErrTooLarge)
	}
	tree, err := ReadTree(s.reader, hash)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for name, e := range tree.All() {
		if seen[name] || strings.Contains(name, "/") {
			return fmt.Errorf("%w %q: its tree is malformed", content.ErrInvalidPath, prefix+name)
		}
		seen[name] = true
		if e.Dir().IsZero() {
			err = s.add(prefix+name, e)
		} else {
			err = s.walk(e.Hash, prefix+name+"/", depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Survey) add(name string, e Entry) error {
	if err := content.CheckPath(name); err != nil {
		return err
	}
	if !e.IsFile() && e.Mode&modeType != filemode.Symlink {
		return fmt.Errorf("%w %q: it is a Git submodule, which a package cannot hold", content.ErrInvalidPath, name)
	}
	_, size, err := s.reader.Stat(e.Hash)
	if err != nil {
		return err
	}
	s.found[name] = e
	s.Bytes += size
	if err := s.limits.CheckTotals(len(s.found), s.Bytes); err != nil {
		return fmt.Errorf("%w, counting up to %q", err, name)
	}
	return nil
}
