// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/porch-operator/porch/internal/content"
)

// Tree is a directory that is read a file at a time, since it may hold much more than a package will.
type Tree struct {
	root   *os.Root
	limits content.Limits
}

// Open returns a Tree, which must be closed. It refuses to read a file that is past the limits by itself.
func Open(dir string, limits content.Limits) (*Tree, error) {
	root, err := os.OpenRoot(dir)
	return &Tree{root: root, limits: limits}, err
}

// Close releases the directory.
func (t *Tree) Close() error { return t.root.Close() }

// Paths lists the files and symlinks in order, without the metadata file.
func (t *Tree) Paths() ([]string, error) {
	var names []string
	err := walk(t.root, func(name string, entry fs.DirEntry) error {
		if name != MetadataName && (entry.Type() == fs.ModeSymlink || entry.Type().IsRegular()) {
			names = append(names, name)
		}
		return nil
	})
	slices.Sort(names)
	return names, err
}

// File returns a file or a symlink, or nil for anything else.
func (t *Tree) File(name string) (*content.File, error) {
	switch info, err := t.root.Lstat(name); {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := t.root.Readlink(name)
		return &content.File{Data: []byte(target), Mode: content.Symlink}, err
	case !info.Mode().IsRegular():
		return nil, nil
	default:
		if err := t.limits.CheckTotals(1, info.Size()); err != nil {
			return nil, fmt.Errorf("%w; it went past that at %q", err, name)
		}
		data, err := t.root.ReadFile(name)
		return &content.File{Data: data, Mode: modeOf(info)}, err
	}
}
