// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package fleet_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	config "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/store/host"
	"github.com/porch-operator/porch/test/harness"
	"github.com/porch-operator/porch/test/harness/hosttest"
)

func setHealth(spec string) {
	GinkgoHelper()
	Expect(t.MergePatch(t.Repository("edge"), `{"spec":{"health":`+spec+`}}`)).To(Succeed())
}

func awaitHealth(reason string, phrases ...string) metav1.Condition {
	GinkgoHelper()
	variant := awaitVariant("app", HaveField("Conditions", condition("Healthy", reason, phrases...)))
	return *meta.FindStatusCondition(variant.Status.Conditions, "Healthy")
}

// healthOf returns the reason of a revision's Healthy condition, on either API.
func healthOf(name string) string {
	conditions, _, _ := unstructured.NestedSlice(revision(name).Object, "status", "conditions")
	for _, item := range conditions {
		if fields := item.(map[string]any); fields["type"] == "Healthy" {
			return fields["reason"].(string)
		}
	}
	return ""
}

func commitOf(name string) string {
	commit, _, _ := unstructured.NestedString(revision(name).Object, "status", "selfLock", "git", "commit")
	return commit
}

var _ = Describe("Health", func() {
	DescribeTable("follows Flux by tree", func(served harness.RepositoryOption) {
		const kind = "apiVersion: kustomize.toolkit.fluxcd.io/v1alpha1, kind: Kustomization"
		installKind("kustomize.toolkit.fluxcd.io", "Kustomization")
		report := func(commit, status, reason string) {
			Eventually(tryApply).WithArguments(fmt.Sprintf(`{%s, metadata: {name: app}, spec: {wait: true}, status: {
				lastAppliedRevision: "main@sha1:%[2]s", lastAttemptedRevision: "main@sha1:%[2]s",
				conditions: [{type: Ready, status: "%s", reason: %s}]}}`, kind, commit, status, reason)).
				Should(Succeed())
		}
		blueprints := addBlueprints()
		edge := t.AddRepository("edge", served)
		applyVariant("app", fromLatest, toEdge)
		approve("app", first)
		setHealth(`{"object":{"apiVersion":"kustomize.toolkit.fluxcd.io/v1alpha1","kind":"Kustomization",
			"nameExpr":"packageName"}}`)
		awaitHealth("NotSynced", first, "does not exist")

		report(commitOf(first), "True", "ReconciliationSucceeded")
		resource := "packagerevisions." + strings.TrimPrefix(stub(first).GetAPIVersion(), "porch.kpt.dev/") +
			".porch.kpt.dev/" + first
		t.Kubectl("wait", "--for=condition=Healthy", resource, "packagevariant/app")
		Expect(t.Kubectl("get", resource, "-o", "wide")).To(MatchRegexp(`(?s)HEALTHY.* Healthy`))
		Expect(t.Kubectl("get", "packagevariant/app")).To(MatchRegexp(`(?s)HEALTHY.* Healthy`))
		soaking := awaitHealth("Healthy")

		By("keeping the soak through a flicker, and through a commit that we have not fetched")
		report(commitOf(first), "Unknown", "Progressing")
		work := edge.Clone()
		work.Commit("Add a note", files{"NOTES.md": "Not in the package\n"})
		work.Push("HEAD:refs/heads/main")
		later := strings.TrimSpace(work.Git("rev-parse", "HEAD"))
		report(later, "True", "ReconciliationSucceeded")
		Consistently(awaitHealth, "1500ms").WithArguments("Healthy").Should(Equal(soaking))
		report(later, "False", "HealthCheckFailed")
		awaitHealth("Failed", "HealthCheckFailed")
		report(later, "True", "ReconciliationSucceeded")
		awaitHealth("Healthy")

		By("not taking the old verdict for the next revision")
		release(blueprints, "v2", blueprint("two"))
		approve("app", second)
		awaitHealth("NotSynced", second, "other content")
		Eventually(healthOf).WithArguments(first).Should(BeEmpty())
		report(commitOf(second), "True", "ReconciliationSucceeded")
		awaitHealth("Healthy", second)

		By("dropping the conditions with spec.health")
		setHealth("null")
		Eventually(healthOf).WithArguments(second).Should(BeEmpty())
		awaitVariant("app", HaveField("Conditions", Not(ContainElement(HaveField("Type", "Healthy")))))
	}, Entry("on v1alpha2", harness.RepositoryOption(onV1alpha2)),
		Entry("on v1alpha1", harness.RepositoryOption(harness.NotMigrated)))

	It("names what keeps it from being read, before anything is published", func() {
		addBlueprints()
		t.AddRepository("edge")
		applyVariant("app", fromLatest, toEdge)
		use := func(commitExpr string) {
			setHealth(`{"object":{"apiVersion":"health.example/v1alpha1","kind":"Probe","name":"all"},"commitExpr":"` +
				commitExpr + `"}`)
		}
		use("object.")
		awaitHealth(config.ReasonInvalidExpression, "commitExpr")
		use("object.spec.commit")
		awaitHealth(config.ReasonUnknownKind, "Probe")
		installKind("health.example", "Probe")
		Expect(awaitHealth(config.ReasonNotGranted, "aggregate-to-health").Status).To(Equal(metav1.ConditionUnknown))
		apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,
			metadata: {name: probes, labels: {config.porch.kpt.dev/aggregate-to-health: "true"}},
			rules: [{apiGroups: [health.example], resources: [probes], verbs: [list, watch]}]}`)
		awaitHealth("NotSynced", "nothing is published")
		Expect(t.Sync("edge").Status.Conditions).To(condition(config.RepositoryHealthReadable, config.ReasonReadable))

		approve("app", first)
		apply(`{apiVersion: health.example/v1alpha1, kind: Probe, metadata: {name: all}, spec: {commit: "` +
			commitOf(first)[:8] + `"}}`)
		awaitHealth("Synced")
	})

	It("does not take a Kptfile's word for it", func() {
		content := blueprint("one")
		content["Kptfile"] += "status:\n  conditions:\n  - {type: Healthy, status: \"True\", reason: Healthy}\n"
		release(t.AddRepository("blueprints"), "v1", content)
		t.AddRepository("edge", harness.NotMigrated)
		setHealth(`{"object":{"apiVersion":"v1","kind":"ConfigMap","name":"agent"},"commitExpr":"object.data.commit"}`)
		applyVariant("app", fromLatest, toEdge)
		approve("app", first)
		awaitHealth("NotSynced", first, "does not exist")
		Expect(healthOf(first)).To(Equal("NotSynced"))
	})

	It("lets expressions into another namespace only for a user who may read there", func() {
		t.AddRepository("edge")
		admin := t.As("ann", "porch-repository-admin")
		Expect(admin.MergePatch(t.Repository("edge"), `{"spec":{"health":{"commitExpr":"object.data.key",
			"object":{"apiVersion":"v1","kind":"ConfigMap","name":"theirs","namespace":"kube-system"}}}}`)).
			To(MatchError(ContainSubstring("need the right to get configmaps there")))
		Expect(admin.MergePatch(t.Repository("edge"), `{"spec":{"health":{"object":{
			"apiVersion":"argoproj.io/v1alpha1","kind":"Application","name":"edge","namespace":"argocd"}}}}`)).
			To(Succeed())
	})

	It("reads a commit status, also on a later commit with the same tree", func() {
		site := hosttest.OnGitLab(GinkgoTB())
		Expect(t.Client.Create(t.Ctx, &corev1.Secret{
			ObjectMeta: t.Meta("token"), Type: corev1.SecretTypeBasicAuth,
			StringData: map[string]string{"username": hosttest.Account, "password": site.Token},
		})).To(Succeed())
		t.Register("edge", harness.Remote{URL: site.URL}, func(repo *config.Repository) {
			repo.Spec.Git.SecretRef.Name, repo.Spec.Git.Provider = "token", "gitlab"
			repo.Spec.Health = &config.Health{CommitStatusExpr: "'kustomization/' + packageName + '/'"}
		})
		post := func(commit string, verdict host.Verdict, description string) {
			Expect(site.API().SetStatus(t.Ctx, "main", commit,
				host.Status{Name: "kustomization/app/0a1b2c3d", Verdict: verdict, Description: description})).
				To(Succeed())
		}
		blueprints := addBlueprints()
		applyVariant("app", fromLatest, toEdge)
		approve("app", first)
		awaitHealth("NotSynced", "on no commit")

		work := site.Clone()
		work.Commit("Add a note", files{"NOTES.md": "Not in the package\n"})
		work.Push("HEAD:refs/heads/main")
		post(strings.TrimSpace(work.Git("rev-parse", "HEAD")), host.Success, "reconciliation succeeded")
		awaitHealth("Healthy", first)

		release(blueprints, "v2", blueprint("two"))
		approve("app", second)
		awaitHealth("NotSynced", second, "on no commit")
		post(commitOf(second), host.Failure, "health check failed")
		awaitHealth("Failed", "health check failed")
	})
})
