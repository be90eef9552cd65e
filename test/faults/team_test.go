// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

const (
	authorRole   = "porch-author"
	approverRole = "porch-approver"

	// variantPackage is made by a variant. People write to its drafts and approve them, and delete and copy nothing.
	variantPackage = "fleet"
	partDir        = "part"
)

// person is a Kubernetes user. One with no roles is an administrator.
type person struct {
	name  string
	roles []string
}

var (
	administrators = []person{{name: "a"}, {name: "b"}, {name: "c"}}

	author = person{"author", []string{authorRole}}
	// both is stopped only by forbidSelfApproval.
	both      = person{"both", []string{authorRole, approverRole}}
	team      = []person{author, {"approver", []string{approverRole}}, both}
	neighbour = person{"neighbour", []string{authorRole, approverRole}}

	// variantKey has the edits to the variant's spec as its history.
	variantKey = key{pkg: variantPackage}
)

func (p person) may(role string) bool {
	return p.roles == nil || slices.Contains(p.roles, role)
}

// library is an author's own Git repository, from which subpackages come.
type library struct{ harness.Remote }

func newLibrary(tenant *harness.Tenant) library {
	server := tenant.NewRemote("library")
	work := server.Clone()
	work.Commit("Add a part", map[string]string{
		partDir + "/Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: part\n",
	})
	work.Push("HEAD:refs/heads/" + mainBranch)
	return library{server}
}

// teamStep is a step under a policy. Everyone tries everything, whatever their roles allow.
func (u *user) teamStep(ctx context.Context, candidates []key) {
	if len(u.missingRefs) > 0 && u.percent(15) {
		u.createRefs()
	}
	k := pick(u.rng, candidates)
	switch {
	case u.percent(3):
		u.vary(ctx)
		return
	case u.percent(15):
		k = u.variantTarget(ctx)
	case u.percent(20):
		k.workspace = u.branch
	}
	s, err := u.get(ctx, k)
	switch {
	case err != nil:
		if k.workspace != u.branch && k.pkg != variantPackage {
			u.replaceLost(ctx, err)
		}
	case !u.may(authorRole) && u.percent(90):
		u.review(ctx, s)
	case k.pkg == variantPackage:
		u.tendVariant(ctx, s)
	case k.workspace == u.branch && s.wanted == api.LifecyclePublished:
		if u.percent(50) {
			u.move(ctx, s, api.LifecycleDeletionProposed)
		}
	case s.wanted == api.LifecycleDraft && u.percent(20):
		u.addSubpackage(ctx, s)
	default:
		u.advance(ctx, s)
	}
}

// review approves without a look at Ready, as a careless approver would.
func (u *user) review(ctx context.Context, s shown) {
	switch s.wanted {
	case api.LifecycleProposed:
		u.approve(ctx, s)
	case api.LifecycleDeletionProposed:
		u.remove(ctx, s)
	}
}

// addSubpackage may name a ref that the user creates only later, and may propose the draft in the same breath.
func (u *user) addSubpackage(ctx context.Context, s shown) {
	dir, ref := "sub-"+u.unique(), mainBranch
	if u.percent(60) {
		ref = u.name + "-" + dir
		u.missingRefs = append(u.missingRefs, ref)
	}
	u.version.addSubpackage(s.object, dir, u.library.URL, ref)
	o := operation{verb: subpackage, user: u.id, file: dir + "/Kptfile"}
	if u.ledger.do(s.key, o, func() error { return u.revisionRoute().Update(ctx, s.object) }) != nil || u.percent(30) {
		return
	}
	if s, err := u.get(ctx, s.key); err == nil && s.wanted == api.LifecycleDraft {
		u.move(ctx, s, api.LifecycleProposed)
	}
}

func (u *user) createRefs() {
	for _, ref := range u.missingRefs {
		u.library.Git("branch", ref, mainBranch)
	}
	u.missingRefs = nil
}

// addVariant names the variant as its Repository.
func (r *repository) addVariant(creator person) {
	variant := &configv1alpha1.PackageVariant{ObjectMeta: r.tenant.Meta(r.name),
		Spec: configv1alpha1.PackageVariantSpec{
			Upstream:   &configv1alpha1.Upstream{Repo: r.name, Package: blueprint.pkg, Revision: 1},
			Downstream: &configv1alpha1.Downstream{Repo: r.name, Package: variantPackage},
		}}
	Expect(r.newUser(creator, nil).routes[0].Create(r.tenant.Ctx, variant)).To(Succeed())
}

// vary has the variant put a key into the package's context, which no other edit has.
func (u *user) vary(ctx context.Context) {
	o := operation{verb: vary, user: u.id, file: u.unique()}
	patch := mergePatch(`{"spec":{"packageContext":{"data":{%q:"set"}}}}`, o.file)
	_ = u.ledger.do(variantKey, o, func() error {
		variant := &configv1alpha1.PackageVariant{ObjectMeta: u.tenant.Meta(u.name)}
		return u.routes[0].Patch(ctx, variant, patch)
	})
}

func (r *repository) variant(ctx context.Context, route client.Client) (*configv1alpha1.PackageVariant, error) {
	variant := &configv1alpha1.PackageVariant{}
	return variant, route.Get(ctx, r.tenant.Key(r.name), variant)
}

func (u *user) variantTarget(ctx context.Context) key {
	k := key{variantPackage, "packagevariant-1"}
	if variant, err := u.variant(ctx, u.routes[0]); err == nil && len(variant.Status.DownstreamTargets) > 0 {
		k.workspace = strings.TrimPrefix(pick(u.rng, variant.Status.DownstreamTargets).Name, u.objectName(variantKey))
	}
	return k
}

func (u *user) tendVariant(ctx context.Context, s shown) {
	switch {
	case s.wanted == api.LifecycleDraft && u.percent(20):
		u.write(ctx, s.key)
	case s.wanted == api.LifecycleDraft:
		u.move(ctx, s, api.LifecycleProposed)
	case s.state.IsPublished():
	case s.wanted == api.LifecycleProposed && u.percent(80):
		u.approve(ctx, s)
	case s.wanted == api.LifecycleProposed || s.trouble != "" && u.percent(30):
		u.move(ctx, s, api.LifecycleDraft)
	}
}

// checkVariant finds nothing once the variant has no more to do by itself.
func (a *audit) checkVariant(route client.Client) {
	variant, err := a.variant(a.tenant.Ctx, route)
	ready := meta.FindStatusCondition(variant.Status.Conditions, configv1alpha1.ConditionReady)
	resting := []string{configv1alpha1.ReasonNoErrors, configv1alpha1.ReasonWaitingForApproval, api.ReasonSuperseded}
	if ready == nil || ready.ObservedGeneration != variant.Generation || !slices.Contains(resting, ready.Reason) {
		a.report(objectsMatch, variantKey, "the variant says %v (%v)", ready, err)
	}
}
