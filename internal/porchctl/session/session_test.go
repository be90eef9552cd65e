// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package session

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestWithoutAKubeconfigNoAddressIsTried(t *testing.T) {
	t.Setenv("KUBECONFIG", t.TempDir()+"/absent")
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	_, _, err := New(nil).Connection()
	NewWithT(t).Expect(err).To(MatchError(ErrNoCluster))
}
