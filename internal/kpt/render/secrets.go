// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package render

import (
	"fmt"
	"maps"
	"slices"

	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// newSecret is a Secret that this render generated.
type newSecret struct {
	*resource
	values map[string]string
	// chosen are the keys of generator.Terms.ChosenMark.
	chosen []string
}

// findChangedSecrets reports each value of an earlier Secret that gave way to one which the generator chose: under
// the same key, or under a new one if the Secret or the key was renamed.
func (g *generation) findChangedSecrets(earlier []*resource, secrets []newSecret) {
	earlier = slices.DeleteFunc(slices.Clone(earlier),
		func(r *resource) bool { return krm.SecretValues(r.node) == nil })
	held, added := map[string]bool{}, false
	for _, secret := range secrets {
		var before map[string]string
		if at := slices.IndexFunc(earlier, secret.replaces); at >= 0 {
			before = krm.SecretValues(earlier[at].node)
		}
		for key, value := range secret.values {
			_, had := before[key]
			held[value], added = true, added || !had && slices.Contains(secret.chosen, key)
		}
	}
	for _, old := range earlier {
		var next newSecret
		if at := slices.IndexFunc(secrets, func(s newSecret) bool { return s.replaces(old) }); at >= 0 {
			next = secrets[at]
		}
		values := krm.SecretValues(old.node)
		for _, key := range slices.Sorted(maps.Keys(values)) {
			switch value, stays := next.values[key]; {
			case values[key] == "":
			case stays && value != values[key] && slices.Contains(next.chosen, key):
				g.findSecret(old, key, g.terms.Source+" gave this secret a new value")
			case !stays && added && !held[values[key]]:
				g.findSecret(old, key, "this secret is gone, and "+g.terms.Source+" made a new one under another name")
			}
		}
	}
}

// replaces goes by the file, which outlives a function that renames, or by the identity, which may outlive a release.
func (s newSecret) replaces(old *resource) bool {
	return old.file == s.file || krm.IDOf(old.node) == krm.IDOf(s.node)
}

func (g *generation) findSecret(old *resource, key, what string) {
	field := "data"
	if yamldoc.Get(old.node, "stringData", key) != nil {
		field = "stringData"
	}
	g.find(old, finding.Finding{Kind: finding.SecretChanged, Field: field + "." + key, Message: fmt.Sprintf(
		"%s, so whatever has the old one would be locked out. To keep the old value, take it from the last revision "+
			"and give it to %s, in an existing Secret or in %s", what, g.terms.Source, g.terms.Settings)})
}
