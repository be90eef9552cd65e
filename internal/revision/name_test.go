// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

func name(pkg, workspace string) revision.Name {
	return revision.Name{Repository: "repo", Key: store.Key{Package: pkg, Workspace: workspace}}
}

func TestParse(t *testing.T) {
	g := NewWithT(t)
	for text, want := range map[string]revision.Name{
		"repo.app.main":        name("app", "main"),
		"repo.net.dns.v1":      name("net/dns", "v1"),
		"repo.app.v1.2.3":      name("app", "v1.2.3"),
		"repo.api.v1.app.next": name("api/v1/app", "next"),
	} {
		g.Expect(revision.ParseName(text)).To(Equal(want))
		g.Expect(want.String()).To(Equal(text))
	}
	for _, text := range []string{"", "repo", "repo.v1", "repo..v1", "repo.App.v1", "repo.app."} {
		g.Expect(revision.ParseName(text)).Error().To(MatchError(revision.ErrInvalidName), text)
	}
}

func TestCheck(t *testing.T) {
	g := NewWithT(t)
	for _, unusable := range []revision.Name{name("a.b", "v1"), name("app", "my_work"), name("app", "1.0"), name("a//b",
		"v1"), name("app", strings.Repeat("w", 64))} {
		g.Expect(unusable.Check()).NotTo(Succeed(), "%v", unusable)
	}
	for _, onlyFound := range []revision.Name{
		name("app", "v1.2.3"), name(strings.Repeat("directory/", 8)+"app", "v1"),
	} {
		g.Expect(onlyFound.Check()).To(Succeed())
		g.Expect(onlyFound.CheckNew()).To(MatchError(ContainSubstring("must be a DNS label")))
	}
	g.Expect(name("net/dns", "tune-ttl").CheckNew()).To(Succeed())
}
