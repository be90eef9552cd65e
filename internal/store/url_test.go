// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package store_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
)

func TestRedactURL(t *testing.T) {
	for name, c := range map[string]struct{ url, want string }{
		"no credentials":         {"HTTPS://Example.com:8443/a b.git/", "HTTPS://Example.com:8443/a b.git/"},
		"user and password":      {"https://ann:secret@example.com/a.git", "https://example.com/a.git"},
		"token as the user":      {"http://token@example.com:80/a.git", "http://example.com:80/a.git"},
		"at sign in a password":  {"https://ann:se@cret@example.com/a.git", "https://example.com/a.git"},
		"slash in a password":    {"https://ann:se/cret@example.com/a.git", "https://example.com/a.git"},
		"digits before a slash":  {"https://ann:12/34@example.com/a.git", "https://example.com/a.git"},
		"hash in a password":     {"https://ann:se#cret@example.com/a.git", "https://***"},
		"token in a query":       {"https://example.com/a.git?token=secret", "https://example.com/a.git"},
		"at sign in a query":     {"https://example.com/a.git?user=a@b&token=secret", "https://***"},
		"no scheme":              {"ann:secret@example.com/a.git", "example.com/a.git"},
		"mistyped scheme":        {"https:/token@example.com/a.git", "example.com/a.git"},
		"at sign in an SSH path": {"ssh://[::1]/a@b.git", "ssh://[::1]/a@b.git"},
		"SSH user":               {"ssh://git@example.com:22/a.git", "ssh://git@example.com:22/a.git"},
		"SSH password":           {"ssh://git:secret@example.com/a.git", "ssh://git@example.com/a.git"},
		"scp form":               {"git@example.com:a.git", "git@example.com:a.git"},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(store.RedactURL(c.url)).To(Equal(c.want))
		})
	}
}
