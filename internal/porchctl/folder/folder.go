// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package folder keeps a package in a local directory. It never follows a link, and never touches a .git.
package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"

	"github.com/porch-operator/porch/internal/content"
)

// HasModes says that the file system has executable bits and links. Without them, a link is a file that holds its
// target.
const HasModes = runtime.GOOS != "windows"

const (
	gitName = ".git"

	directoryPerm  = 0o750
	filePerm       = 0o600
	executablePerm = 0o700
)

// walk visits all that is in a directory, parents first.
func walk(root *os.Root, visit func(name string, entry fs.DirEntry) error) error {
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.Name() != gitName:
			return visit(name, entry)
		case entry.IsDir():
			return fs.SkipDir
		}
		return nil
	})
}

// Read returns the package in a directory, without its metadata file.
func Read(dir string, limits content.Limits) (content.Files, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()

	files := content.Files{}
	var size int64
	err = walk(root, func(name string, entry fs.DirEntry) error {
		isLink := entry.Type() == fs.ModeSymlink
		if name == MetadataName || (!isLink && !entry.Type().IsRegular()) {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		size += info.Size()
		if err := limits.CheckTotals(len(files)+1, size); err != nil {
			return fmt.Errorf("%w; it went past that at %q", err, name)
		}
		if isLink {
			target, err := root.Readlink(name)
			files[name] = content.File{Data: []byte(target), Mode: content.Symlink}
			return err
		}
		file := content.File{Mode: modeOf(info)}
		file.Data, err = root.ReadFile(name)
		files[name] = file
		return err
	})
	if err == nil {
		err = limits.Check(files)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", dir, err)
	}
	return files, nil
}

func modeOf(regular fs.FileInfo) content.Mode {
	if regular.Mode()&0o100 != 0 {
		return content.Executable
	}
	return content.Regular
}

// Replace makes a directory, which need not exist, hold these files and no others.
func Replace(dir string, files content.Files) error {
	return within(dir, files, func(root *os.Root) error {
		var directories []string
		// The metadata goes with the rest, so that a folder that was left half written cannot be pushed.
		err := walk(root, func(name string, entry fs.DirEntry) error {
			if entry.IsDir() {
				directories = append(directories, name)
				return nil
			}
			return root.Remove(name)
		})
		if err != nil {
			return err
		}
		for _, name := range slices.Backward(directories) {
			// One that holds a .git stays.
			_ = root.Remove(name)
		}
		return write(root, files)
	})
}

// Update changes a directory that holds before so that it holds after. It touches only the files that differ.
func Update(dir string, before, after content.Files) error {
	return within(dir, after, func(root *os.Root) error {
		changed := content.Files{}
		for name, file := range after {
			if old, ok := before[name]; !ok || !old.Equal(file) {
				changed[name] = file
			}
		}
		for name, old := range before {
			if file, ok := after[name]; !ok || old.Mode != file.Mode ||
				(old.Mode == content.Symlink && !old.Equal(file)) {
				if err := root.Remove(name); err != nil {
					return err
				}
				// Only an empty directory can be removed.
				for parent := path.Dir(name); parent != "." && root.Remove(parent) == nil; {
					parent = path.Dir(parent)
				}
			}
		}
		return write(root, changed)
	})
}

// within checks the paths before anything is changed. The os.Root then confines each write, whatever links there are.
func within(dir string, files content.Files, change func(*os.Root) error) error {
	if err := (content.Limits{Bytes: files.Size(), Files: len(files)}).Check(files); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, directoryPerm); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	if err := errors.Join(change(root), root.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", dir, err)
	}
	return nil
}

// write makes links last. Where names ignore case, a file could otherwise be written through one.
func write(root *os.Root, files content.Files) error {
	var links []string
	for _, name := range files.Paths() {
		if err := root.MkdirAll(path.Dir(name), directoryPerm); err != nil {
			return err
		}
		file, perm := files[name], fs.FileMode(filePerm)
		if file.Mode == content.Symlink && HasModes {
			links = append(links, name)
			continue
		} else if file.Mode == content.Executable {
			perm = executablePerm
		}
		if err := root.WriteFile(name, file.Data, perm); err != nil {
			return err
		}
	}
	for _, name := range links {
		if err := root.Symlink(string(files[name].Data), name); err != nil {
			return err
		}
	}
	return nil
}
