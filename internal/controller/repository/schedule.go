// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package repository

import (
	"errors"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
)

// memory is what the last good reconcile saw of the things that a status does not record.
// Losing it costs nothing, since every Repository is synced after a restart.
type memory struct {
	uid       types.UID
	migrated  bool
	renames   string
	runOnceAt *metav1.Time
	// servedRequest is the last value of the run-once-at annotation whose time had come.
	servedRequest string
}

func (r *Reconciler) remember(repository *configv1alpha1.Repository, now time.Time) {
	seen := memory{uid: repository.UID, migrated: repository.Migrated(), runOnceAt: runOnceAt(repository)}
	seen.renames = repository.Annotations[configv1alpha1.RenameWorkspacesAnnotation]
	if request, at := annotatedRequest(repository); !at.After(now) {
		seen.servedRequest = request
	}
	r.memories.Store(client.ObjectKeyFromObject(repository), seen)
}

func (r *Reconciler) syncDue(repository *configv1alpha1.Repository, now time.Time) bool {
	stored, _ := r.memories.Load(client.ObjectKeyFromObject(repository))
	seen, _ := stored.(memory)
	if reason := readyReason(repository); seen.uid != repository.UID || seen.migrated != repository.Migrated() ||
		(reason != configv1alpha1.ReasonReady && reason != configv1alpha1.ReasonNotWritable) {
		return true
	}
	if seen.renames != repository.Annotations[configv1alpha1.RenameWorkspacesAnnotation] {
		return true
	}
	if request, at := annotatedRequest(repository); request != "" && request != seen.servedRequest && !at.After(now) {
		return true
	}
	if repository.Generation != repository.Status.ObservedGeneration && seen.runOnceAt.Equal(runOnceAt(repository)) {
		return true
	}
	return !r.nextSync(repository, repository.Status.LastFullSyncTime).After(now)
}

// nextSync is when the first full sync after the last one is due.
func (r *Reconciler) nextSync(repository *configv1alpha1.Repository, last *metav1.Time) time.Time {
	if at := runOnceAt(repository); at != nil {
		return at.Time
	}
	if last == nil {
		return time.Time{}
	}
	if schedule, _ := parseSchedule(repository); schedule != nil {
		// A date that never comes, such as 30 February, gives the zero time.
		if next := schedule.Next(last.Time); !next.IsZero() {
			return next
		}
	}
	return last.Add(r.Options.FullSyncFrequency)
}

// nextWake is the time to the next health check or full sync.
func (r *Reconciler) nextWake(
	repository *configv1alpha1.Repository, status configv1alpha1.RepositoryStatus,
) time.Duration {
	wake := min(wait.Jitter(r.Options.HealthCheckFrequency*9/10, 0.1), time.Until(status.NextFullSyncTime.Time))
	if _, at := annotatedRequest(repository); time.Until(at) > 0 {
		wake = min(wake, time.Until(at))
	}
	return max(wake, 100*time.Millisecond)
}

func runOnceAt(repository *configv1alpha1.Repository) *metav1.Time {
	if repository.Spec.Sync == nil {
		return nil
	}
	return repository.Spec.Sync.RunOnceAt
}

// annotatedRequest returns the run-once-at annotation and its time. A value that is no time means now.
func annotatedRequest(repository *configv1alpha1.Repository) (string, time.Time) {
	request := repository.Annotations[configv1alpha1.RunOnceAtAnnotation]
	at, _ := time.Parse(time.RFC3339, request)
	return request, at
}

// parseSchedule returns nil if there is no usable schedule.
func parseSchedule(repository *configv1alpha1.Repository) (cron.Schedule, error) {
	if repository.Spec.Sync == nil || repository.Spec.Sync.Schedule == "" {
		return nil, nil
	}
	schedule := repository.Spec.Sync.Schedule
	if strings.Contains(schedule, "TZ=") && !strings.Contains(schedule, " ") {
		// The parser panics on this.
		return nil, errors.New("it has a time zone and no times")
	}
	return cron.ParseStandard(schedule)
}
