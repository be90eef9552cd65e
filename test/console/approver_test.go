// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

var _ = Describe("An approver", func() {
	It("decides on a fleet by its distinct changes, on both APIs", func() {
		const common, outlier = ".group:nth-child(1)", ".group:nth-child(2)"
		b := signIn("approver")
		b.shows("main", "Nothing awaits approval")
		b.photograph("inbox-empty")
		b.visit("/catalog")
		b.shows("main", "No repositories here", "porchctl repo reg")

		sites := map[string]harness.Remote{}
		for name, version := range map[string]api{"paris": v1alpha2, "oslo": v1alpha1, "lima": v1alpha2} {
			sites[name] = seed(name, web(nil), webAt("1.28"), version.site()...)
			version.await(name+".web.next", "Proposed")
		}
		b.press("gi")
		b.shows(common, "Image nginx:1.27 → nginx:1.28", "3 revisions", "paris", "oslo", "lima")

		By("seeing another proposal arrive, while typing")
		b.write(common+" textarea", "Checked on <staging>")
		b.click(common, "Include lima")
		seed("quito", web(nil), webAt("1.99"), v1alpha1.site()...)
		b.shows(outlier, "nginx:1.99", "1 revision")
		Expect(b.value(common + " textarea")).To(Equal("Checked on <staging>"))
		b.photograph("inbox")

		b.click(common, "Approve 2")
		b.shows("#toast", "Approved 2 revisions")
		for _, name := range []string{"paris", "oslo"} {
			Expect(sites[name].Git("show", "web/v2:web/deployment.yaml")).To(ContainSubstring("nginx:1.28"))
			b.visitRevision(name + ".web.next")
			b.shows("#history", "approver published", "Checked on <staging>")
			b.shows("#summary", "nginx:1.27 → nginx:1.28", "compared with "+name+".web.first")
		}
		Expect(sites["lima"].Refs()).NotTo(HaveKey("refs/tags/web/v2"))

		By("rejecting, and approving a deletion")
		rpkg("propose-delete", "paris.web.first")
		b.visit("/inbox")
		const quito, deletion = `.group:has([data-name$="quito.web.next"])`, `.group:has(.danger)`
		b.write(quito+" textarea", "No such tag")
		b.click(quito, "Reject")
		b.shows("#toast", "Rejected quito.web.next")
		b.click(deletion, "Delete 1")
		b.shows("#toast", "Approved paris.web.first")
		Expect(sites["paris"].Refs()).NotTo(HaveKey("refs/tags/web/v1"))
		b.click("#tabs", "Drafts")
		b.shows(".group", "approver rejected", "No such tag")
	})

	DescribeTable("approves only what is on the screen", func(version api) {
		const name = "paris.web.next"
		site := seed("paris", web(nil), webAt("1.28"), version.site()...)
		version.await(name, "Proposed")
		b := signIn("approver")
		b.click(".group", "Full diff")
		b.shows(".diff .add mark", "8")
		b.write("#message", "Looks right")
		b.photograph("revision")

		rpkg("reject", name)
		Expect(t.Push(name, webAt("6.66"))).To(Succeed())
		rpkg("propose", name)
		b.shows(".stale", "The content has changed")
		Expect(b.text("#reading")).To(And(ContainSubstring("nginx:1.28"), Not(ContainSubstring("6.66"))))
		// The page may have followed the revision to Draft before its content changed. Either button is refused.
		b.click("#decision .buttons", map[bool]string{true: "Approve", false: "Propose"}[hasApprove(b)])
		b.shows("#decision .answer", "Nothing was", "its content has changed")
		Expect(site.Refs()).NotTo(HaveKey("refs/tags/web/v2"))
		b.photograph("revision-stale")

		b.click(".stale", "Show the latest")
		b.shows("#summary", "nginx:6.66")
		b.shows(".diff", "nginx:6.66")
		Expect(b.value("#message")).To(Equal("Looks right"))
		b.click("#decision", "Approve")
		b.shows("#state", "Published")
		Expect(site.Git("show", "web/v2:web/deployment.yaml")).To(ContainSubstring("nginx:6.66"))
	}, Entry(nil, v1alpha1), Entry(nil, v1alpha2))

	It("is told beforehand what the rulebook would refuse", func() {
		const name = "paris.web.mine"
		seed("paris", web(nil), nil, harness.Deployment, func(repository *configv1alpha1.Repository) {
			repository.Spec.Approval = &configv1alpha1.ApprovalPolicy{ForbidSelfApproval: true}
		})
		t.Ready("paris.web.first")
		t.As("approver", "porch-author").Draft(name, harness.CopyOf("paris.web.first"))
		b := signIn("approver")
		b.visitRevision(name)
		b.click("#decision", "Propose")
		b.shows("#decision", "You cannot approve this now")
		Expect(b.count("[value=approve]:disabled")).To(Equal(1))
	})
})

func hasApprove(b *tab) bool {
	GinkgoHelper()
	n, err := b.count("[value=approve]")
	Expect(err).NotTo(HaveOccurred())
	return n > 0
}
