// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package objects

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// spillBytes is the size above which the base of a delta is held in a file.
const spillBytes = 8 << 20

var errBadDelta = errors.New("malformed delta")

// pack reads the objects of one open pack file.
type pack struct {
	store   *Store
	scanner *packfile.Scanner
}

func (s *Store) newPack(file *os.File) *pack {
	return &pack{store: s, scanner: packfile.NewScanner(io.NewSectionReader(file, 0, math.MaxInt64))}
}

// body is the whole content of an object, in memory or in a file.
type body struct {
	data []byte
	file *os.File
}

func (b *body) Write(data []byte) (int, error) {
	if b.file != nil {
		return b.file.Write(data)
	}
	b.data = append(b.data, data...)
	return len(data), nil
}

func (b *body) copyTo(w io.Writer, offset, size int64) error {
	if b.file != nil {
		_, err := io.CopyN(w, io.NewSectionReader(b.file, offset, size), size)
		return err
	}
	if offset+size > int64(len(b.data)) {
		return errBadDelta
	}
	_, err := w.Write(b.data[offset : offset+size])
	return err
}

func (b *body) discard() {
	if b != nil && b.file != nil {
		_ = b.file.Close()
		_ = os.Remove(b.file.Name())
	}
}

// read returns an object in memory.
func (p *pack) read(e *entry) ([]byte, error) {
	b, err := p.load(e, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	return b.data, nil
}

// load follows an object's chain of deltas. An object larger than room goes to a file.
func (p *pack) load(e *entry, room int64) (*body, error) {
	if data, ok := p.store.memory.get(e); ok {
		return &body{data: data}, nil
	}
	var base *body
	if e.base != nil {
		var err error
		if base, err = p.load(e.base, spillBytes); err != nil {
			return nil, err
		}
		defer base.discard()
	}
	b, err := p.expand(e, base, room)
	if err == nil && b.file == nil {
		p.store.memory.put(e, b.data)
	}
	return b, err
}

// expand gives the content of an object whose base, if it has one, is at hand.
func (p *pack) expand(e *entry, base *body, room int64) (b *body, err error) {
	b = &body{}
	if e.size <= room {
		b.data = make([]byte, 0, e.size)
	} else if b.file, err = os.CreateTemp(p.store.dir, "spill-"); err != nil {
		return nil, err
	}
	if err := p.write(b, e, base); err != nil {
		b.discard()
		return nil, err
	}
	return b, nil
}

func (p *pack) write(w io.Writer, e *entry, base *body) error {
	if _, err := p.scanner.SeekObjectHeader(e.offset); err != nil {
		return err
	}
	if base == nil {
		size, _, err := p.scanner.NextObject(w)
		if err == nil && size != e.size {
			return io.ErrUnexpectedEOF
		}
		return err
	}
	delta, err := p.scanner.ReadObject()
	if err != nil {
		return err
	}
	defer func() { _ = delta.Close() }()
	return applyDelta(w, base, bufio.NewReaderSize(delta, 512))
}

// deltaHead keeps the first bytes of a delta, which give the size of its result.
type deltaHead struct{ bytes.Buffer }

func (h *deltaHead) Write(data []byte) (int, error) {
	h.Buffer.Write(data[:min(len(data), 2*binary.MaxVarintLen64-h.Len())])
	return len(data), nil
}

// resultSize reads the header of a delta.
func resultSize(delta io.ByteReader) (int64, error) {
	_, baseErr := binary.ReadUvarint(delta)
	size, err := binary.ReadUvarint(delta)
	if baseErr != nil || err != nil || size > math.MaxInt64 {
		return 0, errBadDelta
	}
	return int64(size), nil
}

// applyDelta streams, where go-git needs the base and the result in memory.
func applyDelta(w io.Writer, base *body, delta *bufio.Reader) error {
	left, err := resultSize(delta)
	if err != nil {
		return err
	}
	var literal [0x7f]byte
	for left > 0 {
		op, err := delta.ReadByte()
		if err != nil || op == 0 {
			return errors.Join(errBadDelta, err)
		}
		size := int64(op)
		if op&0x80 != 0 {
			var offset int64
			if offset, size, err = copyOperands(op, delta); err == nil {
				err = base.copyTo(w, offset, size)
			}
		} else if _, err = io.ReadFull(delta, literal[:size]); err == nil {
			_, err = w.Write(literal[:size])
		}
		if err != nil {
			return err
		}
		left -= size
	}
	// Reading to the end makes zlib verify its checksum.
	if _, err := delta.ReadByte(); left < 0 || !errors.Is(err, io.EOF) {
		return errBadDelta
	}
	return nil
}

// copyOperands reads four bytes of offset and three of size, of which op says which are present.
func copyOperands(op byte, delta io.ByteReader) (offset, size int64, err error) {
	var operands [8]byte
	for i := range 7 {
		if op&(1<<i) == 0 {
			continue
		}
		if operands[i], err = delta.ReadByte(); err != nil {
			return 0, 0, err
		}
	}
	size = int64(binary.LittleEndian.Uint32(operands[4:]))
	if size == 0 {
		size = 0x10000
	}
	return int64(binary.LittleEndian.Uint32(operands[:4])), size, nil
}
