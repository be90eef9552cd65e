// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm_test

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/merge"
	"github.com/porch-operator/porch/internal/kpt/variant"
	"github.com/porch-operator/porch/test/harness/helmtest"
)

func TestValues(t *testing.T) {
	const (
		files  = "valuesFiles: [values.yaml, charts/app/more.yaml], "
		inline = "valuesInline: {show: {c: inline, d: inline}}, "
		from   = "valuesFrom: [{kind: ConfigMap, name: site}]"
		custom = "apiVersion: example.com/v1\nkind: Site\nmetadata:\n  name: site\nspec:\n" +
			"  show: {count: 2, text: '2'}\nstatus:\n  zones: [{name: a, size: 3}]\n"
	)
	for name, c := range map[string]struct{ settings, resource, want string }{
		"in order": {files + inline + from, local(configMap("site", "show.d: from")),
			`{"a":"first","b":"second","c":"inline","d":"from"}`},
		"merge": {
			files + inline + "valuesMerge: merge", "", `{"a":"first","b":"second","c":"second","d":"inline"}`,
		},
		"replace": {files + inline + "valuesMerge: replace", "", `{"c":"inline","d":"inline"}`},
		"as by set": {from, configMap("site",
			"show.a: '3'\nshow.b: 'true'\nshow.c: '1.20'\nshow.d: '007'\nshow.e: 'no'"),
			`{"a":3,"b":true,"c":"1.20","d":"007","e":"no"}`},
		"a file": {from, configMap("site", "values.yaml: |\n  show: {a: [1]}"), `{"a":[1]}`},
		"a spec": {"valuesFrom: [{name: site}]", custom, `{"count":2,"text":"2"}`},
		"one field": {"valuesFrom: [{name: site, fieldPath: 'status.zones.[name=a].size', targetPath: 'show.[a.b]'}]",
			custom, `{"a.b":3}`},
		"optional":   {"valuesFrom: [{name: site, optional: true}]", "", `{}`},
		"no data":    {from, "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: site\n", `{}`},
		"not output": {"valuesFrom: [{kind: ConfigMap, name: app}]", local(configMap("app", "show.a: b")), `{"a":"b"}`},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(shown(settled(g, with(appPackage(), texts{
				"helm.yaml": config(appEntry(c.settings)), "site.yaml": c.resource,
				"values.yaml": "show: {a: first, b: first}", "charts/app/more.yaml": "show: {b: second, c: second}",
			})))).To(ContainSubstring(c.want))
		})
	}
}

func TestEarlierFunctionsFeedHelm(t *testing.T) {
	g := NewWithT(t)
	files := settled(g, with(appPackage(), texts{
		"Kptfile": mutating("{image: apply-setters, configMap: {replicas: '4'}}",
			"{image: apply-replacements, configPath: replace.yaml}",
			"{image: render-helm-chart, configMap: {name: app, releaseName: app, valuesFrom: ConfigMap/site}}",
			renameStep),
		"site.yaml": local(configMap("site", "replicas: '1' # kpt-set: ${replicas}\nshow.package: none")),
		"replace.yaml": "apiVersion: fn.kpt.dev/v1alpha1\nkind: ApplyReplacements\nmetadata:\n  name: r\n" +
			"replacements:\n- source: {kind: Kptfile}\n" +
			"  targets: [{select: {kind: ConfigMap}, fieldPaths: ['data.[show.package]']}]\n",
	}))
	g.Expect(textOf(files, "site.yaml")).To(ContainSubstring("name: eu-site"))
	g.Expect(textOf(files, deploymentFile)).To(ContainSubstring("replicas: 4"))
	g.Expect(shown(files)).To(ContainSubstring(`{"package":"pkg"}`))
}

func TestInjectionFeedsTheExample(t *testing.T) {
	g := NewWithT(t)
	const page = "generated/greeter/configmap_greeter.yaml"
	blueprint := settled(g, helmtest.ReadDir(t, "../../../examples/greeter"))
	g.Expect(textOf(blueprint, page)).To(ContainSubstring("Hello from anywhere"))

	site, err := variant.Variant{Name: "paris", Inject: func(variant.InjectionPoint) (variant.Injection, error) {
		return variant.Injection{Name: "paris",
			Value: []byte(`{"site": "Paris", "replicas": "3", "service.enabled": "false"}`)}, nil
	}}.Apply(clone(g, blueprint))
	g.Expect(err).NotTo(HaveOccurred())
	site = settled(g, site)
	g.Expect(textOf(site, page)).To(And(ContainSubstring("Hello from Paris"), ContainSubstring("namespace: site")))
	g.Expect(textOf(site, "generated/greeter/deployment_greeter.yaml")).To(ContainSubstring("replicas: 3"))
	g.Expect(generated(site)).To(HaveLen(len(generated(blueprint)) - 1))
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	g := NewWithT(t)
	clean := with(appPackage(), texts{"values.yaml": "replicas: 2\nshow:\n  text: |\n    a\n    b\n"})
	saved := content.Files{}
	for name := range clean {
		saved[name] = content.File{Data: []byte("\uFEFF" + strings.ReplaceAll(textOf(clean, name), "\n", "\r\n"))}
	}
	expectSame(g, settled(g, saved).Sub("generated"), settled(g, clean).Sub("generated"))
}

func TestValuesThatTheChartLacks(t *testing.T) {
	g := NewWithT(t)
	_, warnings := rendered(g,
		with(withTemplate(configMap("extra", `a: "{{ index .Values "by-index" }} {{ .Values.undeclared }}"`)), texts{
			"values.yaml": "replicaCount: 2\nservice: {prot: 1}\nold: {a: 1, b: 2}\nshow: {any: 1}\nglobal: {a: 1}\n" +
				"by-index: 1\nundeclared: 1\n",
		}))
	g.Expect(warnings).To(ConsistOf(ContainSubstring("value replicaCount,"), ContainSubstring("value service.prot,"),
		ContainSubstring("value old.a, old.b,")))
}

const randomTemplate = `{{- $ca := genCA "ca" 365 }}{{ $cert := genSignedCert "app" nil (list "app") 365 $ca }}
apiVersion: v1
kind: Secret
metadata:
  name: app-{{ randAlpha 5 | lower }}
stringData:
  first: {{ randAlphaNum 16 | quote }}
  second: {{ randAlphaNum 16 | quote }}
  cert: {{ $cert.Cert | b64enc }}
  key: {{ genPrivateKey "ed25519" | b64enc }}
  others: {{ list (randInt 0 1000000) uuidv4 (htpasswd "a" "b") (shuffle "abcdefgh") (keys .Values) | toJson | b64enc }}
  found: {{ lookup "v1" "Secret" "default" "app" | toJson | quote }}
---
` + "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: clock\ndata:\n  now: {{ now | quote }}\n"

func secretOf(g Gomega, files content.Files) string {
	for _, name := range generated(files) {
		if strings.Contains(name, "/secret_") {
			return textOf(files, name)
		}
	}
	g.Expect(generated(files)).To(ContainElement(ContainSubstring("/secret_")))
	return ""
}

func TestRandomCallsThatReachNoResource(t *testing.T) {
	g := NewWithT(t)
	test := func(name string) string {
		return "apiVersion: v1\nkind: Pod\nmetadata:\n  name: " + name + "\n  annotations: {helm.sh/hook: test}\n"
	}
	files := with(replaced(g, appPackage(), "helm.yaml", "releaseName: app", "releaseName: app, skipTests: true"),
		texts{
			"charts/app/templates/tests/pod.yaml": test("t-{{ randAlpha 5 | lower }}"),
			"charts/app/templates/NOTES.txt":      "{{ now }}",
		})
	g.Expect(textOf(settled(g, files), "Kptfile")).NotTo(ContainSubstring(helm.RandomNote))

	for _, reaching := range []content.Files{
		replaced(g, files, "helm.yaml", "skipTests: true", "skipTests: false"),
		with(files, texts{
			"charts/app/templates/tests/pod.yaml": test(`t{{ $_ := set .Values.show "password" (randAlpha 9) }}`),
		}),
		with(files, texts{"charts/app/templates/tests/pod.yaml": test(
			`t{{ $_ := merge .Values.show (dict "password" (randAlpha 9)) }}`)}),
	} {
		first, warnings := rendered(g, reaching)
		g.Expect(warnings).To(ConsistOf(ContainSubstring("tests/pod.yaml calls randAlpha")))
		again, _ := rendered(g, first)
		expectSame(g, again, first)
	}
}

func TestUnrepeatableCharts(t *testing.T) {
	g := NewWithT(t)
	const clock = "generated/app/configmap_clock.yaml"
	files, warnings := rendered(g, consenting(g, withTemplate(randomTemplate)))
	for _, name := range []string{"randAlphaNum", "genCA", "now"} {
		g.Expect(warnings).To(ContainElement(MatchRegexp(`app/templates/extra.yaml calls ` + name + `, .* in Git`)))
	}
	g.Expect(warnings).To(ContainElement(ContainSubstring("calls lookup, which returns nothing")))
	secret := secretOf(g, files)
	passwords := regexp.MustCompile(`"\w{16}"`).FindAllString(secret, -1)
	g.Expect(passwords).To(HaveLen(2))
	g.Expect(passwords[0]).NotTo(Equal(passwords[1]))
	g.Expect(secret).To(ContainSubstring(`found: "{}"`))

	again, _ := rendered(g, files)
	expectSame(g, again, files)

	// Neither a value, another template's call nor a change of the package's annotations rotates a password.
	changed, err := kptfile.SetMetadata(files, kptfile.Metadata{Annotations: map[string]string{"team": "a"}})
	g.Expect(err).NotTo(HaveOccurred())
	changed, _ = rendered(g, with(changed, texts{
		"values.yaml": "replicas: 2", "charts/app/templates/z.yaml": configMap("z", "a: {{ randAlphaNum 16 | quote }}"),
	}))
	g.Expect(secretOf(g, changed)).To(Equal(secret))
	g.Expect(textOf(changed, clock)).NotTo(Equal(textOf(files, clock)))

	summary, err := kptfile.Summarize(files["Kptfile"].Data)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(summary.Annotations).NotTo(HaveKey(HavePrefix(helm.Prefix)))

	site, _ := rendered(g, clone(g, files))
	g.Expect(secretOf(g, site)).NotTo(ContainSubstring(passwords[0]))
	upgraded, conflicts := upgrade(g, merge.Options{Base: files, Upstream: changed, Local: site})
	g.Expect(conflicts).To(BeEmpty())
	upgraded, _ = rendered(g, upgraded)
	g.Expect(secretOf(g, upgraded)).To(Equal(secretOf(g, site)))

	renewed, _ := rendered(g, with(files, texts{"Kptfile": mutating(helmStep)}))
	g.Expect(secretOf(g, renewed)).NotTo(ContainSubstring(passwords[0]))

	plain := settled(g, with(files, texts{"charts/app/templates/extra.yaml": ""}))
	g.Expect(textOf(plain, "Kptfile")).NotTo(ContainSubstring(helm.RandomNote))
}
