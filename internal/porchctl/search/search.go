// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package search finds resources in the latest revisions of packages, for the commands and the console.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/lineage"
	"github.com/porch-operator/porch/internal/review"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	atOnce  = 8
	maxCost = 1_000_000
)

var errNoVerdict = errors.New("the expression must give true or false")

// Query is what a resource must have. Each part that is set must hold.
type Query struct {
	// Image is a part of an image's name, and Kind a kind in any case.
	Image, Kind string
	// Expr is CEL over object.
	Expr string
}

// Match is a resource that a Query found.
type Match struct {
	Namespace  string   `json:"namespace"`
	Revision   string   `json:"revision"`
	Repository string   `json:"repository"`
	Package    string   `json:"package"`
	File       string   `json:"file"`
	Kind       string   `json:"kind"`
	Name       string   `json:"name"`
	Images     []string `json:"images,omitempty"`
}

// Result is what a search found, and what it could not read.
type Result struct {
	Matches  []Match
	Problems []error
}

type matcher struct {
	Query
	program cel.Program
}

func (q Query) compile() (*matcher, error) {
	if q == (Query{}) {
		return nil, errors.New("say what to find: an image, a kind or an expression")
	} else if q.Expr == "" {
		return &matcher{Query: q}, nil
	}
	env, err := cel.NewEnv(cel.Variable("object", cel.DynType), cel.OptionalTypes(), ext.Strings(),
		cel.CrossTypeNumericComparisons(true))
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(q.Expr)
	if issues.Err() != nil {
		return nil, fmt.Errorf("invalid expression: %w", issues.Err())
	} else if kind := ast.OutputType(); kind != cel.BoolType && kind != cel.DynType {
		return nil, fmt.Errorf("the expression gives a %s, and must give true or false", kind)
	}
	program, err := env.Program(ast, cel.CostLimit(maxCost))
	return &matcher{q, program}, err
}

// Find searches the namespaces that the client covers.
func Find(ctx context.Context, c *cluster.Client, query Query) (Result, error) {
	m, err := query.compile()
	if err != nil {
		return Result{}, err
	}
	indexes, err := lineage.LoadEach(ctx, c)
	if err != nil {
		return Result{}, err
	}
	waiting := map[client.ObjectKey]*cluster.Revision{}
	// Most come in a few lists, by the label that their API has for the latest revision.
	labels := map[string]bool{}
	for _, index := range indexes {
		for _, rev := range index.Current() {
			waiting[client.ObjectKey{Namespace: rev.Namespace, Name: rev.DerivedName()}] = rev
			for _, label := range []string{porchv1alpha1.LatestRevisionLabel, porchv1alpha2.LatestRevisionLabel} {
				labels[label] = labels[label] || rev.Labels[label] == "true"
			}
		}
	}
	result := Result{Matches: []Match{}}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(atOnce)
	look := func(rev *cluster.Revision, read func() (*cluster.Content, error)) {
		group.Go(func() error {
			stored, err := read()
			var matches []Match
			if err == nil {
				matches, err = m.in(rev, stored)
			}
			mu.Lock()
			defer mu.Unlock()
			if result.Matches = append(result.Matches, matches...); err != nil {
				result.Problems = append(result.Problems, fmt.Errorf("%s: %w", rev.Name, err))
			}
			return nil
		})
	}
	for label, used := range labels {
		if !used {
			continue
		}
		// What a list leaves out is read by itself, and reported then.
		_ = c.ReadEach(ctx, client.MatchingLabels{label: "true"}, func(stored *cluster.Content) {
			key := client.ObjectKey{Namespace: stored.Namespace, Name: stored.Revision.String()}
			if rev := waiting[key]; rev != nil {
				delete(waiting, key)
				look(rev, func() (*cluster.Content, error) { return stored, nil })
			}
		})
	}
	for _, rev := range waiting {
		look(rev, func() (*cluster.Content, error) { return c.In(rev.Namespace).Read(ctx, rev.Name) })
	}
	err = group.Wait()
	if errors.Is(errors.Join(result.Problems...), errNoVerdict) {
		return Result{}, errNoVerdict
	}
	slices.SortFunc(result.Problems, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	slices.SortStableFunc(result.Matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Revision, b.Revision))
	})
	return result, cmp.Or(err, ctx.Err())
}

func (m *matcher) in(rev *cluster.Revision, stored *cluster.Content) (matches []Match, problem error) {
	layout := krm.LayoutOf(stored.Files)
	var parser yamldoc.Parser
	for _, name := range stored.Files.Paths() {
		if !layout.HoldsResources(name) {
			continue
		}
		file, err := parser.Parse(name, stored.Files[name].Data)
		if err != nil {
			problem = cmp.Or(problem, err)
			continue
		}
		for _, doc := range file.Documents {
			for _, n := range krm.Unwrap(doc.Node) {
				images, ok, err := m.matches(n)
				if problem = cmp.Or(problem, err); ok {
					matches = append(matches, Match{
						Namespace: rev.Namespace, Revision: rev.Name, Repository: rev.Repository, Package: rev.Package,
						File: name, Kind: krm.IDOf(n).Kind, Name: krm.NameOf(n), Images: images,
					})
				}
			}
		}
	}
	return matches, problem
}

func (m *matcher) matches(n *yaml.Node) (images []string, ok bool, _ error) {
	if krm.Check(n) != nil || (m.Kind != "" && !strings.EqualFold(krm.IDOf(n).Kind, m.Kind)) {
		return nil, false, nil
	}
	if m.Image != "" {
		images = slices.DeleteFunc(review.Images(n), func(name string) bool { return !strings.Contains(name, m.Image) })
		if len(images) == 0 {
			return nil, false, nil
		}
	}
	if m.program == nil {
		return images, true, nil
	}
	var object map[string]any
	if err := n.Decode(&object); err != nil {
		return nil, false, err
	}
	value, _, err := m.program.Eval(map[string]any{"object": object})
	if _, tooDear := errors.AsType[interpreter.EvalCancelledError](err); tooDear {
		return nil, false, err
	}
	if err == nil && value.Type() != types.BoolType {
		return nil, false, errNoVerdict
	}
	// Most kinds lack the fields that an expression names, and so do not match.
	return images, value == types.True, nil
}
