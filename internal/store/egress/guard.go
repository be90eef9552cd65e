// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package egress

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"syscall"
	"time"

	"github.com/porch-operator/porch/internal/store"
)

// The manager's flags that give a Guard its Hosts.
const (
	GitFlag  = "git-allowed-hosts"
	HelmFlag = "helm-allowed-hosts"
)

const connectTimeout = 20 * time.Second

// Guard checks each connection when it is dialled, so redirects, token servers and DNS answers all count.
type Guard struct {
	// Hosts are the only ones allowed. An empty list allows all but link-local addresses.
	Hosts Hosts
	// Flag is what a refusal tells the user to have changed.
	Flag string
}

// Refusal is a connection that a Guard did not open. It is a store.ErrInvalid.
type Refusal string

func (r Refusal) Error() string { return string(r) }
func (Refusal) Unwrap() error   { return store.ErrInvalid }

// Check decides on a connection. The address is the one that the host resolved to, or the zero Addr if none is known.
func (g *Guard) Check(host, port string, address netip.Addr) error {
	switch {
	case g.Hosts.lists(host, port, address):
		return nil
	case isLinkLocal(address):
		return Refusal(fmt.Sprintf("host %s has the link-local address %s, which is refused unless --%s lists "+
			"that address", host, address, g.Flag))
	case len(g.Hosts.rules) > 0:
		return Refusal(fmt.Sprintf("host %s is not allowed: the operator's --%s does not list it",
			net.JoinHostPort(host, port), g.Flag))
	}
	return nil
}

// CheckProxied decides on a host that a proxy resolves out of our sight, so that the URL is all there is to go by.
func (g *Guard) CheckProxied(host, port string) error {
	address, _ := netip.ParseAddr(host)
	return g.Check(host, port, address)
}

// DialContext opens a connection that Check allows.
func (g *Guard) DialContext(ctx context.Context, network, target string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(target)
	if err != nil {
		return nil, err
	}
	// A name that no answer could make acceptable is not even looked up.
	if !g.Hosts.hasNetworks() {
		if err := g.Check(host, port, netip.Addr{}); err != nil {
			return nil, err
		}
	}
	dialer := net.Dialer{Timeout: connectTimeout, Control: func(_, resolved string, _ syscall.RawConn) error {
		address, err := netip.ParseAddrPort(resolved)
		return cmp.Or(err, g.Check(host, port, address.Addr()))
	}}
	return dialer.DialContext(ctx, network, target)
}

// Dial lets a SOCKS client reach its proxy through the guard.
func (g *Guard) Dial(network, target string) (net.Conn, error) {
	return g.DialContext(context.Background(), network, target)
}
