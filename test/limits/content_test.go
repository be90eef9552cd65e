// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build linux && !race

package limits_test

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	api "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/test/harness"
)

const draft = "repo.app.v1"

// replace makes some files the whole draft.
func replace(pkg files) error {
	resources := t.Resources(draft)
	resources.Spec.Resources = pkg
	return t.Client.Update(t.Ctx, resources)
}

// sized has exactly that many bytes.
func sized(bytes int64) files {
	pkg := rendered(files{})
	pkg["big.txt"] = strings.Repeat("x", int(bytes)-len(pkg["Kptfile"]))
	return pkg
}

var _ = Describe("A draft", func() {
	var remote harness.Remote
	BeforeEach(func() {
		remote = t.AddRepository("repo")
		t.Draft(draft, harness.Init())
	})
	limits := content.DefaultLimits

	DescribeTable("is not stored", func(pkg func() files, code int, phrase string) {
		refs := remote.Refs()
		err := replace(pkg())
		Expect(err).To(MatchError(ContainSubstring(phrase)))
		Expect(err.(apierrors.APIStatus).Status().Code).To(BeEquivalentTo(code))
		Expect(remote.Refs()).To(Equal(refs))
	},
		Entry("with a byte too many", func() files { return sized(limits.Bytes + 1) }, http.StatusRequestEntityTooLarge,
			"33554432 bytes (--max-package-bytes)"),
		Entry("with a file too many", func() files { return widgets(limits.Files, "{}") },
			http.StatusRequestEntityTooLarge, "10000 files (--max-package-files)"),
		Entry("with a subpackage too deep", func() files {
			return subpackages(content.MaxDepth + 1)
		}, http.StatusBadRequest, "more than 64 directories deep"),
	)

	DescribeTable("fails its render, and can be mended", func(pkg func() files, phrase string) {
		Expect(replace(pkg())).To(Succeed())
		Expect(t.NotReady(draft, api.ReasonRenderFailed)).To(ContainSubstring(phrase))
		Expect(replace(withSpec("{}"))).To(Succeed())
		t.Ready(draft)
	},
		Entry("with a level of YAML too many", func() files {
			return withSpec(nested(201))
		}, "widget.yaml: line 6: values are nested more than 200 levels deep"),
		Entry("with 400,000 levels", func() files {
			return withSpec(nested(400_000))
		}, "widget.yaml: yaml: line 6: exceeded max depth"),
		Entry("with an alias too many", func() files { return withSpec(aliases(1<<20/100 + 1)) },
			"widget.yaml: line 6: aliases expand to more than the limit of 1048576 bytes"),
		Entry("with aliases for a trillion values", func() files {
			return withSpec(laughs(12))
		}, "aliases expand to more than the limit"),
		Entry("with an alias to itself", func() files {
			return withSpec("&a [*a]")
		}, "nested more than 200 levels deep"),
		Entry("with 15 million values in a document", func() files { return withSpec(list(15_000_000, "1")) },
			"widget.yaml: line 1: the document has more than the limit of 500000 entries"),
		Entry("with 15 million values in all", func() files {
			return widgets(150, list(100_000, "1"))
		}, "more than the limit of 1000000 YAML keys"),
		Entry("with 8 million documents", func() files { return withSpec("{}" + strings.Repeat("\n---", 8_000_000)) },
			"more than the limit of 1000000 YAML keys"),
		Entry("with a script whose output outgrows a package", func() files {
			return generating(40, `"x" * 1000000`)
		}, "--max-package-bytes"),
		Entry("with a script whose output has 10 GB", func() files {
			return generating(10_000, `"x" * 1000000`)
		}, "the function's output is too large"),
		Entry("with a script whose output has a billion values", func() files {
			return generating(1, `[[[0] * 1000] * 1000] * 1000`)
		}, "values"),
		Entry("with a builtin whose output has 10 GB", func() files {
			return setting(strings.Repeat("x", 1_000_000), "old # kpt-set: "+strings.Repeat("${a}", 10_000))
		}, "would write more than 128 MiB"),
		Entry("with a long list in a setter", func() files { return setting(list(200_000, "1"), "[] # kpt-set: ${a}") },
			"more than the limit of 262144 bytes"),
	)

	DescribeTable("is rendered", func(pkg func() files, file, text string) {
		Expect(replace(pkg())).To(Succeed())
		t.Ready(draft)
		Expect(t.Files(draft + "?file=" + strings.ReplaceAll(file, "/", ":"))[file]).To(ContainSubstring(text))
	},
		Entry("with all the bytes that leave room for a status", func() files {
			return sized(limits.Bytes - 4096)
		}, "Kptfile", "RenderSuccess"),
		Entry("with all the files", func() files {
			return widgets(limits.Files-1, "{}")
		}, "99/widget-9998.yaml", "shop"),
		Entry("with all the levels of YAML", func() files { return withSpec(nested(200)) }, "widget.yaml", "shop"),
		Entry("with all the aliases", func() files { return withSpec(aliases(1 << 20 / 100)) }, "widget.yaml", "shop"),
		Entry("with nearly all the values", func() files {
			return widgets(99, list(10_000, "1"))
		}, "0/widget-98.yaml", "shop"),
		Entry("with all the levels of subpackages", func() files { return subpackages(content.MaxDepth) },
			strings.Repeat("sub/", content.MaxDepth)+"widget.yaml", "shop"),
		Entry("with 5,000 setters in a pattern", func() files { return pattern(5000) }, "widget.yaml", "x-new #"),
	)
})
