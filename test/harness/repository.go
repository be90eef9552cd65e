// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/sandbox/gitserver"
	"github.com/porch-operator/porch/test/harness/gittest"
)

// Remote is a repository on the sandbox's Git server. Its Git methods run on the server's own copy.
type Remote struct {
	gittest.Repo
	URL string

	server *gitserver.Server
	name   string
}

// NewRemote makes an empty Git repository.
func (t *Tenant) NewRemote(name string) Remote {
	GinkgoHelper()
	server, name := t.Cluster.Git, t.Namespace+"-"+name
	url := gittest.Create(GinkgoTB(), server, name)
	return Remote{Repo: gittest.Bare(GinkgoTB(), server, name), URL: url, server: server, name: name}
}

// Clone makes a work tree, for someone who uses plain git.
func (r Remote) Clone() gittest.Repo {
	GinkgoHelper()
	return gittest.Clone(GinkgoTB(), r.URL)
}

// Pushes counts the pushes that were sent.
func (r Remote) Pushes() int {
	return r.server.Pushes(r.name)
}

// Requests counts all requests.
func (r Remote) Requests() int {
	return r.server.Requests(r.name)
}

// Intercept puts a handler in front of the repository until the spec ends. Nil removes it.
func (r Remote) Intercept(wrap gittest.Wrapper) {
	r.server.Intercept(r.name, wrap)
	DeferCleanup(func() { r.server.Intercept(r.name, nil) })
}

// RepositoryOption changes a Repository before it is created.
type RepositoryOption func(*configv1alpha1.Repository)

// Deployment marks a deployment repository.
func Deployment(repo *configv1alpha1.Repository) {
	repo.Spec.Deployment = true
}

// NotMigrated leaves a repository on v1alpha1.
func NotMigrated(repo *configv1alpha1.Repository) {
	delete(repo.Annotations, configv1alpha1.MigrationAnnotation)
}

// NewRepository returns a v1alpha2 Repository that is yet to be created.
func (t *Tenant) NewRepository(name, url string, options ...RepositoryOption) *configv1alpha1.Repository {
	repo := &configv1alpha1.Repository{
		ObjectMeta: t.Meta(name),
		Spec: configv1alpha1.RepositorySpec{
			Type: configv1alpha1.RepositoryTypeGit,
			Git:  &configv1alpha1.GitRepository{Repo: url, CreateBranch: true},
		},
	}
	repo.Annotations = map[string]string{configv1alpha1.MigrationAnnotation: "true"}
	for _, option := range options {
		option(repo)
	}
	return repo
}

// Register creates a Repository, and waits until it is ready.
func (t *Tenant) Register(name string, remote Remote, options ...RepositoryOption) *configv1alpha1.Repository {
	GinkgoHelper()
	Expect(t.Client.Create(t.Ctx, t.NewRepository(name, remote.URL, options...))).To(Succeed())
	return t.AwaitRepository(name, configv1alpha1.ReasonReady)
}

// AddRepository makes an empty Git repository and registers it.
func (t *Tenant) AddRepository(name string, options ...RepositoryOption) Remote {
	GinkgoHelper()
	remote := t.NewRemote(name)
	t.Register(name, remote, options...)
	return remote
}

// Repository reads a Repository.
func (t *Tenant) Repository(name string) *configv1alpha1.Repository {
	GinkgoHelper()
	repo := &configv1alpha1.Repository{}
	Expect(t.Client.Get(t.Ctx, t.Key(name), repo)).To(Succeed())
	return repo
}

// AwaitRepository waits until a Repository's Ready condition has a reason, for its current spec.
func (t *Tenant) AwaitRepository(name, reason string) (repo *configv1alpha1.Repository) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		repo = t.Repository(name)
		g.Expect(meta.FindStatusCondition(repo.Status.Conditions, configv1alpha1.RepositoryReady)).
			To(concluded(reason, repo.Generation))
	}).Should(Succeed(), "Repository %s", name)
	return repo
}

// Sync asks for a full sync, and waits until it is over.
func (t *Tenant) Sync(name string) *configv1alpha1.Repository {
	GinkgoHelper()
	repo := t.Repository(name)
	// The request must differ from the last one, and times have whole seconds.
	at := time.Now().Add(-time.Hour)
	if last := repo.Status.ObservedRunOnceAt; last != nil {
		at = last.Add(time.Second)
	}
	Expect(t.MergePatch(repo, fmt.Sprintf(`{"spec":{"sync":{"runOnceAt":%q}}}`, at.Format(time.RFC3339)))).To(Succeed())
	Eventually(func() *metav1.Time {
		if sync := t.Repository(name).Spec.Sync; sync != nil {
			return sync.RunOnceAt
		}
		return nil
	}).Should(BeNil())
	return t.AwaitRepository(name, configv1alpha1.ReasonReady)
}

// concluded matches a condition that has a reason, and is about one generation.
func concluded(reason string, generation int64) OmegaMatcher {
	return HaveValue(And(HaveField("Reason", reason), HaveField("ObservedGeneration", generation)))
}
