// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// kustomization is Flux's.
type kustomization struct {
	Metadata struct {
		Generation int64 `json:"generation"`
	} `json:"metadata"`
	Spec struct {
		Wait         bool       `json:"wait"`
		HealthChecks []struct{} `json:"healthChecks"`
		Suspend      bool       `json:"suspend"`
	} `json:"spec"`
	Status struct {
		Conditions            []metav1.Condition `json:"conditions"`
		LastAppliedRevision   string             `json:"lastAppliedRevision"`
		LastAttemptedRevision string             `json:"lastAttemptedRevision"`
	} `json:"status"`
}

func (k *kustomization) applied() []string { return []string{k.Status.LastAppliedRevision} }

func (k *kustomization) reports(*ResourceGroup) []report {
	attempted := []string{cmp.Or(k.Status.LastAttemptedRevision, k.Status.LastAppliedRevision)}
	about := func(reason, words string, condition *metav1.Condition) []report {
		return []report{{
			reason: reason, commits: attempted, words: words + " (" + condition.Reason + ")", detail: condition.Message,
		}}
	}
	ready, stalled := k.condition("Ready"), k.condition("Stalled")
	switch {
	case stalled != nil && stalled.Status == metav1.ConditionTrue:
		return about(failed, "is stalled", stalled)
	case ready == nil || ready.Status == metav1.ConditionUnknown:
		// Every run starts so, at each interval and each retry.
		return []report{{reason: progressing, commits: attempted, words: isApplying, unsure: true}}
	case ready.Status == metav1.ConditionTrue:
		return []report{k.whenReady()}
	case ready.Reason == "ArtifactFailed":
		// This comes before lastAttemptedRevision is set, so it is not that commit's failure.
		return about(notSynced, "cannot get its source or its path", ready)
	case slices.Contains([]string{"DependencyNotReady", "HealthCheckCanceled", "Progressing"}, ready.Reason):
		waiting := about(progressing, "is waiting", ready)
		// Any new commit makes it wait for its dependencies, and says nothing against the one that it has applied.
		waiting[0].unsure = ready.Reason == "DependencyNotReady" && attempted[0] == k.Status.LastAppliedRevision
		return waiting
	}
	return about(failed, hasFailed, ready)
}

func (k *kustomization) whenReady() report {
	r := report{reason: healthy, commits: k.applied(), words: isHealthy}
	switch checked := k.condition("Healthy"); {
	case checked != nil && checked.Status != metav1.ConditionTrue:
		r.reason, r.words = progressing, "is checking its health"
	case checked == nil && !k.Spec.Wait && len(k.Spec.HealthChecks) == 0:
		r.reason, r.words = synced, "has applied it, and checks no health without spec.wait or spec.healthChecks"
	}
	if k.Spec.Suspend {
		r.words += "; it is suspended"
	}
	return r
}

// condition passes over one that is about an earlier spec. status.observedGeneration cannot tell: a failure leaves it
// behind. To suspend is an edit that no condition ever answers.
func (k *kustomization) condition(name string) *metav1.Condition {
	found := meta.FindStatusCondition(k.Status.Conditions, name)
	if found != nil && found.ObservedGeneration != 0 && found.ObservedGeneration < k.Metadata.Generation &&
		!k.Spec.Suspend {
		return nil
	}
	return found
}
