// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/store"
)

func TestOnlyADeploymentMayLeaveNoGap(t *testing.T) {
	w := newWorld(t)
	gap := texts{"pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {}\n"}
	w.repo.Policy.Validators = []render.Validator{{Function: kptfile.Function{Image: "validate-schema"}}}
	w.release("blueprint.v1", fresh(), gap)

	w.repo.Deployment = true
	w.draft("site.v1", fresh(), gap)
	w.Expect(w.describe("site.v1").Findings).To(ConsistOf(HaveField("Field", "spec.containers")))
	w.Expect(w.ask("site.v1", engine.Request{To: store.Proposed}).Refusal).
		To(refusedAs(rulebook.ValidationFailed, "pod.yaml", "spec.containers"))
}
