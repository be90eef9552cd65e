// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"io"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/porch-operator/porch/internal/content"
)

// The names sort on both sides of a slash, where Git's order differs from that of plain strings.
var someFiles = rapid.Custom(func(t *rapid.T) content.Files {
	names := rapid.StringMatching(`(a[-0]?/){0,3}a(\.x|0x)`)
	return rapid.MapOfN(names, rapid.Custom(func(t *rapid.T) content.File {
		return content.File{
			Data: rapid.SliceOfN(rapid.Byte(), 0, 300).Draw(t, "data"),
			Mode: rapid.SampledFrom([]content.Mode{content.Regular, content.Executable, content.Symlink}).
				Draw(t, "mode"),
		}
	}), 1, 8).Draw(t, "files")
})

func addPack(t *testing.T, s *Store, pack []byte) error {
	return s.AddPack(t.Context(), func(w io.Writer) error {
		_, err := w.Write(pack)
		return err
	})
}

func TestGraftIsLikeBuildingTheWholeTree(t *testing.T) {
	for seed := range 200 {
		g := NewWithT(t)
		old, inner, dir := someFiles.Example(seed), someFiles.Example(-seed-1), []string{"a", "a-/a0", "a0/a"}[seed%3]
		want := maps.Clone(old)
		maps.DeleteFunc(want, func(name string, _ content.File) bool { return strings.HasPrefix(name, dir+"/") })
		build := func(files content.Files) Content {
			c, err := NewContent(files, content.DefaultLimits)
			g.Expect(err).NotTo(HaveOccurred())
			return c
		}
		s, base := NewStore(t.TempDir(), NewMemory(1<<20)), build(old)
		g.Expect(addPack(t, s, base.objects.Pack())).To(Succeed())
		g.Expect(NewOverlay(s).Graft(base.Root, dir, Hash{})).To(Equal(build(want).Root))

		for name, file := range inner {
			want[dir+"/"+name] = file
		}
		change := NewOverlay(s)
		earlier, err := Descend(s, base.Root, dir)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(change.Adopt(build(inner), earlier)).To(Succeed())
		root, err := change.Graft(base.Root, dir, build(inner).Root)
		g.Expect(root, err).To(Equal(build(want).Root))
		g.Expect(addPack(t, s, change.Pack())).To(Succeed())
		survey, err := NewSurvey(s, root, content.DefaultLimits)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(survey.Read(survey.Paths()...)).To(Satisfy(want.Equal))
	}
}

func TestUnsharedLeavesWhatDiffers(t *testing.T) {
	g := NewWithT(t)
	top := func(files content.Files) Tree {
		c, err := NewContent(files, content.DefaultLimits)
		g.Expect(err).NotTo(HaveOccurred())
		tree, err := ReadTree(c.objects, c.Root)
		g.Expect(err).NotTo(HaveOccurred())
		return tree
	}
	without := func(tree, other Tree) map[string]Entry {
		entries := maps.Collect(tree.All())
		maps.DeleteFunc(entries, func(name string, e Entry) bool { return other.Find(name) == e })
		return entries
	}
	for seed := range 200 {
		before, after := someFiles.Example(seed), someFiles.Example(-seed-1)
		common := someFiles.Example(seed + 1000)
		maps.Copy(before, common)
		maps.Copy(after, common)
		a, b := top(before), top(after)
		onlyA, onlyB, shared := Unshared(a, b)
		g.Expect(maps.Collect(onlyA.All())).To(Equal(without(a, b)))
		g.Expect(maps.Collect(onlyB.All())).To(Equal(without(b, a)))
		g.Expect(shared).To(Equal(len(without(a, nil)) - len(without(a, b))))
	}
}

func TestAdoptLeavesOutUnchangedFiles(t *testing.T) {
	g := NewWithT(t)
	files := content.Files{"kept/a": {Data: []byte("a")}, "b": {Data: []byte("b")}}
	before, err := NewContent(files, content.DefaultLimits)
	g.Expect(err).NotTo(HaveOccurred())
	files["c"] = content.File{Data: []byte("c")}
	after, err := NewContent(files, content.DefaultLimits)
	g.Expect(err).NotTo(HaveOccurred())

	change := NewOverlay(before.objects)
	g.Expect(change.Adopt(after, before.Root)).To(Succeed())
	g.Expect(change.made).To(And(HaveLen(2), HaveKey(after.Root)))
}

func TestBrokenPackAddsNothing(t *testing.T) {
	g := NewWithT(t)
	made := NewOverlay(nil)
	blob := made.add(plumbing.BlobObject, []byte("some text"))
	pack := made.Pack()
	s := NewStore(t.TempDir(), NewMemory(1<<20))
	for i := range pack {
		flipped := append([]byte{}, pack...)
		flipped[i] ^= 0x40
		g.Expect(addPack(t, s, flipped)).NotTo(Succeed())
		g.Expect(addPack(t, s, pack[:i])).NotTo(Succeed())
	}
	g.Expect(s.Has(blob)).To(BeFalse())
	g.Expect(os.ReadDir(s.dir)).To(BeEmpty())
}

func TestStoresShareOneBudget(t *testing.T) {
	g := NewWithT(t)
	memory := NewMemory(10_000)
	var last *Store
	var blob Hash
	for range 20 {
		made := NewOverlay(nil)
		blob, last = made.add(plumbing.BlobObject, make([]byte, 1000)), NewStore(t.TempDir(), memory)
		g.Expect(addPack(t, last, made.Pack())).To(Succeed())
		g.Expect(last.Read(blob)).To(HaveLen(1000))
	}
	g.Expect(memory.recent.Len()).To(Equal(10_000 / (1000 + entryOverhead)))
	g.Expect(os.RemoveAll(last.dir)).To(Succeed())
	g.Expect(last.Read(blob)).To(HaveLen(1000))

	_, err := NewStore(t.TempDir(), memory).Read(blob)
	g.Expect(err).To(MatchError(ErrDamaged))
}
