// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/test/harness"
)

var _ = Describe("Admission of a PackageRevision", func() {
	const name = "repo.app.v1"
	BeforeEach(func() {
		t.AddRepository("repo")
		t.Draft(name, harness.Init())
	})
	type revision = *api.PackageRevision

	It("refuses a bad create", func() {
		t.AddRepository("old", harness.NotMigrated)
		for phrase, change := range map[string]func(revision){
			"exactly one of init, cloneFrom, copyFrom, or upgrade must be set": func(r revision) {
				r.Spec.Source.CopyFrom = harness.CopyOf(name).CopyFrom
			},
			"subpackage operations are not allowed at creation": func(r revision) {
				r.Spec.SubpackageOperation = &api.SubpackageOperation{
					SubpackageDir: "sub", CloneFrom: harness.CloneOf(name).CloneFrom,
				}
			},
			"lifecycle must be Draft or Proposed on creation, got Published": func(r revision) {
				r.Spec.Lifecycle = api.LifecyclePublished
			},
			"repository " + t.Namespace + "/none not found": func(r revision) {
				r.Spec.RepositoryName, r.Spec.Source = "none", nil
			},
			"not enabled for v1alpha2": func(r revision) {
				r.Spec.RepositoryName = "old"
			},
			"workspace v1 already exists for package app": func(r revision) {
				r.Spec.WorkspaceName = "v1"
			},
			"workspace main is taken": func(r revision) {
				r.Spec.WorkspaceName = "main"
			},
			"spec.workspaceName must be a DNS label": func(r revision) {
				r.Spec.WorkspaceName = "a/../b"
			},
			"spec.packageName": func(r revision) {
				r.Spec.PackageName = "../app"
			},
			"spec.lifecycle": func(r revision) {
				r.Spec.Lifecycle = "Finished"
			},
		} {
			object := t.NewDraft("repo.app.v2", harness.Init())
			change(object)
			Expect(t.Client.Create(t.Ctx, object)).To(failWith(phrase))
		}
	})

	It("refuses a bad update", func() {
		for phrase, spec := range map[string]string{
			"repository field is immutable":               `{"repository":"other"}`,
			"packageName field is immutable":              `{"packageName":"other"}`,
			"workspaceName field is immutable":            `{"workspaceName":"other"}`,
			"source field is immutable":                   `{"source":null}`,
			"invalid transition Draft → Published":        `{"lifecycle":"Published"}`,
			"invalid transition Draft → DeletionProposed": `{"lifecycle":"DeletionProposed"}`,
			"subpackageDir must be a relative path": `{"subpackageOperation":{"subpackageDir":"../x",` +
				`"cloneFrom":{}}}`,
			"exactly one of cloneFrom or upgrade must be set": `{"subpackageOperation":{"subpackageDir":"x"}}`,
			"subpackage operations are only allowed on Draft": `{"lifecycle":"Proposed",` +
				`"subpackageOperation":{"subpackageDir":"x","cloneFrom":{}}}`,
		} {
			Expect(t.PatchRevision(name, `{"spec":`+spec+`}`)).To(failWith(phrase))
		}

		By("taking a proposal during a render, and no approval")
		const duringRender = `{"metadata":{"annotations":{"porch.kpt.dev/render-request":%q}},"spec":{"lifecycle":%q}}`
		Expect(t.PatchRevision(name, fmt.Sprintf(duringRender, "again", "Proposed"))).To(Succeed())
		Expect(t.Ready(name).Status.Lifecycle).To(Equal(api.LifecycleProposed))
		Expect(t.PatchRevision(name, fmt.Sprintf(duringRender, "once more", "Published"))).
			To(failWith("render race prevention failed", "until content is rendered"))
	})

	It("protects a published revision", func() {
		t.Publish(name)
		Expect(t.SetLifecycle(name, api.LifecycleDraft)).To(failWith("invalid transition Published → Draft"))
		Expect(t.Delete(name)).To(failWith("cannot delete Published package directly"))
	})

	It("lets nobody call off a deletion that is under way", func() {
		t.Publish(name)
		t.Move(name, api.LifecycleDeletionProposed)
		Expect(t.PatchRevision(name, `{"metadata":{"finalizers":["`+api.Finalizer+`","example.com/hold"]}}`)).
			To(Succeed())
		Expect(t.Delete(name)).To(Succeed())
		Expect(t.SetLifecycle(name, api.LifecyclePublished)).To(failWith("is being deleted"))
		Expect(t.PatchRevision(name, `{"metadata":{"finalizers":null}}`)).To(Succeed())
	})

	It("writes nothing on a dry run", func() {
		Expect(t.Client.Create(t.Ctx, t.NewDraft("repo.app.v2", harness.Init()), client.DryRunAll)).To(Succeed())
		Expect(t.Sync("repo").Status.PackageCount).To(Equal(1))
	})
})

var _ = Describe("Admission of a Repository", func() {
	It("refuses one that claims another's packages", func() {
		remote := t.AddRepository("east", inDirectory("sites/east"))
		for _, directory := range []string{"", "/sites", "/sites/east/", "sites/east/inner"} {
			Expect(t.Client.Create(t.Ctx, t.NewRepository("other", remote.URL, inDirectory(directory)))).
				To(failWith("Repository conflict with existing repository: " + t.Namespace + "/east"))
		}
		t.Register("eastern", remote, inDirectory("sites/eastern"))
		t.Register("staging", remote, func(repo *configv1alpha1.Repository) { repo.Spec.Git.Branch = "staging" })
	})

	It("keeps the branch and the directory, and lets the Secret change", func() {
		t.AddRepository("repo")
		for _, spec := range []string{`{"type":"oci"}`, `{"git":null}`, `{"git":{"branch":"b"}}`,
			`{"git":{"directory":"d"}}`} {
			Expect(t.MergePatch(t.Repository("repo"), `{"spec":`+spec+`}`)).
				To(failWithStatus(http.StatusUnprocessableEntity, "is immutable"))
		}
		Expect(t.MergePatch(t.Repository("repo"), `{"spec":{"git":{"secretRef":{"name":"new"}}}}`)).To(Succeed())
	})

	It("refuses a name that is no DNS label", func() {
		url := t.NewRemote("repo").URL
		Expect(t.Client.Create(t.Ctx, t.NewRepository("a.b", url))).To(failWith("RFC1123 DNS label"))
		Expect(t.Client.Create(t.Ctx, t.NewRepository(strings.Repeat("a", 64), url))).
			To(failWith("no more than 63 characters"))
	})
})
