// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	. "github.com/onsi/gomega"
)

// FuzzDelta applies what go-git made of two texts, and then any bytes.
func FuzzDelta(f *testing.F) {
	long := bytes.Repeat([]byte("a line of the base\n"), 20)
	f.Add(long, append([]byte("more\n"), long...), []byte("\x00\x01\x01a"))
	f.Add([]byte("abc"), []byte{}, []byte("\x03\x02\x91\x01\x02"))
	f.Add([]byte("abc"), []byte("a"), []byte("\x03\x02\x9f\xff\xff\xff\xff\x02"))
	f.Fuzz(func(t *testing.T, base, target, delta []byte) {
		g := NewWithT(t)
		var result bytes.Buffer
		apply := func(delta []byte) error {
			result.Reset()
			return applyDelta(&result, &body{data: base}, bufio.NewReader(bytes.NewReader(delta)))
		}
		g.Expect(apply(packfile.DiffDelta(base, target))).To(Succeed())
		g.Expect(result.String()).To(Equal(string(target)))
		if apply(delta) == nil {
			g.Expect(resultSize(bytes.NewReader(delta))).To(BeEquivalentTo(result.Len()))
		}
	})
}

// FuzzTree checks that an edit to any tree that can be read leaves its other entries alone.
func FuzzTree(f *testing.F) {
	file, dir := Entry{filemode.Regular, Hash{1}}, Entry{filemode.Dir, Hash{2}}
	f.Add([]byte(Tree{}.append("a.x", file).append("a", dir).append("a0", file)))
	f.Add([]byte(Tree{}.append("z", Entry{0o100664, Hash{1}}).append("b", dir)))
	f.Add([]byte("40000 a\x00short"))
	f.Fuzz(func(t *testing.T, data []byte) {
		g, made := NewWithT(t), NewOverlay(nil)
		tree, err := ReadTree(made, made.add(plumbing.TreeObject, data))
		if err != nil {
			return
		}
		edited, err := ReadTree(made, made.add(plumbing.TreeObject, tree.withDir("a", Hash{3})))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(edited.Find("a").Dir()).To(Equal(Hash{3}))
		g.Expect(edited.withDir("a", Hash{})).To(Equal(tree.withDir("a", Hash{})))
	})
}
