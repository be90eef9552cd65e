// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
)

const ownOrigin = "http://127.0.0.1:7460"

func askGuard(g *guard, method, address string, headers ...string) *http.Response {
	request, answer := httptest.NewRequest(method, address, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	g.ServeHTTP(answer, request)
	return answer.Result()
}

func newTestGuard() *guard {
	return newGuard(7460, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusOK)
	}))
}

func TestGuardLetsInOnlyItsOwnPages(t *testing.T) {
	door := newTestGuard()
	cookie := door.cookieName() + "=" + door.token
	for name, c := range map[string]struct {
		method, address, cookie, origin string
		want                            int
	}{
		"a page":                     {"GET", ownOrigin + "/inbox", cookie, "", 200},
		"a page on localhost":        {"GET", "http://localhost:7460/inbox", cookie, "", 200},
		"a form":                     {"POST", ownOrigin + "/decide", cookie, ownOrigin, 200},
		"no token":                   {"GET", ownOrigin + "/inbox", "", "", 401},
		"an earlier run's cookie":    {"GET", ownOrigin + "/inbox", door.cookieName() + "=OLD", "", 401},
		"a wrong token":              {"GET", ownOrigin + "/?token=OLD", "", "", 401},
		"an empty token":             {"GET", ownOrigin + "/?token=", door.cookieName() + "=", "", 401},
		"a form with no token":       {"POST", ownOrigin + "/decide", "", ownOrigin, 401},
		"another host's name":        {"GET", "http://console.test:7460/inbox", cookie, "", 403},
		"a form of another port":     {"POST", ownOrigin + "/decide", cookie, "http://127.0.0.1:7461", 403},
		"a form with no origin":      {"POST", ownOrigin + "/decide", cookie, "", 403},
		"a form of a sandboxed page": {"POST", ownOrigin + "/decide", cookie, "null", 403},
		"a read by another site":     {"GET", ownOrigin + "/inbox", cookie, "http://console.test", 403},
	} {
		t.Run(name, func(t *testing.T) {
			answer := askGuard(door, c.method, c.address, "Cookie", c.cookie, "Origin", c.origin)
			NewWithT(t).Expect(answer).To(And(HaveHTTPStatus(c.want),
				HaveHTTPHeaderWithValue("Content-Security-Policy", HavePrefix("default-src 'none';"))))
		})
	}
}

func TestSigningInTakesTheTokenOutOfTheAddress(t *testing.T) {
	g, door := NewWithT(t), newTestGuard()
	answer := askGuard(door, "GET", ownOrigin+"//console.test/?ns=a&token="+door.token)
	g.Expect(answer).To(HaveHTTPHeaderWithValue("Location", ownOrigin+"//console.test/?ns=a"))
	g.Expect(answer.Cookies()).To(ConsistOf(And(HaveField("Value", door.token), HaveField("HttpOnly", true))))

	g.Expect(askGuard(door, "GET", door.address(door.ticket))).To(HaveHTTPStatus(http.StatusSeeOther))
	g.Expect(askGuard(door, "GET", door.address(door.ticket))).To(HaveHTTPStatus(http.StatusUnauthorized))
}
