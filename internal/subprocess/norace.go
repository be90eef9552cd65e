// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build !race

package subprocess

const (
	memoryFactor       = 1
	exitNoShadowMemory = exitFatal
)
