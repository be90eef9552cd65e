// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chain

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/binary"
	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/function/evaluator"
	"github.com/porch-operator/porch/internal/function/rules"
)

func TestABuiltinStandsInForAProgramThatNobodyHas(t *testing.T) {
	dir := t.TempDir()
	NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, "present"), []byte("#!/bin/sh\nexec cat\n"),
		0o700)).To(Succeed())
	programs, err := binary.NewDirectory(binary.Options{Path: dir, MaxParallel: 1, MaxOutputBytes: 1 << 20})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	options := func(programs *binary.Directory) Options {
		return Options{
			Builtins: builtin.New(builtin.Options{}), Binaries: programs,
			DefaultImagePrefix: function.DefaultImagePrefix,
			MaxBytes:           1 << 20, Timeout: time.Minute,
		}
	}
	withRunner := options(nil)
	withRunner.Runner = New(options(programs))
	labelled := HaveField("Items", ConsistOf(WithTransform((*yaml.RNode).MustString, ContainSubstring("team"))))
	unchanged := HaveField("Items", ConsistOf(HaveField("GetKind()", "Secret")))

	for name, c := range map[string]struct {
		options      Options
		program, tag string
		want         OmegaMatcher
	}{
		"programs are off":          {options(nil), "present", "v0.2.2", labelled},
		"the program is missing":    {options(programs), "absent", "v0.2.2", labelled},
		"the program is there":      {options(programs), "present", "v0.2.2", And(unchanged, Not(labelled))},
		"the runner lacks it":       {withRunner, "absent", "v0.2.2", labelled},
		"the runner has it":         {withRunner, "present", "v0.2.2", And(unchanged, Not(labelled))},
		"the version is no builtin": {options(programs), "absent", "v9", nil},
	} {
		t.Run(name, func(t *testing.T) {
			c.options.Rules = func(context.Context) ([]rules.Rule, error) {
				names := []string{function.DefaultImagePrefix + "/set-labels"}
				return []rules.Rule{{Names: names, BinaryPath: c.program, BinaryTags: []string{c.tag}}}, nil
			}
			output, err := New(c.options).Run(function.WithTenant(t.Context(), "a"), function.Call{
				Image:  "set-labels:" + c.tag,
				Items:  []*yaml.RNode{yaml.MustParse("{apiVersion: v1, kind: Secret, metadata: {name: a}}")},
				Config: yaml.MustParse("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {team: a}}"),
			})
			if c.want == nil {
				NewWithT(t).Expect(err).To(MatchError(function.ErrUnknownImage))
			} else {
				NewWithT(t).Expect(output, err).To(c.want)
			}
		})
	}
}

// onePod stands in for the pod runtime, and fails at one stage or at none.
type onePod struct{ resolving, running error }

func (p onePod) Resolve(_ context.Context, _ string, image function.Image, _ rules.Pod) (evaluator.Resolved, error) {
	return evaluator.Resolved{Evaluator: p, Image: image}, p.resolving
}

func (p onePod) Evaluate(context.Context, evaluator.Request) (evaluator.Response, error) {
	return evaluator.Response{ExitCode: 1}, p.running
}

func TestOnlyAFunctionThatNeverRanIsReported(t *testing.T) {
	for name, c := range map[string]struct {
		pods     Pods
		reported int
	}{
		"the registry lacks the image": {onePod{resolving: errors.New("not found")}, 1},
		"the node cannot pull it":      {onePod{running: function.Unavailable(errors.New("ErrImagePull"))}, 1},
		"nothing can run it":           {nil, 1},
		"it crashes":                   {onePod{running: errors.New("crashed")}, 0},
		"it refuses the package":       {onePod{}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			var images []string
			_, err := New(Options{
				Pods: c.pods, MaxBytes: 1 << 20,
				Rules: func(context.Context) ([]rules.Rule, error) { return nil, nil },
				CannotStart: func(_ context.Context, request evaluator.Request, _ error) {
					images = append(images, request.Image.String())
				},
			}).Run(function.WithTenant(t.Context(), "a"), function.Call{Image: "example.com/fn:v1"})
			NewWithT(t).Expect(err).To(HaveOccurred())
			NewWithT(t).Expect(images).To(HaveExactElements(slices.Repeat([]string{"example.com/fn:v1"}, c.reported)))
		})
	}
}
