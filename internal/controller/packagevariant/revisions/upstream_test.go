// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revisions

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/revision/apis"
	"github.com/porch-operator/porch/internal/store"
)

func stored(workspace string, number int) store.Revision {
	return store.Revision{
		Key: store.Key{Package: "app", Workspace: workspace}, Number: number, OnBranch: workspace == "trunk",
	}
}

func TestASelectionMeansOneRevisionInAnyOrder(t *testing.T) {
	candidates := []store.Revision{
		stored("nine", 9), stored("ten", 10), stored("draft", 0), stored("trunk", store.Unnumbered),
		stored("unnumbered-tag", store.Unnumbered),
	}
	reversed := slices.Clone(candidates)
	slices.Reverse(reversed)
	for name, test := range map[string]struct {
		want      configv1alpha1.Upstream
		workspace string
	}{
		"nothing is the branch, whatever its name": {configv1alpha1.Upstream{}, "trunk"},
		"so is -1":                   {configv1alpha1.Upstream{Revision: -1}, "trunk"},
		"latest":                     {configv1alpha1.Upstream{Latest: true}, "ten"},
		"a number":                   {configv1alpha1.Upstream{Revision: 9}, "nine"},
		"a draft's workspace":        {configv1alpha1.Upstream{WorkspaceName: "draft"}, "draft"},
		"a number and its workspace": {configv1alpha1.Upstream{Revision: 9, WorkspaceName: "nine"}, "nine"},
		"a number, beside a workspace that is gone": {
			configv1alpha1.Upstream{Revision: 9, WorkspaceName: "gone"}, "nine",
		},
		"a workspace, beside a number that is to be": {
			configv1alpha1.Upstream{Revision: 11, WorkspaceName: "draft"}, "draft",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(choose(test.want, candidates)).To(HaveField("Workspace", test.workspace))
			g.Expect(choose(test.want, reversed)).To(HaveField("Workspace", test.workspace))
		})
	}
	g := NewWithT(t)
	g.Expect(choose(configv1alpha1.Upstream{Revision: 11}, candidates)).To(BeNil())
	g.Expect(choose(configv1alpha1.Upstream{Latest: true}, candidates[2:])).To(BeNil())
	g.Expect(choose(configv1alpha1.Upstream{Revision: 9, WorkspaceName: "ten"}, candidates)).Error().
		To(MatchError(ErrAmbiguous))
}

func TestLatestGoesBySemanticVersion(t *testing.T) {
	g, latest := NewWithT(t), configv1alpha1.Upstream{Latest: true}
	tag := func(name string) store.Revision { return stored(name, store.Unnumbered) }
	candidates := []store.Revision{
		tag("v10.0.0"), stored("first", 1), tag("v9.1.0"), tag("v11.0.0-rc.1"), tag("stable"), tag("trunk"),
	}
	g.Expect(choose(latest, candidates)).To(HaveField("Workspace", "v10.0.0"))
	g.Expect(choose(latest, slices.Concat(candidates, []store.Revision{stored("ten", 10)}))).
		To(HaveField("Workspace", "ten"))
	g.Expect(choose(latest, candidates[3:])).To(BeNil())
}

func TestLatestNeverGoesBack(t *testing.T) {
	g := NewWithT(t)
	const url = "https://example.com/blueprints.git"
	upstream := &Upstream{Stored: stored("second", 2), latest: true, pkg: &Package{}}
	upstream.pkg.Repository = &configv1alpha1.Repository{}
	upstream.pkg.Repository.Spec.Git = &configv1alpha1.GitRepository{Repo: url}
	for _, ref := range []string{"app/v3", "app/10", "app/v2.1.0"} {
		g.Expect(upstream.Differs(t.Context(), nil, &kptfile.Lock{Repo: url, Directory: "/app", Ref: ref})).
			Error().To(MatchError(ErrWentBack))
	}
	g.Expect(upstream.Differs(t.Context(), nil, &kptfile.Lock{Directory: "/app", Ref: "app/v1.9.0"})).To(BeTrue())
	g.Expect(upstream.Differs(t.Context(), nil, &kptfile.Lock{Directory: "/other", Ref: "other/v3"})).To(BeTrue())
}

func TestALockTellsWhetherAnUpgradeIsDue(t *testing.T) {
	upstream := &Upstream{
		Stored: store.Revision{Key: store.Key{Package: "app"}, Ref: "app/v2", Number: 2, Commit: "bbbb"},
	}
	for name, test := range map[string]struct {
		lock *kptfile.Lock
		due  bool
	}{
		"no lock":                     {nil, false},
		"the same tag":                {&kptfile.Lock{Directory: "/app", Ref: "app/v2", Commit: "bbbb"}, false},
		"the same number, with no v":  {&kptfile.Lock{Directory: "app", Ref: "app/2"}, false},
		"an older tag":                {&kptfile.Lock{Directory: "/app", Ref: "app/v1", Commit: "aaaa"}, true},
		"a newer tag":                 {&kptfile.Lock{Directory: "/app", Ref: "app/v3", Commit: "cccc"}, true},
		"the branch":                  {&kptfile.Lock{Directory: "/app", Ref: "main", Commit: "bbbb"}, true},
		"a draft that ends like ours": {&kptfile.Lock{Directory: "/app", Ref: "drafts/app/v2", Commit: "bbbb"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(upstream.Differs(t.Context(), nil, test.lock)).To(Equal(test.due))
		})
	}
}

func TestAChangeConcernsOnlyTheSelectionsThatCouldMeanIt(t *testing.T) {
	g := NewWithT(t)
	latest, branch, second := &configv1alpha1.Upstream{
		Latest: true,
	}, &configv1alpha1.Upstream{}, &configv1alpha1.Upstream{Revision: 2}
	all := []*configv1alpha1.Upstream{latest, branch, second}
	concerned := func(change Change) []*configv1alpha1.Upstream {
		return slices.DeleteFunc(slices.Clone(all), func(want *configv1alpha1.Upstream) bool {
			return !change.Moved() || !change.Concerns(want)
		})
	}
	draft := Revision{View: apis.View{Workspace: "next", State: porchv1alpha2.LifecycleDraft}}
	published := Revision{View: apis.View{Workspace: "next", State: porchv1alpha2.LifecyclePublished, Number: 2}}
	relabelled := published
	relabelled.Labels = map[string]string{"team": "blue"}

	g.Expect(concerned(Change{Revision: draft})).To(BeEmpty())
	g.Expect(concerned(Change{Revision: published, Before: &draft})).To(ConsistOf(latest, second))
	g.Expect(concerned(Change{Revision: relabelled, Before: &published})).To(BeEmpty())
	onBranch := Revision{View: apis.View{Workspace: "main", Number: store.Unnumbered}}
	g.Expect(concerned(Change{Revision: onBranch})).To(ConsistOf(branch))
}
