// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package providers makes the host for an address, and keeps what its users share.
package providers

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/connect"
	"github.com/porch-operator/porch/internal/store/host"
	"github.com/porch-operator/porch/internal/store/host/gitea"
	"github.com/porch-operator/porch/internal/store/host/github"
	"github.com/porch-operator/porch/internal/store/host/gitlab"
)

// appLifetime is how long an App's key stays in memory after its Secret has gone.
const appLifetime = 2 * time.Hour

// New returns the host that a transport leads to.
func New(transport *host.Transport) (host.Host, error) {
	switch transport.Provider {
	case host.GitHub:
		return github.New(transport)
	case host.GitLab:
		return gitlab.New(transport)
	}
	return gitea.New(transport), nil
}

// Pool has one Tracker for each remote and Secret of a namespace. The zero value is ready to use.
type Pool struct {
	gates connect.Gates

	mu       sync.Mutex
	trackers map[key]*host.Tracker
	users    map[store.ID]key
	apps     *cache.Expiring
}

type key struct {
	namespace, secret string
	address           host.Address
}

// Open makes no request.
func (p *Pool) Open(id store.ID, address host.Address, remote store.Remote) (*host.Tracker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.trackers == nil {
		p.trackers, p.users = map[key]*host.Tracker{}, map[store.ID]key{}
	}
	wanted := key{id.Namespace, remote.Secret, address}
	if p.users[id] != wanted {
		p.release(id)
	}
	if p.trackers[wanted] == nil {
		api, err := New(&host.Transport{Address: address, Credentials: remote.Credentials, Gates: &p.gates})
		if err != nil {
			return nil, err
		}
		p.trackers[wanted] = host.Track(api)
	}
	p.users[id] = wanted
	return p.trackers[wanted], nil
}

// Close releases what was opened under an ID.
func (p *Pool) Close(id store.ID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.release(id)
}

func (p *Pool) release(id store.ID) {
	used, ok := p.users[id]
	if delete(p.users, id); ok && !slices.Contains(slices.Collect(maps.Values(p.users)), used) {
		delete(p.trackers, used)
	}
}

// AppLogin adds a GitHub App's token, from the API at an address, to the credentials that are the rest of its Secret.
func (p *Pool) AppLogin(
	ctx context.Context, app github.App, api string, creds store.Credentials,
) (store.Credentials, error) {
	p.mu.Lock()
	if p.apps == nil {
		p.apps = cache.NewExpiring()
	}
	id := [...]string{api, creds.Account, creds.Version}
	tokens, known := p.apps.Get(id)
	if !known {
		// The App has limits of its own, apart from its installation's.
		own := creds
		own.Account += " app"
		tokens = github.NewTokens(app, &host.Transport{
			Address: host.Address{Provider: host.GitHub, API: api}, Gates: &p.gates,
			Credentials: func(context.Context) (store.Credentials, error) { return own, nil },
		})
		p.apps.Set(id, tokens, appLifetime)
	}
	p.mu.Unlock()
	return tokens.(*github.Tokens).LogIn(ctx, creds)
}
