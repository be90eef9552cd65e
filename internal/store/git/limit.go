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
	bytes, objects int64
}

// cloneLimit applies to a clone by URL, which any author can point at any repository.
var cloneLimit = packLimit{bytes: 512 << 20, objects: 1_000_000}

// lane is a kind of download, with the slots that it waits for.
type lane struct {
	slots chan struct{}
	limit packLimit
	// refuse explains a pack that has more than that many bytes or objects.
	refuse func(limit int64, unit string) error
}

func refuseClone(limit int64, unit string) error {
	return fmt.Errorf("%w: the download has more than %d %s; name a tag or a branch, or register the repository",
		content.ErrTooLarge, limit, unit)
}

// refuseFetch is final, since each retry would download as much again.
func refuseFetch(limit int64, unit string) error {
	return invalid("the download has more than the limit of %d %[2]s (--repositories.max-fetch-%[2]s)", limit, unit)
}

// limitedPack fails once a pack is past its lane's limit.
type limitedPack struct {
	lane
	to      io.Writer
	written int64
	header  [packHeaderBytes]byte
}

func (p *limitedPack) Write(data []byte) (int, error) {
	if p.written < packHeaderBytes {
		copy(p.header[p.written:], data)
	}
	if p.written += int64(len(data)); p.written > p.limit.bytes {
		return 0, p.refuse(p.limit.bytes, "bytes")
	}
	if int64(binary.BigEndian.Uint32(p.header[packHeaderBytes-4:])) > p.limit.objects {
		return 0, p.refuse(p.limit.objects, "objects")
	}
	return p.to.Write(data)
}
