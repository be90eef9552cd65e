// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
)

const (
	annotationPrefix = "kpt:"
	maxLineBytes     = 500
)

var (
	defaultCommitter = store.Identity{Name: "Package Orchestration Service", Email: "porch@kpt.dev"}
	defaultAuthor    = store.Identity{Name: "porch-controller", Email: "porch-controller@kpt.dev"}
)

// annotation is the machine-readable line of a commit message. Upstream Porch knows the first four keys.
type annotation struct {
	Package   string `json:"package,omitempty"`
	Workspace string `json:"workspaceName,omitempty"`
	Revision  string `json:"revision,omitempty"`
	Task      task   `json:"task,omitzero"`

	// Branch is that of the Repository which made the commit. Others on the same remote leave the revision out.
	Branch string `json:"branch,omitempty"`
	// Tree is what a publish commit published, which shows a tag that was moved to an amended one.
	Tree string `json:"tree,omitempty"`
	// Removed stands in for Package on the commit that takes a package off the branch.
	Removed string `json:"removed,omitempty"`

	RenderedTree string             `json:"renderedTree,omitempty"`
	User         string             `json:"user,omitempty"`
	Operation    string             `json:"operation,omitempty"`
	Merge        *store.MergeReport `json:"merge,omitempty"`
	Origin       store.Origin       `json:"origin,omitzero"`
	ProposedBy   string             `json:"proposedBy,omitempty"`
	ApprovedBy   string             `json:"approvedBy,omitempty"`
	// Rollout, in place of ApprovedBy, names the set whose automatic wave approved.
	Rollout string `json:"rollout,omitempty"`
	// MergedBy is a user of the Git host, and Proposal the commit that they merged by the PullRequest at that URL.
	PullRequest string `json:"pullRequest,omitempty"`
	MergedBy    string `json:"mergedBy,omitempty"`
	Proposal    string `json:"proposal,omitempty"`
	// Message is the approver's. Decisions are the proposals and rejections since the commit before.
	Message   string        `json:"message,omitempty"`
	Decisions []store.Event `json:"decisions,omitempty"`
	// Log and Created stand in for a draft's commits, where the publication does not descend from them.
	Log     []store.Event `json:"log,omitempty"`
	Created task          `json:"created,omitzero"`
	// Nonce tells apart two commits that would otherwise be one.
	Nonce string `json:"nonce,omitempty"`

	Authors  []string        `json:"authors,omitempty"`
	Editors  []string        `json:"editors,omitempty"`
	Base     string          `json:"base,omitempty"`
	Findings []store.Finding `json:"findings,omitempty"`
}

// noBase tells a draft that has seen nothing on the branch from one that has no trail.
const noBase = "none"

func (a *annotation) setTrail(trail *store.Trail) {
	if trail != nil {
		a.Authors, a.Editors, a.Base, a.Findings = trail.Authors, trail.Editors, cmp.Or(trail.Base,
			noBase), trail.Findings
	}
}

func (a annotation) trail() *store.Trail {
	if a.Base == "" {
		return nil
	}
	base := strings.TrimSuffix(a.Base, noBase)
	return &store.Trail{Authors: a.Authors, Editors: a.Editors, Base: base, Findings: a.Findings}
}

func (a annotation) message(subject string) (string, error) {
	line, err := json.Marshal(a)
	subject = cmp.Or(oneLine(subject), "Update "+a.Package)
	if strings.HasPrefix(subject, annotationPrefix) {
		subject = "> " + subject
	}
	// The reason is repeated for people. Quoted, no line of it can pass for an annotation.
	reason := a.Message
	if reason == "" && len(a.Decisions) > 0 {
		reason = a.Decisions[len(a.Decisions)-1].Message
	}
	if reason != "" {
		subject += "\n"
	}
	for text := range strings.Lines(reason) {
		subject += strings.TrimRight("\n> "+oneLine(text), " ")
	}
	return host.Inert(subject) + "\n\n" + annotationPrefix + host.InertJSON(string(line)) + "\n", err
}

// annotations maps each package directory that a message names to the last annotation for it.
func annotations(message string) map[string]annotation {
	found := map[string]annotation{}
	for line := range strings.Lines(message) {
		var a annotation
		text, ok := strings.CutPrefix(strings.TrimSpace(line), annotationPrefix)
		if ok && json.Unmarshal([]byte(text), &a) == nil && a.Package != "" {
			found[a.Package] = a
		}
	}
	return found
}

func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	text = strings.Join(words, " ")
	return strings.TrimSpace(strings.ToValidUTF8(text[:min(len(text), maxLineBytes)], ""))
}

var withoutBrackets = strings.NewReplacer("<", " ", ">", " ")

// signature returns an identity that cannot break out of its header.
func signature(who store.Identity, when time.Time) object.Signature {
	name, email := oneLine(withoutBrackets.Replace(who.Name)), oneLine(withoutBrackets.Replace(who.Email))
	if name+email == "" {
		name, email = defaultAuthor.Name, defaultAuthor.Email
	}
	return object.Signature{Name: cmp.Or(name, email), Email: email, When: when}
}

// publication is who published a commit's package, and when.
type publication struct {
	by      string
	at      time.Time
	message string
}

// approver is empty unless the approval was given in Porch.
func (a annotation) approver() string {
	if a.ApprovedBy == "" && a.Rollout != "" {
		return "rollout:" + a.Rollout
	}
	return a.ApprovedBy
}

func publicationOf(commit *object.Commit, a annotation) publication {
	return publication{by: cmp.Or(a.approver(), commit.Author.Email), at: commit.Author.When.UTC(), message: a.Message}
}
