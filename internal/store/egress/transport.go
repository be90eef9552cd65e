// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package egress

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"

	"github.com/porch-operator/porch/internal/store"
)

var errNoHTTP = errors.New("the server, or the proxy before it, gave no valid HTTP reply")

// Transport is HTTP behind a Guard.
type Transport struct {
	guard *Guard
	// proxy is the author's choice, so it is dialled like any host. The one in the environment is the operator's.
	proxy              *url.URL
	checked, unchecked *http.Transport
}

// Transport takes its settings from base, but for the proxy, which is nil if the Secret has none.
func (g *Guard) Transport(base *http.Transport, proxy *url.URL) *Transport {
	t := &Transport{guard: g, proxy: proxy, checked: base.Clone(), unchecked: base.Clone()}
	t.checked.Proxy, t.checked.DialContext = http.ProxyURL(proxy), g.DialContext
	t.unchecked.Proxy = http.ProxyFromEnvironment
	return t
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	transport := t.checked
	if proxy, _ := http.ProxyFromEnvironment(request); proxy != nil && t.proxy == nil {
		transport = t.unchecked
	}
	if transport == t.unchecked || t.proxy != nil {
		if err := t.guard.CheckProxied(request.URL.Hostname(), store.PortOf(request.URL)); err != nil {
			return nil, err
		}
	}
	response, err := transport.RoundTrip(request)
	if err != nil && request.Context().Err() == nil && !quotesNothing(err) {
		return nil, errNoHTTP
	}
	return response, err
}

// CloseIdleConnections is as for an http.Transport.
func (t *Transport) CloseIdleConnections() {
	t.checked.CloseIdleConnections()
	t.unchecked.CloseIdleConnections()
}

// quotesNothing leaves out net/http's errors for a bad reply, which have no type and show the author what a service
// in the manager's network said.
func quotesNothing(err error) bool {
	_, network := errors.AsType[net.Error](err)
	_, refusal := errors.AsType[Refusal](err)
	_, certificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, plainText := errors.AsType[tls.RecordHeaderError](err)
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	return network || refusal || certificate || plainText || hungUp
}
