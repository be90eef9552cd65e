// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("An author clones, edits, accepts a finding and proposes", func(version api) {
	const name, notes = "shop.web.v1", "\ufeffone\r\ntwo\r\n"
	seed("blueprints", web(files{
		"notes.txt": notes,
		"README.md": "# Web\n\nA web server with a **Service** in front of it.\n\n| Setter | Meaning |\n|---|---|\n" +
			"| `replicas` | How many pods |\n| `tag` | The version of nginx |\n\nSee [the setters](setters.yaml).\n",
	}), nil)
	shop := t.AddRepository("shop", version.site()...)
	t.Ready("blueprints.web.first")
	b := signIn("author")

	By("finding the blueprint with the keyboard")
	b.press("gc")
	b.shows("#packages", "web blueprints v1")
	b.write("[name=by]", "I")
	b.write("#q", "nginx\n")
	b.shows("#matches", "Deployment web", "nginx:1.27")
	b.visit("/catalog?q=WEB")
	b.press("j\r")
	b.shows("#readme h1", "Web")

	b.write("[name=repository]", "shop")
	b.write("[name=workspace]", " !")
	b.click("#clone", "Clone as a draft")
	b.shows("#clone .answer", "no valid object name")
	b.write("[name=workspace]", "\b\b\n")
	b.shows("#toast", "Created "+name)

	By("seeing an edit rendered")
	edit := func(file string) {
		b.click("#tabs", "Files")
		b.click(".list", file)
		b.shows("#file h2", file)
		b.click("#file", "Edit")
		b.shows("#editor h2", file)
	}
	edit("setters.yaml")
	b.write("#text", strings.Repeat("\b", len("1.27\"\n"))+"1.30\"\n")
	b.click("#editor", "Save and render")
	b.shows("#summary", "nginx:1.30")
	b.shows("#render", "passed apply-setters")

	By("meeting someone else's edit")
	edit("notes.txt")
	b.write("#text", "mine\n")
	Expect(t.Push(name, files{"notes.txt": notes + "theirs\r\n", "NOTES.txt": "clash\n"})).To(Succeed())
	b.shows("#editor .stale", "Someone else has changed this draft")
	b.click("#editor", "Save and render")
	b.shows("#editor .answer", "Nothing was saved", "theirs")
	Expect(b.value("#text")).To(Equal("one\ntwo\nmine\n"))
	Expect(t.Files(name)).To(HaveKeyWithValue("notes.txt", notes+"theirs\r\n"))
	b.photograph("editor-clash")
	b.click("#editor", "Save my text over this file")
	b.shows("#toast", "Saved")
	Expect(t.Files(name)).To(And(HaveKeyWithValue("notes.txt", notes+"mine\r\n"), HaveKey("NOTES.txt")))

	By("accepting the finding that keeps it from being proposed")
	b.shows("#findings", "1 open")
	b.write("#message", "For the shop")
	b.click("#decision", "Propose")
	b.shows("#decision .answer", "Nothing was proposed", "finding")
	b.photograph("revision-draft")
	b.click("#findings", "Accept")
	b.shows("#findings", "accepted by author")
	b.click("#decision", "Propose")
	b.shows("#state", "Proposed")
	b.shows("#history", "author proposed", "For the shop")
	Expect(shop.Git("show", "proposed/web/v1:web/deployment.yaml")).To(ContainSubstring("nginx:1.30"))

	b.visit("/packages/" + t.Namespace + "/blueprints/web")
	b.shows("#lineage text", "blueprints/web", "shop/web", "Proposed · from v1")
	b.photograph("package")
}, Entry(nil, v1alpha1), Entry(nil, v1alpha2))
