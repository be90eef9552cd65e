// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lineage"
	"github.com/porch-operator/porch/internal/porchctl/search"
	"github.com/porch-operator/porch/internal/review"
)

// itemsAtOnce is how many packages, sites or matches a page lists.
const itemsAtOnce = 250

type catalogPage struct {
	Query, By string
	// Chosen is the repository that the list is narrowed to, or nil.
	Chosen   *repositoryEntry
	Shelves  []shelf
	Packages []packageEntry
	// Matches are those of a search in the packages' resources.
	Matches []search.Match
	Mistake string
	Pager   pager
}

type shelf struct {
	Title        string
	Repositories []*repositoryEntry
}

type repositoryEntry struct {
	*configv1alpha1.Repository
	Key      string
	Ready    metav1.Condition
	Packages int
}

// packageEntry is a package by the revision that stands for it.
type packageEntry struct {
	*lineage.Node
	Upstream, Status string
	// Open are its drafts and proposals.
	Open []*cluster.Revision
	// Branch is set if that does not hold what was last published.
	Branch *cluster.Revision
}

// packagesOf returns every package, in the order of namespace, repository and name.
func packagesOf(revisions []*cluster.Revision) (all []packageEntry) {
	for _, index := range lineage.ByNamespace(revisions) {
		for nodes := index.Forest(); len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Children...) {
			all = append(all, entryOf(index, nodes[0]))
		}
	}
	slices.SortFunc(all, func(a, b packageEntry) int {
		x, y := a.Revision, b.Revision
		return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), byName(x.Repository, y.Repository),
			byName(x.Package, y.Package))
	})
	return all
}

func entryOf(index *lineage.Index, node *lineage.Node) packageEntry {
	e := packageEntry{Node: node}
	e.Upstream, e.Status = node.Standing()
	for _, rev := range index.Package(node.Revision) {
		if rev.Number == 0 {
			e.Open = append(e.Open, rev)
		} else if rev.OnBranch() && rev.Tree != "" && rev.Tree != node.Revision.Tree {
			e.Branch = rev
		}
	}
	return e
}

// byName puts site-9 before site-10.
func byName(a, b string) int {
	const digits = "0123456789"
	stems := cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits))
	return cmp.Or(stems, len(a)-len(b), cmp.Compare(a, b))
}

// mentions reports whether each word of a query is in one of the texts.
func mentions(query string, texts ...string) bool {
	all := strings.ToLower(strings.Join(texts, " "))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool {
		return !strings.Contains(all, word)
	})
}

func repositoriesOf(all *stock) []*repositoryEntry {
	entries := make([]*repositoryEntry, len(all.repositories))
	for i, repository := range all.repositories {
		entries[i] = &repositoryEntry{Repository: repository, Key: repository.Namespace + "/" + repository.Name}
		ready := meta.FindStatusCondition(repository.Status.Conditions, configv1alpha1.RepositoryReady)
		if ready != nil {
			entries[i].Ready = *ready
		}
	}
	slices.SortFunc(entries, func(a, b *repositoryEntry) int { return byName(a.Key, b.Key) })
	return entries
}

// Unready reports whether the Repository says that something is wrong.
func (r *repositoryEntry) Unready() bool {
	return r.Ready.Status == metav1.ConditionFalse && r.Ready.Reason != configv1alpha1.ReasonReconciling
}

func (s *server) catalog(v *visit) error {
	from, err := s.enter(v, "catalog")
	if err != nil {
		return err
	}
	all, err := s.read(v, from, nothingMore)
	if err != nil {
		return err
	}
	page := &catalogPage{Query: strings.TrimSpace(v.FormValue("q")), By: v.FormValue("by")}
	chosen, byKey := v.FormValue("repository"), map[string]*repositoryEntry{}
	blueprints, sites := shelf{Title: "Blueprints"}, shelf{Title: "Deployments"}
	for _, entry := range repositoriesOf(all) {
		if byKey[entry.Key] = entry; entry.Spec.Deployment {
			sites.Repositories = append(sites.Repositories, entry)
		} else {
			blueprints.Repositories = append(blueprints.Repositories, entry)
		}
	}
	page.Shelves = slices.DeleteFunc([]shelf{blueprints, sites}, func(s shelf) bool { return s.Repositories == nil })
	if page.Chosen = byKey[chosen]; page.Chosen == nil && chosen != "" {
		return notFound("There is no repository " + chosen + " in these namespaces.")
	}
	for _, pkg := range packagesOf(all.revisions) {
		key := pkg.Revision.Namespace + "/" + pkg.Revision.Repository
		description := ""
		if repository := byKey[key]; repository != nil {
			repository.Packages, description = repository.Packages+1, repository.Spec.Description
		}
		if cmp.Or(chosen, key) == key && mentions(page.Query, packageKeyOf(pkg.Revision), description) {
			page.Packages = append(page.Packages, pkg)
		}
	}
	page.Packages, page.Pager = paged(v, fromParam, page.Packages, itemsAtOnce)
	queries := map[string]search.Query{
		"image": {Image: page.Query}, "kind": {Kind: page.Query}, "expr": {Expr: page.Query},
	}
	if query := queries[page.By]; query != (search.Query{}) {
		page.find(v, from, query)
	}
	return v.show("catalog", "Catalog", page)
}

// find reads every package, so it is not done again at each change.
func (p *catalogPage) find(v *visit, from view, query search.Query) {
	v.Still, p.Packages = true, nil
	for _, one := range from {
		result, err := search.Find(v.ctx, one.client, query)
		if err != nil {
			p.Mistake = err.Error()
			break
		}
		p.Matches = append(p.Matches, result.Matches...)
		if len(result.Problems) > 0 {
			v.Notes = append(v.Notes, fmt.Sprintf("%s could not be searched in full, such as %v",
				review.Count(len(result.Problems), "package"), result.Problems[0]))
		}
	}
	p.Matches = slices.DeleteFunc(p.Matches, func(m search.Match) bool {
		return p.Chosen != nil && p.Chosen.Key != m.Namespace+"/"+m.Repository
	})
	p.Matches, p.Pager = paged(v, fromParam, p.Matches, itemsAtOnce)
}
