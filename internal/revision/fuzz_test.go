// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/porch-operator/porch/internal/revision"
)

func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"repo.a.ws", "repo.a.b.v1.2.3", "repo.v1.2", "repo.a.v1.v2", "repo..a", "repo.a/b.ws", ".v1", "",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		g := NewWithT(t)
		parsed, err := revision.ParseName(text)
		if err != nil {
			g.Expect(err).To(MatchError(revision.ErrInvalidName))
			return
		}
		g.Expect(parsed.String()).To(Equal(text))
		g.Expect([]string{parsed.Repository, parsed.Package, parsed.Workspace}).NotTo(ContainElement(""))
	})
}

// FuzzNew checks that no two revisions which may be created share an object's name.
func FuzzNew(f *testing.F) {
	f.Add("a/b", "ws")
	f.Add("a.b", "ws")
	f.Add("a/v1", "2")
	f.Add("a//b", "v1.2")
	f.Fuzz(func(t *testing.T, pkg, workspace string) {
		if made := name(pkg, workspace); made.CheckNew() == nil {
			g := NewWithT(t)
			g.Expect(validation.IsDNS1123Subdomain(made.String())).To(BeEmpty())
			g.Expect(revision.ParseName(made.String())).To(Equal(made))
		}
	})
}
