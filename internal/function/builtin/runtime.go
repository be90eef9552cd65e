// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package builtin runs the common functions of kpt's catalog without a container.
package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/script"
	"github.com/porch-operator/porch/internal/generator/helm/chart"
	"github.com/porch-operator/porch/internal/generator/helm/fetch"
	"github.com/porch-operator/porch/internal/generator/kustomize"
	"github.com/porch-operator/porch/internal/store/egress"
	"github.com/porch-operator/porch/internal/subprocess"
)

// Options configure the runtime.
type Options struct {
	// DefaultImagePrefix completes an image name that has no slash. Empty means the catalog's.
	DefaultImagePrefix string
	// Pool runs scripts and charts. Nil means a pool with the default limits.
	Pool *subprocess.Pool
	// Charts pulls charts. Nil means a client with the default limits and no list of hosts.
	Charts *fetch.Client
}

// ServeWorker must be the first call of every main and TestMain whose process runs functions.
// It returns at once, unless this process was started as a worker. Then it does the job and exits.
func ServeWorker() {
	jobs := chart.Jobs()
	jobs[script.JobName] = script.Job
	jobs[kustomize.JobName] = kustomize.Job
	subprocess.Main(jobs)
}

type runtime struct {
	prefix string
	pool   *subprocess.Pool
	charts *fetch.Client
}

// New returns the runtime of the builtin functions. It is safe for concurrent use.
func New(options Options) function.Runtime {
	if options.Pool == nil {
		options.Pool = subprocess.NewPool(subprocess.Options{})
	}
	if options.Charts == nil {
		options.Charts = fetch.New(egress.Hosts{}, options.Pool, content.DefaultLimits)
	}
	prefix := cmp.Or(options.DefaultImagePrefix, function.DefaultImagePrefix)
	return &runtime{prefix: strings.TrimSuffix(prefix, "/"), pool: options.Pool, charts: options.Charts}
}

// A builtin edits its invocation. An error is the function's failure, unless it is an interruptedError.
type builtin func(context.Context, *invocation) error

// interruptedError means that a function could not run to its end.
type interruptedError struct{ error }

func (e interruptedError) Unwrap() error { return e.error }

// invocation is the state of one call.
type invocation struct {
	pool    *subprocess.Pool
	config  *yaml.Node
	items   []resource
	results []function.Result
	stderr  string
	// exitCode is for a function whose results say why it fails.
	exitCode   int
	deployment bool
	root       content.Files
	growth     growth
	// schemas is nil until schemaAt needs it.
	schemas *schema.Set

	// The rest is for the Helm functions.
	charts   *fetch.Client
	pkg      function.Package
	notes    map[string]string
	folders  map[string]content.Files
	findings []finding.Finding
}

func (r *runtime) Run(ctx context.Context, call function.Call) (function.Output, error) {
	image, run, err := r.resolve(call.Image, call.Tag)
	if err != nil {
		return function.Output{Image: image}, err
	}
	in := &invocation{pool: r.pool, config: call.Config.YNode(), charts: r.charts, pkg: call.Package}
	in.deployment, in.root = call.Deployment, call.Root
	for _, item := range call.Items {
		in.items = append(in.items, resource{item.YNode()})
	}

	err = guarded(ctx, run, in)
	if _, interrupted := errors.AsType[interruptedError](err); interrupted || function.IsUnavailable(err) {
		return function.Output{Image: image, Stderr: in.stderr}, err
	}
	if err != nil {
		failure := function.Result{Severity: function.SeverityError, Message: err.Error()}
		return function.Output{
			Image: image, Items: call.Items, Results: []function.Result{failure},
			Stderr: in.stderr + err.Error() + "\n", ExitCode: 1,
		}, nil
	}
	return function.Output{
		Image: image, Items: rewrap(in.items, call.Items), Results: in.results, Stderr: in.stderr,
		Notes: in.notes, Folders: in.folders, Findings: in.findings,
		ExitCode: in.exitCode,
	}, nil
}

// guarded keeps a builtin's panic from taking down the process that every tenant shares.
func guarded(ctx context.Context, run builtin, in *invocation) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = interruptedError{fmt.Errorf("the function panicked: %v", r)}
		}
	}()
	if err := ctx.Err(); err != nil {
		return interruptedError{err}
	}
	return run(ctx, in)
}

// rewrap hands back the caller's own RNodes where it can, because they may hold a document's comments.
func rewrap(items []resource, given []*yaml.RNode) []*yaml.RNode {
	wrapped := make([]*yaml.RNode, len(items))
	for i, item := range items {
		if i < len(given) && given[i].YNode() == item.node {
			wrapped[i] = given[i]
		} else {
			wrapped[i] = yaml.NewRNode(item.node)
		}
	}
	return wrapped
}

// report adds a result about the whole call.
func (in *invocation) report(severity, format string, args ...any) {
	in.results = append(in.results, function.Result{Severity: severity, Message: fmt.Sprintf(format, args...)})
}

// reportField adds a result about one field.
func (in *invocation) reportField(item resource, path, message string) {
	in.results = append(in.results, function.Result{
		Severity: function.SeverityInfo, Message: message, Field: &function.Field{Path: path}, File: item.file(),
	})
}
