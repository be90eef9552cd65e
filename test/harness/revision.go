// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"fmt"
	"maps"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// Init is the source of an empty package.
func Init() *api.PackageSource {
	return &api.PackageSource{Init: &api.PackageInitSpec{Description: "A package"}}
}

// CloneOf is the source of a clone.
func CloneOf(name string) *api.PackageSource {
	return &api.PackageSource{CloneFrom: &api.UpstreamPackage{UpstreamRef: &api.PackageRevisionRef{Name: name}}}
}

// CopyOf is the source of a package's next revision.
func CopyOf(name string) *api.PackageSource {
	source := &api.PackageSource{CopyFrom: &api.PackageCopySpec{}}
	source.CopyFrom.Name = name
	return source
}

// UpgradeOf is the source of an upgrade from the lock of the current revision.
func UpgradeOf(current, newUpstream string) *api.PackageSource {
	return &api.PackageSource{Upgrade: &api.PackageUpgradeSpec{
		CurrentPackage: api.PackageRevisionRef{Name: current},
		NewUpstream:    api.PackageRevisionRef{Name: newUpstream},
	}}
}

// NewDraft returns a v1alpha2 draft that is yet to be created. Its name is <repository>.<package>.<workspace>.
func (t *Tenant) NewDraft(name string, source *api.PackageSource) *api.PackageRevision {
	parts := strings.Split(name, ".")
	return &api.PackageRevision{
		ObjectMeta: t.Meta(name),
		Spec: api.PackageRevisionSpec{
			RepositoryName: parts[0],
			PackageName:    strings.Join(parts[1:len(parts)-1], "/"),
			WorkspaceName:  parts[len(parts)-1],
			Lifecycle:      api.LifecycleDraft,
			Source:         source,
		},
	}
}

// Draft creates a draft, and waits until it is ready.
func (t *Tenant) Draft(name string, source *api.PackageSource) *api.PackageRevision {
	GinkgoHelper()
	Expect(t.Client.Create(t.Ctx, t.NewDraft(name, source))).To(Succeed())
	return t.Ready(name)
}

// Release creates a draft, adds files to it, and publishes it.
func (t *Tenant) Release(name string, source *api.PackageSource, files map[string]string) *api.PackageRevision {
	GinkgoHelper()
	t.Draft(name, source)
	t.Edit(name, files)
	return t.Publish(name)
}

// Revision reads a revision.
func (t *Tenant) Revision(name string) *api.PackageRevision {
	GinkgoHelper()
	revision := &api.PackageRevision{}
	Expect(t.Client.Get(t.Ctx, t.Key(name), revision)).To(Succeed())
	return revision
}

// Revisions lists the namespace's revisions.
func (t *Tenant) Revisions(options ...client.ListOption) []api.PackageRevision {
	GinkgoHelper()
	list := &api.PackageRevisionList{}
	Expect(t.Client.List(t.Ctx, list, append(options, client.InNamespace(t.Namespace))...)).To(Succeed())
	return list.Items
}

// Ready waits until a revision exists and is ready, for its current spec.
func (t *Tenant) Ready(name string) *api.PackageRevision {
	GinkgoHelper()
	revision, _ := t.await(name, api.ReasonReady)
	return revision
}

// NotReady waits until a revision's Ready condition has a reason, and returns its message.
func (t *Tenant) NotReady(name, reason string) string {
	GinkgoHelper()
	_, message := t.await(name, reason)
	return message
}

func (t *Tenant) await(name, reason string) (revision *api.PackageRevision, message string) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		revision = &api.PackageRevision{}
		g.Expect(t.Client.Get(t.Ctx, t.Key(name), revision)).To(Succeed())
		ready := meta.FindStatusCondition(revision.Status.Conditions, api.ConditionReady)
		g.Expect(ready).To(concluded(reason, revision.Generation), "%+v", ready)
		message = ready.Message
	}).Should(Succeed(), "PackageRevision %s", name)
	return revision, message
}

// Gone waits until a revision's object does not exist.
func (t *Tenant) Gone(name string) {
	GinkgoHelper()
	Eventually(func() error { return t.Client.Get(t.Ctx, t.Key(name), &api.PackageRevision{}) }).
		Should(MatchError(apierrors.IsNotFound, "IsNotFound"), "PackageRevision %s", name)
}

// PatchRevision applies a JSON merge patch to a revision.
func (t *Tenant) PatchRevision(name, patch string) error {
	return t.MergePatch(&api.PackageRevision{ObjectMeta: t.Meta(name)}, patch)
}

// SetLifecycle asks for a state, and does not wait.
func (t *Tenant) SetLifecycle(name string, lifecycle api.Lifecycle) error {
	return t.PatchRevision(name, fmt.Sprintf(`{"spec":{"lifecycle":%q}}`, lifecycle))
}

// Move asks for a state, and waits until Git has it.
func (t *Tenant) Move(name string, lifecycle api.Lifecycle) *api.PackageRevision {
	GinkgoHelper()
	Expect(t.SetLifecycle(name, lifecycle)).To(Succeed())
	revision := t.Ready(name)
	Expect(revision.Status.Lifecycle).To(Equal(lifecycle))
	return revision
}

// Publish proposes and approves a draft.
func (t *Tenant) Publish(name string) *api.PackageRevision {
	GinkgoHelper()
	t.Move(name, api.LifecycleProposed)
	return t.Move(name, api.LifecyclePublished)
}

// Delete asks for a revision's deletion, and does not wait.
func (t *Tenant) Delete(name string) error {
	return t.Client.Delete(t.Ctx, &api.PackageRevision{ObjectMeta: t.Meta(name)})
}

// Resources reads a revision's content. The name may carry options.
func (t *Tenant) Resources(name string) *porchv1alpha1.PackageRevisionResources {
	GinkgoHelper()
	resources := &porchv1alpha1.PackageRevisionResources{}
	Expect(t.Client.Get(t.Ctx, t.Key(name), resources)).To(Succeed())
	return resources
}

// Files reads a revision's text files.
func (t *Tenant) Files(name string) map[string]string {
	GinkgoHelper()
	return t.Resources(name).Spec.Resources
}

// Push adds or changes files of a draft, and does not wait for the render.
func (t *Tenant) Push(name string, files map[string]string) error {
	GinkgoHelper()
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		resources := t.Resources(name)
		maps.Copy(resources.Spec.Resources, files)
		return t.Client.Update(t.Ctx, resources)
	})
}

// Edit is Push, and waits until the draft is rendered.
func (t *Tenant) Edit(name string, files map[string]string) *api.PackageRevision {
	GinkgoHelper()
	Expect(t.Push(name, files)).To(Succeed())
	return t.Ready(name)
}
