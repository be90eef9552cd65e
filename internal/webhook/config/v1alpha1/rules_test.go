// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package v1alpha1

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
)

type repository = *configv1alpha1.Repository

func at(url string) repository {
	git := &configv1alpha1.GitRepository{Repo: url}
	return &configv1alpha1.Repository{Spec: configv1alpha1.RepositorySpec{Git: git}}
}

func TestLoosening(t *testing.T) {
	old := at("https://git.example/app")
	old.OwnerReferences = []metav1.OwnerReference{{Name: "site", UID: "1"}}
	old.Spec.Approval = &configv1alpha1.ApprovalPolicy{RequirePermission: true, Validators: []configv1alpha1.Validator{
		{Image: "one", ConfigMap: map[string]string{"registry": "ours"}},
		{Image: "two", Config: &runtime.RawExtension{Raw: []byte(`{"kind":"Rule"}`)}},
	}}
	validators := func(r repository) []configv1alpha1.Validator { return r.Spec.Approval.Validators }
	first := func(r repository) *configv1alpha1.Validator { return &validators(r)[0] }
	const policy, spec = "spec.approval", "more of the spec"
	for name, c := range map[string]struct {
		change func(repository)
		names  string
	}{
		"a flag set":    {func(r repository) { r.Spec.Approval.ForbidSelfApproval = true }, ""},
		"owner removed": {func(r repository) { r.OwnerReferences = nil }, ""},
		"a label":       {func(r repository) { r.Labels = map[string]string{"team": "a"} }, ""},
		"a validator added in front": {func(r repository) {
			r.Spec.Approval.Validators = slices.Insert(validators(r), 0, configv1alpha1.Validator{Image: "new"})
		}, ""},
		"day-to-day fields": {func(r repository) {
			r.Spec.Suspend, r.Spec.Description, r.Spec.Sync = true, "text", &configv1alpha1.RepositorySync{}
		}, ""},

		"the policy removed": {func(r repository) { r.Spec.Approval = nil }, policy},
		"one flag for another": {func(r repository) {
			r.Spec.Approval.RequirePermission, r.Spec.Approval.ForbidSelfApproval = false, true
		}, policy},
		"a validator removed": {func(r repository) { r.Spec.Approval.Validators = validators(r)[1:] }, policy},
		"its image":           {func(r repository) { first(r).Image = "other" }, policy},
		"its setting":         {func(r repository) { first(r).ConfigMap["registry"] = "any" }, policy},
		"its exclusions": {func(r repository) {
			first(r).Exclude = []configv1alpha1.ResourceSelector{{}}
		}, policy},
		"its resource":        {func(r repository) { validators(r)[1].Config.Raw = []byte("{}") }, policy},
		"the Secret":          {func(r repository) { r.Spec.Git.SecretRef.Name = "with-a-proxy" }, spec},
		"the commits' author": {func(r repository) { r.Spec.Git.Author = "nobody" }, spec},
		"deployment":          {func(r repository) { r.Spec.Deployment = true }, spec},
		"an owner added": {func(r repository) {
			r.OwnerReferences = append(r.OwnerReferences, metav1.OwnerReference{UID: "2"})
		}, "owner"},
		"an owner renamed": {func(r repository) { r.OwnerReferences[0].Name = "gone" }, "owner"},
		"the API": {func(r repository) {
			r.Annotations = map[string]string{configv1alpha1.MigrationAnnotation: "true"}
		}, "annotation"},
		"the shard": {func(r repository) { r.Labels = map[string]string{configv1alpha1.ShardLabel: "lax"} }, "label"},
	} {
		t.Run(name, func(t *testing.T) {
			g, changed := NewWithT(t), old.DeepCopy()
			c.change(changed)
			if c.names == "" {
				g.Expect(loosening(old, changed)).To(BeEmpty())
			} else {
				g.Expect(loosening(old, changed)).To(ContainSubstring(c.names))
			}
			g.Expect(loosening(at("https://git.example/app"), changed)).To(BeEmpty(), "without a policy")
		})
	}
}

func TestMayOverlap(t *testing.T) {
	guarded := &configv1alpha1.GitRepository{Repo: "https://git.example/team/sites.git", Directory: "/prod"}
	for other, want := range map[configv1alpha1.GitRepository]bool{
		{Repo: "https://192.0.2.1:8443/scm/team/SITES.GIT/"}:                 true,
		{Repo: "git@ssh.git.example:team/sites", Directory: "prod/east/"}:    true,
		{Repo: "https://git.example/team/s%69tes/x/..", Branch: "staging"}:   true,
		{Repo: "https://git.example/team/sites.git", Directory: "a/../prod"}: true,
		{Repo: "https://git.example/team/sites.git", Directory: "products"}:  false,
		{Repo: "https://git.example/team/blueprints.git"}:                    false,
	} {
		NewWithT(t).Expect(mayOverlap(guarded, &other)).To(Equal(want), other.Repo)
	}
}

func TestAURLMayChangeToOneWithoutAPassword(t *testing.T) {
	g, old, moved := NewWithT(t), at("https://ann:s3cret@git.example/app"), at("https://other.example/app")
	g.Expect(checkURLs(old, old)).To(Succeed())
	g.Expect(checkURLs(old, moved)).To(Succeed())
	g.Expect(checkURLs(old, at("https://ann:s3cret2@git.example/app"))).
		To(MatchError(And(ContainSubstring("holds a password"), Not(ContainSubstring("s3cret")))))

	// An earlier release synced this one, and no status says from where.
	old.Status.GitCommitHash = "1234"
	g.Expect(checkURLs(old, at("https://git.example/app"))).To(Succeed())
	g.Expect(checkURLs(old, moved)).To(MatchError(ContainSubstring("status.gitRepo")))
	old.Status.GitRepo = "https://git.example/app"
	g.Expect(checkURLs(old, moved)).To(Succeed())
}
