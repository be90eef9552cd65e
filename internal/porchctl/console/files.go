// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"cmp"
	"html/template"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/review"
)

// linesAtOnce is how many lines of a file a page shows.
const linesAtOnce = 2000

type filesPage struct {
	Head  *revisionHead
	Tree  []treeEntry
	Names pager
	// Path is empty for a package that has no file.
	Path string
	review.Reading
	ShowsSecrets bool
	Kind         string
	Size         int
	Lines        []numberedLine
	Pager        pager
}

// treeEntry is a file in the list. Folder is set on the first file of each.
type treeEntry struct{ Folder, Name, Path string }

type numberedLine struct {
	Number int
	Code   template.HTML
}

var fileKinds = map[content.Mode]string{content.Executable: "executable", content.Symlink: "symbolic link"}

func treeOf(paths []string) []treeEntry {
	entries, last := make([]treeEntry, len(paths)), ""
	for i, name := range paths {
		folder, base := path.Split(name)
		if entries[i] = (treeEntry{Name: base, Path: name}); folder != last {
			entries[i].Folder, last = folder, folder
		}
	}
	return entries
}

func byFolder(a, b string) int {
	folderA, _ := path.Split(a)
	folderB, _ := path.Split(b)
	return cmp.Or(cmp.Compare(folderA, folderB), cmp.Compare(a, b))
}

func (s *server) files(v *visit) error {
	head, err := s.openRevision(v)
	if err != nil {
		return err
	}
	stored, err := v.client.Read(v.ctx, head.Revision.Name)
	if err != nil {
		return err
	}
	head.Tab = "files"
	page, paths := &filesPage{Head: head, ShowsSecrets: v.showsSecrets()}, stored.Files.Paths()
	slices.SortFunc(paths, byFolder)
	if page.Path = v.FormValue(pathParam); page.Path == "" && len(paths) > 0 {
		page.Path = paths[max(0, slices.Index(paths, krm.KptfileName))]
	}
	file, exists := stored.Files[page.Path]
	if !exists && page.Path != "" {
		return notFound(head.Revision.Name + " has no file " + page.Path + ".")
	}
	listed, names := paged(v, "names", paths, linesAtOnce)
	page.Tree, page.Names, page.Kind, page.Size = treeOf(listed), names, fileKinds[file.Mode], len(file.Data)
	page.Reading = review.Read(stored.Files, page.Path, page.ShowsSecrets)

	lines, linePager := paged(v, fromParam, slices.Collect(strings.Lines(page.Text)), linesAtOnce)
	p := newPainter()
	p.open(page.Path)
	for i, line := range lines {
		text, _ := cutEnd(line)
		page.Lines = append(page.Lines, numberedLine{linePager.From + i, p.paint(text, span{})})
	}
	page.Pager = linePager
	return v.show("files", page.Path+" · "+head.Revision.Name, page)
}

// raw serves a whole text file, as text whatever its name.
func (s *server) raw(w http.ResponseWriter, r *http.Request) {
	v, name := s.newVisit(r.Context(), r), r.FormValue(pathParam)
	stored, err := v.client.Read(v.ctx, r.PathValue("name"))
	if err != nil {
		s.answer(w, v, err)
		return
	}
	if _, exists := stored.Files[name]; !exists {
		s.answer(w, v, notFound(stored.Name+" has no file "+name+"."))
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	text := review.Read(stored.Files, name, v.showsSecrets()).Text
	_, _ = io.WriteString(w, content.Visible(strings.ReplaceAll(text, "\r\n", "\n")))
}
