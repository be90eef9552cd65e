// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review

import (
	"encoding/base64"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/generator/helm"
)

const secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\n"

// filled is a package with a value in place of each VALUE, and its base64 in place of each ENCODED.
func filled(texts map[string]string, value string) content.Files {
	fill := strings.NewReplacer("VALUE", value, "ENCODED", base64.StdEncoding.EncodeToString([]byte(value)))
	files := content.Files{}
	for name, text := range texts {
		files[name] = content.File{Data: []byte(fill.Replace(text))}
	}
	return files
}

func TestASecretsValuesAreHiddenWhereverTheyStand(t *testing.T) {
	const inJSON = `{"apiVersion": "v1", "data": {"a": "ENCODED"}, "kind": "Secret", "metadata": {"name": "login"}}`
	const plain = secret + "stringData:\n  a: VALUE\n"
	indented := "    " + strings.ReplaceAll(plain, "\n", "\n    ")
	for name, text := range map[string]string{
		"data.yaml":        secret + "data:\n  a: ENCODED\n",
		"string.yaml":      plain,
		"block.yaml":       secret + "stringData:\n  a: |\n    first\n    VALUE\n",
		"flow.yaml":        "{kind: Secret, stringData: {a: VALUE}}",
		"second.yaml":      "kind: ConfigMap\n---\n" + plain + "---\nkind: ConfigMap\n",
		"list.yaml":        "kind: List\nitems:\n  -\n" + indented,
		"typed.yaml":       "kind: SecretList\nitems:\n- data: {a: ENCODED}\n",
		"secret.json":      inJSON,
		"broken.json":      strings.ReplaceAll(inJSON, ", ", ",\n") + ",",
		"windows.yaml":     "\ufeff" + strings.TrimSpace(strings.ReplaceAll(plain, "\n", "\r\n")),
		"secret.yaml.bak":  plain,
		"broken.yaml":      secret + "data:\n  a: [ENCODED\n",
		"tab.yaml":         secret + "data:\n\ta: ENCODED\n",
		"outdented.yaml":   secret + "data:\n  z: x\n a: ENCODED\nb: ENCODED\n",
		"twice.yaml":       secret + "data:\n  a: ENCODED\n  a: ENCODED\n",
		"template.yaml":    "{{- if .Values.on }}\n" + plain + "{{- end }}\n",
		"comment.yaml":     secret + "data:\n  # was: VALUE\n  a: eA== # VALUE\n",
		"disabled.yaml":    "# " + strings.ReplaceAll(plain, "\n", "\n# "),
		"alias.yaml":       secret + "stringData:\n  a: &a VALUE\n  b: *a\n",
		"applied.yaml":     secret + "  annotations:\n    last-applied-configuration: '" + inJSON + "'\n",
		"patch.yaml":       "kind: ConfigMap\ndata:\n  patch: |\n" + indented,
		"README.md":        "Apply this:\n\n```yaml\n" + plain + "```\n",
		"kustomization":    "secretGenerator:\n- name: login\n  literals:\n  - a=VALUE\n",
		"Kptfile":          "kind: Kptfile\nmetadata:\n  annotations:\n    " + helm.RandomNote + "a.b.c: ENCODED\n",
		"broken/Kptfile":   "kind: [\nmetadata:\n  annotations:\n    " + helm.RandomNote + "a.b.c: ENCODED\n",
		"without-kind.yml": "stringData:\n  a: VALUE\n",
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			// These are too short to be found by their text.
			before, after := filled(map[string]string{name: text}, "qqq"), filled(map[string]string{name: text}, "zzz")
			const values = `qqq|cXFx|zzz|enp6`
			for _, sides := range [][2]content.Files{{before, after}, {nil, after}, {before, nil}} {
				g.Expect(shownLines(Compare(sides[0], sides[1], Options{}))).NotTo(MatchRegexp(values))
				g.Expect(shownLines(Compare(sides[0], sides[1], Options{ShowSecrets: true}))).To(MatchRegexp(values))
			}
			g.Expect(shownLines(Compare(before, after, Options{}))).To(
				And(MatchRegexp(`\n-.*\(hidden \d+\)`), MatchRegexp(`\n\+.*\(hidden \d+\)`)))
		})
	}
}

func TestOnlyTheValueThatChangedShowsAsChanged(t *testing.T) {
	texts := map[string]string{"s.yaml": secret + "stringData:\n  user: ann\n  password: VALUE # kpt-set: ${pw}\n"}
	NewWithT(t).Expect(shownLines(Compare(filled(texts, "old"), filled(texts, "new"), Options{}))).To(HaveSuffix(`
 stringData:
   user: (hidden 1)
-  password: (hidden 2) # kpt-set: ${pw}
+  password: (hidden 3) # kpt-set: ${pw}
`))
}

func TestAValueIsHiddenWhereAnotherFileRepeatsIt(t *testing.T) {
	g := NewWithT(t)
	texts := map[string]string{
		"secret.yaml": secret + "data:\n  a: ENCODED\nstringData:\n  user: postgres\n---\nmetadata: {name: postgres-0}",
		"values.yaml": "image: postgres\nurl: db://ann:VALUE@db\n",
		"login.env":   "PASSWORD=VALUE\n",
	}
	patch := shownLines(Compare(filled(texts, "first-sesame"), filled(texts, "second-sesame"), Options{}))
	g.Expect(patch).NotTo(ContainSubstring("sesame"))
	g.Expect(patch).To(And(ContainSubstring(" image: postgres\n"), ContainSubstring("+url: db://ann:(hidden ")))
}

func TestWhatIsNoSecretIsShown(t *testing.T) {
	for _, text := range []string{
		"kind: ConfigMap\ndata:\n  a: VALUE # of the Secret\n---\n" + secret + "data: {a: eA==}\n",
		"kind: ConfigMap\ndata:\n  a: VALUE\n---\n" + secret + "data: [\n",
		"kind: List\nitems:\n- {kind: Secret, data: {a: eA==}}\n- {kind: ConfigMap, data: {a: VALUE}}\n",
		"kind: ExternalSecret\nspec:\n  data:\n  - secretKey: VALUE\n",
		"kind: Secret\ndata:\n  a: [\nmetadata:\n  name: VALUE\n",
		"kind: CustomResourceDefinition\nspec: {properties: {stringData: {description: VALUE}}}\n",
		"The Secret's data is in VALUE.\n",
	} {
		texts := map[string]string{"a.yaml": text}
		patch := shownLines(Compare(filled(texts, "old"), filled(texts, "new"), Options{}))
		NewWithT(t).Expect(patch).To(And(MatchRegexp(`\n-.*old`), MatchRegexp(`\n\+.*new`)), text)
	}
}

func TestAFileThatDiffersIsNeverLeftOut(t *testing.T) {
	written := func(value string) content.Files {
		return content.Files{"s.yaml": {Data: []byte(secret + "stringData:\n  a: " + value + "\n")}}
	}
	d := Compare(written(`"x"`), written(`"\x78"`), Options{})
	NewWithT(t).Expect(d.Patch(Style{})).To(HaveSuffix("Files a/s.yaml and b/s.yaml differ\n"))
}

// shownLines is every line that a reader can get to see.
func shownLines(c Change) string {
	var out strings.Builder
	out.WriteString(c.Patch(Style{}) + c.Text(Style{Unfolded: true}))
	for _, file := range c.byPath() {
		for _, hunk := range file.Hunks {
			for _, line := range hunk.Lines {
				out.WriteString(string(line.Sign) + strings.TrimSuffix(line.Text, "\n") + "\n")
			}
		}
	}
	return out.String()
}
