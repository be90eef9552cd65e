// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package generated holds the OpenAPI schema of the aggregated API.
package generated

//go:generate go tool openapi-gen --go-header-file ../../../hack/boilerplate.go.txt --output-dir . --output-pkg github.com/porch-operator/porch/internal/prr/generated --output-file zz_generated.openapi.go --output-model-name-file zz_generated.model_name.go --report-filename /dev/null --readonly-pkg k8s.io/apimachinery/pkg/apis/meta/v1 --readonly-pkg k8s.io/apimachinery/pkg/runtime --readonly-pkg k8s.io/apimachinery/pkg/version github.com/porch-operator/porch/api/porch/v1alpha1 k8s.io/apimachinery/pkg/apis/meta/v1 k8s.io/apimachinery/pkg/runtime k8s.io/apimachinery/pkg/version
