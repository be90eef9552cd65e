// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

// HoldAnnotation keeps a draft from being proposed, or Ready, until it is removed. Its value says who is still at work.
const HoldAnnotation = "porch.kpt.dev/hold"
