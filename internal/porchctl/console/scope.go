// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	scopeParam    = "ns"
	allNamespaces = "*"
	// atOnce is how many namespaces, or changes, are read side by side.
	atOnce = 8
)

// scope is the namespaces that a list covers, in order. None means all that the user may read.
type scope []string

func parseScope(text string) (scope, error) {
	names := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if slices.Contains(names, allNamespaces) {
		return nil, nil
	}
	for _, name := range names {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return nil, fmt.Errorf("%q is not the name of a namespace", name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (s scope) String() string { return strings.Join(s, ",") }

// Param spells the scope in an address.
func (s scope) Param() string { return cmp.Or(s.String(), allNamespaces) }

// resolve returns the sources of a scope, and names those of its namespaces that the user may not read.
func (s *sources) resolve(ctx context.Context, wanted scope) (found []*source, denied []string, err error) {
	candidates := wanted
	if len(wanted) == 0 {
		if whole, err := s.open(ctx, ""); err != nil || whole != nil {
			return []*source{whole}, nil, err
		}
		candidates = slices.Concat(s.named, s.known(), s.access.namespaces(ctx))
		slices.Sort(candidates)
		candidates = slices.Compact(candidates)
	}
	opened := make([]*source, len(candidates))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, namespace := range candidates {
		group.Go(func() (err error) {
			opened[i], err = s.open(ctx, namespace)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	for i, one := range opened {
		if one != nil {
			found = append(found, one)
		} else if len(wanted) > 0 {
			denied = append(denied, candidates[i])
		}
	}
	switch {
	case len(found) > 0:
		return found, denied, nil
	case len(wanted) > 0:
		return nil, nil, forbidden(fmt.Sprintf("You may not list package revisions in %s.", wanted))
	}
	return nil, nil, forbidden(fmt.Sprintf("You may not list package revisions in all namespaces, or in %s. "+
		"If you work in others, type their names into the box at the top.", s.named))
}

// enter finds the sources for a page that lists, and tells the reader what it leaves out.
func (s *server) enter(v *visit, section string) (view, error) {
	v.Section, v.Scope = section, s.usual
	if v.URL.Query().Has(scopeParam) {
		named, err := parseScope(v.FormValue(scopeParam))
		if err != nil {
			return nil, invalid(err.Error())
		}
		v.Scope = named
	}
	found, denied, err := s.sources.resolve(v.ctx, v.Scope)
	if err != nil {
		return nil, err
	}
	s.chosen.Store(new(v.Scope))
	if len(denied) > 0 {
		v.Notes = append(v.Notes, "You may not list package revisions in "+strings.Join(denied, ", ")+
			", so they are left out. The role porch-viewer would let you.")
	} else if len(v.Scope) == 0 && found[0].client.Namespace != "" {
		for _, one := range found {
			v.Partial = append(v.Partial, one.client.Namespace)
		}
	}
	return found, nil
}
