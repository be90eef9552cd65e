// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"context"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

// repositoryEditor returns a user with every verb on Repositories, as OLM grants it.
func repositoryEditor() *harness.Tenant {
	GinkgoHelper()
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: t.Namespace}, Rules: []rbacv1.PolicyRule{{
		APIGroups: []string{configv1alpha1.SchemeGroupVersion.Group}, Resources: []string{"repositories"},
		Verbs: []string{"*"},
	}}}
	Expect(t.Client.Create(t.Ctx, role)).To(Succeed())
	DeferCleanup(func() error { return cluster.Admin.Delete(context.Background(), role) })
	return t.As("eve", role.Name)
}

var _ = Describe("A Repository's policy", func() {
	It("is lifted only by porch-repository-admin, or with its namespace", func() {
		eve, admin := repositoryEditor(), t.As("carol", "porch-repository-admin")
		policy := withPolicy(configv1alpha1.ApprovalPolicy{RequirePermission: true})
		remote := admin.AddRepository("repo", policy)
		refused := failWithStatus(http.StatusForbidden, `"eve"`, "repositories/policy", "porch-repository-admin")

		Expect(eve.MergePatch(t.Repository("repo"), `{"spec":{"approval":null}}`)).To(refused)
		Expect(eve.Client.Delete(t.Ctx, t.Repository("repo"))).To(refused)
		Expect(eve.Client.DeleteAllOf(t.Ctx, &configv1alpha1.Repository{}, client.InNamespace(t.Namespace))).To(refused)
		Expect(eve.MergePatch(t.Repository("repo"), `{"spec":{"approval":{"forbidSelfApproval":true}}}`)).To(Succeed())
		eve.Sync("repo")

		By("refusing a second way into the same remote")
		staging := func(repo *configv1alpha1.Repository) { repo.Spec.Git.Branch = "staging" }
		alias := strings.Replace(remote.URL, "127.0.0.1", "localhost", 1)
		Expect(eve.Client.Create(t.Ctx, t.NewRepository("twin", remote.URL+"/"))).To(failWith("Repository conflict"))
		Expect(eve.Client.Create(t.Ctx, t.NewRepository("twin", alias))).To(refused)
		Expect(eve.Client.Create(t.Ctx, t.NewRepository("twin", remote.URL, staging))).To(refused)
		admin.Register("staging", remote, staging)
		eve.AddRepository("unrelated")
		Expect(eve.Client.Delete(t.Ctx, t.Repository("unrelated"))).To(Succeed())

		By("letting the administrator and the namespace's deletion through")
		Expect(admin.MergePatch(t.Repository("repo"), `{"spec":{"approval":{"forbidSelfApproval":false}}}`)).
			To(Succeed())
		admin.AddRepository("second", policy)
		Expect(admin.Client.Delete(t.Ctx, t.Repository("second"))).To(Succeed())
		t.Kubectl("delete", "namespace", t.Namespace, "--wait=false")
		Eventually(func() error { return t.Client.Get(t.Ctx, t.Key("repo"), &configv1alpha1.Repository{}) }).
			Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
	})
})
