// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package resourcelist

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/function"
)

const sample = `apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- kind: A # Kept.
  text: |
    ---
    "010"
functionConfig:
  kind: B
results:
- message: m
  severity: error
`

func TestAListKeepsItsTextWhateverItsLineEnds(t *testing.T) {
	g := NewWithT(t)
	for _, text := range []string{sample, "---\n" + sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		list, err := Decode([]byte(text))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(list.Encode()).To(BeEquivalentTo(sample))
	}
}

func TestResultsOfOlderSDKs(t *testing.T) {
	list, err := Decode(
		[]byte(`{"kind": "ResourceList", "items": [], "results": {"name": "fn", "items": ["plain", {"message": "m",
		"resourceRef": {"kind": "A", "metadata": {"name": "a", "namespace": "n"}},
		"field": {"path": "p", "currentValue": 1, "suggestedValue": true}, "file": {"path": "f", "index": 2}}]}}`))
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(list.Items).To(And(BeEmpty(), Not(BeNil())))
	g.Expect(list.Results).To(Equal([]function.Result{{Message: "plain"}, {
		Message:     "m",
		ResourceRef: &function.ResourceRef{Kind: "A", Name: "a", Namespace: "n"},
		Field:       &function.Field{Path: "p", CurrentValue: "1", ProposedValue: "true"},
		File:        &function.File{Path: "f", Index: 2},
	}}))
}

func TestWhatIsNoList(t *testing.T) {
	for text, cause := range map[string]string{
		"hello":                        `begins "hello"`,
		"kind: ConfigMap":              "ConfigMap",
		"a: [":                         "line",
		"\xff\xfek\x00":                "not UTF-8",
		"kind: ResourceList\nitems: 1": "not a list",
		sample + "---\n" + sample:      "2 documents",
	} {
		NewWithT(t).Expect(Decode([]byte(text))).Error().To(MatchError(ContainSubstring(cause)), text)
	}
}
