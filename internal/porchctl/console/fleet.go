// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// columnsAtOnce is how many packages the fleet shows side by side.
const columnsAtOnce = 8

type fleetPage struct {
	Query, Only, Wave string
	Tiles             []tile
	Rollouts          []*rolloutCard
	Columns           []string
	Sites             []*site
	// Empty says that there are no sites, whatever the filters.
	Empty bool
	// Reporting says that some site has a health.
	Reporting          bool
	Pager, ColumnPager pager
}

// tile counts the sites that a filter picks.
type tile struct {
	Key, Label, Tone string
	Count            int

	picks func(*deployment) bool
}

type site struct {
	*repositoryEntry
	Cells []*deployment

	packages map[string]*deployment
}

// deployment is a package on a site.
type deployment struct {
	packageEntry
	Health metav1.Condition
	Wave   string
	// Trouble is why its variant is stalled.
	Trouble string
}

func tiles() []tile {
	return []tile{
		{Label: "Sites", picks: func(*deployment) bool { return true }},
		{Key: "healthy", Label: "Healthy", Tone: "good", picks: func(d *deployment) bool {
			return d.Health.Status == metav1.ConditionTrue
		}},
		{Key: "failing", Label: "Failing", Tone: "bad", picks: func(d *deployment) bool {
			return d.Health.Reason == porchv1alpha2.ReasonFailed || d.Trouble != ""
		}},
		{Key: "behind", Label: "Behind the blueprint", Tone: "warn", picks: func(d *deployment) bool {
			return d.Newer != nil
		}},
		{Key: "open", Label: "Being changed", Tone: informs, picks: func(d *deployment) bool {
			return len(d.Open) > 0
		}},
	}
}

// sitesOf returns the deployment repositories, and any other that a variant writes to.
func sitesOf(all *stock) []*site {
	variants, targets := map[string]*configv1alpha1.PackageVariant{}, map[string]bool{}
	for _, variant := range all.variants {
		if to := variant.Spec.Downstream; to != nil {
			key := variant.Namespace + "/" + to.Repo
			variants[key+"/"+to.Package], targets[key] = variant, true
		}
	}
	var sites []*site
	byKey := map[string]*site{}
	for _, repository := range repositoriesOf(all) {
		if repository.Spec.Deployment || targets[repository.Key] {
			byKey[repository.Key] = &site{repositoryEntry: repository, packages: map[string]*deployment{}}
			sites = append(sites, byKey[repository.Key])
		}
	}
	for _, pkg := range packagesOf(all.revisions) {
		rev := pkg.Revision
		if home := byKey[rev.Namespace+"/"+rev.Repository]; home != nil {
			home.packages[rev.Package] = newDeployment(pkg, variants[packageKeyOf(rev)])
		}
	}
	return sites
}

func newDeployment(pkg packageEntry, variant *configv1alpha1.PackageVariant) *deployment {
	d := &deployment{packageEntry: pkg, Health: pkg.Revision.Condition(porchv1alpha2.ConditionHealthy)}
	if variant == nil {
		return d
	}
	d.Wave = variant.Labels[configv1alpha2.WaveLabel]
	if health := meta.FindStatusCondition(variant.Status.Conditions, porchv1alpha2.ConditionHealthy); health != nil {
		d.Health = cmp.Or(d.Health, *health)
	}
	if meta.IsStatusConditionTrue(variant.Status.Conditions, configv1alpha1.ConditionStalled) {
		d.Trouble = meta.FindStatusCondition(variant.Status.Conditions, configv1alpha1.ConditionStalled).Message
	}
	return d
}

func (s *server) fleet(v *visit) error {
	from, err := s.enter(v, "fleet")
	if err != nil {
		return err
	}
	all, err := s.read(v, from, withVariants)
	if err != nil {
		return err
	}
	sites := sitesOf(all)
	page := &fleetPage{
		Query: strings.TrimSpace(v.FormValue("q")), Only: v.FormValue("only"), Wave: v.FormValue("wave"),
		Tiles: tiles(), Empty: len(sites) == 0, Rollouts: s.rolloutsOf(v, all.sets),
	}
	page.Reporting = slices.ContainsFunc(sites, func(one *site) bool { return one.Spec.Health != nil })
	page.Sites, page.Pager = paged(v, fromParam, page.filter(sites), itemsAtOnce)
	spread := map[string]int{}
	for _, one := range page.Sites {
		for name := range one.packages {
			spread[name]++
		}
	}
	names := slices.SortedFunc(maps.Keys(spread), func(a, b string) int {
		return cmp.Or(spread[b]-spread[a], byName(a, b))
	})
	page.Columns, page.ColumnPager = paged(v, "columns", names, columnsAtOnce)
	for _, one := range page.Sites {
		for _, name := range page.Columns {
			one.Cells = append(one.Cells, one.packages[name])
		}
	}
	return v.show("fleet", "Fleet", page)
}

// filter counts for the tiles, and keeps of each site the packages that were asked for.
func (p *fleetPage) filter(sites []*site) (kept []*site) {
	chosen := p.Tiles[max(0, slices.IndexFunc(p.Tiles, func(t tile) bool { return t.Key == p.Only }))]
	for _, one := range sites {
		maps.DeleteFunc(one.packages, func(name string, d *deployment) bool {
			return !mentions(p.Query, one.Key, name) || cmp.Or(p.Wave, d.Wave) != d.Wave
		})
		if len(one.packages) == 0 && (p.Wave != "" || !mentions(p.Query, one.Key)) {
			continue
		}
		packages := slices.Collect(maps.Values(one.packages))
		for i, t := range p.Tiles {
			if t.Key == "" || slices.ContainsFunc(packages, t.picks) {
				p.Tiles[i].Count++
			}
		}
		maps.DeleteFunc(one.packages, func(_ string, d *deployment) bool { return !chosen.picks(d) })
		if chosen.Key == "" || len(one.packages) > 0 {
			kept = append(kept, one)
		}
	}
	return kept
}
