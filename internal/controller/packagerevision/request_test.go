// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagerevision

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/store"
)

// observed is an object whose status says one state, and whose spec another.
func observed(status, spec api.Lifecycle, annotations map[string]string) *api.PackageRevision {
	return &api.PackageRevision{
		ObjectMeta: metav1.ObjectMeta{Generation: 2, Annotations: annotations},
		Spec:       api.PackageRevisionSpec{Lifecycle: spec},
		Status:     api.PackageRevisionStatus{ObservedGeneration: 2, Lifecycle: status, Tree: "seen"},
	}
}

func approvedByBob() map[string]string { return map[string]string{api.ApprovedByAnnotation: "bob"} }

func TestASpecIsIntentOnlyUntilItIsActedOn(t *testing.T) {
	const draft, proposed, published = api.LifecycleDraft, api.LifecycleProposed, api.LifecyclePublished
	for name, c := range map[string]struct {
		object      *api.PackageRevision
		inGit, want store.State
	}{
		"a proposal":               {observed(draft, proposed, nil), store.Draft, store.Proposed},
		"a withdrawal with git":    {observed(proposed, proposed, nil), store.Draft, store.Draft},
		"an approval":              {observed(proposed, published, approvedByBob()), store.Proposed, store.Published},
		"Published with no stamp":  {observed(proposed, published, nil), store.Proposed, store.Proposed},
		"a withdrawal that's late": {observed(proposed, draft, nil), store.Published, store.Published},
	} {
		NewWithT(t).Expect(newRequest(c.object, &store.Revision{State: c.inGit}).To).To(Equal(c.want), name)
	}
}

func TestAnApprovalThatRanAheadIsBoundOnceItsEditIsStuck(t *testing.T) {
	for passErr, want := range map[error]string{
		store.ErrNotFound: "seen", store.ErrNoRepository: "seen", store.ErrAuth: "seen",
		errors.New("connection reset"): "",
	} {
		object := observed(api.LifecycleDraft, api.LifecyclePublished, approvedByBob())
		object.Spec.SubpackageOperation = &api.SubpackageOperation{SubpackageDir: "sub"}
		p := &pass{object: object, request: newRequest(object, &store.Revision{State: store.Draft})}
		bindApproval(p, passErr, object)
		NewWithT(t).Expect(object.Annotations[api.ApprovedTreeAnnotation]).To(Equal(want), passErr.Error())
	}
}

func TestARequestThatCameDuringThePassIsKept(t *testing.T) {
	g := NewWithT(t)
	seen := observed(api.LifecycleDraft, api.LifecycleDraft, map[string]string{api.RebaseAnnotation: api.RebaseMerge})
	p := &pass{object: seen, revision: &store.Revision{State: store.Draft}, outcome: &engine.Outcome{RebaseDone: true}}
	now := seen.DeepCopy()
	now.Annotations[api.AcknowledgeConflictsAnnotation] = "true"
	clearRequests(p, now)
	g.Expect(now.Annotations).To(Equal(map[string]string{api.AcknowledgeConflictsAnnotation: "true"}))
}

func TestADeleteRemovesOnlyWhatTheUserSaw(t *testing.T) {
	g := NewWithT(t)
	object := observed(api.LifecycleProposed, api.LifecycleProposed, map[string]string{
		api.DiscoveredAtAnnotation: "c1",
	})
	g.Expect(seenByUser(object, store.Revision{State: store.Proposed, Commit: "c1"})).To(BeTrue())
	g.Expect(seenByUser(object, store.Revision{State: store.Proposed, Commit: "c2"})).To(BeFalse())
	g.Expect(seenByUser(object, store.Revision{State: store.Published, Commit: "c2", Tree: "seen"})).To(BeFalse())
}
