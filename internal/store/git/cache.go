// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package git keeps package revisions in Git remotes, in the format that docs/reference/git.md describes.
//
// Each remote has an immutable snapshot, which readers use without waiting, and one worker,
// which alone fetches, pushes and replaces the snapshot.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/connect"
	"github.com/porch-operator/porch/internal/store/egress"
	"github.com/porch-operator/porch/internal/store/git/objects"
	"github.com/porch-operator/porch/internal/store/git/wire"
)

// The defaults of Options.
const (
	DefaultMemoryBytes          = 16 << 20
	DefaultMaxConcurrentFetches = 8
	DefaultMaxFetchBytes        = 4 << 30
	DefaultMaxFetchObjects      = 4_000_000
	DefaultAttempts             = 30
)

// diskSlack is how far a remote's folder may always grow before it is fetched anew.
const diskSlack = 256 << 20

// maxConcurrentClones, times cloneLimit, bounds the downloads of clones by URL.
const maxConcurrentClones = 4

var errClosed = errors.New("the repository was closed")

// Options configure a Cache. A zero value takes the default.
type Options struct {
	// Directory is where the cache makes its own subfolder. The default is the system's temporary folder.
	Directory string
	Limits    content.Limits
	// MemoryBytes bounds the objects that are held in memory, for all remotes together.
	MemoryBytes int64
	// MaxConcurrentFetches bounds the packs that are downloaded at once for open repositories.
	MaxConcurrentFetches int
	// MaxFetchBytes and MaxFetchObjects bound one download for an open repository.
	MaxFetchBytes, MaxFetchObjects int64
	// Attempts is how often a change is pushed while other writers keep getting there first.
	Attempts int
	// CloneHosts are all that Fetch reaches for a remote that is not registered. Empty allows all but link-local ones.
	CloneHosts egress.Hosts
	// Indexed hears by how many bytes the index of objects grows or shrinks. It may be nil.
	Indexed func(bytes int64)
	// Observer hears of each exchange with a server. It is called from many goroutines, and must not block.
	Observer func(Exchange)
}

// Cache implements store.Opener.
type Cache struct {
	root       string
	limits     content.Limits
	attempts   int
	observer   func(Exchange)
	timeouts   wire.Timeouts
	diskSlack  int64
	memory     *objects.Memory
	folders    atomic.Int64
	cloneHosts egress.Hosts
	gates      connect.Gates
	// fetches serve the registered remotes. Clones have a lane of their own, so that slow ones hold up no writer.
	fetches, clones lane

	ctx     context.Context
	cancel  context.CancelCauseFunc
	running sync.WaitGroup

	mu          sync.Mutex
	remotes     map[remoteKey]*remote
	opened      map[store.ID]*remote
	subscribers []func(store.ID, []store.Key)
}

var _ store.Opener = (*Cache)(nil)

// remoteKey is the boundary within which objects and refs are shared.
type remoteKey struct {
	namespace, url, secret string
}

// NewCache returns an empty cache. Two caches must not share a Directory.
func NewCache(opts Options) (*Cache, error) {
	if min(opts.Limits.Bytes, opts.MemoryBytes, opts.MaxFetchBytes, opts.MaxFetchObjects) < 0 ||
		min(opts.Limits.Files, opts.MaxConcurrentFetches, opts.Attempts) < 0 {
		return nil, errors.New("the limits of the Git cache must not be negative")
	}
	root, err := makeRoot(opts.Directory)
	if err != nil {
		return nil, fmt.Errorf("prepare the Git cache: %w", err)
	}
	slots := cmp.Or(opts.MaxConcurrentFetches, DefaultMaxConcurrentFetches)
	fetchLimit := packLimit{
		cmp.Or(opts.MaxFetchBytes, DefaultMaxFetchBytes), cmp.Or(opts.MaxFetchObjects, DefaultMaxFetchObjects),
	}
	c := &Cache{
		root: root,
		limits: content.Limits{
			Bytes: cmp.Or(opts.Limits.Bytes, content.DefaultLimits.Bytes),
			Files: cmp.Or(opts.Limits.Files, content.DefaultLimits.Files),
		},
		attempts:  cmp.Or(opts.Attempts, DefaultAttempts),
		observer:  opts.Observer,
		timeouts:  wire.DefaultTimeouts,
		diskSlack: diskSlack,
		memory:    objects.NewMemory(cmp.Or(opts.MemoryBytes, DefaultMemoryBytes)),
		fetches:   lane{slots: make(chan struct{}, slots), limit: fetchLimit, refuse: refuseFetch},
		clones: lane{
			slots: make(chan struct{}, min(slots, maxConcurrentClones)), limit: cloneLimit, refuse: refuseClone,
		},
		remotes: map[remoteKey]*remote{},
		opened:  map[store.ID]*remote{},
	}
	c.cloneHosts, c.memory.Indexed = opts.CloneHosts, opts.Indexed
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	return c, nil
}

func makeRoot(parent string) (string, error) {
	const name = "porch-git-cache"
	if parent == "" {
		return os.MkdirTemp("", name+"-")
	}
	root := filepath.Join(parent, name)
	if err := os.RemoveAll(root); err != nil {
		return "", err
	}
	return root, os.MkdirAll(root, 0o700)
}

// Shutdown fails the calls in progress, waits for their work to end, and removes the cache's folder.
func (c *Cache) Shutdown() {
	c.mu.Lock()
	c.cancel(errClosed)
	for id := range c.opened {
		c.release(id)
	}
	c.mu.Unlock()
	c.running.Wait()
	_ = os.RemoveAll(c.root)
}

// Open implements store.Opener.
func (c *Cache) Open(config store.Config) (store.Repository, error) {
	v, err := newView(config)
	if err != nil {
		return nil, err
	}
	key := remoteKey{config.Namespace, config.Remote.URL, config.Remote.Secret}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return nil, errClosed
	}
	if last := c.opened[config.ID]; config.Paused != nil && last != nil && last.hasLoaded(v.place) {
		return newRepository(v, last, config), nil
	} else if config.Paused != nil {
		// No Secret has such a name, so no other Repository shares the remote, and these credentials.
		key.secret = "/" + config.Name
		config.Remote.Credentials = func(context.Context) (store.Credentials, error) {
			return store.Credentials{}, config.Paused
		}
	}
	r := c.remotes[key]
	if r == nil {
		if r, err = newRemote(c, key); err != nil {
			return nil, err
		}
		c.remotes[key] = r
	}
	if c.opened[config.ID] != r {
		c.release(config.ID)
		c.opened[config.ID] = r
	}
	opened := newRepository(v, r, config)
	r.attach(config.ID, opened.view, config.Remote.Credentials)
	return opened, nil
}

// Close implements store.Opener.
func (c *Cache) Close(id store.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.release(id)
}

func (c *Cache) release(id store.ID) {
	r := c.opened[id]
	delete(c.opened, id)
	if r != nil && r.detach(id) {
		delete(c.remotes, r.key)
		c.running.Go(r.dispose)
	}
}

// Subscribe implements store.Opener.
func (c *Cache) Subscribe(notify func(id store.ID, changed []store.Key)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.subscribers = append(c.subscribers, notify)
}

// Announce implements store.Opener.
func (c *Cache) Announce(id store.ID, changed []store.Key) {
	if len(changed) == 0 {
		return
	}
	for _, notify := range c.listeners() {
		notify(id, slices.Clone(changed))
	}
}

func (c *Cache) listeners() []func(store.ID, []store.Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.subscribers)
}

func (c *Cache) newStore() *objects.Store {
	return objects.NewStore(filepath.Join(c.root, strconv.FormatInt(c.folders.Add(1), 10)), c.memory)
}
