// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package variant_test

import (
	"testing"

	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestMain(m *testing.M) { Main(m) }
