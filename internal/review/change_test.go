// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/review"
	"github.com/porch-operator/porch/test/harness/gittest"
	"github.com/porch-operator/porch/test/harness/kpttest"
)

type texts = kpttest.Texts

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

const web = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: SITE}
spec:
  replicas: 2
  template:
    spec:
      initContainers:
      - {name: first, image: busybox}
      - {name: second, image: busybox}
      containers:
      - name: web
        image: nginx:1.25
        args: [--a, --b]
        env:
        - {name: A, value: "1"}
        - {name: B, value: "no"}
      - {name: proxy, image: envoy}
`

const role = `apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules:
- {apiGroups: [""], resources: [pods], verbs: [get, list]}
- {apiGroups: [""], resources: [events], verbs: [get]}
`

func secret(value string) string {
	return "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: " + value + "}\n"
}

func swapped(text, a, b string) string { return strings.NewReplacer(a, b, b, a).Replace(text) }

func text(before, after texts) string {
	return review.Compare(before.Files(), after.Files(), review.Options{}).Text(review.Style{})
}

func TestSummaryComesFirstAndCallsOut(t *testing.T) {
	after := texts{
		"apps/web.yaml": strings.NewReplacer("1.25", "1.26", "replicas: 2", "replicas: 3").Replace(web),
		"role.yaml":     strings.Replace(role, "[get]", "[get, delete]", 1), "README.md": "Hello\n",
	}
	NewWithT(t).Expect(text(texts{"web.yaml": web, "role.yaml": role, "login.yaml": secret("sesame")}, after)).
		To(Equal(`1 resource removed, 2 changed; 1 other file
  - Secret login: deleted from the site
  ~ Deployment SITE/web: image nginx:1.25 → nginx:1.26; replicas 2 → 3
  ~ Role reader: RBAC
  + README.md: +1 -0

Secret login (login.yaml)
  - apiVersion: v1
  - kind: Secret
  - metadata: {name: login}
  - stringData: {password: (hidden 1)}

Deployment SITE/web (apps/web.yaml)
  spec.replicas: 2 → 3
  spec.template.spec.containers[name=web].image: nginx:1.25 → nginx:1.26

Role reader (role.yaml)
  rules[1].verbs[1]: (none) → delete

README.md
  @@ -0,0 +1,1 @@
  + Hello
`))
}

func TestOnlyWhatMeansSomethingIsAChange(t *testing.T) {
	localConfig := strings.Replace(web, "SITE}", `SITE, annotations: {config.kubernetes.io/local-config: "true"}}`, 1)
	for name, c := range map[string]struct{ before, after, shown string }{
		"variables in another order": {web, swapped(web, `A, value: "1"`, `B, value: "no"`), ""},
		"rules in another order": {
			role, swapped(role, "[pods], verbs: [get, list]", "[events], verbs: [get]"), "",
		},
		"a comment":       {web, "# Hello\n" + web, ""},
		"Windows":         {web, "\ufeff" + strings.ReplaceAll(web, "\n", "\r\n"), ""},
		"init containers": {web, swapped(web, "first", "second"), "initContainers (order)"},
		"arguments":       {web, swapped(web, "--a", "--b"), ".args["},
		"text to number":  {web, strings.Replace(web, `"1"`, "1", 1), `"1" → 1`},
		"text to false":   {web, strings.Replace(web, `"no"`, "no", 1), `"no" → no`},
		"local config":    {web, localConfig, "deleted from the site"},
		"a second copy":   {web, web + "---\n" + web, "+ Deployment SITE/web"},
		"no YAML":         {web, web + "\t{", "+ \t{"},
		"a variable that uses another": {
			strings.Replace(web, "no", "$(A)", 1),
			swapped(strings.Replace(web, "no", "$(A)", 1), `A, value: "1"`, `B, value: "$(A)"`), "env (order)",
		},
	} {
		shown := text(texts{"a.yaml": c.before}, texts{"a.yaml": c.after})
		if g := NewWithT(t); c.shown == "" {
			g.Expect(shown).To(HavePrefix("No change to what is applied\n  1 file with the same resources"), name)
		} else {
			g.Expect(shown).To(ContainSubstring(c.shown), name)
		}
	}
}

func TestNoOutputShowsASecretOrAControlCharacter(t *testing.T) {
	g := NewWithT(t)
	before := texts{"a.yaml": secret("first-sesame")}
	after := texts{"a.yaml": secret("second-sesame"), "b\x1b[2J.txt": "\x1b[2J\n"}
	c := review.Compare(before.Files(), after.Files(), review.Options{})
	encoded, err := json.Marshal(c)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(encoded) + c.Text(review.Style{}) + c.Stat(review.Style{}) + c.Patch(review.Style{Terminal: true})).
		NotTo(MatchRegexp("sesame|\x1b"))
}

func TestGroupsHoldOnlyTheSameChange(t *testing.T) {
	site := func(name string, edits ...string) review.Site {
		before := strings.ReplaceAll(web, "SITE", name) + "---\n" + secret("old")
		after := strings.NewReplacer(append(edits, "1.25", "1.26")...).Replace(before)
		change := review.Compare(texts{"a.yaml": before}.Files(), texts{"a.yaml": after}.Files(), review.Options{})
		return review.Site{Change: change, Names: []string{name}}
	}
	accepted := site("h")
	accepted.Remarks = []string{"a finding"}
	NewWithT(t).Expect(review.Group([]review.Site{
		site("odd", "replicas: 2", "replicas: 0"), site("oslo"), site("rome"), site("bern"),
		site("d", "old", "one"), site("e", "old", "two"),
		site("site-1", "--a", "--for=site-1"), site("site-2", "--a", "--for=site-2"),
		site("site-3", "--a", "--for=site-31"), accepted,
	})).To(Equal([][]int{{1, 2, 3}, {6, 7}, {0}, {4}, {5}, {8}, {9}}))
}

func write(t *testing.T, dir string, files content.Files) {
	g := NewWithT(t)
	for name, file := range files {
		at := filepath.Join(dir, name)
		g.Expect(os.MkdirAll(filepath.Dir(at), 0o755)).To(Succeed())
		switch file.Mode {
		case content.Symlink:
			g.Expect(os.Symlink(string(file.Data), at)).To(Succeed())
		case content.Executable:
			g.Expect(os.WriteFile(at, file.Data, 0o755)).To(Succeed())
		default:
			g.Expect(os.WriteFile(at, file.Data, 0o644)).To(Succeed())
		}
	}
}

func TestGitAppliesThePatch(t *testing.T) {
	before := texts{
		"a b.txt": "1\n2", "ünï\u200b\"q.txt": "x\r\ny\r\n", "gone": "", "run": "echo\n", "link": "text\n",
		"bin": "\x00\x01", "old.bin": "\xff", "wide.yaml": "\xff\xfea\x00", "long": strings.Repeat("line\n", 20),
	}.Files()
	after := maps.Clone(before)
	maps.Copy(after, texts{
		"a b.txt": "1\n2\n", "ünï\u200b\"q.txt": "x\r\nz\r\n", "dir/empty": "", "wide.yaml": "\xff\xfeb\x00",
		"bin": "\x00\x00\x00\x00" + web, "long": "first\n" + strings.Repeat("line\n", 20) + "last",
		"s.yaml": secret("x"),
	}.Files())
	after["run"] = content.File{Data: []byte("echo\n"), Mode: content.Executable}
	after["link"] = content.File{Data: []byte("run"), Mode: content.Symlink}
	delete(after, "gone")
	delete(after, "old.bin")
	server := gittest.Server(t)
	checkout := func(name string, files content.Files) gittest.Repo {
		repo := gittest.Clone(t, gittest.Create(t, server, name))
		write(t, repo.Dir, files)
		repo.Git("add", "--all")
		return repo
	}
	work := checkout("before", before)
	work.Pipe(review.Compare(before, after, review.Options{Raw: true, ShowSecrets: true}).Patch(review.Style{}),
		"apply", "--index")
	NewWithT(t).Expect(work.Git("write-tree")).To(Equal(checkout("after", after).Git("write-tree")))
}

func TestLinesTurnOneTextIntoTheOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOf(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "d\n", "\n"}))
		before, after := lines.Draw(t, "before"), strings.Join(lines.Draw(t, "after"), "")
		var patched strings.Builder
		at := 0
		for _, hunk := range review.Lines(strings.Join(before, ""), after) {
			patched.WriteString(strings.Join(before[at:hunk.Before], ""))
			at = hunk.Before
			for _, line := range hunk.Lines {
				if line.Sign != review.Plus {
					NewWithT(t).Expect(line.Text).To(Equal(before[at]))
					at++
				}
				if line.Sign != review.Minus {
					patched.WriteString(line.Text)
				}
			}
		}
		NewWithT(t).Expect(patched.String() + strings.Join(before[at:], "")).To(Equal(after))
	})
}

// A schema repeats the same few lines, which is where a diff that anchors on unique ones goes wrong.
func TestLinesAreAsFewAsGits(t *testing.T) {
	schema := func(changed bool) (text string) {
		var out strings.Builder
		for i := range 3000 {
			fmt.Fprintf(&out, "field%d:\n  type: string\n", i%40)
			if changed && i%7 == 0 {
				out.WriteString("  nullable: true\n")
			}
		}
		return out.String()
	}
	before, after := texts{"crd": schema(false)}, texts{"crd": schema(true)}
	work := gittest.Clone(t, gittest.Create(t, gittest.Server(t), "repo"))
	work.Commit("Before", before)
	work.Commit("After", after)
	counts := strings.Fields(work.Git("diff", "--numstat", "HEAD^"))
	added, _ := strconv.Atoi(counts[0])
	removed, _ := strconv.Atoi(counts[1])
	file := review.Compare(before.Files(), after.Files(), review.Options{}).Files[0]
	NewWithT(t).Expect(file.Added + file.Removed).To(BeNumerically("<=", (added+removed)*11/10))
}
