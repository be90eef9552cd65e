// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/merge"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestAnUpgradeFollowsTheContextKeysThatTheSiteLeftAlone(t *testing.T) {
	g := NewWithT(t)
	const file = "package-context.yaml"
	blueprint := func(data ...string) content.Files {
		return Texts{"Kptfile": BareKptfile, file: ConfigMap("kptfile.kpt.dev", data...)}.Files()
	}
	base := blueprint("name: example", "set: a", "alone: a", "gone: a", "removed: a")
	upstream := blueprint("name: other", "set: b", "alone: b", "removed: b", "added: b")
	local := Edit(Cloned(g, base, true), file, "set: a", "set: ours", "  removed: a\n", "")
	for _, strategy := range strategies {
		files, conflicts := Upgraded(g,
			merge.Options{Base: base, Upstream: upstream, Local: local, Strategy: strategy, Deployment: true})
		g.Expect(conflicts).To(BeEmpty())
		g.Expect(ParsedYAML(g, files)[file]).To(ConsistOf(HaveKeyWithValue("data", map[string]any{
			"name": "edge", "package-path": "edge", "set": "ours", "alone": "b", "added": "b",
		})), "%s", strategy)
	}
}
