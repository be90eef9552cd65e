// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package krm

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

// The package context is the ConfigMap that tells functions the name of their package.
const (
	ContextFile = "package-context.yaml"
	ContextName = "kptfile.kpt.dev"
)

func localMetadata(name string) *yaml.Node {
	return yamldoc.Set(yamldoc.Map(KeyName, name), yamldoc.Map(LocalConfigAnnotation, Enabled), KeyAnnotations)
}

// PackageContext returns a new package context, with data as keys and values in turn.
func PackageContext(data ...string) *yaml.Node {
	return ConfigMap(localMetadata(ContextName), yamldoc.Map(data...))
}

// IsPackageContext reports whether a resource is one.
func IsPackageContext(n *yaml.Node) bool {
	id := IDOf(n)
	return id.Group == "" && id.Kind == "ConfigMap" && id.Name == ContextName
}
