// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness/hosttest"
)

// HostSecret is the name of the Secret that NewOnHost makes.
const HostSecret = "host"

// NewOnHost returns a Repository that publishes by pull request, and is yet to be created. It makes the Secret.
func (t *Tenant) NewOnHost(name string, on *hosttest.Repo, options ...RepositoryOption) *configv1alpha1.Repository {
	GinkgoHelper()
	Expect(client.IgnoreAlreadyExists(t.Client.Create(t.Ctx, &corev1.Secret{
		ObjectMeta: t.Meta(HostSecret), Type: corev1.SecretTypeBasicAuth,
		StringData: map[string]string{"username": hosttest.Account, "password": on.Token},
	}))).To(Succeed())
	byPullRequest := func(repo *configv1alpha1.Repository) {
		git := repo.Spec.Git
		git.SecretRef.Name, git.Provider = HostSecret, configv1alpha1.Provider(on.Provider)
		git.PublishBy = configv1alpha1.PublishByPullRequest
	}
	return t.NewRepository(name, on.URL, append([]RepositoryOption{byPullRequest}, options...)...)
}

// RegisterOnHost creates that Repository, and waits until it is ready.
func (t *Tenant) RegisterOnHost(name string, on *hosttest.Repo, options ...RepositoryOption) {
	GinkgoHelper()
	Expect(t.Client.Create(t.Ctx, t.NewOnHost(name, on, options...))).To(Succeed())
	t.AwaitRepository(name, configv1alpha1.ReasonReady)
}

// API is a version of PackageRevision, for specs that hold on both.
type API string

const (
	V1alpha1 API = "v1alpha1"
	V1alpha2 API = "v1alpha2"
)

// Serve is a RepositoryOption.
func (a API) Serve(repo *configv1alpha1.Repository) {
	if a == V1alpha1 {
		NotMigrated(repo)
	}
}

// Standing is what either API says of a revision.
type Standing struct {
	// Lifecycle is the one that Git has, and Wanted the one in the spec.
	Lifecycle, Wanted api.Lifecycle
	Revision          int
	PublishedBy       string
	PullRequest       api.PullRequest
	// Reason and Message are those of Ready, which v1alpha1 lacks.
	Reason, Message string
}

// See reads a revision.
func (a API) See(t *Tenant, name string) (seen Standing, _ error) {
	if a == V1alpha1 {
		object := &porchv1alpha1.PackageRevision{}
		err := t.Client.Get(t.Ctx, t.Key(name), object)
		seen.Lifecycle, seen.Wanted = api.Lifecycle(object.Spec.Lifecycle), api.Lifecycle(object.Spec.Lifecycle)
		seen.Revision, seen.PublishedBy = object.Spec.Revision, object.Status.PublishedBy
		if pull := object.Status.PullRequest; pull != nil {
			seen.PullRequest = api.PullRequest(*pull)
		}
		return seen, err
	}
	object := &api.PackageRevision{}
	err := t.Client.Get(t.Ctx, t.Key(name), object)
	seen.Lifecycle, seen.Wanted = object.Status.Lifecycle, object.Spec.Lifecycle
	seen.Revision, seen.PublishedBy = object.Status.Revision, object.Status.PublishedBy
	if pull := object.Status.PullRequest; pull != nil {
		seen.PullRequest = *pull
	}
	if ready := meta.FindStatusCondition(object.Status.Conditions, api.ConditionReady); ready != nil {
		seen.Reason, seen.Message = ready.Reason, ready.Message
	}
	return seen, err
}

// Await waits until a revision matches.
func (a API) Await(t *Tenant, name string, matchers ...OmegaMatcher) (seen Standing) {
	GinkgoHelper()
	Eventually(func() (_ Standing, err error) {
		seen, err = a.See(t, name)
		return seen, err
	}).Should(And(matchers...), "PackageRevision %s", name)
	return seen
}

// Draft makes one of a new package, or a copy of a revision, and adds files to it.
func (a API) Draft(t *Tenant, name, copyOf string, files map[string]string) {
	GinkgoHelper()
	if a == V1alpha2 {
		source := Init()
		if copyOf != "" {
			source = CopyOf(copyOf)
		}
		t.Draft(name, source)
		t.Edit(name, files)
		return
	}
	parts := strings.Split(name, ".")
	object := &porchv1alpha1.PackageRevision{ObjectMeta: t.Meta(""), Spec: porchv1alpha1.PackageRevisionSpec{
		RepositoryName: parts[0], PackageName: parts[1], WorkspaceName: parts[2],
	}}
	if copyOf != "" {
		object.Spec.Tasks = []porchv1alpha1.Task{{
			Type: porchv1alpha1.TaskTypeEdit,
			Edit: &porchv1alpha1.EditTask{Source: &porchv1alpha1.PackageRevisionRef{Name: copyOf}},
		}}
	}
	Expect(t.Client.Create(t.Ctx, object)).To(Succeed())
	Expect(t.Push(name, files)).To(Succeed())
}

// Ask asks for a state. v1alpha1 has carried it out when this returns.
func (a API) Ask(t *Tenant, name string, to api.Lifecycle) error {
	if a == V1alpha2 {
		return t.SetLifecycle(name, to)
	}
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		object := &porchv1alpha1.PackageRevision{}
		if err := t.Client.Get(t.Ctx, t.Key(name), object); err != nil {
			return err
		}
		decides := object.Spec.Lifecycle == porchv1alpha1.LifecycleProposed
		if object.Spec.Lifecycle = porchv1alpha1.Lifecycle(to); decides {
			return t.Client.SubResource(porchv1alpha1.ApprovalSubresource).Update(t.Ctx, object)
		}
		return t.Client.Update(t.Ctx, object)
	})
}

// Delete asks for a revision's deletion.
func (a API) Delete(t *Tenant, name string) error {
	if a == V1alpha2 {
		return t.Delete(name)
	}
	return t.Client.Delete(t.Ctx, &porchv1alpha1.PackageRevision{ObjectMeta: t.Meta(name)})
}
