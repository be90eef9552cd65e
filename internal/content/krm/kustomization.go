// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package krm

import (
	"bytes"
	"fmt"
	"path"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	// KustomizationFunction is the step that asks for a KustomizationFile with all that a site applies.
	KustomizationFunction = "generate-kustomization"
	KustomizationFile     = "kustomization.yaml"
	KustomizationGroup    = "kustomize.config.k8s.io"
	// KustomizationMark is on a generated kustomization, and holds the checksum of the rest.
	KustomizationMark = "porch.kpt.dev/generated-kustomization"
)

// KustomizationStep returns that step for a pipeline.
func KustomizationStep(imagePrefix string) *yaml.Node {
	return yamldoc.Map(KeyImage, imagePrefix+"/"+KustomizationFunction+":v0.1")
}

// NewKustomization returns one that has no resources yet.
func NewKustomization() *yaml.Node {
	return yamldoc.Set(yamldoc.Map(KeyAPIVersion, KustomizationGroup+"/v1beta1", KeyKind, "Kustomization"),
		localMetadata("package"), KeyMetadata)
}

// MarkKustomization returns a kustomization as a generated one.
func MarkKustomization(n *yaml.Node) *yaml.Node {
	return SetAnnotation(n, KustomizationMark, kustomizationChecksum(n))
}

func kustomizationChecksum(n *yaml.Node) string {
	bare := yamldoc.Set(n, nil, KeyMetadata, KeyAnnotations, KustomizationMark)
	return fmt.Sprintf("sha256:%.8x", yamldoc.Digest(bare))
}

// MarkedKustomization returns the data of a file that was a generated kustomization, or else nil.
func MarkedKustomization(name string, stored content.File) *yaml.Node {
	if path.Base(name) != KustomizationFile || stored.Mode == content.Symlink ||
		!bytes.Contains(content.Decode(stored.Data), []byte(KustomizationMark)) {
		return nil
	}
	file, err := new(yamldoc.Parser).Parse(name, stored.Data)
	if err != nil || len(file.Documents) != 1 || AnnotationOf(file.Documents[0].Node, KustomizationMark) == "" {
		return nil
	}
	return file.Documents[0].Node
}

// IsGeneratedKustomization reports whether it still is one. An edit makes it a person's.
func IsGeneratedKustomization(name string, stored content.File) bool {
	n := MarkedKustomization(name, stored)
	return n != nil && AnnotationOf(n, KustomizationMark) == kustomizationChecksum(n)
}
