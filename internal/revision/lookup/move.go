// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

// maxNamedRefs is how many missing refs a refused move names.
const maxNamedRefs = 5

// AcceptedURL is the URL that a Git Repository's revisions are from.
func AcceptedURL(repository *configv1alpha1.Repository) string {
	return cmp.Or(repository.Status.GitRepo, store.RedactURL(repository.Spec.Git.Repo))
}

// Moving is the reason to leave both remotes alone while a new URL is yet to be accepted, and else nil. The new one
// may lack revisions, and the old one would get writes that no copy has, and a Secret that is not meant for it.
func Moving(repository *configv1alpha1.Repository) error {
	if git := repository.Spec.Git; git == nil || AcceptedURL(repository) == store.RedactURL(git.Repo) {
		return nil
	}
	return fmt.Errorf("repository %s waits for its new spec.git.repo to be accepted; see its Ready condition",
		repository.Name)
}

// trialID holds the new remote open. No Repository has a dot in its name.
func trialID(id store.ID) store.ID {
	return store.ID{Namespace: id.Namespace, Name: id.Name + ".move"}
}

// EndMove releases what CheckMove has fetched. Call it after Open, which takes that over.
func (l *Locator) EndMove(id store.ID) {
	l.Store.Close(trialID(id))
}

// CheckMove fails unless the remote at spec.git.repo has every revision of a Repository. It only reads.
func (l *Locator) CheckMove(ctx context.Context, repository *configv1alpha1.Repository) error {
	git, head := repository.Spec.Git, repository.Status.GitCommitHash
	if head == "" {
		// The old URL may be a mistake that never gave anything.
		if ours, err := l.recorded(ctx, repository); err != nil || len(ours) == 0 {
			return err
		}
	}
	next, err := l.Store.Open(store.Config{
		ID:     trialID(store.ID{Namespace: repository.Namespace, Name: repository.Name}),
		Remote: l.remote(repository.Namespace, git.Repo, git.APIURL, git.SecretRef.Name, l.UseCABundle),
		Branch: git.Branch, Directory: git.Directory, ByPullRequest: PolicyOf(repository).ByPullRequest,
	})
	if err != nil {
		return err
	}
	if err := next.Refresh(ctx); err != nil {
		return err
	}
	if found, err := next.Includes(ctx, "", head); err != nil {
		return err
	} else if !found && head != "" {
		return fmt.Errorf("commit %s is not present in the history of its branch %s; %s", head, git.Branch, copyCure)
	}
	// These are read last, so that they have a write that was under way when the URL changed.
	ours, err := l.recorded(ctx, repository)
	if err != nil {
		return err
	}
	var published, open []string
	for _, rev := range ours {
		switch found, err := holds(ctx, next, rev); {
		case err != nil:
			return err
		case found:
		case rev.OnBranch:
			published = append(published, rev.Package+" on "+rev.Ref)
		case rev.State.IsPublished():
			published = append(published, rev.Ref)
		default:
			open = append(open, rev.Ref)
		}
	}
	switch {
	case len(published) > 0:
		return fmt.Errorf("published revisions are not present in the history there: %s; %s", some(published), copyCure)
	case len(open) > 0 && repository.Annotations[configv1alpha1.AbandonDraftsAnnotation] != git.Repo:
		return fmt.Errorf("it lacks the latest state of %s; %s, or give that up with "+
			"porchctl repo update --abandon-drafts", some(open), copyCure)
	}
	return nil
}

const copyCure = "copy every ref to it with git push --mirror"

func some(names []string) string {
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > maxNamedRefs {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamedRefs], ", "), len(names)-maxNamedRefs)
	}
	return strings.Join(names, ", ")
}

// holds reports whether a remote has a revision as it is. The branch and a draft may also have gone on from there.
func holds(ctx context.Context, remote store.Reader, ours store.Revision) (bool, error) {
	revisions, err := remote.Revisions(ctx, ours.Package)
	at := slices.IndexFunc(revisions, func(rev store.Revision) bool { return rev.Key == ours.Key })
	if err != nil || at < 0 {
		return false, err
	}
	switch theirs := revisions[at]; {
	case ours.OnBranch && theirs.Tree == ours.Tree:
		return true, nil
	case ours.State.IsPublished() && !ours.OnBranch:
		return theirs.Ref == ours.Ref && theirs.Commit == ours.Commit, nil
	case !ours.OnBranch && theirs.Commit == ours.Commit:
		return theirs.State == ours.State, nil
	default:
		return remote.Includes(ctx, theirs.Commit, ours.Commit)
	}
}

// recorded returns a Repository's revisions as the cluster knows them, since the old server may be gone.
func (l *Locator) recorded(
	ctx context.Context, repository *configv1alpha1.Repository,
) (revisions []store.Revision, err error) {
	if l.V1alpha1 != nil {
		if revisions, err = l.V1alpha1.Recorded(ctx, repository); err != nil {
			return nil, err
		}
	}
	var list porchv1alpha2.PackageRevisionList
	if err := l.Live.List(ctx, &list, client.InNamespace(repository.Namespace),
		client.MatchingFields{"spec.repository": repository.Name}); err != nil {
		return nil, fmt.Errorf("listing the revisions: %w", err)
	}
	for i := range list.Items {
		object := &list.Items[i]
		lock, key := object.Status.SelfLock, revision.NameOf(object).Key
		leftOver := revision.Condition(object, porchv1alpha2.ConditionReady).Reason == porchv1alpha2.ReasonNotMigrated
		if lock == nil || lock.Git == nil || leftOver || Terminating(*object) || Outlived(object, repository) {
			continue
		}
		revisions = append(revisions, store.Revision{
			Key: key, State: store.State(object.Status.Lifecycle),
			OnBranch: key.Workspace == repository.Spec.Git.Branch,
			Commit:   cmp.Or(revision.PushedCommit(object), lock.Git.Commit),
			Ref:      lock.Git.Ref, Tree: object.Status.Tree,
		})
	}
	return revisions, nil
}
