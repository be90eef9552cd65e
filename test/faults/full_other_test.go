// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build !linux

package faults_test

// Only Linux lets one process change the limits of another.
var fullCacheFaults []fault
