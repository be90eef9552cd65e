// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ConditionRolledOut is on a set that has a rollout. Its reason is the RolloutPhase.
const ConditionRolledOut = "RolledOut"

// RolloutPhase sums a rollout up.
type RolloutPhase string

const (
	RolloutProgressing RolloutPhase = "Progressing"
	RolloutPaused      RolloutPhase = "Paused"
	// RolloutBlocked needs an edit: the set has a mistake, or a site has no wave.
	RolloutBlocked RolloutPhase = "Blocked"
	// RolloutFailed has stopped at a site that failed, and has not gone back.
	RolloutFailed      RolloutPhase = "Failed"
	RolloutRollingBack RolloutPhase = "RollingBack"
	RolloutRolledBack  RolloutPhase = "RolledBack"
	// RolloutCompleted is the only phase in which RolledOut is True.
	RolloutCompleted RolloutPhase = "Completed"
)

// WavePhase says where a wave is.
type WavePhase string

const (
	// WavePending waits for an earlier wave.
	WavePending     WavePhase = "Pending"
	WaveProgressing WavePhase = "Progressing"
	// WaveOutsideWindow has something to publish, and waits for its window.
	WaveOutsideWindow WavePhase = "OutsideWindow"
	WaveSoaking       WavePhase = "Soaking"
	WaveCompleted     WavePhase = "Completed"
	WaveFailed        WavePhase = "Failed"
	WaveRollingBack   WavePhase = "RollingBack"
	WaveRolledBack    WavePhase = "RolledBack"
)

// RolloutStatus says how far a rollout has got. Its size does not depend on the number of sites.
type RolloutStatus struct {
	// phase is Progressing, Paused, Blocked, Failed, RollingBack, RolledBack or Completed.
	// +optional
	Phase RolloutPhase `json:"phase,omitempty"`

	// target is the revision that spec.upstream selects.
	// +optional
	Target *RolloutRevision `json:"target,omitempty"`

	// stable is the last revision that completed every wave. A rollback returns to it.
	// +optional
	Stable *RolloutRevision `json:"stable,omitempty"`

	// previous was stable before that. Undoing a completed rollout returns to it.
	// +optional
	Previous *RolloutRevision `json:"previous,omitempty"`

	// waitingFor says what must happen next, and names the first few sites.
	// +optional
	WaitingFor string `json:"waitingFor,omitempty"`

	// waves count the sites by how far they have got with the target.
	// +optional
	// +listType=atomic
	Waves []WaveStatus `json:"waves,omitempty"`

	// pinned counts the sites that have their own upstream. No wave counts them, or waits for them.
	// +optional
	Pinned int32 `json:"pinned,omitempty"`

	// unassigned counts the sites that no wave selects.
	// +optional
	Unassigned int32 `json:"unassigned,omitempty"`

	// failures are the last revisions that failed, newest first. None is tried again until someone asks.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	Failures []RolloutFailure `json:"failures,omitempty"`

	// handledRetry is the last value of the annotation config.porch.kpt.dev/retry that was dealt with.
	// +optional
	HandledRetry string `json:"handledRetry,omitempty"`

	// handledUndo is the last value of the annotation config.porch.kpt.dev/undo that was dealt with.
	// +optional
	HandledUndo string `json:"handledUndo,omitempty"`

	// retriedAt is when the target was last tried again. A site that had failed by then gets a new timeout.
	// +optional
	RetriedAt *metav1.Time `json:"retriedAt,omitempty"`

	// completedGeneration is the set's generation when it last had nothing left to do. Whoever has changed the spec
	// since is among the authors of the sites' drafts.
	// +optional
	CompletedGeneration int64 `json:"completedGeneration,omitempty"`
}

// RolloutRevision is a published revision of a blueprint. Two with the same tree are the same to a rollout.
type RolloutRevision struct {
	// name of the PackageRevision.
	Name string `json:"name"`

	// repo names its Repository.
	Repo string `json:"repo"`

	// package is its package.
	Package string `json:"package"`

	// workspaceName is its workspace.
	WorkspaceName string `json:"workspaceName"`

	// revision is its number.
	// +optional
	Revision int `json:"revision,omitempty"`

	// tree identifies its content.
	Tree string `json:"tree"`
}

// RolloutFailure is a revision that was stopped.
type RolloutFailure struct {
	// name of the PackageRevision.
	Name string `json:"name"`

	// tree identifies its content.
	Tree string `json:"tree"`

	// message names the site and the cause.
	Message string `json:"message"`

	// time is when it was stopped.
	Time metav1.Time `json:"time"`

	// rollback says that its sites return to the stable revision.
	// +optional
	Rollback bool `json:"rollback,omitempty"`
}

// WaveStatus counts a wave's sites.
type WaveStatus struct {
	// name of the wave.
	Name string `json:"name"`

	// phase is Pending, Progressing, OutsideWindow, Soaking, Completed, Failed, RollingBack or RolledBack.
	Phase WavePhase `json:"phase"`

	// sites is the number of the wave's sites.
	Sites int32 `json:"sites"`

	// started counts those that have been given the revision.
	Started int32 `json:"started"`

	// awaitingApproval counts those whose draft is finished.
	AwaitingApproval int32 `json:"awaitingApproval"`

	// published counts those that have it on their branch.
	Published int32 `json:"published"`

	// healthy counts those whose agent says that it is healthy.
	Healthy int32 `json:"healthy"`

	// done counts those that have got as far as the wave waits for.
	Done int32 `json:"done"`

	// failed counts those that report a failure, or have run out of time.
	Failed int32 `json:"failed"`

	// startedAt is when the wave started.
	// +optional
	StartedAt *metav1.Time `json:"startedAt,omitempty"`

	// soakingSince is when all of its sites were done.
	// +optional
	SoakingSince *metav1.Time `json:"soakingSince,omitempty"`

	// completedAt is when its soak ended.
	// +optional
	CompletedAt *metav1.Time `json:"completedAt,omitempty"`
}

// Failure returns the record of the target's failure, or nil.
func (s *RolloutStatus) Failure() *RolloutFailure {
	for i := range s.Failures {
		if s.Target != nil && s.Failures[i].Tree == s.Target.Tree {
			return &s.Failures[i]
		}
	}
	return nil
}

// Stalled reports whether the rollout has ended short of its target, and needs someone.
func (s *RolloutStatus) Stalled() bool {
	return s.Phase == RolloutFailed || s.Phase == RolloutRolledBack || s.Phase == RolloutBlocked
}
