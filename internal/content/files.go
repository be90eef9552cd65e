// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package content defines the files of a package, and the rules that hold for them wherever they go.
package content

import (
	"bytes"
	"maps"
	"slices"
	"strings"
)

// Mode is the kind of a file, as far as Git records it.
type Mode uint8

const (
	Regular Mode = iota
	Executable
	// Symlink holds its target as Data. It is stored and never followed.
	Symlink
)

// File is one file. Data is shared between copies of Files, so replace it and never write into it.
type File struct {
	Data []byte
	Mode Mode
}

// Equal reports whether both files have the same bytes and mode.
func (f File) Equal(other File) bool {
	return f.Mode == other.Mode && bytes.Equal(f.Data, other.Data)
}

// Files is a package, keyed by slash-separated path below its root.
type Files map[string]File

// Paths returns the paths in order.
func (f Files) Paths() []string {
	return slices.Sorted(maps.Keys(f))
}

// Size returns the total bytes of all files.
func (f Files) Size() int64 {
	var size int64
	for _, file := range f {
		size += int64(len(file.Data))
	}
	return size
}

// Equal reports whether both packages hold the same files.
func (f Files) Equal(other Files) bool {
	return maps.EqualFunc(f, other, File.Equal)
}

// Sub returns the files below dir, with paths relative to it.
func (f Files) Sub(dir string) Files {
	sub := Files{}
	for path, file := range f {
		if rest, ok := strings.CutPrefix(path, dir+"/"); ok {
			sub[rest] = file
		}
	}
	return sub
}
