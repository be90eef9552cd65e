// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kptfile_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/kpt/kptfile"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestSetMetadata(t *testing.T) {
	const (
		labels = "  labels:\n    z:  1 # one\n"
		kept   = "  annotations:\n    config.kubernetes.io/local-config: 'true'\n" +
			"    internal.kpt.dev/upstream-identifier: id\n"
		note  = "    note: old\n"
		gates = "info:\n  readinessGates:\n  - conditionType: A\n"
		rest  = "pipeline:   {}\n"
	)
	const before = BareKptfile + labels + kept + note + gates + rest
	for name, c := range map[string]struct {
		metadata kptfile.Metadata
		want     string
	}{
		"nil leaves alone": {kptfile.Metadata{}, before},
		"the same values": {kptfile.Metadata{Labels: map[string]string{"z": "1"},
			Annotations: map[string]string{"note": "old"}, Gates: []string{"A"}}, before},
		"empty removes": {kptfile.Metadata{Labels: map[string]string{}, Annotations: map[string]string{},
			Gates: []string{}}, BareKptfile + kept + rest},
		"text stays text": {kptfile.Metadata{
			Annotations: map[string]string{"note": "a: b # c", "on": "010"}, Gates: []string{"A", "true"},
		},
			BareKptfile + labels + kept + "    note: 'a: b # c'\n    \"on\": \"010\"\n" + gates +
				"  - conditionType: \"true\"\n" + rest},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			got, err := kptfile.SetMetadata(Texts{"Kptfile": before}.Files(), c.metadata)
			g.Expect(err).NotTo(HaveOccurred())
			ExpectSame(g, got, Texts{"Kptfile": c.want}.Files())
		})
	}
}

func TestSummarizeIsLenient(t *testing.T) {
	g := NewWithT(t)
	g.Expect(kptfile.Summarize([]byte(BareKptfile +
		"  labels: {a: 1}\nunknown: 1\ninfo: [a]\nstatus: {conditions: 3}\n"))).To(Equal(
		kptfile.Summary{Name: "app", Metadata: kptfile.Metadata{Labels: map[string]string{"a": "1"}}}))
	_, err := kptfile.Summarize([]byte("a: b: c"))
	g.Expect(err).To(MatchError(ContainSubstring("Kptfile: ")))
}

func TestSameButStatusSeesOtherChanges(t *testing.T) {
	g := NewWithT(t)
	files := Rendered(g, Renderer, Texts{"Kptfile": BareKptfile}.Files())
	for _, other := range []string{
		"# Note.\n" + BareKptfile, BareKptfile + strings.Replace(Succeeded, "Rendered", "Reviewed", 1), "a: b: c",
	} {
		g.Expect(kptfile.SameButStatus(files, Texts{"Kptfile": other}.Files())).To(BeFalse(), other)
	}
}

func TestSameButUpstream(t *testing.T) {
	g := NewWithT(t)
	locked := Texts{"Kptfile": BareKptfile + LockedV1, "a.yaml": ConfigMap("a")}.Files()
	relocked := Edit(locked, "Kptfile", "app/v1", "app/v2", "app/v1", "app/v2", "aaaa", "bbbb")
	g.Expect(kptfile.SameButUpstream(locked, relocked)).To(BeTrue())
	g.Expect(kptfile.SameButUpstream(locked, Edit(relocked, "Kptfile", "name: app", "name: web"))).To(BeFalse())
	g.Expect(kptfile.SameButUpstream(locked, Edit(relocked, "a.yaml", "name: a", "name: b"))).To(BeFalse())
}
