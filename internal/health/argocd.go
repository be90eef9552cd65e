// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// application is Argo CD's.
type application struct {
	// Operation is a sync that has been asked for.
	Operation *struct{} `json:"operation"`
	Status    struct {
		Sync struct {
			revisions `json:",inline"`
			Status    string `json:"status"`
		} `json:"sync"`
		Health struct {
			Status  string `json:"status"`
			Message string `json:"message"`
		} `json:"health"`
		OperationState struct {
			Phase      string      `json:"phase"`
			Message    string      `json:"message"`
			FinishedAt metav1.Time `json:"finishedAt"`
			SyncResult revisions   `json:"syncResult"`
		} `json:"operationState"`
		ReconciledAt metav1.Time `json:"reconciledAt"`
		// A condition that is present is true.
		Conditions []struct {
			Type    string `json:"type"`
			Message string `json:"message"`
		} `json:"conditions"`
	} `json:"status"`
}

// revisions has one commit, or one for each of several sources.
type revisions struct {
	Revision  string   `json:"revision"`
	Revisions []string `json:"revisions"`
}

func (r revisions) all() []string {
	return slices.DeleteFunc(append([]string{r.Revision}, r.Revisions...), func(named string) bool {
		return named == ""
	})
}

// applied is empty while sync.revision is merely the target.
func (a *application) applied() []string {
	if a.Status.Sync.Status != "Synced" {
		return nil
	}
	return a.Status.Sync.all()
}

func (a *application) reports(*ResourceGroup) []report {
	operation := a.Status.OperationState
	target, lastSync := a.Status.Sync.all(), operation.SyncResult.all()
	if a.Operation != nil || operation.Phase == "Running" || operation.Phase == "Terminating" {
		return []report{
			{reason: progressing, commits: slices.Concat(lastSync, target), words: isApplying, unsure: true},
		}
	}
	var reports []report
	for _, condition := range a.Status.Conditions {
		r := report{reason: failed, commits: target, words: "has a " + condition.Type, detail: condition.Message}
		switch condition.Type {
		case "SyncError":
			// It outlives the move to a new target.
			if len(lastSync) > 0 {
				r.commits = lastSync
			}
			reports = append(reports, r)
		case "ComparisonError", "InvalidSpecError":
			reports = append(reports, r)
		}
	}
	troubled := len(reports) > 0
	if operation.Phase == "Failed" || operation.Phase == "Error" {
		reports = append(reports,
			report{reason: failed, commits: lastSync, words: "has failed to sync", detail: operation.Message})
	}
	general := a.general(target, lastSync)
	if troubled && general.reason != failed {
		general = report{reason: progressing, commits: a.applied(), words: "has an error from an earlier sync"}
	}
	return append(reports, general)
}

// general reads the health, which is that of the live objects: of the last sync, until the target is applied.
func (a *application) general(target, lastSync []string) report {
	status := a.Status
	r := report{reason: progressing, commits: a.applied()}
	inSync := r.commits != nil
	if !inSync {
		r.commits = lastSync
	}
	switch health := status.Health.Status; {
	case !status.ReconciledAt.IsZero() && status.ReconciledAt.Before(&status.OperationState.FinishedAt):
		r.words, r.unsure = "has not looked at its health since the last sync", true
	case health == "Degraded":
		r.reason, r.words, r.detail = failed, "is Degraded", status.Health.Message
	case !inSync:
		// A new target may be another package's publish. With the same one, the cluster has drifted.
		r.reason, r.words = notSynced, "is "+cmp.Or(status.Sync.Status, "not compared yet")
		r.unsure = health == "Healthy" && !slices.Equal(target, lastSync)
	case health == "Healthy":
		r.reason, r.words = healthy, isHealthy
	case health == "" || health == "Unknown":
		r.reason, r.words = synced, onlyApplied
	default:
		r.words, r.detail = "is "+health, status.Health.Message
	}
	return r
}
