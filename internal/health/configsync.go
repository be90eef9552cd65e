// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// configSync is a RootSync or a RepoSync.
type configSync struct {
	Status struct {
		Source           stage  `json:"source"`
		Rendering        stage  `json:"rendering"`
		Sync             stage  `json:"sync"`
		LastSyncedCommit string `json:"lastSyncedCommit"`
		Conditions       []struct {
			Type    string                 `json:"type"`
			Status  metav1.ConditionStatus `json:"status"`
			Message string                 `json:"message"`
			Commit  string                 `json:"commit"`
		} `json:"conditions"`
	} `json:"status"`
}

type stage struct {
	Commit string `json:"commit"`
	Errors []struct {
		ErrorMessage string `json:"errorMessage"`
	} `json:"errors"`
	ErrorSummary struct {
		TotalCount int `json:"totalCount"`
	} `json:"errorSummary"`
}

// ResourceGroup is where Config Sync says whether what it applied works.
type ResourceGroup struct {
	Status struct {
		ResourceStatuses []struct {
			Kind   string `json:"kind"`
			Name   string `json:"name"`
			Status string `json:"status"`
			// SourceHash is the start of a commit.
			SourceHash string `json:"sourceHash"`
		} `json:"resourceStatuses"`
	} `json:"status"`
}

func (c *configSync) applied() []string { return []string{c.Status.LastSyncedCommit} }

func (c *configSync) reports(group *ResourceGroup) (reports []report) {
	status := c.Status
	current := cmp.Or(status.Source.Commit, status.Sync.Commit, status.LastSyncedCommit)
	general := report{reason: progressing, commits: []string{current}, words: isApplying, unsure: true}
	settled := current == status.LastSyncedCommit
	for _, condition := range status.Conditions {
		switch {
		case condition.Status != metav1.ConditionTrue:
		case condition.Type == "Syncing":
			settled, general.commits = false, []string{cmp.Or(condition.Commit, current)}
		case condition.Type == "Stalled":
			reports = append(reports,
				report{reason: failed, commits: []string{current}, words: "is stalled", detail: condition.Message})
		}
	}
	for _, stage := range []stage{status.Source, status.Rendering, status.Sync} {
		settled = settled && (stage.Commit == current || stage.Commit == "")
		if len(stage.Errors) == 0 && stage.ErrorSummary.TotalCount == 0 {
			continue
		}
		r := report{reason: failed, commits: []string{stage.Commit}, words: hasFailed}
		if len(stage.Errors) > 0 {
			r.detail = stage.Errors[0].ErrorMessage
		}
		reports = append(reports, r)
	}
	if settled && len(reports) == 0 {
		general = group.report(current)
	}
	return append(reports, general)
}

// report is about a commit that is synced. The group may be nil.
func (g *ResourceGroup) report(commit string) report {
	r := report{reason: synced, commits: []string{commit}, words: "has applied it, and has no ResourceGroup to read"}
	if g == nil || len(g.Status.ResourceStatuses) == 0 {
		return r
	}
	var waiting []string
	var lags bool
	for _, resource := range g.Status.ResourceStatuses {
		named := fmt.Sprintf("%s %s is %s", resource.Kind, resource.Name, cmp.Or(resource.Status, "Unknown"))
		switch {
		case resource.SourceHash == "" || !strings.HasPrefix(commit, resource.SourceHash):
			lags = true
		case resource.Status == "Failed":
			r.reason, r.words, r.detail = failed, hasFailed, named
			return r
		case resource.Status != "Current":
			waiting = append(waiting, named)
		}
	}
	switch {
	case len(waiting) > 0:
		r.words, r.detail = "has applied it, and not all is up", slices.Min(waiting)
	case lags:
		r.words, r.unsure = "has applied it, and its ResourceGroup is still at another commit", true
	default:
		r.reason, r.words = healthy, isHealthy
	}
	return r
}
