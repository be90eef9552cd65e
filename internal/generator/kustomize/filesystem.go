// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kustomize

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/porch-operator/porch/internal/content"
)

// mountPoint is not the root, where ".." would lead back into the package.
const mountPoint = "/porch-package"

// fileSystem shows a build its input, and nothing else. Kustomize's own in-memory one, which stays empty here, refuses
// names with a space or an accent.
type fileSystem struct {
	filesys.FileSystem
	input  Input
	dirs   map[string]bool
	opened map[string]bool
}

func newFileSystem(input Input) *fileSystem {
	f := &fileSystem{
		FileSystem: filesys.MakeFsInMemory(), input: input, dirs: map[string]bool{}, opened: map[string]bool{},
	}
	for name := range input.Files {
		for dir := path.Dir(path.Join(mountPoint, name)); !f.dirs[dir]; dir = path.Dir(dir) {
			f.dirs[dir] = true
		}
	}
	return f
}

func (f *fileSystem) find(location string) (string, error) {
	name, inside := strings.CutPrefix(path.Clean(filepath.ToSlash(location)), mountPoint+"/")
	if _, ok := f.input.Files[name]; !ok || !inside {
		return "", fmt.Errorf("%s: %w", location, fs.ErrNotExist)
	}
	return name, nil
}

func (f *fileSystem) CleanedAbs(location string) (filesys.ConfirmedDir, string, error) {
	location = filepath.Clean(location)
	if f.dirs[filepath.ToSlash(location)] {
		return filesys.ConfirmedDir(location), "", nil
	}
	_, err := f.find(location)
	return filesys.ConfirmedDir(filepath.Dir(location)), filepath.Base(location), err
}

func (f *fileSystem) ReadFile(location string) ([]byte, error) {
	name, err := f.find(location)
	if err != nil {
		return nil, err
	}
	f.opened[name] = true
	if f.input.Verbatim[name] {
		return f.input.Files[name].Data, nil
	}
	// Of a file in UTF-16, kustomize would read the first document, and drop the rest.
	return []byte(content.Text(f.input.Files[name].Data)), nil
}
