// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render_test

import (
	"context"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/render"
	. "github.com/porch-operator/porch/test/harness/kpttest"
)

func TestMain(m *testing.M) { Main(m) }

// runtimeFunc stands in for functions that misbehave in ways no builtin does.
type runtimeFunc func(call function.Call) (function.Output, error)

func (f runtimeFunc) Run(_ context.Context, call function.Call) (function.Output, error) {
	return f(call)
}

// editing returns a renderer whose every function edits each item that is not a Kptfile.
func editing(edit func(item *yaml.RNode) error) render.Renderer {
	return render.Renderer{Runtime: runtimeFunc(func(call function.Call) (function.Output, error) {
		for _, item := range call.Items {
			if item.GetKind() != krm.KptfileName {
				if err := edit(item); err != nil {
					return function.Output{}, err
				}
			}
		}
		return function.Output{Items: call.Items}, nil
	})}
}
