// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package egress limits the connections that an author can make the manager open.
package egress

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

var hostPattern = regexp.MustCompile(`^(\*|(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*)$`)

// Hosts is a list of places in the network. It is a flag.Value.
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
	validHost := rule.network.IsValid() || hostPattern.MatchString(rule.name)
	return rule, validHost && strings.Trim(rule.port, "0123456789") == ""
}

// Lists reports whether the list has a host as a URL gives it. No name is looked up.
func (h *Hosts) Lists(host, port string) bool {
	address, _ := netip.ParseAddr(host)
	return h.lists(host, port, address)
}

func (h *Hosts) lists(host, port string, address netip.Addr) bool {
	host, address = strings.TrimSuffix(strings.ToLower(host), "."), address.WithZone("").Unmap()
	return slices.ContainsFunc(h.rules, func(rule hostRule) bool {
		if rule.port != "" && rule.port != port {
			return false
		}
		if isLinkLocal(address) {
			// Neither a name nor a wide network is enough: the cloud's metadata service lives here.
			return rule.network.Contains(address) && rule.network.Addr().IsLinkLocalUnicast()
		}
		if rule.network.IsValid() {
			return rule.network.Contains(address)
		}
		domain, wild := strings.CutPrefix(rule.name, "*")
		return rule.name == host || wild && strings.HasSuffix(host, domain)
	})
}

func (h *Hosts) hasNetworks() bool {
	return slices.ContainsFunc(h.rules, func(rule hostRule) bool { return rule.network.IsValid() })
}

func isLinkLocal(address netip.Addr) bool {
	return address.IsLinkLocalUnicast() || address.IsLinkLocalMulticast()
}
