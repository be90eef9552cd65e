// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console_test

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A viewer", func() {
	It("reads a package's markup as text, and its secrets masked", func() {
		const (
			markup   = `<img src=x onerror=alert(1)>`
			password = "correct-horse-battery"
		)
		var long strings.Builder
		for i := range 1200 {
			fmt.Fprintf(&long, "line %d\n", i+1)
		}
		published := web(files{
			"README.md": "# Hello " + markup + "\n\n<script>alert(1)</script>\n\n![logo](http://127.0.0.1/logo.png) " +
				"[run](javascript:alert(1))\n",
			markup + ".html": markup + "</textarea>\n",
		})
		published["Kptfile"] = strings.Replace(published["Kptfile"], "name: web", "name: '"+markup+"'", 1)
		remote := seed("blueprints", published, files{
			"page.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: '" + markup + "'\ndata:\n" +
				"  page: '" + markup + "\u202e'\n",
			"secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n" +
				"  password: " + password + "\n",
			"long.txt": long.String(),
		})
		work := remote.Clone()
		work.Commit("Add a package whose name is markup", files{"<b>bold/Kptfile": published["Kptfile"]})
		work.Push("HEAD:refs/heads/main", "HEAD:refs/tags/<b>bold/v1")
		t.Sync("blueprints")
		v1alpha2.await("blueprints.web.next", "Proposed")
		b := signIn("viewer")

		revision := "/revisions/" + t.Namespace + "/blueprints.web.next"
		for path, phrases := range map[string][]string{
			"/inbox": {"ConfigMap " + markup, "You may only read this"},
			revision: {markup + `\u202e`, "password: (hidden 1)", "You may only read this"},
			revision + "/files?path=" + url.QueryEscape(markup+".html"): {markup + "</textarea>"},
			revision + "/files?path=secret.yaml":                        {"password: (hidden 1)"},
			"/packages/" + t.Namespace + "/blueprints/web": {
				"Hello " + markup, "<script>alert(1)</script>", "Image: logo", "It takes the role porch-author",
			},
			"/catalog?repository=" + t.Namespace + "/blueprints": {"<b>bold"},
			"/catalog?q=" + url.QueryEscape(`">`+markup):         {"Nothing matches"},
		} {
			b.visit(path)
			b.shows("main", phrases...)
			Expect(b.count(`main :is(img, script, b, [href^="javascript"], [name=verb])`)).To(BeZero(), path)
			Expect(evaluate[string](b, "document.body.innerHTML")).NotTo(ContainSubstring(password), path)
		}
		b.visit(revision + "/raw?path=" + url.QueryEscape(markup+".html"))
		b.shows("body", markup)
		b.visit(revision + "/raw?path=secret.yaml")
		b.shows("body", "password: (hidden 1)")
		b.visit(revision + "/edit?path=page.yaml")
		b.shows("main", "Only a draft can be edited")

		By("asking for more of a long file, and for the secret")
		b.visit(revision)
		Expect(b.text(".diff")).NotTo(ContainSubstring("line 501"))
		b.click(".diff", "Show 700 lines more")
		b.click(".diff", "Show 200 lines more")
		b.shows(".diff", "line 501", "line 1200")
		b.click("#summary", "Show secret values")
		b.shows(".diff", password)
	})

	It("sees the namespaces that a role opens, and is told about the others", func() {
		first, closed := t, cluster.NewTenant()
		seed("paris", web(nil), nil, v1alpha2.site()...)
		t.As("viewer", "porch-viewer")
		t = cluster.NewTenant()
		seed("oslo", web(nil), nil, v1alpha1.site()...)
		t.As("viewer", "porch-status-viewer")
		b := openTab(serve("viewer", first.Namespace))

		b.press("gf")
		b.shows("#sites", "paris v1")
		b.write("#ns", ", "+t.Namespace+","+closed.Namespace+"\n")
		b.shows("#sites", first.Namespace+"/paris", t.Namespace+"/oslo v1")
		b.shows("#notes", "You may not list package revisions in "+closed.Namespace)
		b.visit("/fleet?ns=*")
		b.shows("#sites", "paris", "oslo")
		b.press("t")
		b.do(chromedp.Reload())
		Expect(evaluate[string](b, "getComputedStyle(document.documentElement).colorScheme")).To(Equal("dark"))
		b.press("t")

		b.visit("/inbox?ns=" + closed.Namespace)
		b.shows("main", "You are not allowed", "porch-viewer to read")
		b.photograph("forbidden")
		b.visitRevision("oslo.web.first")
		b.shows("main", "You are not allowed", "packagerevisionresources")
		b.visitRevision("oslo.web.never")
		b.shows("main", "Not found")
	})
})
