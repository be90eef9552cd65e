// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/access"
)

const findingID = "0123456789abcdef"

var (
	ann = rulebook.Actor{Name: "ann"}
	bob = rulebook.Actor{Name: "bob", MayApprove: true}
)

// settled is a revision of ann's, as the controller leaves it.
func settled(lifecycle api.Lifecycle) *api.PackageRevision {
	return &api.PackageRevision{
		ObjectMeta: metav1.ObjectMeta{
			UID: "uid", Labels: map[string]string{api.RepositoryLabel: "repo"},
			Annotations: map[string]string{api.CreatedByAnnotation: "ann"},
		},
		Spec:   api.PackageRevisionSpec{Lifecycle: lifecycle},
		Status: api.PackageRevisionStatus{Lifecycle: lifecycle, Tree: "tree", CreationSource: "init"},
	}
}

// sent returns an update as validation gets it. The annotations are keys and values in turn.
func sent(old *api.PackageRevision, who rulebook.Actor, to api.Lifecycle, annotations ...string) *api.PackageRevision {
	object := old.DeepCopy()
	object.Spec.Lifecycle = to
	for i := 0; i < len(annotations); i += 2 {
		object.Annotations[annotations[i]] = annotations[i+1]
	}
	stamp(old, object, who)
	return object
}

func TestAnApprovalIsJudgedByTheStatus(t *testing.T) {
	type object = *api.PackageRevision
	operation := func(by string) func(object) {
		return func(o object) {
			o.Spec.SubpackageOperation = &api.SubpackageOperation{SubpackageDir: "sub"}
			revision.AddEditor(o, by)
		}
	}
	ownEdit := func(o object) { revision.AddPending(o, []string{revision.PendingLabels}) }
	policy := rulebook.Policy{RequirePermission: true, ForbidSelfApproval: true}
	for name, c := range map[string]struct {
		prepare     func(object)
		annotations []string
		policy      rulebook.Policy
		refusal     string
	}{
		"settled":           {policy: policy},
		"the reviewed tree": {annotations: []string{api.ReviewedTreeAnnotation, "tree"}, policy: policy},
		"another tree": {
			annotations: []string{api.ReviewedTreeAnnotation, "older"}, refusal: "ContentChanged",
		},
		"an empty tree":        {annotations: []string{api.ReviewedTreeAnnotation, ""}, refusal: "ContentChanged"},
		"a pending edit":       {prepare: ownEdit},
		"that, under a policy": {prepare: ownEdit, policy: policy, refusal: "an edit is pending"},
		"that, with a tree": {
			prepare: ownEdit, annotations: []string{api.ReviewedTreeAnnotation, "tree"}, refusal: "pending",
		},
		"the approver's subpackage": {prepare: operation("bob")},
		"another's subpackage":      {prepare: operation("ann"), refusal: "subpackage operation"},
		"a push": {prepare: func(o object) {
			o.Annotations[api.RenderRequestAnnotation] = "1"
		}, refusal: "render race"},
		"an author in Git": {prepare: func(o object) {
			o.Status.Authors = []string{"bob"}
		}, policy: policy, refusal: "self-approval"},
		"newer work": {prepare: func(o object) {
			o.Status.OutdatedFiles = []string{"a"}
		}, refusal: "Outdated"},
		"a superseded proposal": {prepare: func(o object) {
			o.Annotations[api.SupersededAnnotation] = "v1"
		}, refusal: "Superseded"},
	} {
		t.Run(name, func(t *testing.T) {
			old := settled(api.LifecycleProposed)
			if c.prepare != nil {
				c.prepare(old)
			}
			update := sent(old, bob, api.LifecyclePublished, c.annotations...)
			err := transition{old: old, object: update, policy: engine.Policy{Policy: c.policy}}.check()
			if g := NewWithT(t); c.refusal == "" {
				g.Expect(err).NotTo(HaveOccurred())
			} else {
				g.Expect(err).To(MatchError(ContainSubstring(c.refusal)))
			}
		})
	}
}

func TestAnAcceptanceNamesTheFindingsOfItsMoment(t *testing.T) {
	g := NewWithT(t)
	old := settled(api.LifecycleDraft)
	old.Status.Findings = []api.Finding{{ID: findingID, Message: "first"}}
	propose := func(old *api.PackageRevision) error {
		return transition{old: old, object: sent(old, ann, api.LifecycleProposed)}.check()
	}
	g.Expect(propose(old)).To(MatchError(ContainSubstring("first")))
	g.Expect(propose(sent(old, ann, api.LifecycleDraft, api.AcknowledgeConflictsAnnotation, "fedcba9876543210"))).
		NotTo(Succeed())

	accepted := sent(old, ann, api.LifecycleDraft, api.AcknowledgeConflictsAnnotation, "true")
	g.Expect(propose(accepted)).To(Succeed())
	accepted.Status.Findings = append(accepted.Status.Findings, api.Finding{ID: "fedcba9876543210", Message: "later"})
	g.Expect(propose(accepted)).To(MatchError(And(ContainSubstring("later"), Not(ContainSubstring("first")))))
}

func TestStampsSayWhoAskedAndCannotBeSent(t *testing.T) {
	g := NewWithT(t)
	approved := sent(settled(api.LifecycleProposed), ann, api.LifecyclePublished,
		api.ApprovedByAnnotation, "bob", api.ApprovedAsEditorAnnotation, "", api.PendingAcceptanceAnnotation, "[]")
	g.Expect(access.Stamped(approved, api.ApprovedByAnnotation)).To(Equal(ann))
	g.Expect(approved.Annotations).NotTo(HaveKey(api.PendingAcceptanceAnnotation))

	retired := sent(approved, bob, api.LifecycleDeletionProposed, api.DeletionApprovedByAnnotation, "carl")
	g.Expect(retired.Annotations).To(HaveKeyWithValue(api.DeletionProposedByAnnotation, "bob"))
	g.Expect(retired.Annotations).NotTo(HaveKey(api.DeletionApprovedByAnnotation))
	g.Expect(sent(retired, ann, api.LifecyclePublished).Annotations).NotTo(HaveKey(api.DeletionProposedByAnnotation))
}
