// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/test/harness/gittest"
)

// answering gives a status in place of the requests that match.
func answering(status int, match func(*http.Request) bool) gittest.Wrapper {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if match(r) {
				http.Error(w, "not now", status)
			} else {
				next.ServeHTTP(w, r)
			}
		})
	}
}

var _ = Describe("An outage", func() {
	Describe("of writing", onBothAPIs(func(a api) {
		It("shows on the Repository until it is over", func() {
			// One host asks for the login at the listing, and another only at the push itself.
			refused := map[api]func(*http.Request) bool{
				v1alpha1: gitserver.IsPush,
				v1alpha2: func(r *http.Request) bool { return strings.Contains(r.URL.String(), "git-receive-pack") },
			}[a]
			remote := a.register("blueprints")
			release(app, settings("a"))
			remote.Intercept(answering(http.StatusUnauthorized, refused))
			Expect(porchctl("rpkg copy --workspace v2", app)).To(failsSaying("401"))
			Expect(t.AwaitRepository("blueprints", "NotWritable").Status.Conditions).To(ContainElement(And(
				HaveField("Status", BeEquivalentTo("False")), HaveField("Message", containAll("written", "401")))))
			Expect(porchctl("repo sync blueprints --now")).To(ends(1, "", ContainSubstring("401")))
			Expect(valueIn(app)).To(Equal("a"))

			remote.Intercept(nil)
			t.AwaitRepository("blueprints", "Ready")
			must("rpkg copy --workspace v2", app)
		})
	}))

	It("of Git across a restart fails a pull with its cause, before any timeout", Serial, func() {
		failing := answering(http.StatusBadGateway, func(*http.Request) bool { return true })
		causes := map[string]string{}
		for _, a := range []api{v1alpha1, v1alpha2} {
			for cause, outage := range map[string]gittest.Wrapper{"502": failing, "answered": gittest.Hang} {
				repository := string(a) + "-" + cause
				remote := a.register(repository)
				start(repository + ".app.v1")
				remote.Intercept(outage)
				causes[repository+".app.v1"] = cause
			}
		}
		restart()
		t.NotReady("v1alpha2-502.app.v1", "TransientRetry")
		for name, cause := range causes {
			Expect(porchctl("rpkg pull --timeout 20s", name)).To(And(failsSaying("fetch http", cause),
				Not(failsSaying("timed out"))))
		}
	})
})
