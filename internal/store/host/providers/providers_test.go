// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package providers_test

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
	"github.com/porch-operator/porch/internal/store/host/github"
	"github.com/porch-operator/porch/internal/store/host/providers"
	"github.com/porch-operator/porch/test/harness/hosttest"
)

func TestAnAppsTokenIsKeptAndRenewed(t *testing.T) {
	g, on, pool := NewWithT(t), hosttest.OnGitHub(t), &providers.Pool{}
	address, err := host.Locate(on.URL, on.Provider, "")
	g.Expect(err).NotTo(HaveOccurred())
	app := github.App{ID: hosttest.AppID, Installation: hosttest.InstallationID, PrivateKey: on.InstallApp(time.Hour)}
	token := func(version string) (string, error) {
		creds, err := pool.AppLogin(t.Context(), app, address.API, store.Credentials{Account: "app", Version: version})
		return creds.Password, err
	}
	first, err := token("1")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(hosttest.Connect(t, on.Provider, on.URL, first).Check(t.Context())).To(Succeed())
	g.Expect(token("1")).To(Equal(first))
	g.Expect(on.Calls("access_tokens")).To(HaveLen(1))

	// The Secret changes, and the host fails the renewal.
	app.PrivateKey = on.InstallApp(6 * time.Second)
	second, err := token("2")
	g.Expect(second, err).NotTo(Equal(first))
	on.Intercept(func(http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	})
	g.Eventually(func() []string {
		g.Expect(token("2")).To(Equal(second))
		return on.Calls("access_tokens")
	}, time.Minute).Should(HaveLen(3))
	on.Intercept(nil)
	g.Expect(token("2")).NotTo(Equal(second))
}
