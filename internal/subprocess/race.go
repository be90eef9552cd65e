// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build race

package subprocess

const (
	// memoryFactor makes room for the race detector's shadow of the heap.
	memoryFactor = 4
	// exitNoShadowMemory is the race detector's code when it cannot map that shadow.
	exitNoShadowMemory = 66
)
