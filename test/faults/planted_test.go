// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
)

// forcing plants a bug between the managers and the server. To force a push is to name the
// ref's present commit as the expected one, so the server cannot tell this from a manager that forces.
func (r *repository) forcing(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if gitserver.IsPush(request) && request.UserAgent() != outsider {
			body, updates := readPush(request)
			refs := r.git.Refs()
			for _, u := range updates {
				if present := refs[u.ref]; u.moves() && present != "" {
					body = bytes.Replace(body, []byte(u.from+" "+u.to), []byte(present+" "+u.to), 1)
				}
			}
			request.Body = io.NopCloser(bytes.NewReader(body))
		}
		next.ServeHTTP(w, request)
	})
}

var _ = Describe("With a planted bug", func() {
	It("a forced push is caught, and so is the write that it loses", func() {
		w := newWorld(setting{}, rand.New(rand.NewPCG(*seed, 0)))
		for _, r := range w.repositories {
			r.git.Intercept(func(next http.Handler) http.Handler { return w.traps.wrap(r.forcing(next)) })
		}
		Eventually(func() (found []violation) {
			w.run(slices.Repeat([]fault{overtaking}, 3))
			for _, r := range w.repositories {
				found = append(found, r.checkHistory()...)
			}
			return found
		}, recovery).Should(ContainElements(
			Satisfy(func(v violation) bool { return v.invariant == neverForced }),
			Satisfy(func(v violation) bool {
				return v.invariant == nothingLost && strings.Contains(v.detail, "lacks "+writtenPrefix+outsider)
			}),
		))
	})
})
