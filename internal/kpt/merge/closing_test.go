// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge_test

import (
	"maps"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/merge"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestAFindingSaysWhatHappenedAndClosesAtItsOwnPlace(t *testing.T) {
	const app, notes, secret = "app.yaml", "notes.txt", "secret.yaml"
	proxy := "      - name: proxy\n        image: proxy:1\n"
	withEnv := func(env string) Change { return replacing(app, proxy, proxy+"        env: [{name: A, "+env+"}]\n") }
	otherField := replacing(app, "web:1", "web:9")
	moving := func(from, to string) Change {
		return func(files content.Files) content.Files { return removing(from)(With(files, to, files[from])) }
	}
	for name, c := range map[string]struct {
		local, upstream Change
		says            string
		// unrelated is pushed first, and then cure.
		unrelated, cure Change
	}{
		"a field": {replacing(app, "replicas: 1", "replicas: 5"), replacing(app, "replicas: 1", "replicas: 2"),
			`you have "5", and upstream has "2"; the draft has upstream's, so change it, or accept this`,
			all(otherField, replacing(app, "replicas: 2", "replicas:   2 # Why?", "name: web", "name: shop"),
				moving(app, "moved.yaml")),
			replacing("moved.yaml", "2 # Why?", "5")},
		"a key with dots": {replacing("cm.yaml", "a.b: p", "a.b: q"), replacing("cm.yaml", "a.b: p", "a.b: r"),
			`you have "q"`, replacing("cm.yaml", "a: p", "a: q"), replacing("cm.yaml", "a.b: r", "a.b: q")},
		"an entry that upstream removed": {replacing(app, "proxy:1", "proxy:2"), replacing(app, proxy, ""),
			"and upstream removed that; the draft has neither, so restore what should stay",
			otherField, replacing(app, "      - name: web\n", proxy+"      - name: web\n")},
		"fields that exclude each other": {withEnv("value: a"), withEnv("valueFrom: {}"),
			`you have "{name: A, value: a}"`,
			replacing(app, "env: [", "env: [{name: B}, "), replacing(app, "valueFrom: {}", "value: a")},
		"a group of fields": {
			replacing(app, proxy, proxy+"        livenessProbe: {exec: {}, periodSeconds: 1}\n"),
			replacing(app, proxy, proxy+"        livenessProbe: {grpc: {}, periodSeconds: 1}\n"),
			`you have "{exec: {}}"`,
			replacing(app, "periodSeconds: 1", "periodSeconds: 2"), replacing(app, "grpc", "exec")},
		"a secret": {replacing(secret, "base-", "my-"), replacing(secret, "base-", "new-"),
			"you changed this secret value, and upstream has another version; the draft has upstream's",
			otherField, replacing(secret, "new-", "my-")},
		"a resource that was deleted": {removing(app), otherField,
			"you removed this resource, and upstream has another version; the draft has neither",
			writing("other.yaml", ConfigMap("web")), writing("back.yaml", Deployment)},
		"a resource that upstream removed": {replacing(app, "proxy:1", "proxy:2"), removing(app),
			"you changed this resource, and upstream removed that; the draft has yours, so remove that",
			otherField, removing(app)},
		"a resource that both moved": {moving(app, "a.yaml"), moving(app, "b.yaml"),
			"you moved this resource to a.yaml, and upstream moved it to b.yaml; the draft has upstream's",
			replacing("b.yaml", "web:1", "web:9"), moving("b.yaml", "a.yaml")},
		"lines": {replacing(notes, "two", "mine"), replacing(notes, "two", "theirs"),
			"you changed these lines, and upstream has another version; the draft has upstream's, so edit them",
			writing(notes, CRLF("new\nnewer\none\ntheirs\nfour\n")), replacing(notes, "theirs", "mine")},
		"a binary": {writing("logo.png", "\x00a"), writing("logo.png", "\x00b"),
			"you changed this file, and upstream has another version; the draft has yours",
			otherField, writing("logo.png", "\x00b")},
		"a file that came back": {removing(notes), replacing(notes, "two", "theirs"),
			"you removed this file, and upstream has another version; the draft has upstream's, so remove that",
			writing(notes, CRLF("one\ntheirs\nthree\n")), removing(notes)},
		"a step": {replacing("Kptfile", "prod", "ours"), replacing("Kptfile", "prod", "theirs"), `you have "ours"`,
			replacing("Kptfile", "v0.4.1", "v0.4"), replacing("Kptfile", "theirs", "ours")},
		"a subpackage": {removing("db/"), writing("db/notes", "x"), "you removed this subpackage",
			otherField, writing("db/Kptfile", BareKptfile)},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			base := Texts{
				"Kptfile": Mutating(SetNamespace), app: Deployment, notes: "one\ntwo\nthree\n", "logo.png": "\x00",
				"cm.yaml": ConfigMap("cm", "a: p", "a.b: p"), "db/Kptfile": BareKptfile,
				secret: "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  password: base-word\n",
			}.Files()
			files, conflicts := Upgraded(g, merge.Options{
				Base: base, Local: Rendered(g, Renderer, c.local(Cloned(g, base, false))), Upstream: c.upstream(base),
			})
			g.Expect(conflicts).To(HaveLen(1))
			found := conflicts[0].Finding("upstream")
			g.Expect(found.Message).To(And(ContainSubstring(c.says), Not(ContainSubstring("-word"))))

			files = Rendered(g, Renderer, files)
			edited := c.unrelated(maps.Clone(files))
			found, closed := merge.NewEdit(files, edited).Settles(found)
			g.Expect(closed).To(BeFalse(), "%v", found)
			_, closed = merge.NewEdit(edited, c.cure(edited)).Settles(found)
			g.Expect(closed).To(BeTrue(), "%v", found)
		})
	}
}

func TestABrokenFileSettlesNothing(t *testing.T) {
	files := Texts{"a.yaml": ConfigMap("a", "k: v")}.Files()
	found := merge.Conflict{File: "a.yaml", Resource: "ConfigMap/a", Field: "data.k"}.Finding("upstream")
	_, closed := merge.NewEdit(files, Edit(files, "a.yaml", "k: v", "k: v\n\tj: [")).Settles(found)
	NewWithT(t).Expect(closed).To(BeFalse())
}
