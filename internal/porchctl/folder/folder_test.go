// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package folder_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/porchctl/folder"
)

// Our own server sends no such paths, but a folder must not depend on that.
func TestAPackageCannotLeaveItsFolder(t *testing.T) {
	text := content.File{Data: []byte("text")}
	for name, files := range map[string]content.Files{
		"a parent":         {"../file": text},
		"a hook":           {".git/hooks/pre-commit": text},
		"a file in a link": {"link": {Data: []byte(".."), Mode: content.Symlink}, "link/file": text},
	} {
		t.Run(name, func(t *testing.T) {
			g, parent := NewWithT(t), t.TempDir()
			dir, before := filepath.Join(parent, "app"), content.Files{"Kptfile": text}
			g.Expect(folder.Replace(dir, before)).To(Succeed())

			g.Expect(folder.Replace(dir, files)).To(MatchError(content.ErrInvalidPath))
			g.Expect(os.ReadDir(parent)).To(HaveLen(1))
			g.Expect(folder.Read(dir, content.DefaultLimits)).To(Equal(before))
		})
	}
}

func TestUpdateTurnsFilesAndDirectoriesIntoEachOther(t *testing.T) {
	g, dir, text := NewWithT(t), t.TempDir(), content.File{Data: []byte("text")}
	before, after := content.Files{"a": text, "b/c/d": text, "gone/e": text}, content.Files{"a/b": text, "b": text}
	g.Expect(folder.Replace(dir, before)).To(Succeed())
	g.Expect(folder.Update(dir, before, after)).To(Succeed())
	g.Expect(folder.Read(dir, content.DefaultLimits)).To(Equal(after))
	g.Expect(filepath.Join(dir, "gone")).NotTo(BeADirectory())
}
