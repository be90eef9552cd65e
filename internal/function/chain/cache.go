// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chain

import (
	"crypto/sha256"
	"sync"

	"k8s.io/utils/lru"

	"github.com/porch-operator/porch/internal/function/evaluator"
)

// entryBytes is about what an entry takes apart from the function's output.
const entryBytes = 512

type cacheKey struct {
	// The tenant is here so that a quick answer tells nobody what another namespace holds.
	tenant, fingerprint string
	input               [sha256.Size]byte
}

func keyOf(resolved evaluator.Resolved, request evaluator.Request) cacheKey {
	return cacheKey{
		tenant: request.Tenant, fingerprint: resolved.Fingerprint, input: sha256.Sum256(request.ResourceList),
	}
}

// cache holds the responses of the latest runs that succeeded.
type cache struct {
	limit int

	mu      sync.Mutex
	entries *lru.Cache
	bytes   int
}

func newCache(limit int) *cache {
	c := &cache{limit: limit}
	c.entries = lru.NewWithEvictionFunc(0, func(_ lru.Key, value any) { c.bytes -= sizeOf(value.(evaluator.Response)) })
	return c
}

func sizeOf(response evaluator.Response) int {
	return entryBytes + cap(response.ResourceList) + cap(response.Log)
}

// do evaluates only if the key is not held. Callers must not change the response.
func (c *cache) do(
	key cacheKey, evaluate func() (evaluator.Response, error),
) (response evaluator.Response, hit bool, err error) {
	if held, ok := c.entries.Get(key); ok {
		return held.(evaluator.Response), true, nil
	}
	if response, err = evaluate(); err == nil && response.ExitCode == 0 && sizeOf(response) <= c.limit {
		c.add(key, response)
	}
	return response, false, err
}

func (c *cache) add(key cacheKey, response evaluator.Response) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, response)
	for c.bytes += sizeOf(response); c.bytes > c.limit; {
		c.entries.RemoveOldest()
	}
}
