// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package variant_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/variant"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func injectionPoint(name, need string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name +
		" # Ours.\n  annotations:\n    kpt.dev/config-injection: " + need +
		"\ndata:\n  example: value\n"
}

func injecting(chosen variant.Injection) func(variant.InjectionPoint) (variant.Injection, error) {
	return func(variant.InjectionPoint) (variant.Injection, error) { return chosen, nil }
}

var large = variant.Injection{Name: "edge", Value: []byte(`{"size":"large"}`)}

// customized also checks that a second time changes nothing.
func customized(g Gomega, v variant.Variant, files content.Files) content.Files {
	once, err := v.Apply(files)
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	g.Expect(v.Apply(once)).To(Equal(once))
	return once
}

func TestAVariantReplacesOnlyItsOwnFunctions(t *testing.T) {
	g := NewWithT(t)
	original := Texts{"Kptfile": BareKptfile +
		"pipeline:\n  mutators:\n  - image: own # Stays.\n  - image: theirs\n" +
		"    name: PackageVariant.other..0\n"}.Files()
	files := customized(g, variant.Variant{
		Name: "eu.web", Mutators: []kptfile.Function{{Image: "a"}, {Image: "b", Name: "v1.2"}},
		Validators: []kptfile.Function{{Image: "c"}},
	}, original)
	g.Expect(TextOf(files, "Kptfile")).To(MatchYAML(BareKptfile + `pipeline:
  mutators:
  - {image: a, name: PackageVariant.eu.web..0}
  - {image: b, name: PackageVariant.eu.web.v1.2.1}
  - {image: own}
  - {image: theirs, name: PackageVariant.other..0}
  validators: [{image: c, name: PackageVariant.eu.web..0}]`))
	g.Expect(customized(g, variant.Variant{Name: "eu.web"}, files)).To(Equal(original))

	bare := Texts{"Kptfile": BareKptfile}.Files()
	files = customized(g, variant.Variant{Name: "web", Mutators: []kptfile.Function{{Image: "a"}}}, bare)
	g.Expect(customized(g, variant.Variant{Name: "web"}, files)).To(Equal(bare))
}

func TestAVariantKeepsTheFormOfAFile(t *testing.T) {
	v := variant.Variant{
		Name: "web", Context: map[string]string{"region": "north"}, RemoveKeys: []string{"tier"},
		Mutators: []kptfile.Function{{Image: "a"}}, Inject: injecting(large),
	}
	clean := Texts{
		"Kptfile":              BareKptfile,
		"package-context.yaml": ConfigMap("kptfile.kpt.dev", "name: app", "tier: none"),
		"site.yaml":            ConfigMap("other") + "---\n" + injectionPoint("site", "required"),
	}
	want := customized(NewWithT(t), v, clean.Files())
	NewWithT(t).Expect(TextOf(want, "site.yaml")).To(HaveSuffix(
		"name: site # Ours.\n  annotations:\n    kpt.dev/config-injection: required\n" +
			"    kpt.dev/injected-resource: edge\ndata:\n  size: large\n"))

	for name, save := range map[string]func(string) string{
		"CRLF": CRLF, "a byte-order mark": func(text string) string { return "\ufeff" + text },
	} {
		t.Run(name, func(t *testing.T) {
			g, saved := NewWithT(t), Texts{}
			for file, text := range clean {
				saved[file] = save(text)
			}
			got := customized(g, v, saved.Files())
			for file := range clean {
				g.Expect(TextOf(got, file)).To(Equal(save(TextOf(want, file))))
			}
		})
	}
}

func TestAVariantsValuesStayText(t *testing.T) {
	g := NewWithT(t)
	values := map[string]string{"a": "yes", "b": "010", "c": "x\nkind: Secret\n---\n", "d": "", "e": "# no",
		"f: g": "*h", "<<": "~", "i": "1e3"}
	encoded, err := json.Marshal(values)
	g.Expect(err).NotTo(HaveOccurred())
	files := customized(g, variant.Variant{Context: values, RemoveKeys: []string{"old"},
		Inject: injecting(variant.Injection{Name: "edge", Value: encoded})},
		Texts{"Kptfile": BareKptfile, "package-context.yaml": ConfigMap("kptfile.kpt.dev", "old: x"),
			"site.yaml": injectionPoint("site", "optional")}.Files())
	for _, file := range []string{"package-context.yaml", "site.yaml"} {
		var read struct{ Data json.RawMessage }
		g.Expect(yaml.Unmarshal(files[file].Data, &read)).To(Succeed())
		g.Expect(read.Data).To(MatchJSON(encoded), file)
	}
}

func TestInjectionPointsGetConditionsAndGates(t *testing.T) {
	g := NewWithT(t)
	files := customized(g, variant.Variant{Inject: injecting(large)}, Texts{
		"Kptfile":     BareKptfile,
		"z.yaml":      injectionPoint("b", "optional"),
		"sub/Kptfile": BareKptfile,
		"sub/a.json": `{"apiVersion": "example.com/v1", "kind": "Zone", "metadata": {"name": "a", "annotations": ` +
			`{"kpt.dev/config-injection": "required"}}}`,
		".krmignore":  "hidden.yaml\n",
		"hidden.yaml": injectionPoint("hidden", "required"),
	}.Files())
	const met = `status: "True", reason: ConfigInjected, message: injected resource "edge" from cluster`
	g.Expect(TextOf(files, "Kptfile")).
		To(MatchYAML(BareKptfile + "info: {readinessGates: [{conditionType: config.injection.Zone.a}]}\n" +
			"status: {conditions: [{type: config.injection.ConfigMap.b, " + met +
			"}, {type: config.injection.Zone.a, " +
			met + "}]}"))
	var zone struct{ Spec map[string]string }
	g.Expect(json.Unmarshal(files["sub/a.json"].Data, &zone)).To(Succeed())
	g.Expect(zone.Spec).To(Equal(map[string]string{"size": "large"}))

	g.Expect(customized(g, variant.Variant{Inject: injecting(variant.Injection{Problem: "no grant", Unsure: true})},
		files)).To(Equal(files))
	lost := customized(g, variant.Variant{Inject: injecting(variant.Injection{Problem: "it is gone"})}, files)
	g.Expect(strings.Count(TextOf(lost, "Kptfile"), "message: it is gone")).To(Equal(2))
	g.Expect(lost["z.yaml"]).To(Equal(files["z.yaml"]))
}

func TestAVariantNamesWhatItCannotChange(t *testing.T) {
	withContext := variant.Variant{Context: map[string]string{"region": "north"}}
	down := variant.Variant{Inject: func(variant.InjectionPoint) (variant.Injection, error) {
		return variant.Injection{}, errors.New("the cluster is down")
	}}
	inject, point := variant.Variant{Inject: injecting(large)}, injectionPoint("site", "optional")
	for problem, test := range map[string]struct {
		variant variant.Variant
		files   Texts
	}{
		"has no package-context.yaml": {withContext, Texts{}},
		"ConfigMap kptfile.kpt.dev, with a data": {
			withContext, Texts{"package-context.yaml": ConfigMap("kptfile.kpt.dev")},
		},
		`annotation value of "true"`:        {inject, Texts{"a.yaml": injectionPoint("site", "'true'")}},
		"duplicate injection conditionType": {inject, Texts{"a.yaml": point, "b.yaml": point}},
		"the cluster is down":               {down, Texts{"a.yaml": point}},
		"utf16.yaml: the file is not UTF-8 text": {
			inject, Texts{"utf16.yaml": "\xff\xfe" + strings.Join(strings.Split(point, ""), "\x00") + "\x00"},
		},
	} {
		test.files["Kptfile"] = BareKptfile
		NewWithT(t).Expect(test.variant.Apply(test.files.Files())).Error().To(MatchError(ContainSubstring(problem)))
	}
}
