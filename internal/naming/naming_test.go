// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package naming_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/naming"
	"github.com/porch-operator/porch/internal/store"
)

func name(pkg, workspace string) naming.Name {
	return naming.Name{Repository: "repo", Key: store.Key{Package: pkg, Workspace: workspace}}
}

func TestParse(t *testing.T) {
	g := NewWithT(t)
	for text, want := range map[string]naming.Name{
		"repo.app.main":        name("app", "main"),
		"repo.net.dns.v1":      name("net/dns", "v1"),
		"repo.app.v1.2.3":      name("app", "v1.2.3"),
		"repo.api.v1.app.next": name("api/v1/app", "next"),
	} {
		g.Expect(naming.Parse(text)).To(Equal(want))
		g.Expect(want.String()).To(Equal(text))
	}
	for _, text := range []string{"", "repo", "repo.v1", "repo..v1", "repo.App.v1", "repo.app."} {
		g.Expect(naming.Parse(text)).Error().To(MatchError(naming.ErrInvalid), text)
	}
}

func TestCheck(t *testing.T) {
	g := NewWithT(t)
	for _, unusable := range []naming.Name{name("a.b", "v1"), name("app", "my_work"), name("app", "1.0"), name("a//b", "v1"), name("app", strings.Repeat("w", 64))} {
		g.Expect(unusable.Check()).NotTo(Succeed(), "%v", unusable)
	}
	for _, onlyFound := range []naming.Name{name("app", "v1.2.3"), name(strings.Repeat("directory/", 8)+"app", "v1")} {
		g.Expect(onlyFound.Check()).To(Succeed())
		g.Expect(onlyFound.CheckNew()).To(MatchError(ContainSubstring("must be a DNS label")))
	}
	g.Expect(name("net/dns", "tune-ttl").CheckNew()).To(Succeed())
}
