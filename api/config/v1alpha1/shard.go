// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

// ShardLabel names the shard whose Deployment reconciles a Repository and its revisions.
// Without it, the default Deployment does.
const ShardLabel = "porch.kpt.dev/shard"
