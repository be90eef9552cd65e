// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package faults_test

import (
	"crypto/sha1"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// checkObjects compares what each replica serves with Git. It finds nothing only once the repository has settled.
func (r *repository) checkObjects() []violation {
	refs := r.git.Refs()
	a, reader := &audit{repository: r, revisions: r.stored(refs)}, r.newUser(person{name: "auditor"}, nil)
	r.held = map[key]bool{}
	registration := &configv1alpha1.Repository{}
	err := reader.routes[0].Get(r.tenant.Ctx, r.tenant.Key(r.name), registration)
	if conditions := registration.Status.Conditions; !meta.IsStatusConditionTrue(conditions,
		configv1alpha1.RepositoryReady) {
		a.report(objectsMatch, key{}, "the Repository is not ready: %v (%v)", conditions, err)
	}
	if r.guarded {
		a.checkVariant(reader.routes[0])
	}
	for i, route := range reader.routes {
		if len(a.found) == 0 && (i == 0 || r.version.aggregated()) {
			a.checkListing(a.list(route))
		}
		if len(a.found) == 0 && i > 0 {
			a.checkContent(route)
		}
	}
	if !maps.Equal(refs, r.git.Refs()) {
		a.report(objectsMatch, key{}, "Git is still changing")
	}
	return a.found
}

func (a *audit) list(route client.Client) map[key]shown {
	_, list := a.version.empty()
	objects := map[key]shown{}
	err := route.List(a.tenant.Ctx, list, client.InNamespace(a.tenant.Namespace), client.MatchingFields{
		"spec.repository": a.name,
	})
	if err == nil {
		err = meta.EachListItem(list, func(object runtime.Object) error {
			s := a.version.show(object)
			objects[s.key] = s
			return nil
		})
	}
	if err != nil {
		a.report(objectsMatch, key{}, "cannot list them: %v", err)
	}
	return objects
}

func (a *audit) checkListing(objects map[key]shown) {
	for k, revisions := range a.revisions {
		if len(revisions) > 1 {
			a.report(objectsMatch, k, "several refs stand for it: %v", revisions)
		} else if s, listed := objects[k]; listed {
			a.checkObject(s, revisions[0])
		} else {
			a.report(objectsMatch, k, "%s has no object", revisions[0].ref)
		}
	}
	packages := map[string][]shown{}
	for k, s := range objects {
		packages[k.pkg] = append(packages[k.pkg], s)
		sourceGone := slices.ContainsFunc(a.ledger.history(k).possible(create), func(o operation) bool {
			return len(a.revisions[o.source]) == 0
		})
		if len(a.revisions[k]) == 0 && (s.trouble != api.ReasonFailed || s.commit != "" || !sourceGone) {
			a.report(objectsMatch, k, "Git does not have it, and the object says %q %s", s.trouble, s.detail)
		}
	}
	for _, siblings := range packages {
		a.checkSiblings(siblings)
	}
}

func (a *audit) checkObject(s shown, rev stored) {
	held := a.rightlyHeld(s)
	a.held[s.key] = held
	if !held && (s.trouble != "" || s.wanted != s.state) {
		a.report(objectsMatch, s.key, "it is %s, should be %s, and says %q %s", s.state, s.wanted, s.trouble, s.detail)
		return
	}
	// The branch moves with every package, so its own revisions go by their content.
	sameContent := s.commit == rev.commit ||
		s.workspace == a.branch && s.commit != "" && maps.Equal(a.git.files(s.commit, s.pkg),
			a.git.files(rev.commit, s.pkg))
	if s.state != rev.state || s.number != rev.number || !sameContent {
		a.report(objectsMatch, s.key, "it shows %s, number %d, at %s; Git has %+v", s.state, s.number, s.commit, rev)
	}
}

// rightlyHeld reports whether the ledger has a cause for the refusal that an object shows.
func (a *audit) rightlyHeld(s shown) bool {
	h, approved := a.ledger.history(s.key), s.wanted == api.LifecyclePublished
	switch s.trouble {
	case api.ReasonContentChanged:
		// Under a policy, a proposal that was moved with git says so before anyone approves it.
		return h.changedUnseen() && (approved || a.guarded) || approved && a.guarded &&
			slices.ContainsFunc(h.possible(move), func(o operation) bool { return o.isApproval() && o.tree != s.tree })
	case api.ReasonOutdated:
		return approved && slices.ContainsFunc(a.keys(), func(k key) bool {
			return k.pkg == s.pkg && k != s.key && slices.ContainsFunc(a.ledger.history(k), operation.isApproval)
		})
	case api.ReasonOpenFindings:
		return s.findings > 0 && h.rebased()
	case api.ReasonSelfApproval:
		return approved && a.guarded &&
			slices.ContainsFunc(h.possible(move), func(o operation) bool {
				return o.isApproval() && o.user == both.name
			})
	case api.ReasonSuperseded:
		return s.pkg == variantPackage
	}
	return false
}

func (a *audit) checkSiblings(siblings []shown) {
	slices.SortFunc(siblings, func(x, y shown) int { return y.number - x.number })
	for i, s := range siblings {
		if i > 0 && s.number > 0 && s.number == siblings[i-1].number {
			a.report(uniqueNumbers, s.key, "%s is number %d too", siblings[i-1].key, s.number)
		}
		if s.latest != (i == 0 && s.number > 0) {
			a.report(oneLatest, s.key, "it is number %d of %d, and its label says %t", s.number,
				siblings[0].number, s.latest)
		}
	}
}

func (a *audit) checkContent(route client.Client) {
	for k, revisions := range a.revisions {
		resources := &porchv1alpha1.PackageRevisionResources{}
		err := route.Get(a.tenant.Ctx, a.tenant.Key(a.objectName(k)), resources)
		blobs := map[string]string{}
		for name, text := range resources.Spec.Resources {
			blobs[name] = fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(text), text)))
		}
		if want := a.git.files(revisions[0].commit, k.pkg); !maps.Equal(blobs, want) {
			a.report(objectsMatch, k, "a replica serves %v (%v); Git has %v", blobs, err, want)
		}
	}
}
