// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const (
	maxGrowthBytes = 128 << 20
	// nodeBytes is about what a YAML node takes, without its text.
	nodeBytes = 160
)

var errTooMuchGrowth = fmt.Errorf("the function would write more than %d MiB into the package", maxGrowthBytes>>20)

// growth counts what one call writes. Builtins run in the shared process, and a few lines of
// config can multiply a package: forty replacements that copy a map into itself make a terabyte.
type growth struct{ bytes int }

func (g *growth) add(bytes int) error {
	if g.bytes += bytes; g.bytes > maxGrowthBytes {
		return errTooMuchGrowth
	}
	return nil
}

func sizeOf(node *yaml.Node) int {
	size := nodeBytes + len(node.Value)
	for _, child := range node.Content {
		size += sizeOf(child)
	}
	return size
}
