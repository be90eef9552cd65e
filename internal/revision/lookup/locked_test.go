// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/store/git"
	"github.com/porch-operator/porch/test/harness/gittest"
)

// oneRepository is a cluster that holds nothing else.
type oneRepository struct {
	client.Reader
	repository configv1alpha1.Repository
}

func (o oneRepository) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	if repositories, ok := list.(*configv1alpha1.RepositoryList); ok {
		repositories.Items = []configv1alpha1.Repository{o.repository}
	}
	return nil
}

func TestALockedCommitWithoutARevisionComesFromTheCache(t *testing.T) {
	g := NewWithT(t)
	server := gittest.Server(t)
	url := gittest.Create(t, server, "blueprints")
	work := gittest.Clone(t, url)
	old := work.Commit("Add", map[string]string{"catalog/web/Kptfile": "old"})
	work.Commit("Edit", map[string]string{"catalog/web/Kptfile": "new"})
	work.Push("main")

	cache, err := git.NewCache(git.Options{Directory: t.TempDir()})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(cache.Shutdown)
	repository := configv1alpha1.Repository{Spec: configv1alpha1.RepositorySpec{
		Type: configv1alpha1.RepositoryTypeGit, Git: &configv1alpha1.GitRepository{
			Repo: url, Branch: "main", Directory: "catalog",
		},
	}}
	locator := &Locator{Cache: oneRepository{repository: repository}, Store: cache}
	repo, err := locator.Open(&repository)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(repo.Refresh(t.Context())).To(Succeed())
	read := func() {
		files, err := origins{locator: locator}.Locked(t.Context(), kptfile.Lock{
			Repo: url, Directory: "web", Ref: "catalog/web/v1", Commit: old,
		})
		g.Expect(files["Kptfile"].Data, err).To(BeEquivalentTo("old"))
	}

	// The first read brings the files that the filter left out.
	read()
	requests := server.Requests("blueprints")
	read()
	g.Expect(server.Requests("blueprints")).To(Equal(requests))
}
