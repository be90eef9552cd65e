// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/connect"
)

const (
	callTimeout   = time.Minute
	maxReplyBytes = 32 << 20
	maxWordBytes  = 1000
	maxRedirects  = 3
)

// gitHubQuotas are GitHub's limits on all that one credential creates.
var gitHubQuotas = []connect.Quota{{Count: 80, Per: time.Minute}, {Count: 500, Per: time.Hour}}

// Transport carries the calls of every host's library, so that all log in, wait and fail alike. Some libraries drop the
// words of a refusal, so it turns each into a StatusError before they see it.
type Transport struct {
	Address
	// Credentials is called for each request.
	Credentials func(ctx context.Context) (store.Credentials, error)
	Gates       *connect.Gates

	pool connect.Pool
}

// StatusError is a reply that is no success.
type StatusError struct {
	Code  int
	Words string
}

func (e StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d %s: %s", e.Code, http.StatusText(e.Code), e.Words), ": ")
}

// Is takes 401 and 403 for store.ErrAuth.
func (e StatusError) Is(target error) bool {
	return target == store.ErrAuth && (e.Code == http.StatusUnauthorized || e.Code == http.StatusForbidden)
}

// Refusal returns the reply behind an error, or the zero value.
func Refusal(err error) StatusError {
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		return *refusal
	}
	return StatusError{}
}

// Client returns one that sends the credentials nowhere but to the API's own host.
func (t *Transport) Client() *http.Client {
	return &http.Client{
		Transport: t, Timeout: callTimeout,
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects || next.Method != via[0].Method {
				return fmt.Errorf("the API redirects to %s; if the repository has moved, change its URL", next.URL.Path)
			}
			return nil
		},
	}
}

// Close drops the idle connections.
func (t *Transport) Close() { t.pool.Close() }

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	root, _ := url.Parse(t.API) // Locate has checked it.
	if request.URL.Scheme != root.Scheme || request.URL.Host != root.Host {
		return nil, fmt.Errorf("the API leads to %s, which is sent no credentials", request.URL.Host)
	}
	if t.Path != "" && !strings.Contains(t.Path, "/") {
		return nil, fmt.Errorf("%w: for the API of %s, spec.git.repo must end in OWNER/NAME", store.ErrInvalid,
			t.Provider)
	}
	creds, err := t.Credentials(request.Context())
	if err != nil {
		return nil, err
	}
	transport, err := t.pool.Get(creds, nil)
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	gate := t.Gates.For(root.Host, t.Path, creds)
	if err := t.authorize(request, creds); err != nil {
		return nil, err
	}
	if err := gate.Enter(request.Context()); err != nil {
		return nil, err
	}
	if err := t.pace(request, gate); err != nil {
		return nil, err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxReplyBytes)
	limit := gate.Heed(response)
	if response.StatusCode < http.StatusBadRequest {
		return response, gate.Leave(nil)
	}
	refusal := readRefusal(response, creds)
	switch code := refusal.Code; {
	case limit != nil:
		return nil, limit
	case code == http.StatusTooManyRequests ||
		(code == http.StatusForbidden && strings.Contains(refusal.Words, "rate limit")):
		return nil, gate.Limit()
	case code == http.StatusUnauthorized && !strings.HasSuffix(request.URL.Path, "/merge"):
		// GitLab gives this for a merge that a valid token may not make.
		return nil, gate.Leave(refusal)
	}
	return nil, refusal
}

func (t *Transport) authorize(request *http.Request, creds store.Credentials) error {
	if len(creds.Identity) > 0 {
		// It is the key's passphrase.
		creds.Password = ""
	}
	request.Header.Del("Private-Token")
	switch token := cmp.Or(creds.BearerToken, creds.Password); {
	case request.Header.Get("Authorization") != "":
		// A GitHub App is asking for its token.
	case token == "":
		return fmt.Errorf("%w: the host's API needs a token, as the password or the bearerToken of spec.git.secretRef",
			store.ErrAuth)
	case t.Provider == Gitea && creds.BearerToken == "":
		request.SetBasicAuth(creds.Username, token)
	default:
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return nil
}

// pace counts statuses too, but holds only new pull requests back: a status that is out of date could let a merge in.
func (t *Transport) pace(request *http.Request, gate connect.Gate) error {
	switch {
	case t.Provider != GitHub || request.Method != http.MethodPost:
		return nil
	case strings.HasSuffix(request.URL.Path, "/pulls"):
		return gate.Create(gitHubQuotas...)
	}
	return gate.Create()
}

func readRefusal(response *http.Response, creds store.Credentials) *StatusError {
	defer func() { _ = response.Body.Close() }()
	var reply struct{ Message, Error, Errors json.RawMessage }
	// A page that is not JSON comes from something in front of the API, and says no more than its code.
	_ = json.NewDecoder(response.Body).Decode(&reply)
	var words []string
	for _, part := range []json.RawMessage{reply.Message, reply.Error, reply.Errors} {
		text := string(part)
		_ = json.Unmarshal(part, &text) // a list or an object stays as it is
		if text != "null" {
			words = append(words, strings.Fields(text)...)
		}
	}
	text := strings.Join(words, " ")
	for _, secret := range []string{creds.BearerToken, creds.Password} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return &StatusError{Code: response.StatusCode, Words: content.Clip(text, maxWordBytes)}
}
