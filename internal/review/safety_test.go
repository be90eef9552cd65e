// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review_test

import (
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/review"
	"github.com/porch-operator/porch/test/harness/gittest"
)

const (
	kptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: app}\n"
	// configured makes a.yaml a function's configuration, which is not applied.
	configured = kptfile + "pipeline:\n  mutators:\n  - {image: set-labels, configPath: a.yaml}\n"

	hooks = `apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: hooks}
webhooks: [{name: first}, {name: second}]
`
	crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.example.com}
spec:
  conversion: {strategy: Webhook}
  versions:
  - name: v1
    schema: {openAPIV3Schema: {description: long}}
`
)

func configMap(data string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  " + data + "\n"
}

func one(text string) texts { return texts{"a.yaml": text} }

func TestNothingThatReachesASiteIsHidden(t *testing.T) {
	twice := strings.Replace(web, "name: B", "name: A", 1)
	local := strings.Replace(web, "SITE}", `SITE, annotations: {config.kubernetes.io/local-config: "true"}}`, 1)
	const overlay = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nnamespace: "
	for name, c := range map[string]struct {
		before, after texts
		shown         string
	}{
		"a variable that is set twice": {one(twice), one(swapped(twice, `"1"`, `"no"`)), ".env["},
		"webhooks in another order":    {one(hooks), one(swapped(hooks, "first", "second")), "webhooks (order)"},
		"a key that is there twice":    {one(configMap("{a: x, a: x}")), one(configMap("{a: x, b: evil}")), "evil"},
		"a null":                       {one(configMap("a: x")), one(configMap("a: x\n  b:")), "data.b: (none) → null"},
		"text to a mapping": {
			one(configMap("a: |-\n    b: c\n    d: e")), one(configMap("a:\n    b: c\n    d: f")), "- |-",
		},
		"a file that is now ignored": {
			one(web), texts{"a.yaml": web, ".krmignore": "a.yaml\n"}, "- Deployment SITE/web: deleted from the site",
		},
		"a file that is no longer ignored": {
			texts{"a.yaml": web, ".krmignore": "a.yaml\n"}, one(web), "+ Deployment SITE/web",
		},
		"a file that now configures a function": {
			texts{"a.yaml": web, "Kptfile": kptfile}, texts{"a.yaml": web, "Kptfile": configured},
			"- Deployment SITE/web: deleted from the site",
		},
		"all of a resource that starts to be applied": {one(local), one(web), "args: [--a, --b]"},
		"the rest of a new CRD":                       {nil, one(crd), "strategy: Webhook"},
		"a CRD's label with a schema's name": {
			one(crd), one(strings.Replace(crd, "com}", "com, labels: {openAPIV3Schema: evil}}", 1)), "evil",
		},
		"a kustomization": {
			texts{"kustomization.yaml": overlay + "a\n"}, texts{"kustomization.yaml": overlay + "evil\n"}, "evil",
		},
		"a manifest that does not parse": {one(web), one(web + "\t{"), "+ \t{"},
		"the type of a hidden value":     {one(secret(`"1"`)), one(secret("1")), "login: a hidden value differs"},
	} {
		for _, rendered := range []bool{false, true} {
			change := review.Compare(c.before.Files(), c.after.Files(), review.Options{Rendered: rendered})
			t.Run(name, func(t *testing.T) {
				NewWithT(t).Expect(change.Text(review.Style{})).
					To(And(ContainSubstring(c.shown), Not(ContainSubstring("No change to what is applied"))))
			})
		}
	}
}

func TestOnlyASchemaIsFolded(t *testing.T) {
	g := NewWithT(t)
	g.Expect(text(nil, one(crd))).To(And(ContainSubstring("the schema differs"), Not(ContainSubstring("long"))))
	g.Expect(text(one(crd), one(strings.Replace(crd, "long", "longer", 1)))).
		To(HaveSuffix("(a.yaml)\n  the schema differs in 1 place\n"))
}

func TestAManifestThatDoesNotParseIsNoDeletion(t *testing.T) {
	NewWithT(t).Expect(text(one(web), one(web+"\t{"))).NotTo(ContainSubstring("deleted"))
}

func TestARenamedPackageHasTheSameKptfile(t *testing.T) {
	NewWithT(t).Expect(text(texts{"Kptfile": kptfile}, texts{"Kptfile": strings.Replace(kptfile, "app", "shop", 1)})).
		To(HaveSuffix("Kptfile shop (Kptfile)\n  metadata.name: app → shop\n"))
}

func TestANarrowedChangeCountsWhatItLeavesOut(t *testing.T) {
	after := texts{"a.yaml": web, "README.md": "Hello\n"}.Files()
	NewWithT(t).Expect(review.Compare(nil, after, review.Options{Paths: []string{"typo"}}).LeftOut).To(Equal(2))
}

func TestSitesThatOnlyLookAlikeAreApart(t *testing.T) {
	site := func(name, before string, edits ...string) review.Site {
		after := strings.NewReplacer(edits...).Replace(before)
		return review.Site{
			Change: review.Compare(one(before).Files(), one(after).Files(), review.Options{}), Names: []string{name},
		}
	}
	in := func(namespace, image string) string {
		return strings.NewReplacer("SITE", namespace, "1.25", image).Replace(web) + "---\n"
	}
	sections := func(first, second string) string {
		return configMap("conf: |\n    " + first + "\n      port 80\n      allow A\n    " + second +
			"\n      port 80\n      allow B")
	}
	local := func(text string) string {
		return strings.Replace(text, "SITE}", `SITE, annotations: {config.kubernetes.io/local-config: "true"}}`, 1)
	}
	for name, c := range map[string]struct {
		a, b   review.Site
		groups int
	}{
		"each in a namespace of its own": {
			site("oslo", in("north", "1"), ":1", ":2"), site("rome", in("south", "1"), ":1", ":2"), 1,
		},
		"namesakes in two namespaces": {
			site("oslo", in("test", "1")+in("live", "0"), ":1", ":2"),
			site("rome", in("test", "0")+in("live", "1"), ":1", ":2"), 2,
		},
		"packages that are named after their images": {
			site("nginx", web, "1.25", "2"), site("redis", strings.Replace(web, "nginx", "redis", 1), "1.25", "2"), 2,
		},
		"a registry for each site": {
			site("oslo", strings.Replace(web, "nginx", "oslo.example/nginx", 1), "1.25", "2"),
			site("rome", strings.Replace(web, "nginx", "rome.example/nginx", 1), "1.25", "2"), 1,
		},
		"one line in two sections": {
			site("oslo", sections("public", "admin"), "allow A", "allow all"),
			site("rome", sections("admin", "public"), "allow A", "allow all"), 2,
		},
		"two resources that start to be applied": {
			site("oslo", local(web), `"true"`, `"false"`),
			site("rome", local(strings.Replace(web, "--a", "--evil", 1)), `"true"`, `"false"`), 2,
		},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(review.Group([]review.Site{c.a, c.b})).To(HaveLen(c.groups))
		})
	}
}

func TestASecretsKeyIsNoImage(t *testing.T) {
	with := func(value string) texts { return one(strings.Replace(secret(value), "password", "image", 1)) }
	NewWithT(t).Expect(review.Headline(with("first").Files(), with("second").Files())).To(Equal("1 resource changed"))
}

func TestAPatchHasNoSecretAndWritesNoMask(t *testing.T) {
	server := gittest.Server(t)
	far := secret("open-sesame") + "---\n" + web
	for name, c := range map[string]struct {
		before, after texts
		applies       bool
	}{
		"added":   {nil, one(secret("open-sesame")), false},
		"removed": {one(secret("open-sesame")), nil, false},
		"changed": {one(secret("open-sesame")), one(secret("shut-sesame")), false},
		"latin1":  {nil, one("# caf\xe9\n" + secret("open-sesame")), false},
		"far":     {one(far), one(strings.Replace(far, "1.25", "1.26", 1)), true},
	} {
		t.Run(name, func(t *testing.T) {
			g, change := NewWithT(t), review.Compare(c.before.Files(), c.after.Files(), review.Options{Raw: true})
			patch := change.Patch(review.Style{})
			g.Expect(patch).NotTo(MatchRegexp("sesame|hidden|GIT binary"))
			whole := len(change.Withheld()) == 0
			g.Expect(whole).To(Equal(c.applies))
			work := gittest.Clone(t, gittest.Create(t, server, name))
			write(t, work.Dir, c.before.Files())
			apply := exec.Command("git", "apply")
			apply.Dir, apply.Stdin = work.Dir, strings.NewReader(patch)
			out, err := apply.CombinedOutput()
			g.Expect(err == nil).To(Equal(c.applies), string(out))
		})
	}
}
