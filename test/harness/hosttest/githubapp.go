// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package hosttest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v93/github"
)

// The numbers of the App that InstallApp installs for Owner, who is a user and no organization.
const (
	AppID          = 12
	InstallationID = 345
)

type app struct {
	key      *rsa.PublicKey
	lifetime time.Duration
}

// InstallApp returns the private key of an App whose tokens last for that long.
func (g *GitHub) InstallApp(lifetime time.Duration) []byte {
	g.t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		g.t.Fatal(err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.app = &app{&key.PublicKey, lifetime}
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
}

func (g *GitHub) addAppRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /api/v3/users/"+Owner+"/installation", g.asApp(func(w http.ResponseWriter) {
		reply(w, http.StatusOK, github.Installation{ID: new(int64(InstallationID))})
	}))
	mux.HandleFunc("POST /api/v3/app/installations/"+strconv.Itoa(InstallationID)+"/access_tokens",
		g.asApp(func(w http.ResponseWriter) {
			token, end := rand.Text(), time.Now().Add(g.app.lifetime)
			g.tokens[token] = end
			reply(w, http.StatusCreated, github.InstallationToken{Token: &token,
				ExpiresAt: &github.Timestamp{Time: end}})
		}))
}

func (g *GitHub) asApp(handle func(http.ResponseWriter)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var claims jwt.RegisteredClaims
		_, err := jwt.ParseWithClaims(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), &claims,
			func(*jwt.Token) (any, error) { return orZero(g.app).key, nil }, jwt.WithValidMethods([]string{"RS256"}))
		if err != nil || claims.Issuer != strconv.Itoa(AppID) || claims.IssuedAt == nil || claims.ExpiresAt == nil ||
			time.Until(claims.ExpiresAt.Time) > 10*time.Minute {
			refuse(w, http.StatusUnauthorized, "A JSON web token could not be decoded")
			return
		}
		handle(w)
	}
}
