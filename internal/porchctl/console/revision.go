// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/porchctl/changes"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lifecycle"
	"github.com/porch-operator/porch/internal/porchctl/lineage"
	"github.com/porch-operator/porch/internal/review"
	"github.com/porch-operator/porch/internal/revision/apis"
)

const (
	againstParam    = "against"
	againstUpstream = "upstream"
)

// revisionHead is what all pages of a revision start with.
type revisionHead struct {
	Revision *cluster.Revision
	Link     link
	Tab      string
	Health   metav1.Condition
	MayEdit  bool

	siblings *lineage.Index
}

// openRevision returns errUnchanged to the script, unless something in the package has changed.
func (s *server) openRevision(v *visit) (*revisionHead, error) {
	// One who may not list can still read a revision, though without live updates.
	_, _ = s.sources.open(v.ctx, v.client.Namespace)
	rev, err := v.client.Get(v.ctx, v.PathValue("name"))
	if err != nil {
		return nil, err
	}
	siblings, _ := v.client.List(v.ctx, apis.InPackage(rev.Repository, rev.Package))
	versions := append(make([]string, 0, 1+len(siblings)), rev.ResourceVersion)
	for _, sibling := range siblings {
		versions = append(versions, sibling.Name+sibling.Tree)
	}
	if v.Stamp = sealOf(versions...); v.Stamp == v.Header.Get(stampHeader) {
		return nil, errUnchanged
	}
	return &revisionHead{
		Revision: rev, Link: revisionLink(rev), siblings: lineage.New(siblings),
		Health:  rev.Condition(porchv1alpha2.ConditionHealthy),
		MayEdit: rev.Wanted == draft && rev.State == draft && s.access.may(v.ctx, rev.Namespace, toEdit),
	}, nil
}

func (v *visit) showsSecrets() bool { return v.FormValue(secretsParam) == "show" }

// compare shows what publishing would change or, once that is done, what it changed.
func (h *revisionHead) compare(v *visit, paths ...string) (*changes.Shown, error) {
	rev, options := h.Revision, review.Options{ShowSecrets: v.showsSecrets(), Paths: paths}
	var base *cluster.Revision
	var warnings []string
	switch {
	case v.FormValue(againstParam) == againstUpstream:
		_, origin, err := lineage.Trace(v.ctx, v.client, rev)
		if err != nil {
			return nil, err
		}
		if base = origin.Revision; origin.Moved {
			warnings = append(warnings, fmt.Sprintf("the package came from %s of %s, which may have changed since",
				origin.Version, origin.PackageKey()))
		}
	case !rev.State.IsPublished(), rev.Release() == "":
		return changes.Load(v.ctx, v.client, rev, options)
	default:
		for _, earlier := range h.siblings.Published(rev) {
			if earlier.Release().Compare(rev.Release()) < 0 {
				base = earlier
			}
		}
	}
	var before *cluster.Content
	if base != nil {
		var err error
		if before, err = v.client.Read(v.ctx, base.Name); err != nil {
			return nil, err
		}
	}
	shown, err := changes.LoadAgainst(v.ctx, v.client, rev, before, options)
	shown.Warnings = append(shown.Warnings, warnings...)
	return shown, err
}

type revisionPage struct {
	*revisionHead
	*changes.Shown
	Summary *summary
	Diffs   []fileDiff
	Pager   pager
	// DiffID changes with the lines of the diff.
	DiffID                 string
	Upstream, ShowsSecrets bool

	Seen               seen
	MayDecide, MayMove bool
	MayCreate          bool
	// Refusal is what the server would say to an approval.
	Refusal string

	Gates []gate
	Steps []kptfile.Step
	Log   []porchv1alpha1.LogEntry
	// NoLog is why there is none.
	NoLog string
}

type gate struct {
	kptfile.Condition
	Met bool
}

// Rev is the revision, which both embedded parts have.
func (p *revisionPage) Rev() *cluster.Revision { return p.revisionHead.Revision }

// Head is for the template that all of a revision's pages share.
func (p *revisionPage) Head() *revisionHead { return p.revisionHead }

func (s *server) revision(v *visit) error {
	head, err := s.openRevision(v)
	if err != nil {
		return err
	}
	rev := head.Revision
	head.Tab = "changes"
	if rev.State == "" {
		return v.show("unborn", rev.Name, head)
	}
	shown, err := head.compare(v)
	if err != nil {
		return err
	}
	page := &revisionPage{
		revisionHead: head, Shown: shown, Summary: summarize(shown.Change, revisionLimits),
		Upstream: v.FormValue(againstParam) == againstUpstream, ShowsSecrets: v.showsSecrets(),
		Seen:      seenAs(rev, shown.Tree),
		MayDecide: s.access.may(v.ctx, rev.Namespace, toDecide(rev, rev.State == proposed)),
		MayMove:   s.access.may(v.ctx, rev.Namespace, toMove),
		MayCreate: s.access.may(v.ctx, rev.Namespace, toCreate),
	}
	if failure := rev.Failure; failure != nil && len(rev.Outdated) == 0 &&
		failure.Reason != porchv1alpha2.ReasonOpenFindings && !slices.Contains(shown.Warnings, failure.Message) {
		shown.Warnings = append(shown.Warnings, failure.Message)
	}
	if rev.State == deletionProposed {
		shown.Warnings = append(shown.Warnings, deletionWarning(rev))
	}
	files, filePager := paged(v, "files", shown.Files, filesAtOnce)
	for _, other := range []*link{&filePager.Previous, &filePager.Next} {
		if *other != "" {
			*other = other.With(treeParam, shown.Tree)
		}
	}
	if cmp.Or(v.FormValue(treeParam), shown.Tree) != shown.Tree {
		shown.Warnings = append(shown.Warnings, "the content has changed since the page before, so read that again")
	}
	page.Diffs, page.Pager = diffsOf(shown.Change, files, moreDiffLink(v, shown)), filePager
	page.DiffID = sealOf(shown.Tree, shown.Base, fmt.Sprint(len(shown.Files)), shown.Totals())
	if err := page.readChecks(v); err != nil {
		return err
	}
	if page.Log, err = v.client.Log(v.ctx, rev.Name); err != nil {
		page.NoLog = err.Error()
	}
	slices.Reverse(page.Log)
	if page.MayDecide && rev.State == proposed && rev.Wanted == proposed {
		page.askAhead(v)
	}
	return v.show("revision", rev.Name, page)
}

// askAhead has the server check an approval, so that nobody reads a long diff only to be refused.
func (p *revisionPage) askAhead(v *visit) {
	err := (&decision{verb: approve, Request: lifecycle.Request{DryRun: true}}).on(v.ctx, v.client, p.Rev(), p.Seen)
	if cluster.IsRefusal(err) || errors.Is(err, lifecycle.ErrGatesUnmet) {
		p.Refusal = explain(err).Detail
	}
}

// readChecks takes the gates and the last render from the Kptfile, which has them on both APIs.
func (p *revisionPage) readChecks(v *visit) error {
	rev := p.Rev()
	stored, err := v.client.Read(v.ctx, rev.Name)
	if err != nil {
		return err
	}
	// A Kptfile that does not parse has failed the render, which the page says.
	recorded, _ := kptfile.Summarize(stored.Files[krm.KptfileName].Data)
	// After a render that failed before its first step, the Kptfile tells of an earlier one.
	if p.Steps = rev.Steps; len(p.Steps) == 0 && !rev.RenderFailed() {
		p.Steps = recorded.Steps
	}
	names := slices.Concat(recorded.Gates, rev.UnmetGates)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		g := gate{kptfile.Condition{Type: name}, !slices.Contains(rev.UnmetGates, name)}
		at := slices.IndexFunc(recorded.Conditions, func(c kptfile.Condition) bool { return c.Type == name })
		if at >= 0 {
			g.Condition = recorded.Conditions[at]
		}
		p.Gates = append(p.Gates, g)
	}
	return nil
}
