// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge_test

import (
	"maps"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt"
	"github.com/porch-operator/porch/internal/kpt/merge"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

const exampleContext = `apiVersion: v1
kind: ConfigMap
metadata:
  name: kptfile.kpt.dev
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  name: example
`

const namespaceFromContext = "{image: 'set-namespace:v0.4.1', configPath: package-context.yaml}"

var strategies = []merge.Strategy{merge.ResourceMerge, merge.FastForward, merge.ForceDeleteReplace, merge.CopyMerge}

func replacing(name string, changes ...string) Change {
	return func(files content.Files) content.Files { return Edit(files, name, changes...) }
}

func writing(namesAndTexts ...string) Change {
	return func(files content.Files) content.Files {
		for i := 0; i < len(namesAndTexts); i += 2 {
			files = With(files, namesAndTexts[i], content.File{Data: []byte(namesAndTexts[i+1])})
		}
		return files
	}
}

func removing(prefix string) Change {
	return func(files content.Files) content.Files {
		files = maps.Clone(files)
		maps.DeleteFunc(files, func(name string, _ content.File) bool { return strings.HasPrefix(name, prefix) })
		return files
	}
}

func makingExecutable(name string) Change {
	return func(files content.Files) content.Files {
		return With(files, name, content.File{Data: files[name].Data, Mode: content.Executable})
	}
}

func all(changes ...Change) Change {
	return func(files content.Files) content.Files {
		for _, c := range changes {
			files = c(files)
		}
		return files
	}
}

var relocked = replacing("Kptfile", "app/v1", "app/v2", "app/v1", "app/v2", "aaaa", "bbbb")

// published returns a blueprint, and a deployment of it whose pipeline has renamed and moved things.
func published(g Gomega) (base, local content.Files) {
	base = Texts{
		"Kptfile": Mutating(namespaceFromContext,
			"{image: 'apply-setters:v0.2.0', configPath: setters.yaml}"),
		"package-context.yaml": exampleContext,
		"setters.yaml":         Annotated(ConfigMap("app", "size: small"), "config.kubernetes.io/local-config"),
		"app.yaml":             Deployment,
		"config.yaml":          ConfigMap("one", "size: small # kpt-set: ${size}") + "---\n" + ConfigMap("two", "k: v"),
		"secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n" +
			"  password: base-word\n",
		"db/Kptfile": BareKptfile, "db/db.yaml": ConfigMap("db", "k: v"),
		"README.md": "Base.\n", "logo.png": "\x00base",
	}.Files()
	base["link"] = content.File{Data: []byte("README.md"), Mode: content.Symlink}
	base = Rendered(g, Renderer, base)
	return base, Rendered(g, Renderer, Cloned(g, base, true))
}

type upgradeCase struct {
	local, upstream Change
	// want and wantPreferringLocal turn the edited local package into the result. The second defaults to the first.
	want, wantPreferringLocal Change
	conflicts                 []merge.Conflict
}

func (c upgradeCase) run(t *testing.T, strategy merge.Strategy) {
	g := NewWithT(t)
	base, local := published(g)
	local = Rendered(g, Renderer, c.local(local))
	o := merge.Options{Base: base, Upstream: c.upstream(base), Local: local, Strategy: strategy, Deployment: true}
	for _, o.PreferLocal = range []bool{false, true} {
		want := c.want
		if o.PreferLocal && c.wantPreferringLocal != nil {
			want = c.wantPreferringLocal
		}
		files, conflicts := Upgraded(g, o)
		g.Expect(conflicts).To(HaveLen(len(c.conflicts)))
		for i, conflict := range c.conflicts {
			if conflict.Base+conflict.Local+conflict.Upstream == "" {
				conflicts[i].Base, conflicts[i].Local, conflicts[i].Upstream = "", "", ""
			}
			conflict.KeptLocal = conflicts[i].KeptLocal
			g.Expect(conflicts[i]).To(Equal(conflict))
		}
		// The second render has nothing left to do, and so records the same results.
		settled := func(files content.Files) content.Files {
			return Rendered(g, Renderer, Rendered(g, Renderer, files))
		}
		ExpectSame(g, settled(files), settled(relocked(want(local))))
	}
}

func TestResourceMerge(t *testing.T) {
	const web, app, root = "Deployment/edge/web", "app.yaml", "Kptfile"
	nothing := all()
	newImage := replacing(app, "proxy:1", "proxy:2")
	newFunction := replacing(root, "v0.2.0", "v0.2")
	for name, c := range map[string]upgradeCase{
		"edits to different containers": {
			local: replacing(app, "web:1", "web:mine   # ours"), upstream: newImage, want: newImage,
		},
		"the same edit on both sides": {local: newImage, upstream: newImage, want: nothing},
		"a renamed resource": {
			local: replacing(app, "name: web", "name: shop"), upstream: newImage, want: newImage,
		},
		"a file saved with CRLF": {local: func(f content.Files) content.Files {
			return writing(app, CRLF(TextOf(f, app)))(f)
		}, upstream: newImage, want: newImage},
		"upstream changes a comment": {
			local: replacing(app, "web:1", "web:mine"), upstream: replacing(app, "for tests", "for demos"),
			want: replacing(app, "for tests", "for demos")},
		"upstream sets null": {
			local: newImage, upstream: replacing(app, "replicas: 1", "replicas: null"),
			want: replacing(app, "replicas: 1", "replicas: null")},
		"both add a container": {
			local:    replacing(app, "proxy:1\n", "proxy:1\n      - name: mine\n"),
			upstream: replacing(app, "      - name: web\n", "      - name: first\n      - name: web\n"),
			want:     replacing(app, "      - name: web\n", "      - name: first\n      - name: web\n")},
		"both change a field": {
			local:    replacing(app, "replicas: 1", "replicas: 5 # peak"),
			upstream: replacing(app, "replicas: 1", "replicas: 2"),
			want:     replacing(app, "replicas: 5", "replicas: 2"), wantPreferringLocal: nothing,
			conflicts: []merge.Conflict{
				{File: app, Resource: web, Field: "spec.replicas", Base: "1", Local: "5", Upstream: "2"},
			}},
		"both change a list without keys": {
			local: replacing(app, "[a]", "[a, b]"), upstream: replacing(app, "[a]", "[c]"),
			want: replacing(app, "[a, b]", "[c]"), wantPreferringLocal: nothing,
			conflicts: []merge.Conflict{{File: app, Resource: web,
				Field: "spec.template.spec.containers[name=web].args", Base: "[a]", Local: "[a, b]", Upstream: "[c]"}}},
		"upstream removes an edited container": {
			local: newImage, upstream: replacing(app, "      - name: proxy\n        image: proxy:1\n", ""),
			want: replacing(app, "      - name: proxy\n        image: proxy:2\n", ""), wantPreferringLocal: nothing,
			conflicts: []merge.Conflict{{File: app, Resource: web, Field: "spec.template.spec.containers[name=proxy]",
				Base: "{name: proxy, image: 'proxy:1'}", Local: "{name: proxy, image: 'proxy:2'}"}}},
		"both change a Secret": {
			local: replacing("secret.yaml", "base-", "my-"), upstream: replacing("secret.yaml", "base-", "new-"),
			want: replacing("secret.yaml", "my-", "new-"), wantPreferringLocal: nothing,
			conflicts: []merge.Conflict{{File: "secret.yaml", Resource: "Secret/edge/db", Field: "stringData.password",
				Base: "(hidden)", Local: "(hidden)", Upstream: "(hidden)"}}},
		"upstream changes what a setter sets": {
			local: replacing("setters.yaml", "small", "huge"), upstream: replacing("config.yaml", "small", "medium"),
			want: nothing},
		"upstream changes a namespace": {
			local: newImage, upstream: replacing(app, "namespace: example", "namespace: sample"),
			want: replacing(app, "example/web", "sample/web", "|example|", "|sample|")},
		"upstream removes what only the pipeline changed": {
			local: replacing("setters.yaml", "small", "huge"), upstream: removing("config.yaml"),
			want: removing("config.yaml")},
		"upstream removes an edited resource": {local: newImage, upstream: removing(app), want: nothing,
			conflicts: []merge.Conflict{{File: app, Resource: web}}},
		"upstream removes a commented resource": {
			local: replacing(app, "web:1", "web:1 # ours"), upstream: removing(app), want: nothing,
			conflicts: []merge.Conflict{{File: app, Resource: web}}},
		"upstream changes a deleted resource": {
			local: removing(app), upstream: newImage, want: nothing,
			conflicts: []merge.Conflict{{File: app, Resource: "Deployment/example/web"}}},
		"deleted files that upstream left alone": {
			local: all(removing("README.md"), removing("secret.yaml")), upstream: newImage, want: newImage,
		},
		"upstream changes a deleted text file": {
			local: removing("README.md"), upstream: writing("README.md", "New.\n"),
			want: writing("README.md", "New.\n"), wantPreferringLocal: nothing,
			conflicts: []merge.Conflict{{File: "README.md", Base: "Base.\n", Upstream: "New.\n"}}},
		"both change a binary": {
			local: writing("logo.png", "\x00mine"), upstream: writing("logo.png", "\x00new"), want: nothing,
			conflicts: []merge.Conflict{{File: "logo.png"}}},
		"a mode here and content there": {
			local: makingExecutable("logo.png"), upstream: replacing("logo.png", "base", "\xff"),
			want: replacing("logo.png", "base", "\xff")},
		"upstream repoints a symlink": {
			local: newImage, upstream: replacing("link", "README.md", app), want: replacing("link", "README.md", app),
		},
		"both change the pipeline": {
			local: replacing(root, "setters.yaml}\n", "setters.yaml}\n  - image: no-op\n"), upstream: newFunction,
			want: newFunction},
		"upstream removes an untouched subpackage": {local: nothing, upstream: removing("db/"), want: removing("db/")},
		"upstream removes an edited subpackage": {
			local: writing("db/notes", "x"), upstream: removing("db/"), want: nothing,
			conflicts: []merge.Conflict{{File: "db/Kptfile"}}},
		"upstream adds to a deleted subpackage": {
			local: removing("db/"), upstream: writing("db/notes", "x"), want: nothing,
			conflicts: []merge.Conflict{{File: "db/Kptfile"}}},
		"a subpackage with its own upstream": {
			local:    replacing("db/Kptfile", "|app\n", "|app\n"+LockedV1),
			upstream: replacing("db/db.yaml", "k: v", "k: w"), want: nothing,
			conflicts: []merge.Conflict{{File: "db/Kptfile"}}},
		"a subpackage is merged": {local: writing("db/notes", "x"), upstream: replacing("db/db.yaml", "k: v", "k: w"),
			want: replacing("db/db.yaml", "k: v", "k: w")},
	} {
		t.Run(name, func(t *testing.T) { c.run(t, "") })
	}
}

func TestReplacingStrategies(t *testing.T) {
	newImage := replacing("app.yaml", "proxy:1", "proxy:2")
	c := upgradeCase{
		local: all(replacing("app.yaml", "replicas: 1", "replicas: 5 # peak"),
			replacing("README.md", "Base", "Mine"), makingExecutable("logo.png"), writing("notes", "x")),
		upstream: all(newImage, removing("secret.yaml")),
		conflicts: []merge.Conflict{
			{File: "README.md", Base: "Base.\n", Local: "Mine.\n", Upstream: "Base.\n"},
			{File: "app.yaml", Resource: "Deployment/edge/web", Field: "spec.replicas", Base: "1", Local: "5",
				Upstream: "1"},
			{File: "app.yaml", Field: "(comments)", Local: "# peak"},
			{File: "logo.png", Field: "(mode)", Base: "regular", Local: "executable", Upstream: "regular"},
		},
	}
	c.wantPreferringLocal = c.upstream
	c.want = all(c.upstream, replacing("app.yaml", "5 # peak", "1"),
		writing("README.md", "Base.\n", "logo.png", "\x00base"))
	t.Run("copy-merge", func(t *testing.T) { c.run(t, merge.CopyMerge) })

	c.want, c.conflicts = all(c.want, removing("notes")), append(c.conflicts, merge.Conflict{File: "notes", Local: "x"})
	t.Run("force-delete-replace", func(t *testing.T) { c.run(t, merge.ForceDeleteReplace) })

	t.Run("fast-forward", func(t *testing.T) {
		upgradeCase{local: all(), upstream: c.upstream, want: c.upstream}.run(t, merge.FastForward)
	})
}

func TestUpgradeWithNothingNewChangesOnlyTheLock(t *testing.T) {
	g := NewWithT(t)
	base := Rendered(g, Renderer,
		writing("package-context.yaml", exampleContext)(SavedPackage(Mutating(namespaceFromContext), false)))
	local := Rendered(g, Renderer, Cloned(g, base, true))
	for _, strategy := range strategies {
		files, conflicts := Upgraded(g,
			merge.Options{Base: base, Upstream: base, Local: local, Strategy: strategy, Deployment: true})
		g.Expect(conflicts).To(BeEmpty())
		ExpectSame(g, files, relocked(local))
	}
}

func TestUpgradeOfACloneWithoutMergeKeys(t *testing.T) {
	g := NewWithT(t)
	base := Texts{"Kptfile": Mutating(SetNamespace), "app.yaml": Deployment, "old.yaml": ConfigMap("old"),
		"same.yaml": ConfigMap("same")}.Files()
	local := Edit(Rendered(g, Renderer, base), "app.yaml", "replicas: 1", "replicas: 5")
	files, conflicts := Upgraded(g, merge.Options{
		Base: base, Local: local, Upstream: removing("old.yaml")(Edit(base, "app.yaml", "web:1", "web:2")),
	})
	g.Expect(conflicts).To(BeEmpty())
	g.Expect(files.Paths()).To(ConsistOf("Kptfile", "app.yaml", "same.yaml"))
	g.Expect(files["same.yaml"]).To(Equal(local["same.yaml"]))
	g.Expect(TextOf(files, "app.yaml")).To(And(ContainSubstring("# kpt-merge: example/web\n"),
		ContainSubstring("replicas: 5"), ContainSubstring("web:2")))
}

func TestUpgradeRefuses(t *testing.T) {
	base, local := published(NewWithT(t))
	addPackage := writing("cache/Kptfile", BareKptfile)
	for name, c := range map[string]struct {
		strategy        merge.Strategy
		local, upstream Change
		want            string
	}{
		"fast-forward over an edit": {merge.FastForward, replacing("app.yaml", "web:1", "web:2"), all(),
			"local package files have been modified: app.yaml"},
		"fast-forward over a new file": {merge.FastForward, writing("notes", ""), all(), "modified: notes"},
		"fast-forward over a deletion": {merge.FastForward, removing("secret.yaml"), all(), "modified: secret.yaml"},
		"fast-forward over a new input": {
			merge.FastForward, replacing("setters.yaml", "small", "huge"), all(), "modified: setters.yaml;",
		},
		"fast-forward over a pipeline": {
			merge.FastForward, replacing("Kptfile", "v0.2.0", "v0.2"), all(), "modified: Kptfile",
		},
		"a subpackage from both sides": {
			"", addPackage, addPackage, `subpackage "cache" added in both upstream and local`,
		},
		"a repeated resource": {"", all(), replacing("app.yaml", "apiVersion", Deployment+"---\napiVersion"),
			"found duplicate Deployment/example/web"},
		"a file against a directory": {
			"", writing("docs", ""), writing("docs/a.md", ""), "is a file, not a directory",
		},
		"a broken upstream Kptfile": {"", all(), writing("Kptfile", "a: b: c"), "new upstream: Kptfile"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := merge.Upgrade(t.Context(), Renderer, merge.Options{
				Base: base, Local: c.local(local), Upstream: c.upstream(base), Strategy: c.strategy, Deployment: true,
			})
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.want)))
		})
	}
}

func TestConflictValuesAreShortAndSafe(t *testing.T) {
	g := NewWithT(t)
	version := func(word string) content.Files {
		return Texts{
			"Kptfile": BareKptfile, "a.yaml": ConfigMap("a", "k: "+strings.Repeat(word, 200)), "b.bin": "\x00" + word,
			"c.json": `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"c"},"data":{"k":"` + word + `"}}`,
			"d.md":   strings.Repeat("Same.\n", 100) + word, "e.env": "USER=a\nPASSWORD=" + word,
		}.Files()
	}
	_, conflicts := Upgraded(g, merge.Options{Base: version("é1"), Local: version("é2"), Upstream: version("é3")})
	g.Expect(conflicts).To(HaveExactElements(
		HaveField("Local", strings.Repeat("é2", 84)+"..."),
		HaveField("Local", MatchRegexp(`^4 bytes, sha256:[0-9a-f]{16}$`)),
		HaveField("Local", "(hidden)"),
		And(HaveField("Field", "(line 101)"), HaveField("Local", "é2\n")),
		And(HaveField("Field", "(line 2)"), HaveField("Local", "(hidden)")),
	))
}

func TestUpgradeSubpackage(t *testing.T) {
	g := NewWithT(t)
	base := Rendered(g, Renderer,
		Texts{"Kptfile": BareKptfile, "app.yaml": Deployment, "old.yaml": ConfigMap("old")}.Files())
	parent, err := kpt.CloneSubpackage(Texts{"Kptfile": Mutating(SetNamespace), "own.yaml": ConfigMap("own")}.Files(),
		"web", base, LockV1)
	g.Expect(err).NotTo(HaveOccurred())
	parent = Edit(Rendered(g, Renderer, parent), "web/app.yaml", "replicas: 1", "replicas: 5")

	o := merge.Options{
		Base: base, Upstream: removing("old.yaml")(Edit(base, "app.yaml", "replicas: 1", "replicas: 2")), Lock: LockV2,
	}
	files, conflicts, err := merge.UpgradeSubpackage(t.Context(), Renderer, parent, "web", o)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(conflicts).To(ConsistOf(merge.Conflict{File: "web/app.yaml", Resource: "Deployment/prod/web",
		Field: "spec.replicas", Base: "1", Local: "5", Upstream: "2"}))
	ExpectSame(g, files, all(
		removing("web/old.yaml"), replacing("web/app.yaml", "replicas: 5", "replicas: 2"),
		replacing("web/Kptfile", "app/v1", "app/v2", "app/v1", "app/v2", "aaaa", "bbbb"))(parent))

	_, _, err = merge.UpgradeSubpackage(t.Context(), Renderer, parent, "db", o)
	g.Expect(err).To(MatchError(ContainSubstring("not found in package")))
}
