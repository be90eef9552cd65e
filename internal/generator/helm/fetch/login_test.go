// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fetch

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
)

// plainServer answers in memory, for any host: it has no TLS, and asks for a login.
type plainServer struct {
	challenge string
	gotLogin  bool
}

func (s *plainServer) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "http" {
		return nil, errors.New("no TLS here")
	}
	s.gotLogin = s.gotLogin || request.Header.Get("Authorization") != ""
	recorder := httptest.NewRecorder()
	recorder.Header().Set("WWW-Authenticate", s.challenge)
	recorder.WriteHeader(http.StatusUnauthorized)
	response := recorder.Result()
	response.Request = request
	return response, nil
}

func TestALoginNeedsTLSExceptOnLoopback(t *testing.T) {
	for repo, sent := range map[string]bool{
		"oci://10.0.0.1/charts": false, "oci://192.168.1.1:5000/charts": false, "http://charts.example": false,
		"oci://127.0.0.1:5000/charts": true, "oci://localhost:5000/charts": true, "http://[::1]:8080": true,
	} {
		location, _ := url.Parse(repo)
		for _, credentials := range []store.Credentials{{Username: "u", Password: "p"}, {BearerToken: "t"}} {
			for _, challenge := range []string{`Basic realm="x"`, `Bearer realm="http://` + location.Host + `/token"`} {
				g, server := NewWithT(t), &plainServer{challenge: challenge}
				s := session{Client: &Client{}, transport: server, repo: location, credentials: credentials}
				var err error
				if location.Scheme == ociScheme {
					_, err = s.fromRegistry(t.Context(), location.JoinPath("app"), "1.0.0")
				} else {
					_, err = s.fromRepository(t.Context(), "app", "1.0.0")
				}
				g.Expect(server.gotLogin).To(Equal(sent), "%s, %s: %v", repo, challenge, err)
				if !sent {
					g.Expect(err).To(MatchError(ContainSubstring("needs TLS")), "%s, %s", repo, challenge)
				}
			}
		}
	}
}
