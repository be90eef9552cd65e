// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"html/template"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lineage"
	"github.com/porch-operator/porch/internal/review"
)

type packagePage struct {
	packageEntry
	// Revisions are newest first. Sources are those that can be cloned.
	Revisions, Sources []*cluster.Revision
	Repositories       []*repositoryEntry
	MayCreate          bool
	Graph              *graph
	Readme             template.HTML
	// ReadmePath is empty if the package has none. NoReadme is why it is not shown.
	ReadmePath, NoReadme string
}

func (s *server) packagePage(v *visit) error {
	found, _, err := s.sources.resolve(v.ctx, scope{v.client.Namespace})
	if err != nil {
		return err
	}
	all, err := s.read(v, found, nothingMore)
	if err != nil {
		return err
	}
	key := v.PathValue("repository") + "/" + v.PathValue("package")
	at := slices.IndexFunc(all.revisions, func(rev *cluster.Revision) bool { return rev.PackageKey() == key })
	if at < 0 {
		return notFound("There is no package " + key + " in " + v.client.Namespace + ".")
	}
	index := lineage.New(all.revisions)
	forest := index.Forest()
	page := &packagePage{
		packageEntry: entryOf(index, lineage.Find(forest, all.revisions[at])), Repositories: repositoriesOf(all),
		MayCreate: s.access.may(v.ctx, v.client.Namespace, toCreate),
	}
	page.Graph, page.Sources = draw(forest, page.Node), index.Published(page.Revision)
	slices.Reverse(page.Sources)
	for _, rev := range index.Package(page.Revision) {
		if rev.Number != 0 && rev.Release() == "" {
			page.Sources = append(page.Sources, rev)
		}
	}
	page.Revisions = slices.Concat(page.Open, page.Sources)
	if err := page.read(v); err != nil {
		page.NoReadme = err.Error()
	}
	return v.show("package", key, page)
}

func (p *packagePage) read(v *visit) error {
	stored, err := v.client.Read(v.ctx, p.Revision.Name)
	if err != nil {
		return err
	}
	paths := stored.Files.Paths()
	at := slices.IndexFunc(paths, func(name string) bool { return strings.EqualFold(name, "README.md") })
	if at < 0 {
		return nil
	}
	p.ReadmePath = paths[at]
	file := review.Read(stored.Files, p.ReadmePath, false)
	if file.Binary || len(file.Text) > maxReadme {
		p.NoReadme = "It is too long to lay out here, or is not text."
		return nil
	}
	p.Readme, err = readme(content.Text([]byte(file.Text)), revisionLink(p.Revision))
	return err
}
