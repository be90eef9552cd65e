// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package config carries the install manifests, so that the sandbox runs without a checkout.
package config

import "embed"

// Files holds the kustomization in "default" and all that it refers to.
//
//go:embed admission apiservice certificate crd default functions manager rbac webhook
var Files embed.FS
