// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package compat_test

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

type (
	// files maps a path to its text.
	files  = map[string]string
	labels = map[string]string
)

const (
	draft            = api.LifecycleDraft
	proposed         = api.LifecycleProposed
	published        = api.LifecyclePublished
	deletionProposed = api.LifecycleDeletionProposed

	catalog = "ghcr.io/kptdev/krm-functions-catalog/"
)

func kptfile(name, fields string) string {
	return "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: " + name + "\n" + fields
}

func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: %s\n  namespace: example\ndata:\n"+
		"  value: %s\n", name, value)
}

// rendering is a package whose pipeline moves a ConfigMap to the namespace "rendered".
func rendering() files {
	return files{
		"Kptfile": kptfile("app", "pipeline:\n  mutators:\n  - image: "+catalog+
			"set-namespace:v0.4.1\n    configMap:\n      namespace: rendered\n"),
		"cm.yaml": configMap("cm", "one"),
	}
}

// failing is a package whose pipeline names a file that it does not have.
func failing() files {
	return files{"Kptfile": kptfile("app",
		"pipeline:\n  mutators:\n  - image: "+catalog+"set-namespace:v0.4.1\n    configPath: missing.yaml\n")}
}

func ref(name string) api.PackageRevisionRef { return api.PackageRevisionRef{Name: name} }

func cloneOf(name string) api.Task {
	return api.Task{
		Type: api.TaskTypeClone, Clone: &api.CloneTask{Upstream: api.UpstreamPackage{UpstreamRef: new(ref(name))}},
	}
}

func editOf(name string) api.Task {
	return api.Task{Type: api.TaskTypeEdit, Edit: &api.EditTask{Source: new(ref(name))}}
}

func upgradeOf(local, newUpstream string) api.Task {
	return api.Task{
		Type: api.TaskTypeUpgrade, Upgrade: &api.UpgradeTask{Local: ref(local), NewUpstream: ref(newUpstream)},
	}
}

func addRepository(name string, options ...harness.RepositoryOption) harness.Remote {
	GinkgoHelper()
	return t.AddRepository(name, append(options, harness.NotMigrated)...)
}

// newDraft returns a draft that is yet to be created. Like porchctl, it sends no name.
func newDraft(name string, tasks ...api.Task) *api.PackageRevision {
	parts := strings.Split(name, ".")
	return &api.PackageRevision{ObjectMeta: t.Meta(""), Spec: api.PackageRevisionSpec{
		RepositoryName: parts[0], PackageName: strings.Join(parts[1:len(parts)-1],
			"/"), WorkspaceName: parts[len(parts)-1], Tasks: tasks,
	}}
}

func create(name string, tasks ...api.Task) *api.PackageRevision {
	GinkgoHelper()
	revision := newDraft(name, tasks...)
	Expect(t.Client.Create(t.Ctx, revision)).To(Succeed())
	return revision
}

func named(name string) *api.PackageRevision {
	return &api.PackageRevision{ObjectMeta: t.Meta(name)}
}

func tryGet(name string) (*api.PackageRevision, error) {
	revision := &api.PackageRevision{}
	if err := t.Client.Get(t.Ctx, t.Key(name), revision); err != nil {
		return nil, err
	}
	return revision, nil
}

func get(name string) *api.PackageRevision {
	GinkgoHelper()
	revision, err := tryGet(name)
	Expect(err).NotTo(HaveOccurred())
	return revision
}

func list(options ...client.ListOption) []api.PackageRevision {
	GinkgoHelper()
	var all api.PackageRevisionList
	Expect(t.Client.List(t.Ctx, &all, append(options, client.InNamespace(t.Namespace))...)).To(Succeed())
	return all.Items
}

func names(options ...client.ListOption) []string {
	GinkgoHelper()
	revisions := list(options...)
	found := make([]string, len(revisions))
	for i := range revisions {
		found[i] = revisions[i].Name
	}
	return found
}

func patch(name, format string, args ...any) error {
	return t.MergePatch(named(name), fmt.Sprintf(format, args...))
}

func label(name, key, value string) {
	GinkgoHelper()
	Expect(patch(name, `{"metadata":{"labels":{%q:%q}}}`, key, value)).To(Succeed())
}

// setLifecycle updates the main resource, as porchctl does to propose.
func setLifecycle(user *harness.Tenant, name string, lifecycle api.Lifecycle) error {
	GinkgoHelper()
	revision := get(name)
	revision.Spec.Lifecycle = lifecycle
	return user.Client.Update(t.Ctx, revision)
}

// decide updates the approval subresource.
func decide(user *harness.Tenant, name string, lifecycle api.Lifecycle) error {
	GinkgoHelper()
	revision := get(name)
	revision.Spec.Lifecycle = lifecycle
	return user.Client.SubResource(api.ApprovalSubresource).Update(t.Ctx, revision)
}

func publish(name string) {
	GinkgoHelper()
	Expect(setLifecycle(t, name, proposed)).To(Succeed())
	Expect(decide(t, name, published)).To(Succeed())
}

// push adds or changes files, and returns the reply. It does not try again.
func push(name string, content files, options ...client.UpdateOption) (*api.PackageRevisionResources, error) {
	GinkgoHelper()
	resources := t.Resources(name)
	maps.Copy(resources.Spec.Resources, content)
	if err := t.Client.Update(t.Ctx, resources, options...); err != nil {
		return nil, err
	}
	return resources, nil
}

func release(name string, content files, tasks ...api.Task) {
	GinkgoHelper()
	create(name, tasks...)
	if content != nil {
		Expect(push(name, content)).Error().NotTo(HaveOccurred())
	}
	publish(name)
}

func remove(name string, options ...client.DeleteOption) error {
	return t.Client.Delete(t.Ctx, named(name), options...)
}

// failWith matches an API error that has a status and each of the phrases.
func failWith(code int, phrases ...string) OmegaMatcher {
	matchers := make([]OmegaMatcher, 0, len(phrases)+1)
	for _, phrase := range phrases {
		matchers = append(matchers, MatchError(ContainSubstring(phrase)))
	}
	return And(append(matchers, MatchError(func(err error) bool {
		status, ok := errors.AsType[*apierrors.StatusError](err)
		return ok && int(status.ErrStatus.Code) == code
	}, fmt.Sprint("status ", code)))...)
}

// trees maps each ref to its tree.
func trees(remote harness.Remote) map[string]string {
	GinkgoHelper()
	found := map[string]string{}
	for line := range strings.Lines(remote.Git("for-each-ref", "--format=%(refname) %(tree)")) {
		name, tree, _ := strings.Cut(strings.TrimSpace(line), " ")
		found[name] = tree
	}
	return found
}

// plant commits files on top of main with plain git, and pushes the commit to a ref.
func plant(remote harness.Remote, to string, content files) {
	GinkgoHelper()
	work := remote.Clone()
	work.Commit("Change by hand", content)
	work.Push("HEAD:" + to)
}
