// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package connect is what Git and the hosts' APIs share in reaching a server: connections, and when not to try.
package connect

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/egress"
)

// Pool keeps connections for as long as the settings that made them stay the same.
type Pool struct {
	mu        sync.Mutex
	settings  httpSettings
	transport Transport
}

// Transport is one that a Pool keeps.
type Transport interface {
	http.RoundTripper
	CloseIdleConnections()
}

type httpSettings struct {
	ca, cert, key, proxy string
}

// Get returns the transport for a credential's CA, client certificate and proxy. The guard may be nil.
func (p *Pool) Get(creds store.Credentials, guard *egress.Guard) (Transport, error) {
	settings := httpSettings{string(creds.CA), string(creds.ClientCert), string(creds.ClientKey), creds.Proxy}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.transport != nil && p.settings == settings {
		return p.transport, nil
	}
	transport, err := newTransport(creds, guard)
	if err != nil {
		return nil, err
	}
	if p.transport != nil {
		p.transport.CloseIdleConnections()
	}
	p.settings, p.transport = settings, transport
	return transport, nil
}

// Close drops the idle connections.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.transport != nil {
		p.transport.CloseIdleConnections()
	}
}

func newTransport(creds store.Credentials, guard *egress.Guard) (Transport, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: 30 * time.Second,
		IdleConnTimeout:     time.Minute,
	}
	if len(creds.CA) > 0 {
		var err error
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			return nil, fmt.Errorf("read the system's certificates: %w", err)
		}
		if !config.RootCAs.AppendCertsFromPEM(creds.CA) {
			return nil, fmt.Errorf("%w: the CA bundle holds no PEM certificate", store.ErrInvalid)
		}
	}
	if len(creds.ClientCert)+len(creds.ClientKey) > 0 {
		pair, err := tls.X509KeyPair(creds.ClientCert, creds.ClientKey)
		if err != nil {
			return nil, fmt.Errorf("%w: the client certificate: %w", store.ErrInvalid, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	var proxy *url.URL
	if creds.Proxy != "" {
		var err error
		if proxy, err = ParseProxy(creds.Proxy); err != nil {
			return nil, err
		}
		transport.Proxy = http.ProxyURL(proxy)
	}
	if guard != nil {
		return guard.Transport(transport, proxy), nil
	}
	return transport, nil
}

// ParseProxy reads Credentials.Proxy.
func ParseProxy(raw string) (*url.URL, error) {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" {
		return nil, fmt.Errorf("%w: the proxy is not a URL such as http://host:port", store.ErrInvalid)
	}
	return u, nil
}
