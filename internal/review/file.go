// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review

import "github.com/porch-operator/porch/internal/content"

// Reading is one file as a reader may see it.
type Reading struct {
	Text   string
	Binary bool
	// HidesSecrets says that some values have given way to a number, as in a Change.
	HidesSecrets bool
}

// Read hides in a package's file what a diff would.
func Read(files content.Files, name string, showSecrets bool) Reading {
	shown := func(_ string, data []byte) []byte { return data }
	if !showSecrets {
		shown = findSecrets(files).hide
	}
	file := File{Path: name, after: new(files[name])}
	file.show(shown)
	return Reading{Text: string(file.shown[1]), Binary: file.Binary, HidesSecrets: file.hides}
}
