// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"path"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/content"
)

const rootDir = "."

// layout knows which directories of some files are packages, and which files hold their resources.
type layout struct {
	files content.Files
	// ignores has an entry for the directory of each package.
	ignores map[string]ignoreRules
}

func layoutOf(files content.Files) layout {
	l := layout{files: files, ignores: map[string]ignoreRules{rootDir: parseIgnoreRules(files[krmignoreName])}}
	for name, file := range files {
		if isKptfile(name) && file.Mode != content.Symlink {
			dir := path.Dir(name)
			l.ignores[dir] = parseIgnoreRules(files[path.Join(dir, krmignoreName)])
		}
	}
	return l
}

func isKptfile(name string) bool { return path.Base(name) == KptfileName }

func isJSON(name string) bool { return path.Ext(name) == ".json" }

func isYAML(name string) bool {
	return isKptfile(name) || slices.Contains([]string{".yaml", ".yml"}, path.Ext(name))
}

func (l layout) isPackage(dir string) bool {
	_, ok := l.ignores[dir]
	return ok
}

// owner returns the directory of the innermost package that holds the path.
func (l layout) owner(name string) string {
	dir := path.Dir(path.Join(rootDir, name))
	for !l.isPackage(dir) {
		dir = path.Dir(dir)
	}
	return dir
}

// holdsResources reports whether rendering reads the file.
func (l layout) holdsResources(name string) bool {
	if !isYAML(name) && !isJSON(name) || l.files[name].Mode == content.Symlink {
		return false
	}
	dir := l.owner(name)
	return !l.ignores[dir].hides(relative(dir, path.Join(rootDir, name)))
}

// relative returns a path below dir as seen from there.
func relative(dir, name string) string { return strings.TrimPrefix(name, dir+"/") }

// within reports whether name is dir or below it.
func within(dir, name string) bool {
	return dir == rootDir || name == dir || strings.HasPrefix(name, dir+"/")
}
