// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
)

var edge = &configv1alpha1.Repository{
	ObjectMeta: metav1.ObjectMeta{Name: "edge", Labels: map[string]string{"region": "north"}},
}

func parse[T any](g Gomega, text string) *T {
	parsed := new(T)
	g.ExpectWithOffset(1, yaml.UnmarshalStrict([]byte(text), parsed)).To(Succeed())
	return parsed
}

func TestEveryVariantGetsAValidNameOfItsOwn(t *testing.T) {
	g := NewWithT(t)
	name := func(pkg string) string {
		return variantName("web", configv1alpha1.Downstream{Repo: "edge", Package: pkg})
	}
	longest := strings.Repeat("x", 54)
	g.Expect(name(longest)).To(Equal("web-edge-" + longest))

	seen := map[string]string{}
	for _, pkg := range []string{
		"a-b", "a/b", "a/b/c", "a-b/c", longest + "1", longest + "2", longest[:44] + "/" + longest,
	} {
		g.Expect(validation.IsDNS1123Label(name(pkg))).To(BeEmpty(), pkg)
		g.Expect(seen).NotTo(HaveKey(name(pkg)), pkg)
		seen[name(pkg)] = pkg
	}
}

func TestAnExpressionSeesOnlyMetadata(t *testing.T) {
	g := NewWithT(t)
	vars := variables{varRepository: exposed(edge), varRepoDefault: strings.Repeat("x", 100<<10)}
	g.Expect(evaluate("repository.name + '-' + repository.labels['region']", vars)).To(Equal("edge-north"))
	g.Expect(evaluate("'tier' in repository.annotations ? repository.annotations.tier : 'none'", vars)).
		To(Equal("none"))
	g.Expect(evaluate("string(timestamp('2026-01-01T01:00:00+02:00').getHours())", vars)).To(Equal("23"))

	list := "[" + strings.Repeat("0,", 99) + "0]"
	for expression, problem := range map[string]string{
		"repository.spec.type":                    "no such key: spec",
		"repository.metadata.name":                "no such key: metadata",
		"repository.name.upperAscii()":            "undeclared reference",
		"['a', 1][0]":                             "expected type",
		"repository.labels":                       "must be a string",
		"repoDefault + repoDefault + repoDefault": "longer than the limit",
		fmt.Sprintf("string(%[1]s.all(a, %[1]s.all(b, %[1]s.all(c, a == c))))", list): "cost limit",
	} {
		g.Expect(evaluate(configv1alpha2.Expression(expression), vars)).Error().
			To(MatchError(ContainSubstring(problem)), expression)
	}
}

func TestAnErrorNamesTheFieldOfItsExpression(t *testing.T) {
	for field, template := range map[string]string{
		"downstream.repoExpr":              "downstream: {repoExpr: repository.name}",
		"labelExprs[1].keyExpr":            "labelExprs: [{key: a}, {keyExpr: nope}]",
		"annotationExprs[0].valueExpr":     "annotationExprs: [{key: a, valueExpr: nope}]",
		"packageContext.removeKeyExprs[0]": "packageContext: {removeKeyExprs: [nope]}",
		"injectors[0].nameExpr":            "injectors: [{nameExpr: nope}]",
		"pipeline.validators[0].configMapExprs[0].keyExpr": "pipeline: {validators: [{image: x, configMapExprs: " +
			"[{keyExpr: nope}]}]}",
	} {
		g := NewWithT(t)
		_, err := expand(parse[configv1alpha2.PackageVariantTemplate](g, template), site{}, nil,
			func(string) *configv1alpha1.Repository { return edge })
		g.Expect(err).To(MatchError(HavePrefix("template." + field + ": ")))
	}
}

func TestARepositoryWakesOnlyTheTargetsThatCouldReadIt(t *testing.T) {
	for target, wakes := range map[string]bool{
		"repositorySelector: {matchLabels: {region: north}}":                     true,
		"repositorySelector: {matchLabels: {region: south}}":                     false,
		"{repositorySelector: {matchLabels: {region: south}}, template: {}}":     false,
		"{repositories: [{name: edge}], template: {}}":                           true,
		"{repositories: [{name: far}], template: {}}":                            false,
		"{repositories: [{name: far}], template: {downstream: {repo: edge}}}":    true,
		"{repositories: [{name: far}], template: {downstream: {repoExpr: any}}}": true,
		"{objectSelector: {kind: Site}, template: {downstream: {repo: far}}}":    false,
	} {
		g := NewWithT(t)
		g.Expect(mayRead(parse[configv1alpha2.Target](g, target), edge)).To(Equal(wakes), target)
	}
}

func TestAVariantIsCountedByWhatItHasSeen(t *testing.T) {
	type counts = configv1alpha2.PackageVariantSetStatus
	const ready = "status: 'True', reason: NoErrors, observedGeneration: 2"
	for name, test := range map[string]struct {
		ready, upstream, lifecycle string
		want                       counts
	}{
		"a finished draft":    {ready, "v2", "Draft", counts{Ready: 1, AwaitingApproval: 1}},
		"published":           {ready, "v2", "Published", counts{Ready: 1, Current: 1}},
		"an earlier upstream": {ready, "v1", "Published", counts{}},
		"an earlier spec": {
			"status: 'True', reason: NoErrors, observedGeneration: 1", "v2", "Published", counts{},
		},
		"under way": {"reason: Pending, observedGeneration: 2", "v2", "Draft", counts{}},
		"held up by its draft": {"reason: WaitingForApproval, observedGeneration: 2", "v2", "Draft", counts{
			AwaitingApproval: 1,
		}},
		"failed": {"reason: Error, observedGeneration: 2", "v2", "Draft", counts{Failed: 1}},
	} {
		g := NewWithT(t)
		got := counts{Upstream: "v2"}
		count(&got, parse[configv1alpha1.PackageVariant](g, fmt.Sprintf(
			"{metadata: {generation: 2}, status: {conditions: [{type: Ready, %s}], upstream: %s, downstreamTargets: "+
				"[{lifecycle: %s}]}}",
			test.ready, test.upstream, test.lifecycle)), "v2")
		test.want.Upstream, test.want.Variants = "v2", 1
		g.Expect(got).To(Equal(test.want), name)
	}
}
