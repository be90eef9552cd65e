// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// testUninstall leaves the sandbox without Porch.
func testUninstall(t *testing.T, s *Sandbox) {
	g := NewWithT(t)
	g.Expect(shell(s, `kubectl -n porch-system create service clusterip database --tcp=5432
		kubectl -n porch-system create secret generic porch-serving-cert
		kubectl patch repository blueprints --type=merge -p '{"spec":{"approval":{"requirePermission":true}}}'`)).
		Error().NotTo(HaveOccurred())
	g.Expect(s.Managers[0].Stop(t.Context())).To(Succeed())

	g.Expect(shell(s, "sh ../../hack/uninstall.sh")).
		To(And(ContainSubstring("porch-system stays"), ContainSubstring("service/database")))
	g.Expect(shell(s, "kubectl -n porch-system get -o name services,secrets,serviceaccounts,roles,rolebindings,pdb")).
		To(WithTransform(strings.Fields, ConsistOf("service/database")))
	g.Expect(shell(s, "kubectl get -o name crds,namespaces")).
		NotTo(Or(ContainSubstring("kpt.dev"), ContainSubstring("porch-fn-system")))
}

// testStoreInUse is a rolling update that changes --cache-type. It leaves the first replica stopped.
func testStoreInUse(t *testing.T, s *Sandbox) {
	g := NewWithT(t)
	standIn := httptest.NewServer(http.NotFoundHandler())
	defer standIn.Close()
	database := url.URL{Host: standIn.Listener.Addr().String()}
	for name, value := range map[string]string{
		"DB_HOST": database.Hostname(), "DB_PORT": database.Port(), "DB_NAME": "porch", "DB_USER": "porch",
	} {
		t.Setenv(name, value)
	}
	g.Expect(s.Managers[0].Stop(t.Context())).To(Succeed())
	g.Eventually(func() (string, error) {
		return shell(s, "kubectl -n porch-system get leases -o jsonpath='{.items[*].spec.holderIdentity}'")
	}).ShouldNot(BeEmpty())
	g.Expect(s.Managers[0].Start(t.Context(), "--cache-type=DB")).To(MatchError(ContainSubstring("Stop all managers")))
}
