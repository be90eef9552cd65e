// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt_test

import (
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

// overwritten matches what a merge key takes the place of, and so is a real change: trailing space, and empty
// annotations.
var overwritten = regexp.MustCompile(`(?m)^ *annotations: *(\{\})?\n| +$`)

func TestCorpusCloneShowsAReviewerOnlyItsKptfile(t *testing.T) {
	EachNephioPackage(t, func(t *testing.T, name string, files content.Files) {
		g := NewWithT(t)
		clone, err := kpt.Clone(files, kpt.CloneOptions{Name: name, Upstream: LockV1})
		g.Expect(err).NotTo(HaveOccurred())
		before, after := kpt.WithoutBookkeeping(files), kpt.WithoutBookkeeping(clone)
		for _, path := range after.Paths() {
			if path != krm.KptfileName {
				g.Expect(overwritten.ReplaceAllString(TextOf(after, path), "")).
					To(Equal(overwritten.ReplaceAllString(TextOf(before, path), "")), path)
			}
		}
	})
}
