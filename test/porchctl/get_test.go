// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var age = regexp.MustCompile(`(?m)\b\d+s$`)

// ageless makes a table's ages comparable.
func ageless(r result) result {
	r.Stdout = age.ReplaceAllString(r.Stdout, "1s")
	return r
}

var _ = Describe("rpkg get", onBothAPIs(func(a api) {
	It("filters, and prints in kubectl's formats", func() {
		remote := a.register("blueprints")
		a.register("sites")
		start(app)
		publish(app)
		Expect(porchctl("rpkg copy --workspace v2", app)).To(prints("blueprints.app.v2 created"))
		start("sites.apple.v1")
		must("repo sync blueprints --now")

		Expect(ageless(porchctl("rpkg list --repository blueprints"))).To(map[api]OmegaMatcher{
			v1alpha1: prints(
				"NAME                  PACKAGE   WORKSPACENAME   REVISION   LATEST   LIFECYCLE   REPOSITORY",
				"blueprints.app.main   app       main            -1         false    Published   blueprints",
				"blueprints.app.v1     app       v1              1          true     Published   blueprints",
				"blueprints.app.v2     app       v2              0          false    Draft       blueprints"),
			v1alpha2: prints(
				"NAME                  PACKAGE   WORKSPACENAME   REVISION   LATEST   LIFECYCLE   REPOSITORY   AGE",
				"blueprints.app.main   app       main            -1         false    Published   blueprints   1s",
				"blueprints.app.v1     app       v1              1          true     Published   blueprints   1s",
				"blueprints.app.v2     app       v2                         false    Draft       blueprints   1s"),
		}[a])
		Expect(names("--package", "app", "--workspace", "v1")).To(ConsistOf(app))
		Expect(names("--name", "pp", "--workspace", "v1")).To(ConsistOf(app, "sites.apple.v1"))
		Expect(names("--revision", "0")).To(ConsistOf("blueprints.app.v2", "sites.apple.v1"))
		Expect(names("--revision", "-1")).To(ConsistOf("blueprints.app.main"))
		Expect(porchctl("rpkg get --name absent")).To(findsNothing())
		Expect(porchctl("rpkg get -A --name apple")).
			To(ends(0, MatchRegexp(`(?s)^NAMESPACE +NAME .*\n%s +sites.apple.v1 `, t.Namespace), ""))

		Expect(porchctl("rpkg get -o name", app)).To(prints("packagerevision.porch.kpt.dev/" + app))
		Expect(porchctl("rpkg get -o yaml", app)).
			To(ends(0, And(HavePrefix("apiVersion: porch.kpt.dev/"+string(a)+"\nkind: PackageRevision\n"),
				Not(ContainSubstring("managedFields"))), ""))
		Expect(porchctl("rpkg get --name=apple -o jsonpath={.metadata.name}")).To(ends(0, "sites.apple.v1", ""))
		Expect(porchctl("repo get -o jsonpath={.metadata.name},")).To(ends(0, "blueprints,sites,", ""))
		Expect(must("rpkg get -o json --name apple")).To(MatchJSON(must("rpkg get -o json sites.apple.v1")))
		Expect(strings.Split(must("rpkg get -o yaml --workspace v1"), "\n---\n")).To(
			And(HaveLen(2), HaveEach(HavePrefix("apiVersion: porch.kpt.dev/"))))
		Expect(porchctl("rpkg get -o yaml --name absent")).To(prints())
		Expect(porchctl("rpkg get --workspace v1 --sort-by .spec.lifecycle -o " +
			"custom-columns=NAME:.metadata.name,STATE:spec.lifecycle,X:.spec.x")).To(prints(
			"NAME                STATE       X",
			"sites.apple.v1      Draft       <none>",
			"blueprints.app.v1   Published   <none>"))
		Expect(porchctl("rpkg get -o bogus")).To(failsSaying("unable to match a printer"))

		Expect(porchctl("rpkg get --show-kptfile", app)).To(prints(remote.Git("show", "app/v1:app/Kptfile")))
		Expect(porchctl("rpkg get blueprints.app.v9")).To(fails(
			"the server could not find the requested resource (get packagerevisions.porch.kpt.dev blueprints.app.v9)"))
	})
}))

var _ = Describe("The choice of API", func() {
	BeforeEach(func() {
		v1alpha1.register("old")
		v1alpha2.register("new")
	})

	It("follows each repository, unless the flag or the variable names one", func() {
		start("old.app.v1")
		start("new.app.v1")
		Expect(v1alpha1.field("old.app.v1", ".spec.tasks[*].type")).To(Equal("init"))
		Expect(v1alpha2.field("new.app.v1", ".spec.source.init.description")).To(Equal("sample description"))

		Expect(ageless(porchctl("rpkg get"))).To(prints(
			"NAME         PACKAGE   WORKSPACENAME   REVISION   LATEST   LIFECYCLE   REPOSITORY   AGE",
			"new.app.v1   app       v1                         false    Draft       new          1s",
			"old.app.v1   app       v1              0          false    Draft       old          1s"))
		Expect(names("--api-version", "v1alpha2")).To(ConsistOf("new.app.v1"))
		Expect(names("--api-version", "anything")).To(ConsistOf("old.app.v1"))
		const variable = "PORCHCTL_API_VERSION=v1alpha2"
		Expect(command("rpkg get -o name").with(variable).run()).To(prints("packagerevision.porch.kpt.dev/new.app.v1"))
		Expect(command("rpkg --api-version v1alpha1 get -o name").with(variable).run()).
			To(prints("packagerevision.porch.kpt.dev/old.app.v1"))
		Expect(porchctl("rpkg init db --repository new --workspace v1 --api-version v1alpha1")).
			To(failsSaying("use the v1alpha2 API"))
	})

	It("is found for a user who may not read Repositories, or watch", func() {
		role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: t.Namespace}, Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{"porch.kpt.dev"},
			Resources: []string{"packagerevisions", "packagerevisions/approval", "packagerevisionresources"},
			Verbs:     []string{"get", "list", "create", "update"},
		}}}
		Expect(cluster.Admin.Create(t.Ctx, role)).To(Succeed())
		t.As("dev", role.Name)
		Expect(porchctl("repo get --as dev")).To(failsSaying("forbidden"))

		for _, name := range []string{"old.app.v1", "new.app.v1"} {
			start(name, "--as", "dev")
			Expect(porchctl("rpkg pull --as dev", name, name)).To(prints())
			save(name, settings("a"))
			Expect(porchctl("rpkg push --as dev", name, name)).To(prints(name + " pushed"))
			Expect(porchctl("rpkg propose --as dev", name)).To(prints(name + " proposed"))
			Expect(porchctl("rpkg approve --as dev", name)).To(prints(name + " approved"))
			Expect(porchctl("rpkg copy --as dev --workspace v2", name)).
				To(prints(strings.Replace(name, "v1", "v2", 1) + " created"))
		}
		Expect(porchctl("rpkg init app --repository absent --workspace v1 --as dev")).
			To(failsSaying(`"absent" not found`))
	})

	It("passes over the objects that a rollback leaves", func() {
		start("new.app.v1")
		t.Kubectl("annotate", "repo", "new", "porch.kpt.dev/v1alpha2-migration-")
		must("repo sync new --now")

		Expect(porchctl("rpkg get -o jsonpath={.apiVersion}")).To(ends(0, "porch.kpt.dev/v1alpha1", ""))
		edit("new.app.v1", settings("a"))
		publish("new.app.v1")
		Expect(v1alpha1.field("new.app.v1", ".spec.revision")).To(Equal("1"))
	})

	It("upgrades a package whose upstream is on the other API", func() {
		release("old.app.v1", settings("a"))
		must("rpkg clone old.app.v1 shop --repository new")
		publish("new.shop.v1")
		revise("old.app.v1", "v2", settings("b"))

		Expect(porchctl("rpkg upgrade new.shop.v1 --workspace v2 --api-version v1alpha2")).
			To(prints("new.shop.v1 upgraded to new.shop.v2"))
		Expect(t.Files("new.shop.v2")["settings.yaml"]).To(ContainSubstring("value: b"))
	})
})
