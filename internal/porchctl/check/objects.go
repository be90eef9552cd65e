// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// patience is how long work may be under way before it counts as stuck.
const patience = 5 * time.Minute

// object is what all of Porch's kinds have in common.
type object struct {
	Metadata metav1.ObjectMeta
	// Spec has a Revision on v1alpha1, which is 0 until it is published.
	Spec   struct{ Revision int }
	Status struct{ Conditions []metav1.Condition }
}

func (o object) name() string { return o.Metadata.Namespace + "/" + o.Metadata.Name }

func (o object) condition(name string) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(o.Status.Conditions, name), &metav1.Condition{})
}

// A kind says how to find its objects, and what their reasons for not being ready mean.
type kind struct {
	part, api, resource string
	// reasons that are not here wait for a person, which is only a warning.
	reasons map[string]meaning
	// cure is for those, and for a meaning that has none.
	cure string
	// quotes says that its messages may quote a package.
	quotes bool
}

// meaning is a fault at once, unless it says otherwise.
type meaning struct {
	cure string
	// underWay is a fault only once it has lasted.
	underWay bool
}

const (
	unclaimedCure = "See the leader above, and the manager's log. A revision also needs its Repository to be ready."
	rerenderCure  = "Push a fix. If the cause was outside the package, annotate the draft with " +
		porchv1alpha2.RenderRequestAnnotation + "=$(date +%s)."
	describeCure = "Follow the message. `kubectl describe` has all of it, and the events."
)

var (
	repositories = kind{
		part: "repositories", api: configAPI, resource: "repositories",
		cure: "Mend its URL, branch or Secret as the message says, then run `porchctl repo sync NAME --now`.",
		reasons: map[string]meaning{
			configv1alpha1.ReasonError:       {},
			configv1alpha1.ReasonNotWritable: {cure: "Give the login in its Secret the right to push."},
			configv1alpha1.ReasonReconciling: {underWay: true, cure: unclaimedCure},
		},
	}
	revisions = kind{
		part: "revisions", api: revisionAPI, resource: "packagerevisions", cure: describeCure, quotes: true,
		reasons: map[string]meaning{
			porchv1alpha2.ReasonRenderFailed: {cure: rerenderCure},
			porchv1alpha2.ReasonFailed:       {},
			porchv1alpha2.ReasonTagMoved:     {cure: "Move the tag back, or run `porchctl rpkg accept`."},
			porchv1alpha2.ReasonPending:      {underWay: true, cure: unclaimedCure},
			porchv1alpha2.ReasonTransientRetry: {
				cure: "Bring back the Git server, registry or runner that the message names. It is retried by itself.",
			},
		},
	}
	variants = kind{
		part: "variants", api: configAPI, resource: "packagevariants", cure: describeCure, quotes: true,
		reasons: map[string]meaning{
			configv1alpha1.ReasonError:           {},
			configv1alpha1.ReasonValidationError: {},
			configv1alpha1.ReasonPending:         {underWay: true, cure: unclaimedCure},
		},
	}
	sets = kind{
		part: "sets", api: setAPI, resource: "packagevariantsets", cure: describeCure, quotes: true,
		reasons: map[string]meaning{
			configv1alpha1.ReasonValidationError: {},
			configv1alpha2.ReasonUnexpectedError: {},
		},
	}
)

// load lists a kind's objects, and keeps them for a bundle.
func (c *checker) load(ctx context.Context, k kind) ([]object, error) {
	objects, err := list[object](ctx, c.server, in(k.api, c.scope, k.resource), "")
	if apierrors.IsForbidden(err) && c.scope == "" {
		c.failed(k.part, "list "+k.resource+" in all namespaces, so the rest is about "+c.namespace, err)
		c.scope = c.namespace
		return c.load(ctx, k)
	}
	for _, o := range objects {
		c.statuses = append(c.statuses, statusOf(k, o))
	}
	return objects, err
}

func (c *checker) judgeAll(k kind, objects []object, err error) {
	where := "in " + cmp.Or(c.scope, "all namespaces")
	if k.api == revisionAPI {
		where += ", on v1alpha2"
	}
	if apierrors.IsNotFound(err) {
		c.add(fault, k.part, reinstall, "the cluster has no CRD for %s", k.resource)
		return
	} else if c.failed(k.part, "list "+k.resource+" "+where, err) {
		return
	}
	var sound []string
	for _, o := range objects {
		if found, troubled := c.judge(k, o); troubled {
			c.report = append(c.report, found)
		} else {
			sound = append(sound, o.name())
		}
	}
	switch {
	case len(objects) == 0:
		c.ok(k.part, "none %s", where)
	case len(sound) == 0:
	case k.part == repositories.part && len(sound) <= maxAlike:
		c.ok(k.part, "%d of %d %s: %s", len(sound), len(objects), where, strings.Join(sound, ", "))
	default:
		c.ok(k.part, "%d of %d %s", len(sound), len(objects), where)
	}
}

func (c *checker) judge(k kind, o object) (_ line, troubled bool) {
	ready := o.condition(porchv1alpha2.ConditionReady)
	tell := func(v verdict, cure string, about metav1.Condition) (line, bool) {
		found := line{verdict: v, part: k.part, cure: cmp.Or(cure, k.cure), text: o.name() + ": " + about.Reason}
		if k.quotes {
			found.private = about.Message
		} else if about.Message != "" {
			found.text += ": " + about.Message
		}
		return found, true
	}
	stuck := func(since time.Time, cure string, about metav1.Condition) (line, bool) {
		if age := c.now().Sub(since); age > patience {
			about.Reason += " for " + duration.HumanDuration(age)
			return tell(fault, cure, about)
		}
		return line{}, false
	}
	means, known := k.reasons[ready.Reason]
	switch {
	case o.Metadata.DeletionTimestamp != nil:
		ready.Reason = "being deleted"
		return stuck(o.Metadata.DeletionTimestamp.Time,
			"See who holds it: `kubectl get` with `-o jsonpath={.metadata.finalizers}`.", ready)
	case ready.Type == "":
		return stuck(o.Metadata.CreationTimestamp.Time, unclaimedCure, metav1.Condition{Reason: "no status"})
	case ready.ObservedGeneration != 0 && ready.ObservedGeneration < o.Metadata.Generation &&
		c.now().Sub(lastEdit(o)) > patience:
		return stuck(lastEdit(o), unclaimedCure, metav1.Condition{Reason: "an edit has waited"})
	case ready.Status == metav1.ConditionTrue:
		if rollout := o.condition(configv1alpha2.ConditionRolledOut); slices.Contains(halted, rollout.Reason) {
			return tell(fault, "Read `porchctl rollout status`, and retry or undo it.", rollout)
		}
		return line{}, false
	case means.underWay && o.Metadata.Annotations[porchv1alpha2.HoldAnnotation] == "":
		// A condition's time stays as it is when only its reason changes.
		return stuck(slices.MaxFunc([]time.Time{ready.LastTransitionTime.Time, lastWrite(o)}, time.Time.Compare),
			means.cure, ready)
	case known && !means.underWay:
		return tell(fault, means.cure, ready)
	case ready.Reason == configv1alpha1.ReasonSuspended:
		return tell(warning, "Unset the Repository's spec.suspend.", ready)
	}
	return tell(warning, "", ready)
}

// halted are the reasons of a rollout that will not go on by itself.
var halted = []string{string(configv1alpha2.RolloutBlocked), string(configv1alpha2.RolloutFailed)}

// lastEdit is when anything but the status was last written, and lastWrite when anything was.
func lastEdit(o object) time.Time {
	o.Metadata.ManagedFields = slices.DeleteFunc(slices.Clone(o.Metadata.ManagedFields),
		func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource != "" })
	return lastWrite(o)
}

func lastWrite(o object) time.Time {
	last := o.Metadata.CreationTimestamp.Time
	for _, entry := range o.Metadata.ManagedFields {
		if entry.Time != nil && entry.Time.After(last) {
			last = entry.Time.Time
		}
	}
	return last
}

// olderRevisions are those of v1alpha1, whose writes end within the request. Only a render that failed stays behind.
func (c *checker) olderRevisions(ctx context.Context) {
	older := kind{part: revisions.part, api: aggregatedAPI, resource: revisions.resource, quotes: true}
	objects, err := c.load(ctx, older)
	if apierrors.IsNotFound(err) || c.failed(older.part, "list the revisions of v1alpha1", err) || len(objects) == 0 {
		return
	}
	sound := 0
	for _, o := range objects {
		rendered := o.condition(porchv1alpha2.ConditionRendered)
		if rendered.Status != metav1.ConditionFalse || o.Spec.Revision != 0 {
			sound++
			continue
		}
		c.report = append(c.report, line{
			verdict: fault, part: older.part, cure: "Push a fix.", private: rendered.Message,
			text: fmt.Sprintf("%s: %s", o.name(), porchv1alpha2.ReasonRenderFailed),
		})
	}
	if sound > 0 {
		c.ok(older.part, "%d of %d on v1alpha1", sound, len(objects))
	}
}
