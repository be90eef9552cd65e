// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chain

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/binary"
	"github.com/porch-operator/porch/internal/function/builtin"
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
