// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/egress"
)

const handshakeTimeout = 20 * time.Second

// newTransport returns the transport of one pull.
func newTransport(hosts egress.Hosts, credentials store.Credentials) (*egress.Transport, error) {
	config, err := tlsConfig(credentials)
	if err != nil {
		return nil, err
	}
	var proxy *url.URL
	if credentials.Proxy != "" {
		if proxy, err = url.Parse(credentials.Proxy); err != nil || proxy.Host == "" {
			return nil, faultf(store.ErrAuth, "the Secret's proxy is not a URL")
		}
	}
	guard := &egress.Guard{Hosts: hosts, Flag: egress.HelmFlag}
	return guard.Transport(&http.Transport{TLSClientConfig: config, TLSHandshakeTimeout: handshakeTimeout}, proxy), nil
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

// loginGuard refuses a request that would show a login to the network.
type loginGuard struct{ next http.RoundTripper }

func (g loginGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	host := request.URL.Hostname()
	address, _ := netip.ParseAddr(host)
	private := request.URL.Scheme == "https" || strings.EqualFold(host, "localhost") || address.IsLoopback()
	// A token server gets the login in the body of a POST.
	if !private && (request.Header.Get("Authorization") != "" || request.Method == http.MethodPost) {
		return nil, faultf(store.ErrInvalid, "a login needs TLS, except on loopback, and %s was reached without it; "+
			"serve it with TLS, or use no credentials", request.URL.Host)
	}
	return g.next.RoundTrip(request)
}
