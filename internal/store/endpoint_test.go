// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package store_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
)

func TestPlaces(t *testing.T) {
	place := store.PlaceOf("https://git.example/team/app")
	for url, want := range map[string]struct{ samePlace, sameRepository bool }{
		"https://git.example/team/app.git/":            {true, true},
		"HTTPS://ann:x@GIT.example.:443//team/./%61pp": {true, true},
		"https://git.example/team/app/.git":            {true, true},
		"http://git.example/team/app":                  {false, true},
		"git@git.example:team/app.git":                 {false, true},
		"ssh://git@git.example/team/app":               {false, true},
		"https://git.example:8443/team/app":            {},
		"https://git.example/team/app2":                {},
		"https://other.example/@git.example/team/app":  {},
		"https://git.example@other.example/team/app":   {},
		"team/app": {},
	} {
		g, other := NewWithT(t), store.PlaceOf(url)
		samePlace := other == place
		g.Expect(samePlace).To(Equal(want.samePlace), url)
		g.Expect(other.SameRepository(place)).To(Equal(want.sameRepository), url)
	}
}

func TestHoldsPassword(t *testing.T) {
	for url, want := range map[string]struct{ alone, withSecret bool }{
		"https://ann:pw@git.example/app":                                               {true, true},
		"https://token:@git.example/app":                                               {true, true},
		"https://ann:p/w@git.example/app":                                              {true, true},
		"https://ann:p#w@git.example/app":                                              {true, true},
		" https://ann:pw@git.example/app":                                              {true, true},
		"ssh://ann:pw@git.example/app":                                                 {true, true},
		"ann:pw@git.example:app":                                                       {true, true},
		"oci://ann:pw@registry.example/a":                                              {true, true},
		"https://0123456789abcdef0123@git.example/app":                                 {true, false},
		"https://ann@git.example/team/app":                                             {},
		"https://an-organisation-of-ours@git.example/an-organisation-of-ours/_git/app": {},
		"ssh://git@git.example:22/app":                                                 {},
		"git@git.example:app":                                                          {},
		"https://blog.example:8443/@ann":                                               {},
		"https://charts.example/?channel=":                                             {},
		"":                                                                             {},
	} {
		g := NewWithT(t)
		g.Expect(store.HoldsPassword(url, false)).To(Equal(want.alone), url)
		g.Expect(store.HoldsPassword(url, true)).To(Equal(want.withSecret), url)
	}
}
