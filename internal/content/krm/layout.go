// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package krm

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Root is the directory of the outermost package.
const Root = "."

// Layout knows which directories of some files are packages, and which files hold their resources.
type Layout struct {
	files content.Files
	// ignores has an entry for the directory of each package.
	ignores map[string]ignoreRules
}

// LayoutOf finds the packages among files.
func LayoutOf(files content.Files) Layout {
	l := Layout{files: files, ignores: map[string]ignoreRules{Root: parseIgnoreRules(files[IgnoreFile])}}
	for name, file := range files {
		if IsKptfile(name) && file.Mode != content.Symlink {
			dir := path.Dir(name)
			l.ignores[dir] = parseIgnoreRules(files[path.Join(dir, IgnoreFile)])
		}
	}
	return l
}

// IsKptfile reports whether a path is that of a Kptfile.
func IsKptfile(name string) bool { return path.Base(name) == KptfileName }

func isJSON(name string) bool { return path.Ext(name) == ".json" }

// IsYAML reports whether a path is that of a YAML file.
func IsYAML(name string) bool {
	return IsKptfile(name) || slices.Contains([]string{".yaml", ".yml"}, path.Ext(name))
}

// Packages returns the directories of the packages, in order.
func (l Layout) Packages() []string { return slices.Sorted(maps.Keys(l.ignores)) }

// Hides reports whether the .krmignore of the package in dir hides a path below that directory.
func (l Layout) Hides(dir, name string) bool { return l.ignores[dir].hides(name) }

// IsPackage reports whether a directory is that of a package.
func (l Layout) IsPackage(dir string) bool {
	_, ok := l.ignores[dir]
	return ok
}

// Owner returns the directory of the innermost package that holds the path.
func (l Layout) Owner(name string) string {
	dir := path.Dir(path.Join(Root, name))
	for !l.IsPackage(dir) {
		dir = path.Dir(dir)
	}
	return dir
}

// HoldsResources reports whether rendering reads the file.
func (l Layout) HoldsResources(name string) bool {
	if !IsYAML(name) && !isJSON(name) || l.files[name].Mode == content.Symlink {
		return false
	}
	dir := l.Owner(name)
	return !l.Hides(dir, Relative(dir, path.Join(Root, name))) && !isUntypedKustomization(name, l.files[name]) &&
		!IsGeneratedKustomization(name, l.files[name])
}

// isUntypedKustomization reports whether a file is a kustomization that leaves out its apiVersion or kind, as
// kustomize allows. That makes it no resource, and no mistake either.
func isUntypedKustomization(name string, stored content.File) bool {
	if base := path.Base(name); base != KustomizationFile && base != "kustomization.yml" {
		return false
	}
	file, err := new(yamldoc.Parser).Parse(name, stored.Data)
	if err != nil || len(file.Documents) != 1 {
		return false
	}
	n := file.Documents[0].Node
	return yamldoc.IsMap(n) && (yamldoc.Text(n, KeyAPIVersion) == "" || yamldoc.Text(n, KeyKind) == "")
}

// Relative returns a path below dir as seen from there.
func Relative(dir, name string) string { return strings.TrimPrefix(name, dir+"/") }

// Within reports whether name is dir or below it.
func Within(dir, name string) bool {
	return dir == Root || name == dir || strings.HasPrefix(name, dir+"/")
}
