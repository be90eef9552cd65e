// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/porch-operator/porch/internal/content"
)

// packHeaderBytes hold a pack's signature, its version and, last, the number of its objects.
const packHeaderBytes = 12

// packLimit bounds a download: its bytes take disk, and the index of its objects takes memory.
type packLimit struct {
	bytes   int64
	objects uint32
}

// cloneLimit applies to a clone by URL, which any author can point at any repository.
var cloneLimit = packLimit{bytes: 512 << 20, objects: 1_000_000}

// lane is a kind of download, with the slots that it waits for.
type lane struct {
	slots chan struct{}
	limit packLimit
}

// apply returns a writer that fails once a pack is past the limit. The zero limit is none.
func (l packLimit) apply(pack io.Writer) io.Writer {
	if l == (packLimit{}) {
		return pack
	}
	return &limitedPack{limit: l, to: pack}
}

type limitedPack struct {
	limit   packLimit
	to      io.Writer
	written int64
	header  [packHeaderBytes]byte
}

func (p *limitedPack) Write(data []byte) (int, error) {
	const tooLarge = "%w: the download has more than %d %s; name a tag or a branch, or register the repository"
	if p.written < packHeaderBytes {
		copy(p.header[p.written:], data)
	}
	if p.written += int64(len(data)); p.written > p.limit.bytes {
		return 0, fmt.Errorf(tooLarge, content.ErrTooLarge, p.limit.bytes, "bytes")
	}
	if binary.BigEndian.Uint32(p.header[packHeaderBytes-4:]) > p.limit.objects {
		return 0, fmt.Errorf(tooLarge, content.ErrTooLarge, p.limit.objects, "objects")
	}
	return p.to.Write(data)
}
