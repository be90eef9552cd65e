// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package engine is the lifecycle of a package revision: create, edit, render, transition and delete.
// Every API calls it, and it knows no Kubernetes client.
package engine

import (
	"github.com/porch-operator/porch/internal/generator/helm/fetch"
	"github.com/porch-operator/porch/internal/kpt/render"
	"github.com/porch-operator/porch/internal/subprocess/turns"
)

// Options configure an Engine.
type Options struct {
	Renderer render.Renderer
	// Charts pulls the charts that sources name. Without it, such a source is refused.
	Charts *fetch.Client
	// MaxConcurrentRenders is unlimited if it is 0.
	MaxConcurrentRenders int
	// AllowUnreadyPublish lets a revision go on after a failed render, or with an unmet gate.
	AllowUnreadyPublish bool
}

// Engine carries out the lifecycle. It holds no state about any revision.
type Engine struct {
	options Options
	renders *turns.Slots
}

// New returns an Engine.
func New(options Options) *Engine {
	return &Engine{options: options, renders: turns.NewSlots(options.MaxConcurrentRenders)}
}
