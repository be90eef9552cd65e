// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package integration_test

import (
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/test/harness"
)

var _ = Describe("Bad input", func() {
	const name = "repo.app.v1"
	var remote harness.Remote
	BeforeEach(func() {
		remote = t.AddRepository("repo")
		t.Draft(name, harness.Init())
	})

	DescribeTable("fails the render by name, stays stored, cannot be proposed, and gives way to a good push",
		func(bad files, phrases ...string) {
			good := t.Files(name)
			Expect(t.Push(name, bad)).To(Succeed())
			Expect(t.NotReady(name, api.ReasonRenderFailed)).To(containAll(phrases...))
			for path, text := range bad {
				Expect(t.Files(name)).To(HaveKeyWithValue(path, text))
			}
			Expect(t.SetLifecycle(name, api.LifecycleProposed)).To(failWith("the render failed"))

			update := t.Resources(name)
			update.Spec.Resources = good
			Expect(t.Client.Update(t.Ctx, update)).To(Succeed())
			t.Ready(name)
			t.Publish(name)
		},
		Entry("broken YAML", files{"conf/cm.yaml": "kind: [unclosed\n"}, "conf/cm.yaml", "line"),
		Entry("a broken Kptfile", files{"Kptfile": "{"}, "Kptfile"),
		Entry("an unknown Kptfile field", files{"Kptfile": kptfile("app", "pipelin: {}\n")}, "Kptfile", "pipelin"),
		Entry("a missing config file", files{"Kptfile": script("")["Kptfile"]}, "script.yaml"),
		Entry("an image that nothing runs", files{"Kptfile": kptfile("app",
			"pipeline:\n  mutators:\n  - image: registry.invalid/fn:v1\n")}, "registry.invalid/fn:v1"),
		Entry("a script that fails", script(`fail("not today")`), "not today"),
		Entry("a script that loads an unknown module", script(`load("http.star", "http")`), "http.star"),
		Entry("a script that loops", script("def f():\n  for i in range(1000000000):\n"+
			"    for j in range(1000000000):\n      pass\nf()"), "script.yaml", "10s"),
		Entry("a script that eats memory", script("a = ['x' * 50000000 + str(i) for i in range(1000)]"),
			"script.yaml", "memory"),
	)

	It("keeps each function's results and exit code readable", func() {
		Expect(t.Push(name, script(`fail("not today")`))).To(Succeed())
		t.NotReady(name, api.ReasonRenderFailed)
		Expect(t.Revision(name).Status.RenderSteps).
			To(ConsistOf(And(HaveField("Image", ContainSubstring("starlark")), HaveField("ExitCode", 1))))

		revision := t.Edit(name, files{
			"Kptfile": kptfile("app", setNamespace("shop")), "script.yaml": configMap("app", "a"),
		})
		Expect(revision.Status.RenderSteps).To(ConsistOf(And(HaveField("ExitCode", 0),
			HaveField("Results", ContainElement(HaveField("Message", ContainSubstring("shop")))))))
		Eventually(t.Events).WithArguments(name).
			Should(ContainElements(HavePrefix("RenderFailed:"), HavePrefix("Recovered:")))
	})

	It("refuses what a package cannot hold, and stores none of it", func() {
		refs := remote.Refs()
		for _, path := range []string{
			"../escape.yaml", "a/../../b", "/etc/passwd", ".git/config", "sub/.GIT/hooks/x", "README.md/inner", "",
		} {
			Expect(t.Push(name, files{path: "x"})).To(failWithStatus(http.StatusBadRequest, fmt.Sprintf("%q", path)))
		}
		Expect(t.Push(name, files{"huge.txt": strings.Repeat("x", int(content.DefaultLimits.Bytes))})).
			To(failWithStatus(http.StatusRequestEntityTooLarge, "huge.txt", "--max-package-bytes"))
		many := files{}
		for i := range content.DefaultLimits.Files {
			many[fmt.Sprint(i)] = ""
		}
		Expect(t.Push(name, many)).To(failWithStatus(http.StatusRequestEntityTooLarge, "--max-package-files"))
		Expect(t.MergePatch(t.Resources(name), `{"spec":{"resources":{"Kptfile":null}}}`)).
			To(failWithStatus(http.StatusBadRequest, "package must contain Kptfile at root"))
		Expect(remote.Refs()).To(Equal(refs))
		t.Edit(name, files{"a.txt": "a"})
	})

	It("fails an oversized package in Git alone", func() {
		plant(remote, "main", files{"huge/Kptfile": kptfile("huge"), "huge/blob": strings.Repeat("x",
			int(content.DefaultLimits.Bytes))}, mainRef)
		t.Sync("repo")
		Expect(t.NotReady("repo.huge.main", api.ReasonFailed)).To(ContainSubstring("--max-package-bytes"))
		t.Publish(name)
	})

	It("clones a blueprint whose pipeline fails until it is filled in", func() {
		blueprint := files{}
		for path, text := range script(`[fail("fill in value") for r in ctx.resource_list["items"] if r.get("data", ` +
			`{}).get("value") == "unset"]`) {
			blueprint["base/"+path] = text
		}
		blueprint["base/cm.yaml"] = configMap("app", "unset")
		plant(remote, "main", blueprint, mainRef, "refs/tags/base/v1")
		t.Sync("repo")

		Expect(t.Client.Create(t.Ctx, t.NewDraft("repo.shop.v1", harness.CloneOf("repo.base.v1")))).To(Succeed())
		Expect(t.NotReady("repo.shop.v1", api.ReasonRenderFailed)).To(ContainSubstring("fill in value"))
		t.Edit("repo.shop.v1", files{"cm.yaml": configMap("app", "set")})
		t.Publish("repo.shop.v1")
	})

	It("stores a failed render's status if it is asked to", func() {
		Expect(t.PatchRevision(name, `{"metadata":{"annotations":{"porch.kpt.dev/push-on-render-failure":"true"}}}`)).
			To(Succeed())
		Expect(t.Push(name, script(`fail("not today")`))).To(Succeed())
		t.NotReady(name, api.ReasonRenderFailed)
		Expect(t.Files(name)["Kptfile"]).To(ContainSubstring("RenderFailed"))
	})
})
