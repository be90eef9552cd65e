// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packaging

import (
	"fmt"
	"path"
	"strings"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
)

// maxLinks ends a loop of symlinks.
const maxLinks = 40

// Tree is a directory, of which only a part may be wanted. It follows no symlink itself.
type Tree interface {
	// Paths lists its files and symlinks, in order.
	Paths() ([]string, error)
	// File returns a file or a symlink, or nil for a directory and for what does not exist.
	File(name string) (*content.File, error)
}

// Stored is a Tree in memory.
type Stored content.Files

func (s Stored) Paths() ([]string, error) { return content.Files(s).Paths(), nil }

func (s Stored) File(name string) (*content.File, error) {
	if file, ok := s[name]; ok {
		return &file, nil
	}
	return nil, nil
}

// LinkOutside is a symlink whose target is not in the tree.
type LinkOutside struct{ Name, Target string }

func (l *LinkOutside) Error() string {
	return fmt.Sprintf("%s is a symlink to %q, which is absolute or outside the directory; put a copy in its place",
		l.Name, l.Target)
}

// reader takes files from a tree, and stops at the limits of a package.
type reader struct {
	tree   Tree
	limits content.Limits
	files  int
	size   int64
}

func (r *reader) file(name string) (*content.File, error) {
	if name == krm.Root {
		return nil, nil
	}
	if err := content.CheckPath(name); err != nil {
		return nil, err
	}
	file, err := r.tree.File(name)
	if file == nil || err != nil {
		return nil, err
	}
	r.files, r.size = r.files+1, r.size+int64(len(file.Data))
	if err := r.limits.CheckTotals(r.files, r.size); err != nil {
		return nil, fmt.Errorf("%w; it went past that at %q", err, name)
	}
	return file, nil
}

// resolve returns the path that a name leads to, with no symlink in it.
func (r *reader) resolve(name string) (string, error) {
	resolved, rest := krm.Root, name
	for links := 0; rest != ""; {
		var segment string
		segment, rest, _ = strings.Cut(rest, "/")
		next := path.Join(resolved, segment)
		if next == krm.Root {
			continue
		}
		if err := content.CheckPath(next); err != nil {
			return "", fmt.Errorf("following %s: %w", name, err)
		}
		file, err := r.tree.File(next)
		if err != nil {
			return "", err
		}
		if file == nil || file.Mode != content.Symlink {
			resolved = next
			continue
		}
		target := string(file.Data)
		joined := path.Join(resolved, target)
		if path.IsAbs(target) || joined == ".." || strings.HasPrefix(joined, "../") {
			return "", &LinkOutside{Name: next, Target: target}
		}
		if links++; links > maxLinks {
			return "", fmt.Errorf("the symlink %s leads in a circle", next)
		}
		resolved, rest = krm.Root, path.Join(joined, rest)
	}
	return resolved, nil
}

// follow returns the file that a name leads to, for a generator, which follows no symlink in a package.
func (r *reader) follow(name string) (*content.File, error) {
	resolved, err := r.resolve(name)
	if err != nil {
		return nil, err
	}
	return r.file(resolved)
}

// keep returns the files as they are. A symlink stays one, if its target is in the tree.
func (r *reader) keep(names []string) (content.Files, error) {
	files := content.Files{}
	for _, name := range names {
		file, err := r.file(name)
		if file != nil && file.Mode == content.Symlink {
			_, err = r.resolve(name)
		}
		if err != nil {
			return nil, err
		}
		if file != nil {
			files[name] = *file
		}
	}
	return files, nil
}
