// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestInit(t *testing.T) {
	g := NewWithT(t)
	files, err := kpt.Init(kpt.InitOptions{
		Name: "010", Description: "x\npipeline: {}", Site: "https://example.com", Keywords: []string{"no"},
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(files.Paths()).To(ConsistOf("Kptfile", "README.md", "package-context.yaml"))
	g.Expect(TextOf(files, "Kptfile")).To(Equal(`apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: "010"
  annotations:
    config.kubernetes.io/local-config: "true"
info:
  site: https://example.com
  description: |-
    x
    pipeline: {}
  keywords:
  - "no"
`))
	g.Expect(TextOf(Rendered(g, Renderer, files), "package-context.yaml")).To(HaveSuffix("data:\n  name: example\n"))

	files, err = kpt.Init(kpt.InitOptions{Name: "app", Subpackage: "db"})
	g.Expect(files.Paths(), err).To(ConsistOf("Kptfile", "db/Kptfile", "db/README.md", "db/package-context.yaml"))
	_, err = kpt.Init(kpt.InitOptions{Name: "app", Subpackage: "../db"})
	g.Expect(err).To(MatchError(content.ErrInvalidPath))
}
