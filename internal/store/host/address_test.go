// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package host_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
)

func TestLocate(t *testing.T) {
	for _, c := range []struct{ url, provider, api, want string }{
		{"https://GitHub.com/o/r.git/", "", "", "github https://api.github.com o/r"},
		{"git@github.com:o/r.git", "", "", "github https://api.github.com o/r"},
		{"ssh://git@ssh.github.com:443/o/r", "", "", "github https://api.github.com o/r"},
		{"https://corp.ghe.com/o/r", "", "", "github https://api.corp.ghe.com o/r"},
		{"https://git.example:8443/o/r", "github", "", "github https://git.example:8443/api/v3 o/r"},
		{"https://git.example/o/r", "github", "https://api.example/", "github https://api.example o/r"},
		{"https://gitlab.com/g/sub/r.git", "", "", "gitlab https://gitlab.com/api/v4 g/sub/r"},
		{"ssh://git@git.example:2222/g/sub/r.git", "gitlab", "", "gitlab https://git.example/api/v4 g/sub/r"},
		{"https://x.example/lab/g/r", "gitlab", "https://x.example/lab", "gitlab https://x.example/lab/api/v4 g/r"},
		{"git@x.example:g/r", "gitlab", "https://x.example/lab/api/v4", "gitlab https://x.example/lab/api/v4 g/r"},
		// SSH does not pass through the folder, so this is a group of the same name.
		{"git@x.example:lab/g/r", "gitlab", "https://x.example/lab", "gitlab https://x.example/lab/api/v4 lab/g/r"},
		{"https://ann@codeberg.org/o/r", "", "", "gitea https://codeberg.org/api/v1 o/r"},
		{"http://x.example:3000/tea/o/r.git", "gitea", "", "gitea http://x.example:3000/tea/api/v1 o/r"},
		{"ssh://git@[fd00::1]:22/o/r", "gitea", "", "gitea https://[fd00::1]/api/v1 o/r"},
		{"https://github.com.example/o/r", "", "", "  "},
	} {
		address, err := host.Locate(c.url, c.provider, c.api)
		g := NewWithT(t)
		g.Expect(err).NotTo(HaveOccurred(), c.url)
		g.Expect(address.Provider+" "+address.API+" "+address.Path).To(Equal(c.want), c.url)
	}
}

func TestLocateRefuses(t *testing.T) {
	for _, c := range []struct{ provider, api, why string }{
		{"GitHub", "", "must be github, gitlab or gitea"},
		{"gitea", "git.example/api/v1", "apiURL"},
		{"gitea", "ftp://git.example", "apiURL"},
		{"gitlab", "https://git.example/?private_token=secret", "apiURL"},
		{"", "https://git.example/api/v1", "needs spec.git.provider"},
	} {
		_, err := host.Locate("https://git.example/o/r", c.provider, c.api)
		NewWithT(t).Expect(err).To(And(MatchError(store.ErrInvalid), MatchError(ContainSubstring(c.why)),
			Not(MatchError(ContainSubstring("secret")))))
	}
}
