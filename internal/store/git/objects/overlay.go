// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"maps"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
)

// Overlay holds new objects in memory, over those of a Reader.
type Overlay struct {
	below Reader
	made  map[Hash]made
}

type made struct {
	kind plumbing.ObjectType
	data []byte
}

// NewOverlay returns an empty overlay.
func NewOverlay(below Reader) *Overlay {
	return &Overlay{below: below, made: map[Hash]made{}}
}

// Has implements Reader.
func (o *Overlay) Has(hash Hash) bool {
	_, made := o.made[hash]
	return made || o.below.Has(hash)
}

// Stat implements Reader.
func (o *Overlay) Stat(hash Hash) (plumbing.ObjectType, int64, error) {
	if m, ok := o.made[hash]; ok {
		return m.kind, int64(len(m.data)), nil
	}
	return o.below.Stat(hash)
}

// Read implements Reader.
func (o *Overlay) Read(hash Hash) ([]byte, error) {
	if m, ok := o.made[hash]; ok {
		return m.data, nil
	}
	return o.below.Read(hash)
}

// Merge takes over the new objects of another overlay.
func (o *Overlay) Merge(other *Overlay) {
	maps.Copy(o.made, other.made)
}

func (o *Overlay) add(kind plumbing.ObjectType, data []byte) Hash {
	hash := plumbing.ComputeHash(kind, data)
	o.made[hash] = made{kind, data}
	return hash
}

// A compressor allocates a megabyte, which is more than most pushes hold.
var compressors = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}

// Pack encodes the new objects.
func (o *Overlay) Pack() []byte {
	out := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(o.made))))
	compressor := compressors.Get().(*zlib.Writer)
	for _, m := range o.made {
		header := []byte{byte(m.kind)<<4 | byte(len(m.data)&0xf)}
		if rest := uint64(len(m.data) >> 4); rest > 0 {
			header[0] |= 0x80
			header = binary.AppendUvarint(header, rest)
		}
		out.Write(header)
		compressor.Reset(out)
		// Writing to memory cannot fail.
		_, _ = compressor.Write(m.data)
		_ = compressor.Close()
	}
	compressor.Reset(nil)
	compressors.Put(compressor)
	sum := sha1.Sum(out.Bytes())
	return append(out.Bytes(), sum[:]...)
}
