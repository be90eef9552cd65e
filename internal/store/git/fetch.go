// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
	"github.com/porch-operator/porch/internal/store/git/wire"
)

// Fetch implements store.Opener.
func (c *Cache) Fetch(ctx context.Context, from store.Remote, directory, ref string) (content.Files, string, error) {
	directory = path.Clean(strings.Trim(directory, "/"))
	if directory == "." {
		directory = ""
	} else if err := content.CheckPath(directory); err != nil {
		return nil, "", invalid("the directory: %w", err)
	}
	client, err := wire.NewClient(from.URL, c.root, c.timeouts, &c.gates)
	if err != nil {
		return nil, "", err
	}
	defer client.Close()
	if !from.Registered {
		client.Distrust(c.cloneHosts)
	}

	if !c.enter() {
		return nil, "", errClosed
	}
	defer c.running.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.ctx, cancel)()

	f := &oneFetch{cache: c, client: client, credentials: from.Credentials, disk: c.newStore()}
	defer f.disk.Remove()
	began := time.Now()
	files, commit, err := f.read(ctx, directory, ref)
	err = remoteError("fetch", from.URL, err)
	exchange := remoteKey{url: from.URL}.exchange(OperationClone, began, err)
	exchange.Callers = []context.Context{ctx}
	c.observe(exchange)
	return files, commit, err
}

// enter makes Shutdown wait for the caller, unless it has begun.
func (c *Cache) enter() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return false
	}
	c.running.Add(1)
	return true
}

// oneFetch reads from a remote into a store that is thrown away.
type oneFetch struct {
	cache       *Cache
	client      *wire.Client
	credentials credentialSource
	disk        *objects.Store
}

func (f *oneFetch) read(ctx context.Context, directory, ref string) (content.Files, string, error) {
	target, err := f.fetch(ctx, directory, ref)
	if err != nil {
		return nil, "", err
	}
	if !f.disk.Has(target) {
		return nil, "", fmt.Errorf("cannot find git reference %q: %w", ref, store.ErrNotFound)
	}
	commit, err := objects.Peel(f.disk, target)
	if err != nil {
		return nil, "", err
	}
	if commit == nil {
		return nil, "", fmt.Errorf("cannot find git reference %q as a commit: %w", ref, store.ErrNotFound)
	}
	tree, err := objects.Descend(f.disk, commit.TreeHash, directory)
	if err != nil {
		return nil, "", err
	}
	if tree.IsZero() {
		return nil, "", fmt.Errorf("directory %q at %q: %w", directory, ref, store.ErrNotFound)
	}
	survey, err := objects.NewSurvey(f.disk, tree, f.cache.limits)
	if err != nil {
		return nil, "", err
	}
	files, err := load(ctx, survey)
	return files, commit.Hash.String(), err
}

// fetch returns the object that ref names, which is on disk if the remote has it.
func (f *oneFetch) fetch(ctx context.Context, directory, ref string) (hash, error) {
	session, err := f.client.Open(ctx, wire.UploadPack, f.credentials)
	if err != nil {
		return hash{}, err
	}
	defer session.Close()
	target := locate(session.Refs, directory, ref)
	if target.IsZero() {
		return target, nil
	}
	tips := slices.Collect(maps.Values(session.Refs))
	advertised := slices.Contains(tips, target)
	if !advertised && !session.ServesAnyObject() {
		return target, f.cache.download(ctx, f.cache.clones, session, wire.FetchRequest{Want: tips}, f.disk)
	}
	err = f.cache.download(ctx, f.cache.clones, session, wire.FetchRequest{Want: []hash{target}, Shallow: true}, f.disk)
	if err == nil || advertised || errors.Is(err, content.ErrTooLarge) {
		return target, err
	}
	// Servers have no common way to say that they lack a commit, so only the whole history can tell.
	return target, f.fetchAll(ctx)
}

func (f *oneFetch) fetchAll(ctx context.Context) error {
	session, err := f.client.Open(ctx, wire.UploadPack, f.credentials)
	if err != nil {
		return err
	}
	defer session.Close()
	return f.cache.download(ctx, f.cache.clones, session, wire.FetchRequest{
		Want: slices.Collect(maps.Values(session.Refs)),
	}, f.disk)
}

// locate prefers a ref of the package's own, such as the tag dns/v1 for "v1", to one of the whole repository.
func locate(refs map[string]hash, directory, ref string) hash {
	own := join(directory, ref)
	var commit hash
	if plumbing.IsHash(ref) {
		commit = plumbing.NewHash(ref)
	}
	for _, target := range []hash{
		refs[tagsPrefix+own], refs[headsPrefix+own], refs[tagsPrefix+ref], commit, refs[headsPrefix+ref],
	} {
		if !target.IsZero() {
			return target
		}
	}
	return hash{}
}
