// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/test/harness"
)

// author and approver run a command of rpkg with only the shipped role of that name.
func author(line string, args ...string) result {
	GinkgoHelper()
	return porchctl("rpkg --as ann "+line, args...)
}

func approver(line string, args ...string) result {
	GinkgoHelper()
	return porchctl("rpkg --as bob "+line, args...)
}

var succeeds = HaveField("Code", 0)

// authorPushes changes files of a draft.
func authorPushes(name string, pkg files) result {
	GinkgoHelper()
	Expect(author("pull --force", name, name)).To(prints())
	save(name, pkg)
	return author("push", name, name)
}

// refusedOnce matches the server's refusal of one revision.
func refusedOnce(name, phrase string, more ...string) OmegaMatcher {
	times := func(stderr string) int { return strings.Count(stderr, phrase) }
	return ends(1, "", And(HavePrefix(name+" failed ("), WithTransform(times, Equal(1)), containAll(more...),
		HaveSuffix(lines("Error: errors:", "  "+name+" failed "))))
}

var _ = Describe("Under a policy", onBothAPIs(func(a api) {
	const next = "blueprints.app.v2"
	var remote harness.Remote
	setPolicy := func(policy string) {
		t.Kubectl("patch", "repo", "blueprints", "--type=merge", "-p", `{"spec":{"approval":`+policy+`}}`)
	}
	proposeCopy := func(workspace string, pkg files) {
		GinkgoHelper()
		name := "blueprints.app." + workspace
		Expect(author("copy --workspace", workspace, app)).To(prints(name + " created"))
		Expect(authorPushes(name, pkg)).To(succeeds)
		Expect(author("propose", name)).To(succeeds)
	}
	BeforeEach(func() {
		remote = a.register("blueprints")
		release(app, settings("a"))
		setPolicy(`{"requirePermission":true,"forbidSelfApproval":true}`)
		t.As("ann", "porch-author")
		t.As("bob", "porch-approver")
	})

	It("approve publishes only what diff showed", func() {
		proposeCopy("v2", settings("seen"))
		Expect(author("approve", next)).To(refusedOnce(next, "packagerevisions/approval"))
		Expect(approver("diff", next)).To(valueChange("a", "seen"))
		seen := a.field(next, ".status.tree")

		Expect(author("del", next)).To(succeeds)
		proposeCopy("v2", settings("unseen"))
		Expect(approver("approve", next)).To(refusedOnce(next, "ContentChanged", "porchctl rpkg diff "+next))
		t.Kubectl("label", a.resource(), next, "region=eu")
		Expect(approver("approve -l region=eu")).To(refusedOnce(next, "ContentChanged"))

		Expect(approver("diff", next)).To(valueChange("a", "unseen"))
		Expect(approver("approve --tree", seen, next)).To(refusedOnce(next, "ContentChanged"))
		Expect(remote.Refs()).NotTo(HaveKey("refs/tags/app/v2"))
		Expect(approver("approve", next)).To(prints(next + " approved"))
		Expect(approver("approve --tree", seen, next)).To(failsSaying("is published already"))
		Expect(approver("approve --tree", a.field(next, ".status.tree"), next)).To(prints(next + " approved"))
	})

	It("approve carries out a proposed deletion, and reject cancels it", func() {
		Expect(author("propose-delete", app)).To(succeeds)
		Expect(approver("reject", app)).To(prints(app + " no longer proposed for deletion"))
		Expect(author("propose-delete", app)).To(succeeds)
		Expect(author("approve", app)).To(refusedOnce(app, "packagerevisions/approval"))
		Expect(approver("approve --dry-run", app)).To(prints(app + " approved for deletion, and deleted (dry run)"))
		Expect(remote.Refs()).To(HaveKey("refs/tags/app/v1"))
		Expect(approver("approve", app)).To(prints(app + " approved for deletion, and deleted"))
		Expect(remote.Refs()).NotTo(HaveKey("refs/tags/app/v1"))
	})

	It("an outdated proposal is rebased, its findings accepted, and the approver sees by whom", func() {
		const late = "blueprints.app.late"
		proposeCopy("v2", settings("mine"))
		proposeCopy("late", files{"late.txt": "x\n"})
		hotfix(remote, files{"app/settings.yaml": configMap("settings", "urgent"), "app/hotfix.txt": "x\n"})
		Expect(approver("approve", next)).To(refusedOnce(next, "Outdated", "hotfix.txt", "rpkg rebase"))
		Expect(approver("rebase", next)).To(failsSaying("only reviews"))
		Expect(author("rebase", app)).To(failsSaying())

		const conflict = "] settings.yaml: ConfigMap/example/settings: data.value: "
		Expect(author("rebase", next)).To(ends(0, lines(next+" no longer proposed for approval", next+" rebased"),
			containAll("1 open and 0 accepted", "[MergeConflict"+conflict, "`porchctl rpkg accept "+next+"`")))
		Expect(t.Files(next)).To(HaveKey("hotfix.txt"))
		Expect(author("get", app, next)).To(
			ends(0, MatchRegexp(`^NAME .* REPOSITORY( +AGE)? +FINDINGS\n.* 0\n.* 1\n$`), ""))
		Expect(author("propose", next)).To(refusedOnce(next, "open finding", "rpkg accept"))
		Expect(authorPushes(next, files{"own.txt": "x"})).To(ends(0, lines(next+" pushed"), ContainSubstring(conflict)))

		Expect(approver("accept", next)).To(refusedOnce(next, "only reviews"))
		t.Kubectl("label", a.resource(), next, late, "region=eu")
		accepted := func(suffix string) OmegaMatcher {
			return ends(0, And(HavePrefix("  [MergeConflict"+conflict),
				HaveSuffix("\n"+next+" accepted 1 finding(s)"+suffix+"\n")), "")
		}
		Expect(author("accept -l region=eu --dry-run")).To(accepted(" (dry run)"))
		Expect(author("accept -l region=eu")).To(accepted(""))
		Expect(author("accept", next)).To(ends(0, "", lines(next+" has no open findings")))
		Expect(author("propose", next)).To(prints(next + " proposed"))
		Expect(approver("diff", next)).To(ends(0, containAll("! MergeConflict, accepted by ann", "+ own.txt"),
			containAll("0 open and 1 accepted", "[MergeConflict, accepted by ann"+conflict)))
		Expect(approver("approve", next)).To(prints(next + " approved"))

		By("dropping the newer work on purpose")
		Expect(author("rebase --discard", late)).To(ends(0, ContainSubstring("will drop the newer work"), ""))
		Expect(author("propose", late)).To(prints(late + " proposed"))
		Expect(approver("diff", late)).To(ends(0, ContainSubstring("  - hotfix.txt: +0 -1\n"), ""))
		Expect(approver("approve", late)).To(prints(late + " approved"))
	})

	It("a moved tag is accepted like any finding", func() {
		work := remote.Clone()
		work.Commit("Change the release", files{"app/settings.yaml": configMap("settings", "moved")})
		work.Push("+HEAD:refs/tags/app/v1")
		must("repo sync blueprints --now")
		Eventually(func() string { return a.field(app, ".status.openFindings") }).Should(Equal("1"))
		Expect(author("accept", app)).To(refusedOnce(app, "packagerevisions/approval"))
		Expect(approver("accept", app)).To(
			ends(0, containAll("[TagMoved]", app+" accepted 1 finding(s)"), ""))
		Expect(author("copy --workspace v2", app)).To(prints(next + " created"))
	})

	It("push reports a function's error, and the Repository's validators", func() {
		Expect(author("copy --workspace v2", app)).To(succeeds)
		unconfigured := kptfile("pipeline:\n  mutators:\n  - image: " + catalog + "set-namespace:v0.4.5\n")
		Expect(authorPushes(next, files{"Kptfile": unconfigured})).To(
			ends(0, lines(next+" pushed"), containAll("[error]", "\n"+next+" has 1 open", "[FunctionError]")))

		const script = `[fail('no latest') for r in ctx.resource_list['items'] if 'latest' in str(r)]`
		setPolicy(`{"validators":[{"image":"` + starlark + `","configMap":{"source":"` + script + `"}}]}`)
		Expect(authorPushes(next, settings("latest"))).To(failsSaying(`[FAIL] "`+starlark+`"`, "no latest",
			"\nPackage is updated, but the Repository's validators refuse it.\nError: "))
		Expect(author("accept", next)).To(succeeds)
		Expect(author("propose", next)).To(failsSaying("no latest"))
		save(next, settings("pinned"))
		Expect(author("push", next, next)).To(succeeds)
		Expect(author("propose", next)).To(prints(next + " proposed"))
	})
}))
