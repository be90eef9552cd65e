// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package health turns what a GitOps agent reports into a verdict on one revision. It reads nothing itself.
//
// An agent speaks of commits. Its word counts only if the commit holds the revision's tree.
package health

import (
	"fmt"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/revision"
)

const (
	notSynced   = porchv1alpha2.ReasonNotSynced
	progressing = porchv1alpha2.ReasonProgressing
	synced      = porchv1alpha2.ReasonSynced
	healthy     = porchv1alpha2.ReasonHealthy
	failed      = porchv1alpha2.ReasonFailed

	// shortHash is the fewest digits that name a commit.
	shortHash = 7
	maxDetail = 1024
)

// Verdict is what is known of a revision.
type Verdict struct {
	Reason string
	// Source names who speaks, and starts the condition's message.
	Source, Message string
	// Unsure says that the agent is looking again, which neither breaks a soak nor ends a failure.
	Unsure bool
}

// Unreadable is the verdict when the agent cannot be heard. Its reason is one of a Repository's HealthReadable.
type Unreadable struct {
	Reason string
	Err    error
}

func (u *Unreadable) Error() string { return u.Err.Error() }

// Verdict puts the error on a revision.
func (u *Unreadable) Verdict() Verdict {
	return Verdict{Reason: u.Reason, Source: "spec.health", Message: "of the Repository cannot be read: " + u.Error()}
}

// After returns the condition that follows one, which may be nil, about the same content.
func (v Verdict) After(previous *metav1.Condition) metav1.Condition {
	next := Condition(v.Reason, v.Source+" "+v.Message)
	switch {
	case previous == nil:
	case v.Unsure && isFinal(previous.Reason) && strings.HasPrefix(previous.Message, v.Source+" "):
		return *previous
	case previous.Reason == next.Reason:
		next.LastTransitionTime = previous.LastTransitionTime
	}
	return next
}

func isFinal(reason string) bool { return reason == synced || reason == healthy || reason == failed }

// Condition returns a Healthy condition that starts now.
func Condition(reason, message string) metav1.Condition {
	condition := metav1.Condition{
		Type: porchv1alpha2.ConditionHealthy, Status: metav1.ConditionUnknown, Reason: reason,
		Message: content.Clip(message, revision.MaxMessage), LastTransitionTime: metav1.Now().Rfc3339Copy(),
	}
	switch reason {
	case healthy:
		condition.Status = metav1.ConditionTrue
	case notSynced, progressing, synced, failed:
		condition.Status = metav1.ConditionFalse
	}
	return condition
}

// report is one thing that an agent says, of any of some commits.
type report struct {
	reason  string
	commits []string
	// words are ours, and detail is the agent's own text. A report that may last names no commit in either, or each
	// publish would rewrite the status of all packages.
	words, detail string
	unsure        bool
}

// Holding is what a commit has in a package's directory.
type Holding int

const (
	// Foreign is a commit that the Repository does not have.
	Foreign Holding = iota
	OtherContent
	ThisRevision
)

// Holds looks a commit up, by its hash or the start of it.
type Holds func(commit string) (Holding, error)

var commitHash = regexp.MustCompile(fmt.Sprintf(`^[0-9a-f]{%d,64}$`, shortHash))

// hashOf also takes Flux's main@sha1:HEX. It is empty for anything else, such as a branch or a chart's version.
func hashOf(named string) string {
	hash := strings.ToLower(strings.TrimSpace(named[strings.LastIndex(named, ":")+1:]))
	if !commitHash.MatchString(hash) {
		return ""
	}
	return hash
}

// judge takes the first report that is about the revision. The last report is the agent's general state.
// With discreet, the agent's text is given only if it is about a commit of this Repository.
func judge(reports []report, holds Holds, discreet bool) (Verdict, error) {
	var elsewhere string
	var ours bool
	for _, r := range reports {
		for _, named := range r.commits {
			hash := hashOf(named)
			if hash == "" {
				continue
			}
			switch holding, err := holds(hash); {
			case err != nil:
				return Verdict{}, err
			case holding == ThisRevision:
				return Verdict{Reason: r.reason, Message: r.text(true), Unsure: r.unsure}, nil
			case holding == OtherContent:
				elsewhere, ours = fmt.Sprintf("is at commit %s, which has other content", hash[:shortHash]), true
			case !ours:
				elsewhere = "is at a commit that this Repository does not have"
			}
		}
	}
	verdict := Verdict{Reason: notSynced, Message: elsewhere}
	if elsewhere == "" {
		verdict.Message = "names no commit"
	}
	// Trouble that belongs to no commit, or to another, may be why this one is not applied.
	if first := reports[0]; first.reason == failed || first.reason == notSynced || first.detail != "" {
		verdict.Message += ", and " + first.text(ours || !discreet)
	}
	return verdict, nil
}

func (r report) text(withDetail bool) string {
	if !withDetail || r.detail == "" {
		return r.words
	}
	return r.words + ": " + content.Clip(r.detail, maxDetail)
}

// Words that the agents share.
const (
	isHealthy   = "is healthy"
	isApplying  = "is applying it"
	onlyApplied = "has applied it, and does not say that it works"
	hasFailed   = "has failed"
)
