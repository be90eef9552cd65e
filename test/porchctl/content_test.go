// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package porchctl_test

import (
	"io/fs"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/porch-operator/porch/test/harness"
)

const byteOrderMark = "\ufeff"

func windows(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") }

// convert passes each file through a function.
func convert(pkg files, change func(string) string) files {
	changed := files{}
	for name, text := range pkg {
		changed[name] = change(text)
	}
	return changed
}

var fromWindows = strings.NewReplacer(byteOrderMark, "", "\r\n", "\n").Replace

func mode(path ...string) fs.FileMode {
	GinkgoHelper()
	info, err := os.Lstat(local(path...))
	Expect(err).NotTo(HaveOccurred())
	return info.Mode()
}

var _ = Describe("pull and push", onBothAPIs(func(a api) {
	const pushed = app + " pushed"
	var remote harness.Remote
	BeforeEach(func() {
		remote = a.register("blueprints")
		start(app)
		Expect(porchctl("rpkg pull", app, "app")).To(prints())
	})

	It("write a folder with its metadata, and take over no other", func() {
		Expect(load("app")).To(Equal(t.Files(app)))
		Expect(mode("app").Perm()).To(BeEquivalentTo(0o750))
		Expect(mode("app", "Kptfile").Perm()).To(BeEquivalentTo(0o600))
		text, err := os.ReadFile(local("app", metadataFile))
		Expect(err).NotTo(HaveOccurred())
		object := t.Resources(app).ObjectMeta
		object.Annotations = nil
		metadata, err := yaml.Marshal(object)
		Expect(err).NotTo(HaveOccurred())
		Expect(text).To(MatchYAML("apiVersion: ''\nkind: KptRevisionMetadata\nmetadata:\n  " +
			strings.ReplaceAll(string(metadata), "\n", "\n  ")))

		save("app", files{"old/stray.txt": "x", ".git/HEAD": "kept"})
		Expect(porchctl("rpkg read --force", app, "app")).To(prints())
		Expect(local("app", "old")).NotTo(BeADirectory())
		Expect(load("app")).To(HaveKeyWithValue(".git/HEAD", "kept"))

		start("blueprints.db.v1")
		Expect(porchctl("rpkg pull blueprints.db.v1 app")).To(fails(
			`directory "app" already exists, please delete the directory and retry; you may overwrite the ` +
				`directory with --force`))
		Expect(porchctl("rpkg pull blueprints.db.v1 app --force")).To(prints())
		Expect(load("app")["Kptfile"]).To(ContainSubstring("name: db"))
	})

	It("push again and again, through renders and changes of state", func() {
		steps := map[api]any{v1alpha2: "", v1alpha1: And(
			HavePrefix(lines(`[RUNNING] "`+setNamespace+`" `, `[PASS] "`+setNamespace+`"`)+"[Results]: [info]"),
			Not(HaveSuffix("\n")))}[a]
		for _, value := range []string{"a", "b"} {
			save("app", namespaced(value))
			Expect(porchctl("rpkg push", app, "app")).To(ends(0, lines(pushed), steps))
			Expect(t.Files(app)["settings.yaml"]).To(containAll("namespace: shop", "value: "+value))
		}
		Expect(load("app")).To(HaveKeyWithValue("settings.yaml", settings("b")["settings.yaml"]))

		must("rpkg propose", app)
		Expect(porchctl("rpkg push", app, "app")).To(failsSaying("package must be Draft"))
		must("rpkg reject", app)
		t.Kubectl("label", a.resource(), app, "seen=yes")
		save("app", settings("c"))
		Expect(porchctl("rpkg write", app, "app")).To(ends(0, lines(pushed), steps))
	})

	It("never overwrite someone else's change", func() {
		stream := must("rpkg pull", app)
		edit(app, settings("theirs"))
		save("app", settings("mine"))

		const stale = app + " has changed since it was pulled, so nothing was pushed: " +
			"the object has been modified; please apply your changes to the latest version and try again. "
		Expect(porchctl("rpkg push", app, "app")).To(fails(stale +
			"Compare with `porchctl rpkg diff " + app +
			" app`, pull into a new directory, and repeat your changes there."))
		Expect(command("rpkg push", app, "-").reading(stream).run()).
			To(fails(stale + "Pull it again, and repeat your changes."))
		Expect(t.Files(app)["settings.yaml"]).To(ContainSubstring("theirs"))
	})

	It("carry binary files, executable bits and links, and leave .git out", func() {
		const logo = "\x89PNG\x00\xff"
		save("app", files{
			"logo.png": logo, "run.sh": "#!/bin/sh\n", ".hidden": "x", ".git/config": "x", "vendor/.git": "gitdir: x",
		})
		save(".", files{"outside/private.txt": "private"})
		Expect(os.Chmod(local("app", "run.sh"), 0o755)).To(Succeed())
		Expect(os.Symlink("../outside", local("app", "link"))).To(Succeed())
		Expect(porchctl("rpkg push", app, "app")).To(prints(pushed))
		Expect(remote.Git("ls-tree", "-r", "--format=%(objectmode) %(path)", "drafts/app/v1:app")).To(Equal(
			"100644 .hidden\n100644 Kptfile\n100644 README.md\n120000 link\n100644 logo.png\n" +
				"100644 package-context.yaml\n100755 run.sh"))

		must("rpkg pull", app, "again")
		Expect(load("again")).To(HaveKeyWithValue("logo.png", logo))
		Expect(mode("again", "run.sh").Perm()).To(BeEquivalentTo(0o700))
		Expect(os.Readlink(local("again", "link"))).To(Equal("../outside"))

		By("putting a folder where the link was")
		Expect(os.Remove(local("again", "link"))).To(Succeed())
		Expect(os.Remove(local("again", "logo.png"))).To(Succeed())
		Expect(os.Chmod(local("again", "run.sh"), 0o644)).To(Succeed())
		save("again", files{"link/private.txt": "replaced"})
		Expect(porchctl("rpkg push", app, "again")).To(prints(pushed))
		Expect(porchctl("rpkg pull", app, "app")).To(prints())
		Expect(load("app")).To(And(HaveKeyWithValue("link/private.txt", "replaced"), Not(HaveKey("logo.png"))))
		Expect(mode("app", "run.sh").Perm()).To(BeEquivalentTo(0o600))
		Expect(load("outside")).To(Equal(files{"private.txt": "private"}))
	})

	It("carry a stream, and keep what it cannot hold", func() {
		kept := files{
			"notes.txt": "plain", "logo.png": "\xff\x00", ".krmignore": "list.yaml\n",
			"list.yaml": "- not\n- a resource\n",
			"odd.yaml":  "# Mind the layout.\napiVersion:   v1\nkind: ConfigMap\nmetadata: {name: odd}\n",
		}
		edit(app, kept)
		edit(app, files{"two.yaml": configMap("one", "a") + "---\n" + configMap("two", "b")})

		stream := porchctl("rpkg source", app)
		Expect(stream).To(ends(0, And(
			HavePrefix("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n- apiVersion: \"\"\n"+
				"  kind: KptRevisionMetadata\n"),
			ContainSubstring(lines(
				"    annotations:",
				"      config.kubernetes.io/index: '1'",
				"      config.kubernetes.io/path: 'two.yaml'",
				"      internal.config.kubernetes.io/index: '1'",
				"      internal.config.kubernetes.io/path: 'two.yaml'")),
			Not(ContainSubstring("notes.txt"))), ""))

		edited := strings.Replace(stream.Stdout, "value: b", "value: c", 1) + "---\n" + configMap("added", "d")
		Expect(command("rpkg sink", app, "-").reading(edited).run()).To(prints(pushed))
		must("rpkg pull", app, "app")
		for name, text := range kept {
			Expect(load("app")).To(HaveKeyWithValue(name, text))
		}
		Expect(load("app")).To(And(
			HaveKeyWithValue("two.yaml", configMap("one", "a")+"---\n"+configMap("two", "c")),
			HaveKeyWithValue("example/added.yaml", configMap("added", "d")), HaveKey("README.md")))

		By("pushing it back as PowerShell saves it")
		saved, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().
			String(windows(must("rpkg pull", app)))
		Expect(err).NotTo(HaveOccurred())
		pushes := remote.Pushes()
		Expect(command("rpkg push", app).reading(saved).run()).To(
			ends(0, lines(pushed), lines("Warning: reading stdin without - as the second argument is deprecated")))
		Expect(remote.Pushes()).To(Equal(pushes))
	})

	It("refuse bad input, and push nothing", func() {
		pushes := remote.Pushes()
		missing := fails(`".KptRevisionMetadata" not found in PackageRevisionResources '` +
			t.Namespace + "/" + app + "': what you push was never pulled. Run `porchctl rpkg pull " + app +
			" DIR` with a new directory, and copy your changes there")
		save("bare", files{"Kptfile": kptfile("")})

		Expect(porchctl("rpkg push", app, "bare")).To(missing)
		Expect(porchctl("rpkg push", app, "-")).To(missing)
		save("bare", files{metadataFile: ""})
		Expect(porchctl("rpkg push", app, "bare")).To(fails(".KptRevisionMetadata has no metadata.resourceVersion"))
		Expect(porchctl("rpkg push", app, "absent")).To(failsSaying("absent: no such file or directory"))
		Expect(porchctl("rpkg push --max-package-files 2", app, "app")).
			To(failsSaying("limit of 2 files (--max-package-files)"))
		stream := must("rpkg pull", app)
		Expect(command("rpkg push --max-package-bytes 100", app, "-").reading(stream).run()).
			To(failsSaying("(--max-package-bytes)"))
		Expect(command("rpkg push", app, "-").reading(stream + "  bad: [").run()).To(failsSaying("the stream"))
		Expect(command("rpkg push", app, "-").reading(strings.ReplaceAll(stream, "'package-context", "'../x")).run()).
			To(failsSaying(`has a ".." segment`))
		Expect(remote.Pushes()).To(Equal(pushes))
	})

	It("fail with the function's own message, and take the fix from the same folder", func() {
		save("app", scripted(`fail("replicas must be even")`))
		Expect(porchctl("rpkg push", app, "app")).To(map[api]OmegaMatcher{
			v1alpha1: failsSaying("Package NOT pushed to remote", "replicas must be even"),
			v1alpha2: failsSaying(`[FAIL] "`+starlark+`"`,
				"Package is updated, but failed to render the package.\nError: ", "replicas must be even"),
		}[a])

		t.Kubectl("annotate", a.resource(), app, "porch.kpt.dev/push-on-render-failure=true")
		save("app", scripted(`fail("still odd")`))
		Expect(porchctl("rpkg push", app, "app")).To(failsSaying("still odd"))
		Expect(porchctl("rpkg propose", app)).To(failsSaying("still odd"))

		save("app", scripted("pass"))
		Expect(must("rpkg push", app, "app")).To(Equal(lines(pushed)))
		Expect(porchctl("rpkg propose", app)).To(prints(app + " proposed"))
	})

	It("treat a folder that Windows saved like a clean one", func() {
		save("app", namespaced("a"))
		clean := porchctl("rpkg push", app, "app")
		Expect(clean.Code).To(BeZero())
		rendered := t.Files(app)

		metadata, err := os.ReadFile(local("app", metadataFile))
		Expect(err).NotTo(HaveOccurred())
		save("app", convert(load("app"), windows))
		save("app", files{metadataFile: windows(string(metadata))})
		Expect(porchctl("rpkg push", app, "app")).To(Equal(clean))
		Expect(convert(t.Files(app), fromWindows)).To(Equal(rendered))
		Expect(t.Files(app)["README.md"]).To(Equal(windows(rendered["README.md"])))
	})
}))

var _ = Describe("push without waiting", func() {
	It("can be repeated after a render that changed only the status", func() {
		v1alpha2.register("blueprints")
		start(app)
		must("rpkg pull", app, "app")
		for _, source := range []string{"a = 1", "a = 2"} {
			save("app", scripted(source))
			Expect(porchctl("rpkg push --wait=false", app, "app")).To(prints(app + " pushed"))
			t.Ready(app)
		}
	})
})
