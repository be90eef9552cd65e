// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package egress_test

import (
	"net"
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store/egress"
)

// Check opens no connection, so these addresses are only data.
func TestHostsCheck(t *testing.T) {
	const unlisted, linkLocal = "does not list it", "link-local"
	for name, c := range map[string]struct{ list, target, address, refusal string }{
		"open by default":           {"", "charts.example:443", "192.0.2.1", ""},
		"private by default":        {"", "charts.example:443", "10.0.0.1", ""},
		"link-local":                {"", "charts.example:80", "169.254.1.1", linkLocal},
		"link-local, IPv6":          {"", "charts.example:80", "fe80::1%eth0", linkLocal},
		"link-local, mapped":        {"", "charts.example:80", "::ffff:169.254.1.1", linkLocal},
		"link-local, listed name":   {"charts.example,*", "charts.example:80", "169.254.1.1", linkLocal},
		"link-local, wide network":  {"0.0.0.0/0", "charts.example:80", "169.254.1.1", linkLocal},
		"link-local, listed itself": {"169.254.1.1", "charts.example:80", "169.254.1.1", ""},
		"a name":                    {"other.example, Charts.example", "CHARTS.example.:443", "192.0.2.1", ""},
		"another name":              {"charts.example", "mycharts.example:443", "192.0.2.1", unlisted},
		"a domain":                  {"*.corp.example", "a.b.corp.example:443", "192.0.2.1", ""},
		"a lookalike domain":        {"*.corp.example", "notcorp.example:443", "192.0.2.1", unlisted},
		"a port":                    {"charts.example:8443", "charts.example:8443", "192.0.2.1", ""},
		"another port":              {"charts.example:8443", "charts.example:443", "192.0.2.1", unlisted},
		"a network":                 {"192.0.2.0/24", "charts.example:443", "192.0.2.1", ""},
		"another network":           {"192.0.2.0/24", "charts.example:443", "198.51.100.1", unlisted},
		"an IPv6 address":           {"[2001:db8::1]:443", "charts.example:443", "2001:db8::1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			host, port, err := net.SplitHostPort(c.target)
			g.Expect(err).NotTo(HaveOccurred())
			guard := egress.Guard{Flag: egress.HelmFlag}
			g.Expect(guard.Hosts.Set(c.list)).To(Succeed())
			if err := guard.Check(host, port, netip.MustParseAddr(c.address)); c.refusal == "" {
				g.Expect(err).NotTo(HaveOccurred())
			} else {
				g.Expect(err).To(MatchError(And(ContainSubstring(c.refusal), ContainSubstring("--helm-allowed-hosts"))))
			}
		})
	}
}

func TestHostsRefuseWhatIsNoHost(t *testing.T) {
	for _, entry := range []string{
		"https://charts.example", "charts.example/stable", "charts.example:https", "a.*.example", "10.0.0.0/33",
	} {
		NewWithT(t).Expect(new(egress.Hosts).Set(entry)).To(MatchError(ContainSubstring("is not a host")), entry)
	}
}
