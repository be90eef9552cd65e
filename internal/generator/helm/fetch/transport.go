// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"

	"github.com/porch-operator/porch/internal/store"
)

const connectTimeout = 20 * time.Second

// guard is the transport of one pull. It checks each connection when it is dialled, so redirects, token servers and
// DNS answers all count.
type guard struct {
	hosts *Hosts
	// proxy is the author's choice, so it is dialled like any host. The one in the environment is the operator's.
	proxy              *url.URL
	checked, unchecked *http.Transport
}

func newGuard(hosts *Hosts, credentials store.Credentials) (*guard, error) {
	config, err := tlsConfig(credentials)
	if err != nil {
		return nil, err
	}
	g := &guard{hosts: hosts}
	if credentials.Proxy != "" {
		if g.proxy, err = url.Parse(credentials.Proxy); err != nil || g.proxy.Host == "" {
			return nil, faultf(store.ErrAuth, "the Secret's proxy is not a URL")
		}
	}
	g.unchecked = &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, TLSHandshakeTimeout: connectTimeout}
	g.checked = g.unchecked.Clone()
	g.checked.Proxy, g.checked.DialContext = http.ProxyURL(g.proxy), g.dial
	return g, nil
}

func tlsConfig(credentials store.Credentials) (*tls.Config, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if len(credentials.CA) > 0 && !roots.AppendCertsFromPEM(credentials.CA) {
		return nil, faultf(store.ErrAuth, "the Secret's ca.crt holds no PEM certificate")
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots}
	if len(credentials.ClientCert) > 0 {
		config.Certificates = make([]tls.Certificate, 1)
		if config.Certificates[0], err = tls.X509KeyPair(credentials.ClientCert, credentials.ClientKey); err != nil {
			return nil, faultf(store.ErrAuth, "the Secret's tls.crt and tls.key: %v", err)
		}
	}
	return config, nil
}

func (g *guard) RoundTrip(request *http.Request) (*http.Response, error) {
	transport := g.checked
	if proxy, _ := http.ProxyFromEnvironment(request); proxy != nil && g.proxy == nil {
		transport = g.unchecked
	}
	// A proxy resolves the name out of our sight, so the URL is all that there is to check.
	if transport == g.unchecked || g.proxy != nil {
		address, _ := netip.ParseAddr(request.URL.Hostname())
		if err := g.hosts.Check(request.URL.Hostname(), portOf(request.URL), address); err != nil {
			return nil, err
		}
	}
	return transport.RoundTrip(request)
}

func (g *guard) dial(ctx context.Context, network, target string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(target)
	if err != nil {
		return nil, err
	}
	// A name that no answer could make acceptable is not even looked up.
	if !g.hosts.hasNetworks() {
		if err := g.hosts.Check(host, port, netip.Addr{}); err != nil {
			return nil, err
		}
	}
	dialer := net.Dialer{Timeout: connectTimeout, Control: func(_, resolved string, _ syscall.RawConn) error {
		address, err := netip.ParseAddrPort(resolved)
		return cmp.Or(err, g.hosts.Check(host, port, address.Addr()))
	}}
	return dialer.DialContext(ctx, network, target)
}

func (g *guard) close() {
	g.checked.CloseIdleConnections()
	g.unchecked.CloseIdleConnections()
}

func portOf(u *url.URL) string {
	if u.Scheme == "http" {
		return cmp.Or(u.Port(), "80")
	}
	return cmp.Or(u.Port(), "443")
}
