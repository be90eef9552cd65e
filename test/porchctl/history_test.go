// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func deployment(namespace, image string) files {
	return files{"web.yaml": fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: %s}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: %q}]
`, namespace, image)}
}

var _ = Describe("A reviewer", onBothAPIs(func(a api) {
	BeforeEach(func() {
		a.register("blueprints")
		t.As("ann", "porch-author")
		t.As("bob", "porch-approver")
	})

	It("reads and leaves reasons, and finds them in the log", func() {
		Expect(author("init app --repository blueprints --workspace v1")).To(succeeds)
		Expect(approver("approve", app)).To(failsSaying("propose it first"))
		Expect(t.As("bob").TryKubectl("", "patch", a.resource(), app, "--type=merge", "-p",
			`{"spec":{"packageMetadata":{"labels":{"a":"b"}}}}`)).Error().
			To(MatchError(ContainSubstring("only reviews")))
		Expect(author("propose -m", "First\ntry", app)).To(succeeds)
		Expect(approver("get --lifecycle proposed --name pp -o wide")).
			To(ends(0, MatchRegexp(`PROPOSER +WAITING\n`+app+` .* ann +\d+s\n$`), ""))
		Expect(approver("reject -m", strings.Repeat("long", 600), app)).To(failsSaying("limit"))
		Expect(approver("reject -m", "Needs \x1b[2J limits", app)).To(succeeds)
		Expect(a.field(app, ".status.lastDecision")).To(containAll("rejected", "bob", "limits"))
		Eventually(t.As("bob").Kubectl).WithArguments("get", "events").
			Should(ContainSubstring("Rejected by bob: Needs"))

		Expect(authorPushes(app, settings("a"))).To(succeeds)
		t.As("ann").Kubectl("annotate", a.resource(), app, "porch.kpt.dev/message=stale")
		Expect(author("propose", app)).To(succeeds)
		Expect(approver("approve -m Good", app)).To(succeeds)
		Expect(a.field(app, ".status.lastDecision.message")).To(Equal("Good"))
		t.As("cid", "porch-viewer")
		Expect(porchctl("rpkg --as cid log", app)).To(ends(0, MatchRegexp(`^TIME.*
\S+ +v1 +created +ann .*
\S+ +v1 +proposed +ann +First try
\S+ +v1 +rejected +bob +Needs \\x1b\[2J limits
\S+ +v1 +edited +ann .*
\S+ +v1 +proposed +ann
\S+ +v1 +published +bob +Good
$`), ""))
	})

	It("sees each change of a fleet once, approves only what was shown, and finds what is left", func() {
		propose := func(site, image string) {
			name := "blueprints." + site + ".v2"
			must("rpkg copy --workspace v2", "blueprints."+site+".v1")
			edit(name, deployment(site, image))
			t.Kubectl("label", a.resource(), name, "fleet=edge")
			must("rpkg propose", name)
		}
		for _, site := range []string{"oslo", "rome", "bern", "late"} {
			release("blueprints."+site+".v1", deployment(site, "nginx:1"))
		}
		propose("oslo", "nginx:2")
		propose("rome", "nginx:2")
		propose("bern", "nginx:3")
		shown := approver("diff -l fleet=edge")
		Expect(shown).To(ends(0, containAll("3 revisions, with 2 distinct changes",
			"blueprints.oslo.v2 blueprints.rome.v2", "Outlier: blueprints.bern.v2"), ""))
		Expect(strings.Count(shown.Stdout, "image nginx:1 → nginx:2")).To(Equal(1))

		propose("late", "nginx:2")
		must("rpkg reject blueprints.rome.v2")
		edit("blueprints.rome.v2", deployment("rome", "evil"))
		must("rpkg propose blueprints.rome.v2")
		// Neither another diff nor a part that is approved first lets the newcomer through.
		t.Kubectl("label", a.resource(), "blueprints.bern.v2", "first=yes")
		Expect(approver("diff -l first=yes")).To(ends(0, ContainSubstring("nginx:3"), ""))
		Expect(approver("approve -l first=yes")).To(prints("blueprints.bern.v2 approved"))
		Expect(approver("approve -l fleet")).To(ends(1, lines("blueprints.oslo.v2 approved"),
			containAll("late.v2 failed (it was not in the diff", "rome.v2 failed (", "ContentChanged")))
		Expect(author("del -l fleet=edge")).To(prints("blueprints.late.v2 deleted", "blueprints.rome.v2 deleted"))

		Expect(approver("find --image nginx:1")).To(ends(0, MatchRegexp(
			`^REVISION.*\nblueprints.late.v1 +web.yaml +Deployment/web +nginx:1\nblueprints.rome.v1 .*\n$`), ""))
		var found []struct{ Namespace, Package string }
		Expect(json.Unmarshal([]byte(must("rpkg find -A -o json --kind deployment --expr",
			`object.spec.replicas < 2 && object.metadata.namespace == "bern"`)), &found)).To(Succeed())
		Expect(found).To(ContainElement(struct{ Namespace, Package string }{t.Namespace, "bern"}))
		Expect(approver("find --expr 1+")).To(failsSaying("invalid expression"))
		Expect(approver("find --expr object.kind")).To(failsSaying("true or false"))
		Expect(must("rpkg tree -A -o json")).To(containAll(t.Namespace, `"revision": "blueprints.oslo.v2"`))
	})
}))
