// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("rpkg render", func() {
	// Where the kubeconfig points, there is no cluster, and no request may arrive.
	BeforeEach(func() {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
		Expect(os.WriteFile(kubeconfig,
			fmt.Appendf(nil, "current-context: a\nclusters: [{name: a, cluster: {server: %q}}]\n"+
				"contexts: [{name: a, context: {cluster: a}}]\n", server.URL), 0o600)).To(Succeed())
		DeferCleanup(func() {
			server.Close()
			Expect(requests.Load()).To(BeZero())
		})
	})

	It("previews the changes, or writes them", func() {
		save("app", namespaced("a"))
		passed := HavePrefix(`[PASS] "` + setNamespace + "\"\n  [info]")
		Expect(porchctl("rpkg render app --dry-run")).
			To(ends(0, And(containAll("ConfigMap", "shop"), Not(ContainSubstring("renderStatus"))), passed))
		Expect(porchctl("rpkg render app --dry-run -o patch")).To(ends(0, HaveSuffix(lines(
			"diff --git a/settings.yaml b/settings.yaml", "--- a/settings.yaml", "+++ b/settings.yaml",
			"@@ -2,6 +2,6 @@",
			" kind: ConfigMap", " metadata:", "   name: settings", "-  namespace: example", "+  namespace: shop",
			" data:", "   value: a")), passed))
		Expect(load("app")).To(Equal(namespaced("a")))

		Expect(porchctl("rpkg render app")).To(ends(0, "app rendered\n", passed))
		Expect(load("app")["settings.yaml"]).To(ContainSubstring("namespace: shop"))
		Expect(must("rpkg render app --dry-run")).To(BeEmpty())
	})

	It("treats a folder that Windows saved like a clean one, and keeps its form", func() {
		save("clean", namespaced("a"))
		save("windows", convert(namespaced("a"), windows))
		Expect(porchctl("rpkg render windows")).To(ends(0, "windows rendered\n", porchctl("rpkg render clean").Stderr))
		Expect(load("windows")).To(Equal(convert(load("clean"), windows)))
	})

	It("renders a chart, and removes the output that is switched off", func() {
		Expect(os.CopyFS(local("app"), os.DirFS(filepath.Join(checkout, "examples", "greeter")))).To(Succeed())
		service := HaveKey(MatchRegexp(`^generated/.*/service_`))
		must("rpkg render app")
		Expect(load("app")).To(service)

		save("app", files{"values.yaml": "service:\n  enabled: false\n"})
		must("rpkg render app")
		Expect(load("app")).To(And(Not(service), HaveKey(MatchRegexp(`^generated/.*/deployment_`))))
	})

	DescribeTable("fails with the cause, and changes no file", func(pkg files, flags string, phrases ...string) {
		save("app", pkg)
		Expect(porchctl("rpkg render app " + flags)).To(failsSaying(phrases...))
		Expect(load("app")).To(Equal(pkg))
	},
		Entry("a script that fails", scripted(`fail("too few replicas")`), "", `[FAIL] "`+starlark+`"`,
			"too few replicas"),
		Entry("a script that runs on", scripted("[0 for a in range(1 << 30) for b in range(1 << 30) if False]"),
			"--function-timeout 300ms", "(--function-timeout)"),
		Entry("a script that grows", scripted(`a = ["x" * (1 << 20) + str(i) for i in range(1 << 12)]`),
			"--function-memory-bytes 67108864", "(--function-memory-bytes)"),
		Entry("an image", files{"Kptfile": kptfile("pipeline:\n  mutators:\n  - image: registry.invalid/own:v1\n")}, "",
			"registry.invalid/own:v1", "only builtin functions"),
		Entry("broken YAML", files{"Kptfile": kptfile(""), "bad.yaml": "a: [\n"}, "", "bad.yaml"),
		Entry("no Kptfile", settings("a"), "", "Kptfile"),
	)

	It("shortens what a function printed, unless told not to", func() {
		save("app", scripted("[print(i) for i in range(12)]"))
		Expect(porchctl("rpkg render app").Stderr).
			To(HaveSuffix("9\n  ... and 2 more lines; --truncate-output=false shows them\n"))
		Expect(strings.Count(porchctl("rpkg render app --truncate-output=false").Stderr, "\n")).To(Equal(13))
	})
})
