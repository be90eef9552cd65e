// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/porch-operator/porch/internal/content"
)

const (
	// MaxDepth bounds the directories above a package, and those within it.
	MaxDepth = content.MaxDepth
	// maxStructureBytes bounds a tree, commit or tag.
	maxStructureBytes = 16 << 20
	// modeType masks the bits of a mode that tell files, directories, symlinks and submodules apart.
	modeType = 0o170000
)

// Entry is one name in a tree. The zero Entry stands for none.
type Entry struct {
	Mode filemode.FileMode
	Hash Hash
}

// Dir returns the tree that the entry names, or the zero Hash if it is no directory.
func (e Entry) Dir() Hash {
	if e.Mode&modeType != filemode.Dir {
		return Hash{}
	}
	return e.Hash
}

// IsFile reports whether the entry is a plain or executable file.
func (e Entry) IsFile() bool {
	return e.Mode&modeType == filemode.Regular&modeType
}

// Tree is a directory as Git encodes it. It is never decoded whole: looking up a name allocates nothing,
// and an edit keeps the other entries byte for byte, even those with modes that Git no longer writes.
type Tree []byte

// ReadTree returns a tree. The zero Hash gives an empty one.
func ReadTree(r Reader, hash Hash) (Tree, error) {
	if hash.IsZero() {
		return nil, nil
	}
	data, err := readStructure(r, hash, plumbing.TreeObject)
	if err != nil {
		return nil, err
	}
	for rest := Tree(data); len(rest) > 0; {
		name, _, size := rest.first()
		if len(name) == 0 {
			return nil, fmt.Errorf("tree %s is malformed", hash)
		}
		rest = rest[size:]
	}
	return data, nil
}

func readStructure(r Reader, hash Hash, want plumbing.ObjectType) ([]byte, error) {
	kind, size, err := r.Stat(hash)
	switch {
	case err != nil:
		return nil, err
	case kind != want:
		return nil, fmt.Errorf("object %s is a %s, not a %s", hash, kind, want)
	case size > maxStructureBytes:
		return nil, fmt.Errorf("%w: %s %s has more than %d bytes", content.ErrTooLarge, kind, hash, maxStructureBytes)
	}
	return r.Read(hash)
}

// first decodes one entry and gives its length. The name is empty if the entry is malformed.
func (t Tree) first() (name []byte, e Entry, size int) {
	space := 0
	for ; space < len(t) && t[space] >= '0' && t[space] <= '7'; space++ {
		e.Mode = e.Mode<<3 | filemode.FileMode(t[space]-'0')
	}
	end := bytes.IndexByte(t, 0)
	size = end + 1 + len(e.Hash)
	if end <= space || t[space] != ' ' || size > len(t) {
		return nil, Entry{}, len(t)
	}
	copy(e.Hash[:], t[end+1:])
	return t[space+1 : end], e, size
}

// All yields each name with its entry.
func (t Tree) All() iter.Seq2[string, Entry] {
	return func(yield func(string, Entry) bool) {
		for rest := t; len(rest) > 0; {
			name, e, size := rest.first()
			if !yield(string(name), e) {
				return
			}
			rest = rest[size:]
		}
	}
}

// Find returns the entry of a name.
func (t Tree) Find(want string) Entry {
	for len(t) > 0 {
		name, e, size := t.first()
		if string(name) == want {
			return e
		}
		t = t[size:]
	}
	return Entry{}
}

// Dirs maps the name of each directory to its tree.
func (t Tree) Dirs() map[string]Hash {
	dirs := map[string]Hash{}
	for name, e := range t.All() {
		if !e.Dir().IsZero() {
			dirs[name] = e.Hash
		}
	}
	return dirs
}

// Unshared returns two trees without the entries that they have in common, and the count of those.
func Unshared(a, b Tree) (onlyA, onlyB Tree, shared int) {
	for len(a) > 0 && len(b) > 0 {
		nameA, entryA, sizeA := a.first()
		if bytes.HasPrefix(b, a[:sizeA]) {
			a, b, shared = a[sizeA:], b[sizeA:], shared+1
			continue
		}
		if nameB, entryB, sizeB := b.first(); sortKey(string(nameA), entryA) <= sortKey(string(nameB), entryB) {
			onlyA, a = append(onlyA, a[:sizeA]...), a[sizeA:]
		} else {
			onlyB, b = append(onlyB, b[:sizeB]...), b[sizeB:]
		}
	}
	return append(onlyA, a...), append(onlyB, b...), shared
}

// withDir returns a copy in which a name is that directory, or for the zero Hash is absent.
func (t Tree) withDir(dir string, hash Hash) Tree {
	var added Tree
	if !hash.IsZero() {
		added = added.append(dir, Entry{filemode.Dir, hash})
	}
	out := make(Tree, 0, len(t)+len(added))
	key := dir + "/"
	for len(t) > 0 {
		name, e, size := t.first()
		if added != nil && sortKey(string(name), e) > key {
			out, added = append(out, added...), nil
		}
		if string(name) != dir {
			out = append(out, t[:size]...)
		}
		t = t[size:]
	}
	return append(out, added...)
}

func (t Tree) append(name string, e Entry) Tree {
	return append(fmt.Appendf(t, "%o %s\x00", uint32(e.Mode), name), e.Hash[:]...)
}

// sortKey orders entries as Git does.
func sortKey(name string, e Entry) string {
	if e.Dir().IsZero() {
		return name
	}
	return name + "/"
}

// Descend returns the tree at a path below root, or the zero Hash if no directory is there.
func Descend(r Reader, root Hash, dir string) (Hash, error) {
	if dir == "" {
		return root, nil
	}
	for name := range strings.SplitSeq(dir, "/") {
		tree, err := ReadTree(r, root)
		if err != nil {
			return Hash{}, err
		}
		root = tree.Find(name).Dir()
	}
	return root, nil
}

// Graft returns root with the directory at a path replaced by another tree.
// The zero Hash removes it, along with the directories that this leaves empty.
func (o *Overlay) Graft(root Hash, dir string, graft Hash) (Hash, error) {
	names := strings.Split(dir, "/")
	above := make([]Tree, len(names))
	for i, name := range names {
		var err error
		if above[i], err = ReadTree(o, root); err != nil {
			return Hash{}, err
		}
		root = above[i].Find(name).Dir()
	}
	for i, name := range slices.Backward(names) {
		if tree := above[i].withDir(name, graft); len(tree) > 0 || i == 0 {
			graft = o.add(plumbing.TreeObject, tree)
		}
	}
	return graft, nil
}
