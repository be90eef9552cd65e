// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package wire

import (
	"encoding/base64"
	"net/url"
	"strings"
	"sync"
	"unicode"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/connect"
)

const (
	maxHeardBytes  = 16 << 10
	maxQuotedBytes = 1000
)

// secrets are the strings that no error may hold.
type secrets []string

func secretsOf(endpoint *url.URL, creds store.Credentials) secrets {
	username, password := basicAuth(endpoint, creds)
	typed, _ := endpoint.User.Password()
	all := secrets{creds.BearerToken, password, typed}
	if endpoint.Scheme != store.SchemeSSH && username+password != "" {
		all = append(secrets{base64.StdEncoding.EncodeToString([]byte(username + ":" + password))}, all...)
		all = append(all, endpoint.User.Username())
		if password == "" {
			// Some hosts take a token as the user.
			all = append(all, username)
		}
	}
	if proxy, err := connect.ParseProxy(creds.Proxy); err == nil {
		proxyPassword, _ := proxy.User.Password()
		all = append(all, proxyPassword)
	}
	return all
}

// quote makes a server's text fit for an error: one short line, without the credentials that it may echo.
func (s secrets) quote(text string) string {
	for _, secret := range s {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	text = strings.Join(words, " ")
	if len(text) > maxQuotedBytes {
		text = text[:maxQuotedBytes] + "..."
	}
	return strings.ToValidUTF8(text, "")
}

// heard keeps the start of what a server says beside the protocol.
type heard struct {
	mu   sync.Mutex
	text []byte
}

func (h *heard) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.text = append(h.text, p[:min(len(p), maxHeardBytes-len(h.text))]...)
	return len(p), nil
}

func (h *heard) String() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return string(h.text)
}
