// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm_test

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/kpt/merge"
)

const (
	extraTemplate = "charts/app/templates/extra.yaml"
	password      = "password: {{ randAlphaNum 16 | quote }}"
)

func secret(name, data string) string {
	return strings.NewReplacer("ConfigMap", "Secret", "\ndata:", "\nstringData:").Replace(configMap(name, data))
}

const consent = "storeGeneratedSecrets: true, "

func consenting(g Gomega, files content.Files) content.Files {
	return replaced(g, files, "helm.yaml", "releaseName: app", consent+"releaseName: app")
}

func findingsOf(g Gomega, files content.Files) []finding.Finding {
	rendering := attempt(g, renderer, files)
	g.ExpectWithOffset(1, rendering.Failure).NotTo(HaveOccurred())
	return rendering.Findings
}

func TestAGeneratedSecretNeedsConsent(t *testing.T) {
	for name, c := range map[string]struct {
		template string
		needs    bool
	}{
		"a password": {secret("db", password), true},
		"hashed and encoded": {
			strings.Replace(secret("db", "password: {{ uuidv4 | sha256sum | b64enc }}"), "stringData", "data", 1), true,
		},
		"one of two values": {secret("db", "password: x{{ randInt 0 2 }}"), true},
		"a key":             {secret("db", `password: {{ genPrivateKey "ed25519" | quote }}`), true},
		"inside a file":     {secret("db", "password: |\n  url=db://u:{{ randAlpha 9 }}@host"), true},
		"in a List": {"apiVersion: v1\nkind: List\nitems:\n" +
			"- {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {" + password + " }}\n", true},
		"overridden": {
			secret("db", `password: {{ .Values.replicas | default (randAlpha 9) | quote }}`), false,
		},
		"beside a Secret": {secret("db", "password: fixed") + "---\n" + configMap("roll", password), false},
		"in its annotations": {strings.Replace(secret("db", "password: fixed"), "\nstringData",
			"\n  annotations: {roll: x{{ randAlpha 5 }} }\nstringData", 1), false},
		"the time": {secret("db", "made: {{ now | quote }}"), false},
		"in a hook that is left out": {strings.Replace(secret("db", password), "\nstringData",
			"\n  annotations: {helm.sh/hook: pre-delete}\nstringData", 1), false},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			files := withTemplate(c.template)
			if c.needs {
				refused := attempt(g, renderer, files)
				g.Expect(refused.Failure).To(MatchError(And(ContainSubstring(`Secret "db" (password)`),
					ContainSubstring("existing Secret"),
					ContainSubstring("templateOptions.storeGeneratedSecrets: true"))))
				g.Expect(generated(refused.Files)).To(BeEmpty())
				g.Expect(textOf(refused.Files, "Kptfile")).NotTo(ContainSubstring(helm.RandomNote))
				files = consenting(g, files)
			}
			g.Expect(findingsOf(g, files)).To(BeEmpty())
		})
	}
}

func TestStoredSecretsNeedNoConsent(t *testing.T) {
	g := NewWithT(t)
	files, _ := rendered(g, consenting(g, with(appPackage(namespaceStep), texts{
		extraTemplate: secret("db", password), "plain.yaml": configMap("plain", "a: b"),
	})))
	base := replaced(g, files, "helm.yaml", consent, "")
	again, _ := rendered(g, base)
	g.Expect(secretOf(g, again)).To(Equal(secretOf(g, files)))

	more := with(base, texts{extraTemplate: secret("db", password+"\nmore: {{ uuidv4 }}")})
	g.Expect(attempt(g, renderer, more).Failure).To(MatchError(ContainSubstring(`Secret "db" (more)`)))
	g.Expect(attempt(g, renderer, clone(g, base)).Failure).To(MatchError(ContainSubstring("storeGeneratedSecrets")))

	// The renders that an upgrade compares with have no stored values, and must still reach the steps after Helm.
	site, _ := rendered(g, replaced(g, clone(g, files), "Kptfile", "namespace: prod", "namespace: site"))
	site = replaced(g, site, "helm.yaml", consent, "")
	upgraded, conflicts := upgrade(g,
		merge.Options{Base: base, Upstream: with(base, texts{"plain.yaml": ""}), Local: site})
	g.Expect(conflicts).To(BeEmpty())
	upgraded, _ = rendered(g, upgraded)
	g.Expect(secretOf(g, upgraded)).To(Equal(secretOf(g, site)))
}

func TestASecretThatChangesUnaskedIsAFinding(t *testing.T) {
	g := NewWithT(t)
	const (
		chosen = "password: {{ .Values.show.password | default (randAlphaNum 16) | quote }}"
		moved  = "charts/app/templates/moved.yaml"
	)
	base, _ := rendered(g, consenting(g, with(appPackage(renameStep), texts{
		extraTemplate: secret("db", chosen), "charts/app/templates/fixed.yaml": secret("fixed", "password: changeme"),
	})))
	old := regexp.MustCompile(`"(\w{16})"`).FindStringSubmatch(secretOf(g, base))[1]
	note := regexp.MustCompile(` +` + helm.RandomNote + `.*\n`).FindString(textOf(base, "Kptfile"))
	nextChart := func(changes texts) content.Files {
		vendored, err := helm.FindChart(replaced(g, base, "helm.yaml", "{name: app}",
			"{name: app, repo: 'https://charts.example'}"), "")
		g.Expect(err).NotTo(HaveOccurred())
		files, _, err := helm.ReplaceChart(base, vendored, helm.Pulled{
			Lock: helm.Lock{Version: "1.0.0"}, Files: with(base, changes).Sub("charts/app"),
		})
		g.Expect(err).NotTo(HaveOccurred())
		return files
	}
	for name, c := range map[string]struct {
		files   content.Files
		changed string
	}{
		"a renamed template":   {nextChart(texts{extraTemplate: "", moved: secret("db", chosen)}), "db"},
		"a renamed Secret too": {nextChart(texts{extraTemplate: "", moved: secret("store", chosen)}), "db"},
		"a longer password": {
			nextChart(texts{extraTemplate: secret("db", "password: {{ randAlphaNum 32 | quote }}")}), "db",
		},
		"a call before it": {
			nextChart(texts{extraTemplate: secret("db", "admin: {{ randAlphaNum 16 | quote }}\n"+chosen)}), "db",
		},
		"another default": {
			nextChart(texts{"charts/app/templates/fixed.yaml": secret("fixed", "password: other")}), "fixed",
		},
		"a default that becomes random": {
			nextChart(texts{"charts/app/templates/fixed.yaml": secret("fixed", password)}), "fixed",
		},
		"another namespace": {
			replaced(g, base, "helm.yaml", "releaseName: app", "releaseName: app, namespace: b"), "db",
		},
		"another release name":        {replaced(g, base, "helm.yaml", "releaseName: app", "releaseName: b"), "db"},
		"a Kptfile without its notes": {with(base, texts{"Kptfile": mutating(helmStep, renameStep)}), "db"},

		"the same chart":   {files: nextChart(nil)},
		"a renamed key":    {files: nextChart(texts{extraTemplate: secret("db", "db-"+chosen)})},
		"one more key":     {files: nextChart(texts{extraTemplate: secret("db", chosen+"\nmore: {{ uuidv4 }}")})},
		"no Secret":        {files: nextChart(texts{extraTemplate: ""})},
		"the user's value": {files: with(base, texts{"values.yaml": "show: {password: mine}"})},
		"its note deleted": {files: replaced(g, base, "Kptfile", note, "")},
		"a clone":          {files: clone(g, base)},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			rendering := attempt(g, renderer, c.files)
			g.Expect(rendering.Failure).NotTo(HaveOccurred())
			g.Expect(findingsOf(g, rendering.Files)).To(BeEmpty())
			g.Expect(secretOf(g, rendering.Files)).NotTo(ContainSubstring(helm.Terms.ChosenMark()))
			if c.changed == "" {
				g.Expect(rendering.Findings).To(BeEmpty())
				return
			}
			g.Expect(rendering.Findings).To(ConsistOf(And(
				HaveField("Kind", finding.SecretChanged), HaveField("Resource", "Secret/eu-"+c.changed),
				HaveField("Field", "stringData.password"), HaveField("Message", Not(ContainSubstring(old))),
			)))
		})
	}
}
