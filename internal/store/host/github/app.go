// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package github

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v93/github"
	"golang.org/x/sync/semaphore"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
)

// App is a GitHub App, and one of its installations, by ID or by owner.
type App struct {
	ID, Installation int64
	Owner            string
	PrivateKey       []byte
}

// Tokens keeps an installation's token.
type Tokens struct {
	app       App
	transport *host.Transport

	turn  *semaphore.Weighted
	token string
	// From renew on, each use tries for a new token. Until end, the old one serves if that fails.
	renew, end time.Time
	// refused says that the host did not take the token. Each token has its own, so a late word spoils no later one.
	refused *atomic.Bool
}

// NewTokens makes no request.
func NewTokens(app App, transport *host.Transport) *Tokens {
	return &Tokens{app: app, transport: transport, turn: semaphore.NewWeighted(1), refused: &atomic.Bool{}}
}

// LogIn adds the token to the rest of a Secret's credentials.
func (t *Tokens) LogIn(ctx context.Context, creds store.Credentials) (store.Credentials, error) {
	if err := t.turn.Acquire(ctx, 1); err != nil {
		return creds, err
	}
	defer t.turn.Release(1)
	if err := t.refresh(ctx); err != nil {
		return creds, err
	}
	refused := t.refused
	creds.Username, creds.Password, creds.BearerToken = "x-access-token", t.token, ""
	creds.Refused = func() { refused.Store(true) }
	return creds, nil
}

// refresh renews a token that was refused, or is past half of its life, which leaves the longest transfer time to end.
func (t *Tokens) refresh(ctx context.Context) error {
	if time.Now().Before(t.renew) && !t.refused.Load() {
		return nil
	}
	switch issued, err := t.issue(ctx); {
	case err == nil:
		life := time.Until(issued.GetExpiresAt().Time)
		t.token, t.renew, t.end = issued.GetToken(), time.Now().Add(life/2), time.Now().Add(life*9/10)
		t.refused = &atomic.Bool{}
	case time.Now().After(t.end):
		return err
	}
	return nil
}

func (t *Tokens) issue(ctx context.Context) (*github.InstallationToken, error) {
	defer t.transport.Close()
	through := t.transport.Client()
	var err error
	if through.Transport, err = ghinstallation.NewAppsTransport(t.transport, t.app.ID, t.app.PrivateKey); err != nil {
		return nil, fmt.Errorf("%w: githubAppPrivateKey: %w", store.ErrAuth, err)
	}
	client, err := newClient(t.transport.API, through)
	if err != nil {
		return nil, err
	}
	if t.app.Installation == 0 {
		found, _, err := client.Apps.GetOrganizationInstallation(ctx, t.app.Owner)
		if host.Refusal(err).Code == http.StatusNotFound {
			found, _, err = client.Apps.GetUserInstallation(ctx, t.app.Owner)
		}
		if err != nil {
			return nil, fmt.Errorf("finding the GitHub App's installation for %q: %w", t.app.Owner, err)
		}
		t.app.Installation = found.GetID()
	}
	issued, _, err := client.Apps.CreateInstallationToken(ctx, t.app.Installation, nil)
	if err != nil {
		if t.app.Owner != "" {
			// The App may have been installed anew.
			t.app.Installation = 0
		}
		return nil, fmt.Errorf("getting the GitHub App's token: %w", err)
	}
	return issued, nil
}
