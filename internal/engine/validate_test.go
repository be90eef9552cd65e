// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine_test

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/store"
)

func exampleValidators(g Gomega) (validators []render.Validator) {
	text, err := os.ReadFile("../../examples/validators/patch.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	var patch struct {
		Spec struct {
			Approval struct{ Validators []kptfile.Function }
		}
	}
	g.Expect(yaml.Unmarshal(text, &patch)).To(Succeed())
	for _, step := range patch.Spec.Approval.Validators {
		validators = append(validators, render.Validator{Function: step})
	}
	return validators
}

func job(image, limits string) string {
	return "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: work\nspec:\n  template:\n" +
		"    spec:\n      containers:\n" +
		"      - name: main\n        image: " + image + "\n        resources:\n          limits: {" + limits + "}\n"
}

func TestTheExampleValidatorsSeeWhateverAnAgentWouldApply(t *testing.T) {
	const limits = "cpu: 1, memory: 1Gi"
	latest := job("registry.example.com/web:latest", limits)
	w := newWorld(t)
	w.repo.Policy.Validators = exampleValidators(w)
	for name, c := range map[string]struct {
		files texts
		want  string
	}{
		"latest":    {texts{"job.yaml": latest}, "no-latest"},
		"untagged":  {texts{"job.yaml": job("registry.example.com/web", limits)}, "no-latest"},
		"foreign":   {texts{"job.yaml": job("registry.example.com.other.example/web:1", limits)}, "only-our-registry"},
		"unlimited": {texts{"job.yaml": job("registry.example.com/web:1", "cpu: 1")}, "no memory limit"},
		"ignored":   {texts{"job.yaml": latest + "---\n{{ broken", ".krmignore": "job.yaml"}, "no-latest"},
		"renamed":   {texts{"job.txt": latest}, "no-latest"},
		"subpackage": {texts{"sub/job.yaml": latest,
			"sub/Kptfile": "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: sub\n"}, "no-latest"},
	} {
		w.draft(name, fresh(), c.files)
		w.Expect(w.ask(name, engine.Request{To: store.Proposed}).Refusal).
			To(refusedAs(rulebook.ValidationFailed, c.want), name)
		w.Expect(w.describe(name).Findings).To(BeEmpty())
	}
	w.release("good", fresh(), texts{
		"job.yaml": job("registry.example.com/web:1", limits), "README.md": "# Notes\n\n---\n",
	})
	w.Expect(w.text("good", "Kptfile")).NotTo(ContainSubstring("no-latest"))
}

func TestValidatorsRunAgainIfTheirListHasChanged(t *testing.T) {
	w := newWorld(t)
	all := exampleValidators(w)
	w.repo.Policy.Validators = all[:1]
	w.draft("v1", fresh(), texts{"job.yaml": job("other.example/web:1", "")})
	proposed := w.ask("v1", engine.Request{To: store.Proposed})
	w.Expect(proposed.ValidatorSteps).To(HaveLen(1))
	w.Expect(w.ask("v1", engine.Request{To: store.Proposed, Validated: proposed.Validation}).ValidatorSteps).
		To(BeEmpty())

	w.repo.Policy.Validators = all
	approval := engine.Approval{By: bob, Tree: proposed.Revision.Tree}
	outcome := w.ask("v1", engine.Request{To: store.Published, Approval: approval, Validated: proposed.Validation})
	w.Expect(outcome.Refusal).To(refusedAs(rulebook.ValidationFailed, "only-our-registry", "limits-are-set"))
}
