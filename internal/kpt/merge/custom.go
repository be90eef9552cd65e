// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// otherRules are those that a CRD states, and those that the shape of an edit suggests where Kubernetes has no type.
func (x *mixture) otherRules() (rules []rule) {
	if x.resource.Kind == krm.KptfileName {
		if x.at.isEntry() {
			rules = []rule{oneOf(krm.KeyImage, keyExec), oneOf(krm.KeyConfigPath, krm.KeyConfigMap)}
		}
		return rules
	}
	if x.at.path == "" && !is(x.local, krm.KeyAPIVersion, yamldoc.Text(x.upstream, krm.KeyAPIVersion)) {
		rules = append(rules, x.oneAPIVersion())
	}
	if x.at.schema.Name() != "" {
		return rules
	}
	if choices := x.at.schema.Choices(); len(choices) > 0 {
		rules = append(rules, oneChoice(choices))
	}
	for _, expression := range x.at.schema.Validations() {
		rules = append(rules, validation(expression))
	}
	if x.at.path == "" || x.isBag(x.at) || x.at.schema.IsMap() {
		return rules
	}
	if rules = append(rules, swapped, ownSettings); x.at.typeName() == "" {
		rules = append(rules, strangers)
	}
	return rules
}

// oneAPIVersion finds fields of one version in a resource of another.
func (x *mixture) oneAPIVersion() rule {
	fields := slices.DeleteFunc(weave(keysOf(x.local), keysOf(x.upstream)),
		func(key string) bool { return key == krm.KeyKind || key == krm.KeyMetadata })
	return neverIn(func(n *yaml.Node) bool { return hasUnknownField(n, x.schemas.of(n)) }, clashOfKeys(fields))
}

func hasUnknownField(n *yaml.Node, s *schema.Schema) bool {
	if s.Type() == schema.Any {
		return false
	}
	for key, value := range yamldoc.Fields(n) {
		if child := s.Child(key.Value); child == nil || hasUnknownField(value, child) {
			return true
		}
	}
	return slices.ContainsFunc(yamldoc.Items(n), func(item *yaml.Node) bool {
		return hasUnknownField(item, s.Child(""))
	})
}

// oneChoice says that exactly one of the groups of keys is there.
func oneChoice(choices [][]string) rule {
	keys := make([]string, 0, len(choices))
	for _, choice := range choices {
		keys = append(keys, without(choice, keys)...)
	}
	return neverIn(func(n *yaml.Node) bool {
		present := keysOf(n)
		return len(slices.DeleteFunc(slices.Clone(choices),
			func(choice []string) bool { return len(without(choice, present)) > 0 })) != 1
	}, clashOfKeys(keys))
}

const validationCostLimit = 100_000

var (
	fieldOfSelf    = regexp.MustCompile(`\bself\.\??(\w+)`)
	celEnvironment = sync.OnceValues(func() (*cel.Env, error) {
		return cel.NewEnv(cel.Variable("self", cel.DynType), cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
			ext.Strings(), ext.Sets(), ext.Lists())
	})
)

// validation is a CRD's CEL rule. One that needs the old object, a default or Kubernetes' own functions gives no
// answer.
func validation(expression string) rule {
	matches := fieldOfSelf.FindAllStringSubmatch(expression, -1)
	keys := make([]string, 0, len(matches))
	for _, match := range matches {
		keys = append(keys, without(match[1:], keys)...)
	}
	c := clashOfKeys(keys)
	return func(v versions[*yaml.Node], merged *yaml.Node) []clash {
		// Compiling is dear, and what one side has is sound.
		if mixed := c.pick(merged); yamldoc.Equal(mixed, c.pick(v.local)) || yamldoc.Equal(mixed, c.pick(v.upstream)) {
			return nil
		}
		env, err := celEnvironment()
		if err != nil {
			return nil
		}
		ast, issues := env.Compile(expression)
		if issues.Err() != nil {
			return nil
		}
		program, err := env.Program(ast, cel.CostLimit(validationCostLimit))
		return neverIn(func(n *yaml.Node) bool {
			var self map[string]any
			if err != nil || n.Decode(&self) != nil {
				return false
			}
			result, _, _ := program.Eval(map[string]any{"self": self})
			return result == types.False
		}, c)(v, merged)
	}
}

// swapped finds a field that one side replaced with another, while the other side changed it or replaced it too.
func swapped(v versions[*yaml.Node], _ *yaml.Node) []clash {
	keys := mapVersions(v, keysOf)
	removed := mapVersions(keys, func(own []string) []string { return without(keys.base, own) })
	added := mapVersions(keys, func(own []string) []string { return without(own, keys.base) })
	added.local = without(added.local, keys.rendered)
	for _, sides := range [][2]side{{localSide, upstreamSide}, {upstreamSide, localSide}} {
		s, other := sides[0], sides[1]
		gone, fresh := *removed.of(s), without(*added.of(s), *keys.of(other))
		if len(gone) == 0 || len(fresh) == 0 {
			continue
		}
		kept := clashOfKeys(without(gone, *removed.of(other)))
		changed := !yamldoc.Equal(kept.pick(v.base), kept.pick(*v.of(other)))
		if other == localSide {
			changed = isEdited(mapVersions(v, kept.pick))
		}
		replaced := len(kept) < len(gone) && len(without(*added.of(other), *keys.of(s))) > 0
		switch {
		case replaced, changed && len(*removed.of(other)) > 0:
			group := weave(removed.local, removed.upstream)
			return []clash{clashOfKeys(slices.Concat(group, added.local, without(added.upstream, added.local)))}
		case changed:
			return []clash{clashOfKeys(slices.Concat(gone, fresh))}
		}
	}
	return nil
}

// ownSettings finds the settings of one type beside another, as in {type: Recreate, rollingUpdate: {}}.
func ownSettings(v versions[*yaml.Node], merged *yaml.Node) (found []clash) {
	for _, key := range keysOf(merged) {
		for _, selector := range []string{krm.KeyType, "mode", "provider", krm.KeyKind} {
			isOwn := func(n *yaml.Node) bool { return strings.EqualFold(yamldoc.Text(n, selector), key) }
			if slices.ContainsFunc(v.all(), isOwn) {
				found = append(found, neverIn(func(n *yaml.Node) bool {
					return yamldoc.Get(n, key) != nil && !isOwn(n)
				},
					clashOfKeys([]string{selector, key}))(v, merged)...)
			}
		}
	}
	return found
}

// strangers finds a new mapping to which each side gave other fields. They may well be alternatives.
func strangers(v versions[*yaml.Node], _ *yaml.Node) []clash {
	keys := mapVersions(v, func(n *yaml.Node) []string { return without(keysOf(n), []string{krm.KeyName}) })
	if len(keys.base) > 0 || len(keys.local) == 0 || len(keys.upstream) == 0 ||
		len(without(keys.local, keys.upstream)) < len(keys.local) {
		return nil
	}
	return []clash{clashOfKeys(slices.Concat(keys.local, keys.upstream))}
}

func without(keys, others []string) []string {
	drop := setOf(others)
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return drop[key] })
}
