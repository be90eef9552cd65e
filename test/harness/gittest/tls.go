// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package gittest

import (
	"testing"

	"k8s.io/client-go/util/cert"
)

// Certificate returns a certificate for 127.0.0.1, followed by its CA, and its key.
func Certificate(t testing.TB) (certPEM, keyPEM []byte) {
	t.Helper()
	certPEM, keyPEM, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return certPEM, keyPEM
}
