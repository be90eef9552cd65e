// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
)

// maxSummarized bounds the events that one annotation keeps of a draft.
const maxSummarized = 200

// draftCommits returns those of a revision, newest first, down to the first that has its annotation.
func draftCommits(from objects.Reader, tip hash, name refName) (all []*object.Commit, _ error) {
	for {
		commits, err := sinceOurs(from, tip, name)
		if err != nil || len(commits) == 0 {
			return all, err
		}
		last := commits[len(commits)-1]
		a := annotations(last.Message)[name.dir]
		if a.Workspace != name.suffix || a.Task.Type == "" {
			// A draft that git alone made shows its last commit.
			if all == nil && a.Workspace == "" {
				all = commits
			}
			return all, nil
		}
		if all = append(all, commits...); a.Origin != (store.Origin{}) || len(last.ParentHashes) == 0 {
			return all, nil
		}
		tip = last.ParentHashes[0]
	}
}

// sourceOf returns the annotation of a revision's publication, if it has one, and the last commit of its draft. That
// is zero if the publication does not descend from it.
func (v view) sourceOf(s *snapshot, rev store.Revision) (a annotation, tip hash, _ error) {
	at, dir := plumbing.NewHash(rev.Commit), v.dir(rev.Package)
	if !s.disk.Has(at) {
		return annotation{}, hash{}, nil
	} else if !rev.State.IsPublished() {
		return annotation{}, at, nil
	}
	if target := s.refs[tagsPrefix+rev.Ref]; !target.IsZero() && target != at {
		if tag, err := objects.ReadTag(s.disk, target); err == nil && annotations(tag.Message)[dir].Proposal != "" {
			return annotations(tag.Message)[dir], hash{}, nil
		}
	}
	commit, err := objects.ReadCommit(s.disk, at)
	if err != nil {
		return annotation{}, hash{}, err
	}
	switch a = annotations(commit.Message)[dir]; {
	case a.Workspace != rev.Workspace:
		return annotation{}, hash{}, nil
	case a.Proposal != "":
	case a.Task.Type != "":
		// The tag is on a commit of the draft itself.
		return annotation{}, at, nil
	case len(commit.ParentHashes) > 0:
		tip = commit.ParentHashes[len(commit.ParentHashes)-1]
	}
	return a, tip, nil
}

func (r *repository) Log(ctx context.Context, rev store.Revision) ([]store.Event, error) {
	return read(ctx, r, func(s *snapshot) ([]store.Event, error) {
		a, tip, err := r.sourceOf(s, rev)
		events := a.Log
		if err == nil && !tip.IsZero() {
			events, err = storedEvents(s.disk, tip, refName{dir: r.dir(rev.Package), suffix: rev.Workspace})
		}
		if err != nil {
			return nil, err
		}
		if events = append(events, a.Decisions...); rev.State.IsPublished() {
			events = append(events, store.Event{
				Action: store.ActionPublished, User: rev.PublishedBy, At: rev.PublishedAt, Message: rev.Message,
			})
		}
		return events, nil
	})
}

func storedEvents(disk *objects.Store, tip hash, name refName) ([]store.Event, error) {
	commits, err := draftCommits(disk, tip, name)
	if err = cmp.Or(err, gatherPackage(disk, name.dir, withParents(commits)...)); err != nil {
		return nil, err
	}
	return draftEvents(disk, commits, name)
}

func draftEvents(from objects.Reader, commits []*object.Commit, name refName) (events []store.Event, _ error) {
	var before hash
	for i, commit := range slices.Backward(commits) {
		tree, err := packageTree(from, commit.TreeHash, name.dir)
		if err != nil {
			return nil, err
		}
		a := annotations(commit.Message)[name.dir]
		if a.Workspace != name.suffix {
			a = annotation{}
		}
		subject, _, _ := strings.Cut(commit.Message, "\n")
		event := store.Event{
			Action: store.ActionEdited, User: a.User, At: commit.Author.When.UTC(), Message: oneLine(subject),
		}
		if strings.HasPrefix(subject, annotationPrefix) {
			event.Message = ""
		}
		// Only our own commits say that nobody asked for them. One of git's that keeps the tree is a merge.
		if ours := a.Base != "" || a.RenderedTree != ""; !ours && tree != before {
			event.User = cmp.Or(a.User, commit.Author.Email, commit.Author.Name)
		}
		earlier, proposal := store.CutProposal(a.Decisions)
		events = append(events, earlier...)
		if i == len(commits)-1 {
			event.Action = store.ActionCreated
		}
		if event.User != "" || event.Action == store.ActionCreated {
			events = append(events, event)
		}
		events, before = append(events, proposal...), tree
	}
	return events, nil
}

// summarize puts into the annotation of a publication what it would otherwise get from its draft's commits.
func (p *planner) summarize(a *annotation, tip hash) (err error) {
	name := refName{dir: a.Package, suffix: a.Workspace}
	a.Proposal = tip.String()
	if a.Created, a.Origin, err = createdBy(p.made, tip, name); err != nil {
		return err
	}
	commits, err := draftCommits(p.made, tip, name)
	if err != nil {
		return err
	}
	if a.Log, err = draftEvents(p.made, commits, name); len(a.Log) > maxSummarized {
		end := len(a.Log) - maxSummarized + 2
		a.Log = slices.Replace(a.Log, 1, end, store.Event{
			Action: store.ActionOmitted, At: a.Log[1].At, Message: fmt.Sprintf("%d entries", end-1),
		})
	}
	return err
}
