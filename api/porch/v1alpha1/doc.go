// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package v1alpha1 contains the porch v1alpha1 API group, which is served by an aggregated server and has no CRDs.
// +kubebuilder:object:generate=true
// +kubebuilder:skip
// +groupName=porch.kpt.dev
// +k8s:openapi-gen=true
// +k8s:openapi-model-package=dev.kpt.porch.v1alpha1
package v1alpha1
