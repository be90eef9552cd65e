// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package rulebook

import (
	"errors"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/store"
)

const allowed Cause = -1

var (
	author   = Actor{Name: "ann"}
	reviewer = Actor{Name: "bob", MayApprove: true, OnlyReviews: true}
	// An admin may both write and approve.
	admin      = Actor{Name: "ann", MayApprove: true}
	controller = Actor{}
	merger     = Actor{Name: "gitea:cid", MayApprove: true, OnHost: true}
	wave       = Actor{Name: "operator", Rollout: "fleet"}

	none       = Policy{}
	permission = Policy{RequirePermission: true}
	fourEyes   = Policy{ForbidSelfApproval: true}
	unready    = Policy{AllowUnready: true}
	pulls      = Policy{ByPullRequest: true}
	waves      = Policy{RequirePermission: true, ForbidSelfApproval: true, AutomaticFrom: []string{"blueprints"}}

	errBroken = errors.New("broken")
)

type step struct{ from, to store.State }

var (
	propose     = step{store.Draft, store.Proposed}
	approve     = step{store.Proposed, store.Published}
	retire      = step{store.Published, store.DeletionProposed}
	deleteDraft = step{store.Draft, Absent}
	deleteTag   = step{store.DeletionProposed, Absent}
)

type example struct {
	step   step
	who    Actor
	facts  Facts
	policy Policy
	want   Cause
}

// specification has the rows of the table in docs/approval.md, each with the cases that show it.
var specification = []struct {
	rule     string
	examples []example
}{
	{"A revision goes Draft, Proposed, Published, DeletionProposed, one step at a time", []example{
		{step{Absent, store.Draft}, author, Facts{}, permission, allowed},
		{step{Absent, store.Proposed}, author, Facts{}, permission, allowed},
		{step{Absent, store.Published}, admin, Facts{}, none, InvalidTransition},
		{propose, author, Facts{}, permission, allowed},
		{approve, author, Facts{}, none, allowed},
		{retire, author, Facts{}, permission, allowed},
		{step{store.Draft, store.Published}, author, Facts{}, none, InvalidTransition},
		{step{store.Draft, store.Published}, author, Facts{}, Policy{AllowDirect: true}, allowed},
		{step{store.Proposed, store.DeletionProposed}, author, Facts{}, none, InvalidTransition},
	}},
	{"A proposal can be withdrawn, and a publication cannot", []example{
		{step{store.Proposed, store.Draft}, author, Facts{
			RenderFailure: errBroken, Hold: "variant",
		}, permission, allowed},
		{step{store.DeletionProposed, store.Published}, author, Facts{}, permission, allowed},
		{step{store.Published, store.Proposed}, admin, Facts{}, none, InvalidTransition},
		{step{store.DeletionProposed, store.Draft}, admin, Facts{}, none, InvalidTransition},
	}},
	{"Nobody holds the revision", []example{
		{propose, author, Facts{Hold: "variant"}, none, Held},
		{approve, admin, Facts{Hold: "variant"}, unready, Held},
	}},
	{"Its variant still wants it", []example{
		{propose, author, Facts{Superseded: "v1 is wanted"}, none, Superseded},
		{approve, admin, Facts{Superseded: "v1 is wanted"}, unready, Superseded},
	}},
	{"The render passed", []example{
		{propose, author, Facts{RenderFailure: errBroken}, none, RenderFailed},
		{approve, admin, Facts{RenderFailure: errBroken}, none, RenderFailed},
		{approve, admin, Facts{RenderFailure: errBroken}, unready, allowed},
	}},
	{"The Repository's validators passed", []example{
		{propose, author, Facts{ValidatorFailure: errBroken}, none, ValidationFailed},
		{approve, admin, Facts{ValidatorFailure: errBroken}, unready, ValidationFailed},
	}},
	{"No finding is open", []example{
		{propose, author, Facts{Findings: []string{"lost"}}, none, OpenFindings},
		{approve, admin, Facts{Findings: []string{"lost"}}, unready, OpenFindings},
	}},
	{"Every readiness gate is met", []example{
		{propose, author, Facts{UnmetGates: []string{"Tested"}}, none, allowed},
		{approve, admin, Facts{UnmetGates: []string{"Tested"}}, none, GateNotMet},
		{approve, admin, Facts{UnmetGates: []string{"Tested"}}, unready, allowed},
	}},
	{"Git can check every file out", []example{
		{approve, admin, Facts{BadPath: errBroken}, unready, Invalid},
	}},
	{"The content is the tree that the approval names", []example{
		{approve, admin, Facts{Tree: "a", ApprovedTree: "a"}, none, allowed},
		{approve, admin, Facts{Tree: "b", ApprovedTree: "a"}, unready, ContentChanged},
		{deleteTag, admin, Facts{Tree: "b", ApprovedTree: "a"}, none, ContentChanged},
	}},
	{"No edit is pending", []example{
		{approve, admin, Facts{PendingEdit: "a subpackage"}, none, ContentChanged},
		{approve, admin, Facts{Unsettled: true}, none, allowed},
		{approve, reviewer, Facts{Unsettled: true}, permission, ContentChanged},
		{approve, reviewer, Facts{Unsettled: true}, fourEyes, ContentChanged},
	}},
	{"Nothing is erased that the draft never saw", []example{
		{propose, author, Facts{Erased: []string{"hotfix.yaml"}}, none, allowed},
		{approve, admin, Facts{Erased: []string{"hotfix.yaml"}}, unready, Outdated},
	}},
	{"The proposal's branch was not moved with git", []example{
		{approve, reviewer, Facts{Moved: true}, none, allowed},
		{approve, reviewer, Facts{Moved: true}, permission, ContentChanged},
		{approve, merger, Facts{Moved: true}, pulls, ContentChanged},
	}},
	{"The pull request changes nothing outside the package", []example{
		{approve, admin, Facts{Strays: true}, pulls, ContentChanged},
		{deleteTag, merger, Facts{Strays: true}, pulls, ContentChanged},
	}},
	{"The host's merge gave the proposed tree", []example{
		{approve, merger, Facts{Tree: "a", Unsettled: true}, permission, allowed},
		{approve, merger, Facts{MergedOther: true}, pulls, ContentChanged},
	}},
	{"The package is as it was when its removal was proposed", []example{
		{deleteTag, merger, Facts{Moved: true}, pulls, Outdated},
		{deleteTag, admin, Facts{Moved: true}, pulls, allowed},
	}},
	{"The approver is a person, not a controller", []example{
		{deleteTag, controller, Facts{}, none, allowed},
		{deleteTag, controller, Facts{ProposedBy: "ann"}, fourEyes, NotPermitted},
		{approve, controller, Facts{ProposedBy: "ann"}, fourEyes, NotPermitted},
	}},
	{"The approver may update `packagerevisions/approval`", []example{
		{approve, author, Facts{}, permission, NotPermitted},
		{approve, admin, Facts{Authors: []string{"ann"}}, permission, allowed},
		{deleteTag, author, Facts{}, permission, NotPermitted},
		{deleteTag, reviewer, Facts{ProposedBy: "ann"}, permission, allowed},
	}},
	{"The approver is not an author, or the proposer", []example{
		{approve, admin, Facts{Authors: []string{"carl", "ann"}}, fourEyes, SelfApproval},
		{approve, admin, Facts{ProposedBy: "ann"}, fourEyes, SelfApproval},
		{approve, author, Facts{Authors: []string{"carl"}, ProposedBy: "carl"}, fourEyes, allowed},
		{step{store.Draft, store.Published}, admin, Facts{}, Policy{
			ForbidSelfApproval: true, AllowDirect: true,
		}, SelfApproval},
		{deleteTag, admin, Facts{ProposedBy: "ann"}, fourEyes, SelfApproval},
		{deleteTag, admin, Facts{ProposedBy: "carl", Authors: []string{"ann"}}, fourEyes, allowed},
	}},
	{"No person edited the draft, and it has no finding", []example{
		{approve, wave, Facts{}, none, allowed},
		{approve, wave, Facts{Rollout: RolloutFacts{Editors: []string{"ann"}}}, none, NotPermitted},
		{approve, wave, Facts{Rollout: RolloutFacts{Accepted: 1}}, none, NotPermitted},
		{approve, wave, Facts{Findings: []string{"conflict"}}, none, OpenFindings},
		{approve, wave, Facts{UnmetGates: []string{"gate"}}, none, GateNotMet},
		{approve, wave, Facts{Unsettled: true}, none, ContentChanged},
		{approve, wave, Facts{Tree: "new", ApprovedTree: "old"}, none, ContentChanged},
	}},
	{"`automaticFrom` lists the blueprint's Repository", []example{
		{approve, wave, Facts{Rollout: RolloutFacts{Blueprint: "blueprints"}}, none, allowed},
		{approve, wave, Facts{Rollout: RolloutFacts{Blueprint: "blueprints"}}, permission, NotPermitted},
		{approve, wave, Facts{Rollout: RolloutFacts{Blueprint: "blueprints"}}, fourEyes, NotPermitted},
		{approve, wave, Facts{Rollout: RolloutFacts{Blueprint: "blueprints"}, ProposedBy: wave.Name}, waves, allowed},
		{approve, wave, Facts{Rollout: RolloutFacts{Blueprint: "other"}}, waves, NotPermitted},
		{deleteTag, wave, Facts{}, waves, NotPermitted},
	}},
	{"Only the upstream's move sets the draft apart from the last approved revision", []example{
		{approve, wave, Facts{Rollout: RolloutFacts{Blueprint: "blueprints", Beyond: "more"}}, waves, NotPermitted},
		{approve, wave, Facts{Rollout: RolloutFacts{Beyond: "more"}}, none, allowed},
	}},
	{"A published revision is proposed for deletion first", []example{
		{step{store.Published, Absent}, admin, Facts{}, none, DeletionNotProposed},
		{deleteTag, author, Facts{ProposedBy: "ann"}, none, allowed},
	}},
	{"No other revision has it as its upstream", []example{
		{retire, admin, Facts{Dependents: []string{"site"}}, none, InUse},
		{deleteTag, admin, Facts{Dependents: []string{"site"}}, none, InUse},
		{deleteDraft, admin, Facts{Dependents: []string{"site"}}, none, InUse},
	}},
	{"The user does more than review", []example{
		{deleteDraft, author, Facts{}, permission, allowed},
		{deleteDraft, controller, Facts{}, permission, allowed},
		{deleteDraft, reviewer, Facts{}, none, NotPermitted},
		{step{store.Proposed, Absent}, reviewer, Facts{}, none, NotPermitted},
	}},
}

func causeOf(refusal *Refusal) Cause {
	if refusal == nil {
		return allowed
	}
	return refusal.Cause
}

func TestSpecification(t *testing.T) {
	for _, row := range specification {
		t.Run(row.rule, func(t *testing.T) {
			for _, e := range row.examples {
				refusal := Decide(e.who, e.step.from, e.step.to, e.facts, e.policy)
				NewWithT(t).Expect(causeOf(refusal)).To(Equal(e.want), "%+v gave %v", e, refusal)
			}
		})
	}
}

func TestManualHasTheSameTable(t *testing.T) {
	g := NewWithT(t)
	page, err := os.ReadFile("../../../docs/approval.md")
	g.Expect(err).NotTo(HaveOccurred())
	_, section, _ := strings.Cut(string(page), "\n## The rulebook\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var documented []string
	for line := range strings.Lines(section) {
		if cells := strings.Split(line, " | "); len(cells) > 1 {
			documented = append(documented, strings.TrimPrefix(cells[0], "| "))
		}
	}
	specified := make([]string, 0, len(specification))
	for _, row := range specification {
		specified = append(specified, row.rule)
	}
	g.Expect(documented).To(Equal(append([]string{"Rule"}, specified...)))
}

func TestOnlyADraftIsEditedAndNotByAReviewer(t *testing.T) {
	g := NewWithT(t)
	g.Expect(DecideEdit(author, store.Draft)).To(Succeed())
	g.Expect(causeOf(DecideEdit(reviewer, store.Draft))).To(Equal(NotPermitted))
	g.Expect(DecideEdit(author, store.Proposed)).To(MatchError(ContainSubstring("must be Draft")))
}

func TestAcceptingAMovedTagIsAnApproval(t *testing.T) {
	g := NewWithT(t)
	g.Expect(DecideMovedTag(author, none)).To(Succeed())
	g.Expect(DecideMovedTag(reviewer, permission)).To(Succeed())
	g.Expect(causeOf(DecideMovedTag(author, permission))).To(Equal(NotPermitted))
}

func TestPathSkipsNoState(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Path(Absent, store.Published)).To(HaveExactElements(store.Draft, store.Proposed, store.Published))
	g.Expect(Path(store.Proposed, store.DeletionProposed)).
		To(HaveExactElements(store.Published, store.DeletionProposed))
	g.Expect(Path(store.Proposed, store.Draft)).To(HaveExactElements(store.Draft))
	g.Expect(Path(store.Published, Absent)).To(HaveExactElements(Absent))
}
