// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"fmt"
	"strings"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
)

// Open returns the store of a Repository. It makes no request.
func (l *Locator) Open(repository *configv1alpha1.Repository) (engine.Repository, error) {
	git := repository.Spec.Git
	switch kind := repository.Spec.Type; {
	case kind != configv1alpha1.RepositoryTypeGit:
		return engine.Repository{}, fmt.Errorf("%w: repository type %q is unsupported; spec.type must be git",
			store.ErrInvalid, kind)
	case git == nil:
		return engine.Repository{}, fmt.Errorf("%w: git property is required", store.ErrInvalid)
	}
	id, policy := store.ID{Namespace: repository.Namespace, Name: repository.Name}, PolicyOf(repository)
	// A mistake in these settings is Check's to report, and leaves the content readable.
	address, _ := AddressOf(git)
	config := store.Config{
		ID:            id,
		Remote:        l.remote(id.Namespace, git.Repo, git.APIURL, git.SecretRef.Name, l.UseCABundle),
		Branch:        git.Branch,
		Directory:     strings.Trim(git.Directory, "/"),
		CreateBranch:  git.CreateBranch,
		BranchSeen:    repository.Status.GitCommitHash != "",
		ByPullRequest: policy.ByPullRequest,
		Author:        store.Identity{Name: git.Author, Email: git.Email},
		Signer:        l.signer(id.Namespace, git.SigningSecretRef.Name),
		LinearHistory: git.LinearHistory,
		PushLimit:     address.PushLimit(int(git.MaxRefsPerPush)),
		Paused:        Moving(repository),
		WriteRefused:  l.writeRefused(repository),
	}
	if git.Committer != nil {
		config.Committer = store.Identity(*git.Committer)
	}
	var tracker *host.Tracker
	if address.Provider != "" && config.Paused == nil {
		var err error
		if tracker, err = l.hosts.Open(id, address, config.Remote); err != nil {
			return engine.Repository{}, err
		}
		config.DeleteTag = tracker.DeleteTag
	}
	opened, err := l.Store.Open(config)
	return engine.NewRepository(opened, tracker, engine.Settings{
		ID: id, URL: AcceptedURL(repository), Deployment: repository.Spec.Deployment, Policy: policy,
		Operator: l.Access.Operator, Deleted: l.deleted(repository), MergeMethod: string(git.MergeMethod),
	}), err
}

// Close releases what Open keeps for a Repository.
func (l *Locator) Close(id store.ID) {
	l.Store.Close(id)
	l.hosts.Close(id)
	l.EndMove(id)
	l.reported.Delete(id)
}

// AddressOf returns where a Repository's host has its API.
func AddressOf(git *configv1alpha1.GitRepository) (host.Address, error) {
	return host.Locate(git.Repo, string(git.Provider), git.APIURL)
}

// Check says what is wrong with the parts of an open Repository that a fetch does not use: its key, and its host.
func (l *Locator) Check(ctx context.Context, repository *configv1alpha1.Repository, repo engine.Repository) error {
	git := repository.Spec.Git
	if _, err := AddressOf(git); err != nil && (git.Provider != "" || git.APIURL != "") {
		return err
	}
	if signer := l.signer(repository.Namespace, git.SigningSecretRef.Name); signer != nil {
		if _, err := signer(ctx); err != nil {
			return err
		}
	}
	return repo.CheckHost(ctx)
}
