// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fetch

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/store"
)

// HostsFlag is the manager's flag that sets Hosts.
const HostsFlag = "helm-allowed-hosts"

var hostPattern = regexp.MustCompile(`^(\*|(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*)$`)

// Hosts are the places that charts may come from. The zero value allows all but link-local addresses.
type Hosts struct {
	rules []hostRule
	text  []string
}

// hostRule has a name or else a network. An empty port is any.
type hostRule struct {
	name    string
	network netip.Prefix
	port    string
}

func (h *Hosts) String() string { return strings.Join(h.text, ",") }

// Set adds a comma-separated list of names, *.domains, addresses and networks. All but a network may have a port.
func (h *Hosts) Set(list string) error {
	for entry := range strings.SplitSeq(strings.ToLower(list), ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		rule, ok := parseRule(entry)
		if !ok {
			return fmt.Errorf("%q is not a host, a host:port, a *.domain or a network such as 10.0.0.0/8", entry)
		}
		h.rules, h.text = append(h.rules, rule), append(h.text, entry)
	}
	return nil
}

func parseRule(entry string) (rule hostRule, ok bool) {
	if network, err := netip.ParsePrefix(entry); err == nil {
		return hostRule{network: network}, true
	}
	if host, port, err := net.SplitHostPort(entry); err == nil {
		entry, rule.port = host, port
	}
	if address, err := netip.ParseAddr(strings.Trim(entry, "[]")); err == nil {
		rule.network = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
	} else {
		rule.name = strings.TrimSuffix(entry, ".")
	}
	return rule, strings.Trim(rule.port, "0123456789") == "" && (rule.network.IsValid() || hostPattern.MatchString(rule.name))
}

// Check refuses a connection to a host. The address is the one that the host resolved to, or the zero Addr if none is known.
func (h *Hosts) Check(host, port string, address netip.Addr) error {
	host, address = strings.TrimSuffix(strings.ToLower(host), "."), address.WithZone("").Unmap()
	linkLocal := address.IsLinkLocalUnicast() || address.IsLinkLocalMulticast()
	allowed := slices.ContainsFunc(h.rules, func(rule hostRule) bool {
		if rule.port != "" && rule.port != port {
			return false
		}
		if linkLocal {
			// Neither a name nor a wide network is enough: the cloud's metadata service lives here.
			return rule.network.Contains(address) && rule.network.Addr().IsLinkLocalUnicast()
		}
		domain, wild := strings.CutPrefix(rule.name, "*")
		return rule.network.Contains(address) || rule.name == host || wild && strings.HasSuffix(host, domain)
	})
	switch {
	case allowed:
		return nil
	case linkLocal:
		return faultf(store.ErrInvalid, "host %s has the link-local address %s, which is refused unless --%s lists that address", host, address, HostsFlag)
	case len(h.rules) > 0:
		return faultf(store.ErrInvalid, "host %s is not allowed: the operator's --%s does not list it", net.JoinHostPort(host, port), HostsFlag)
	}
	return nil
}

func (h *Hosts) hasNetworks() bool {
	return slices.ContainsFunc(h.rules, func(rule hostRule) bool { return rule.network.IsValid() })
}
