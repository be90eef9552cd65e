// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/packagevariant/revisions"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/rollout"
)

const (
	// approvers bounds the drafts that one set deals with at a time. They mostly wait for Git.
	approvers = 32
	// stint is how long a pass goes on to further drafts, before it looks for a failure again.
	stint = 3 * time.Second
	// afterRefusal paces a request that was refused for a reason of which no event tells the end.
	afterRefusal = time.Minute
	afterError   = 10 * time.Second
)

// verdict is what is known of a finished draft. It is never changed once it is stored.
type verdict struct {
	set client.ObjectKey
	basis
	pkg *revisions.Package
	rev *revisions.Revision
	// why says what keeps the rollout from approving it, as the end of a sentence that starts with the site.
	why string
	// refused says the same of the last request for it, which does not keep it from being tried again.
	refused string
	// asked says that the order for it has been carried out, or refused.
	asked bool
	// expires is zero if the verdict holds until the draft or its basis changes.
	expires time.Time
}

// basis is what a verdict depends on, besides the draft's object.
type basis struct {
	tree, upstream string
	automatic      bool
	// These are generations.
	setSpec, repositorySpec int64
}

func (m *member) draftKey() client.ObjectKey {
	return client.ObjectKey{Namespace: m.child.Namespace, Name: m.draft.Name}
}

// review finds out which drafts the rollout may approve, so that it asks for nothing that would be refused.
func (p *pass) review(ctx context.Context, spec rollout.Spec, members []*member) {
	basisOf := func(m *member) basis {
		return basis{
			tree: m.draft.Tree, upstream: m.Has.Name,
			setSpec: p.set.Generation, repositorySpec: m.repository.Generation,
			automatic: m.Wave != rollout.NoWave && spec.Waves[m.Wave].Automatic,
		}
	}
	var unknown []*member
	for _, m := range members {
		if m.draft == nil || m.repository == nil {
			continue
		}
		stored, _ := p.verdicts.Load(m.draftKey())
		if v, _ := stored.(*verdict); v != nil && v.basis == basisOf(m) &&
			(v.expires.IsZero() || time.Now().Before(v.expires)) {
			m.verdict = v
		} else {
			unknown = append(unknown, m)
		}
	}
	p.inTurn(ctx, unknown, func(m *member) {
		// If the draft changes meanwhile, the placeholder goes, and the verdict is not kept.
		placeholder := &verdict{set: client.ObjectKeyFromObject(p.set)}
		m.verdict = &verdict{set: placeholder.set, basis: basisOf(m)}
		if earlier, had := p.verdicts.Swap(m.draftKey(), placeholder); had {
			m.verdict.refused = earlier.(*verdict).refused
		}
		if err := p.judge(ctx, m); err != nil {
			m.verdict.rev = nil
			m.verdict.why = m.verdict.hinder("cannot be checked: ", err, afterError)
		}
		p.verdicts.CompareAndSwap(m.draftKey(), placeholder, m.verdict)
	})
	for _, m := range members {
		if m.verdict != nil {
			m.Why = cmp.Or(m.verdict.why, m.verdict.refused)
			p.lookAgain(m.verdict.expires)
		}
	}
}

// hinder plans the next try after an error, and describes that. A race is no news, and is tried again soon.
func (v *verdict) hinder(what string, err error, pause time.Duration) string {
	if errors.Is(err, revisions.ErrBehind) || apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		v.expires = time.Now().Add(gather)
		return ""
	}
	v.expires = time.Now().Add(pause)
	return what + err.Error()
}

func (p *pass) judge(ctx context.Context, m *member) (err error) {
	const forPerson = "waits for a person: "
	v, place := m.verdict, m.spec.Downstream
	if v.pkg, err = p.Catalog.Open(ctx, p.set.Namespace, place.Repo, place.Package); err != nil {
		return err
	}
	if v.rev, err = v.pkg.Draft(m.draft.Name, m.draft.Tree); err != nil {
		return err
	}
	switch rev := v.rev; {
	case rev.Refusal.Reason != "":
		v.why = "is approved, and not yet published: " + rev.Refusal.Message
	case rev.Wanted.IsPublished(), !v.automatic:
	case rev.Rejected():
		v.why = forPerson + "someone rejected it"
	case !m.Returning && takenBack(v.pkg, rev, m.lastPublished()):
		v.why = forPerson + "someone has taken the package back from this upstream revision"
	default:
		refusal, err := v.pkg.Check(ctx, p.Judge, rev, p.approval(m))
		if refusal != nil {
			v.why = forPerson + refusal.Error()
		}
		return err
	}
	return nil
}

// takenBack reports whether the variant's last publication had the draft's upstream, and a later one has another.
func takenBack(pkg *revisions.Package, draft *revisions.Revision, lastPublished string) bool {
	var ours, newest *revisions.Revision
	for i := range pkg.Revisions {
		rev := &pkg.Revisions[i]
		if rev.Workspace == lastPublished {
			ours = rev
		}
		if newest == nil || rev.Number > newest.Number {
			newest = rev
		}
	}
	return ours != nil && ours.UpstreamLock == draft.UpstreamLock && newest.UpstreamLock != draft.UpstreamLock
}

func (p *pass) approval(m *member) revision.Rollout {
	return revision.Rollout{Set: p.set.Name, Upstream: m.Has.Name}
}

// decide proposes and approves drafts as the plan orders, each once.
func (p *pass) decide(ctx context.Context, members []*member) {
	var due []*member
	for _, m := range members {
		if v := m.verdict; v != nil && v.rev != nil && !v.asked && m.request() != nil {
			due = append(due, m)
		}
	}
	p.inTurn(ctx, due, func(m *member) {
		// What is asked for changes the draft, whose event ends this verdict.
		after := *m.verdict
		after.asked, after.expires = true, time.Now().Add(afterRefusal)
		if err := m.request()(ctx, p.approval(m)); err != nil {
			pause := afterError
			if apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
				pause = afterRefusal
			}
			after.refused = after.hinder("is not yet published: ", err, pause)
		}
		p.verdicts.CompareAndSwap(m.draftKey(), m.verdict, &after)
		m.verdict = &after
	})
	for _, m := range due {
		if p.lookAgain(m.verdict.expires); m.verdict.refused != "" && m.verdict.refused != m.Why {
			p.lookAgain(time.Now().Add(gather))
		}
	}
}

// request returns the call that carries out the site's order, or nil if none is needed.
func (m *member) request() func(context.Context, revision.Rollout) error {
	pkg, rev, action := m.verdict.pkg, m.verdict.rev, m.order.Action
	switch ours := revision.RolloutOf(rev.Annotations).Set != ""; {
	case rev.Wanted.IsPublished():
		if ours && (action != rollout.Approve || rev.Refusal.Reason == porchv1alpha2.ReasonNotPermitted) {
			return func(ctx context.Context, _ revision.Rollout) error {
				return pkg.SetLifecycle(ctx, rev, porchv1alpha2.LifecycleProposed)
			}
		}
	case action == rollout.Approve && m.verdict.why == "":
		return func(ctx context.Context, by revision.Rollout) error {
			if err := pkg.Propose(ctx, rev); err != nil {
				return err
			}
			return pkg.Approve(ctx, rev, by)
		}
	case action != rollout.Hold && needsProposer(m.repository) && rev.Wanted == porchv1alpha2.LifecycleDraft &&
		rev.Annotations[configv1alpha2.ProposedTreeAnnotation] == "":
		return func(ctx context.Context, _ revision.Rollout) error { return pkg.Propose(ctx, rev) }
	}
	return nil
}

// needsProposer reports whether an approver could not propose a draft for themselves.
func needsProposer(repository *configv1alpha1.Repository) bool {
	return repository.ApprovalPolicy().ForbidSelfApproval ||
		(repository.Spec.Git != nil && repository.Spec.Git.PublishBy == configv1alpha1.PublishByPullRequest)
}

// inTurn calls do for the members, several at a time. It leaves the rest to the next pass after a stint, and as soon
// as someone changes the set, since that may be to stop it.
func (p *pass) inTurn(ctx context.Context, members []*member, do func(*member)) {
	var group errgroup.Group
	group.SetLimit(approvers)
	began := time.Now()
	for _, m := range members {
		now := &configv1alpha2.PackageVariantSet{}
		err := p.Get(ctx, client.ObjectKeyFromObject(p.set), now, client.UnsafeDisableDeepCopy)
		if err != nil || time.Since(began) > stint || now.Generation > p.set.Generation || newRequest(p.set, now) {
			p.lookAgain(time.Now())
			break
		}
		group.Go(func() error {
			do(m)
			return nil
		})
	}
	_ = group.Wait() // no call fails
}

// forget drops the verdict on a draft that has changed, and returns the set that had it.
func (r *Reconciler) forget(change revisions.Change) (client.ObjectKey, bool) {
	if was := change.Before; was != nil && was.State == change.State && was.Wanted == change.Wanted &&
		was.Commit == change.Commit && was.Refusal == change.Refusal &&
		maps.Equal(was.Annotations, change.Annotations) {
		return client.ObjectKey{}, false
	}
	stored, ok := r.verdicts.LoadAndDelete(client.ObjectKey{Namespace: change.Namespace, Name: change.Name})
	if !ok {
		return client.ObjectKey{}, false
	}
	return stored.(*verdict).set, true
}
