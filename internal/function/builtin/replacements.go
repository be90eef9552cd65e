// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

const defaultFieldPath = "metadata.name"

// replacement is kustomize's. Its filter is not used, because it has only the newest behaviour,
// drops the comments of its targets, and reads kyaml's global schema.
type replacement struct {
	Source  *replacementSource  `yaml:"source"`
	Targets []replacementTarget `yaml:"targets"`
}

type replacementSource struct {
	resourceID `yaml:",inline"`
	FieldPath  string       `yaml:"fieldPath"`
	Options    fieldOptions `yaml:"options"`
}

type replacementTarget struct {
	Select     *selector    `yaml:"select"`
	Reject     []selector   `yaml:"reject"`
	FieldPaths []string     `yaml:"fieldPaths"`
	Options    fieldOptions `yaml:"options"`
}

type fieldOptions struct {
	Delimiter string `yaml:"delimiter"`
	Index     int    `yaml:"index"`
	Create    bool   `yaml:"create"`
}

// replacer holds the difference between versions. A lenient one skips a missing
// target field, and gives a target the type of its source.
type replacer struct {
	*invocation
	lenient bool
}

func applyReplacementsLeniently(ctx context.Context, in *invocation) error {
	return replacer{invocation: in, lenient: true}.run(ctx)
}

func applyReplacements(ctx context.Context, in *invocation) error {
	return replacer{invocation: in}.run(ctx)
}

func (r replacer) run(ctx context.Context) error {
	var config struct {
		Replacements []replacement `yaml:"replacements"`
	}
	if err := r.decodeConfig(&config, nil, "ApplyReplacements"); err != nil {
		return err
	}
	for i, step := range config.Replacements {
		if err := ctx.Err(); err != nil {
			return interruptedError{err}
		}
		if err := r.apply(step); err != nil {
			return fmt.Errorf("replacements[%d]: %w", i, err)
		}
	}
	return nil
}

func (r replacer) apply(step replacement) error {
	if step.Source == nil || len(step.Targets) == 0 {
		return errors.New("a replacement needs a source and at least one target")
	}
	value, err := step.Source.read(r.items)
	if err != nil {
		return err
	}
	for _, target := range step.Targets {
		selected, err := target.selectFrom(r.items)
		if err != nil {
			return err
		}
		for _, item := range selected {
			if err := r.writeItem(item, target, value); err != nil {
				return fmt.Errorf("%s: %w", item, err)
			}
		}
	}
	return nil
}

// read returns a copy of the source's value, which later writes cannot change.
func (s *replacementSource) read(items []resource) (*yaml.Node, error) {
	matches := slices.DeleteFunc(slices.Clone(items), func(item resource) bool { return !s.matches(item) })
	if len(matches) == 0 {
		return nil, fmt.Errorf("nothing selected by the source %s", s.resourceID)
	}
	if len(matches) > 1 {
		return nil, fmt.Errorf("multiple matches for the source %s: %s and %s", s.resourceID, matches[0], matches[1])
	}
	path := cmp.Or(s.FieldPath, defaultFieldPath)
	found := lookupPath(matches[0].node, splitFieldPath(path), false)
	if len(found) == 0 || yamldoc.IsNull(found[0]) || isCollection(found[0]) && len(found[0].Content) == 0 {
		return nil, fmt.Errorf("the field %q is missing from the source, %s", path, matches[0])
	}
	value := yaml.CopyYNode(found[0])
	if s.Options.Delimiter == "" {
		return value, nil
	}
	if isCollection(value) {
		return nil, fmt.Errorf("a delimiter needs a scalar, and %q of %s is not one", path, matches[0])
	}
	pieces := strings.Split(value.Value, s.Options.Delimiter)
	if s.Options.Index < 0 || s.Options.Index >= len(pieces) {
		return nil, fmt.Errorf("options.index %d is out of bounds for %q of %s", s.Options.Index, path, matches[0])
	}
	setKeepingType(value, pieces[s.Options.Index])
	return value, nil
}

func (r replacer) writeItem(item resource, target replacementTarget, value *yaml.Node) error {
	paths := target.FieldPaths
	if len(paths) == 0 {
		paths = []string{defaultFieldPath}
	}
	for _, path := range paths {
		segments := splitFieldPath(path)
		fields := lookupPath(item.node, segments, target.Options.Create)
		if len(fields) == 0 && (!r.lenient || target.Options.Create) {
			return fmt.Errorf("unable to find field %q in replacement target", path)
		}
		for _, node := range fields {
			if err := r.growth.add(sizeOf(value)); err != nil {
				return err
			}
			if err := r.write(node, value, target.Options); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			r.placeAt(item, segments, node).conform()
		}
	}
	return nil
}

func (r replacer) write(node, value *yaml.Node, options fieldOptions) error {
	if options.Delimiter != "" {
		if isCollection(node) || isCollection(value) {
			return errors.New("a delimiter needs a scalar source and a scalar target")
		}
		joined := options.splice(yamldoc.Text(node), value.Value)
		value = yaml.CopyYNode(value)
		setKeepingType(value, joined)
	}
	switch {
	case isCollection(node) || isCollection(value) || yamldoc.IsNull(node):
		yamldoc.Replace(node, value)
	case r.lenient && !sameType(node, value):
		yamldoc.Replace(node, value)
	case node.Value != value.Value:
		setKeepingType(node, value.Value)
	}
	return nil
}

// sameType also tells a bare "yes", which Kubernetes reads as true, from a quoted one.
func sameType(a, b *yaml.Node) bool {
	return a.ShortTag() == b.ShortTag() && isBareKeyword(a) == isBareKeyword(b)
}

func isBareKeyword(node *yaml.Node) bool {
	return node.Style == 0 && yamldoc.IsOldKeyword(node.Value)
}

// splice replaces one piece of text. An index before the first piece prepends, and one past the last appends.
// Text that has the piece there already stays as it is, or every render would add it once more.
func (o fieldOptions) splice(text, piece string) string {
	pieces := strings.Split(text, o.Delimiter)
	rest := strings.Join(pieces[min(max(o.Index, 0), len(pieces)):], o.Delimiter)
	switch {
	case strings.HasPrefix(rest, piece+o.Delimiter):
	case o.Index >= 0 && rest == piece && rest != "":
	case o.Index > 0 && strings.HasSuffix(text, o.Delimiter+piece) &&
		o.Index >= len(pieces)-strings.Count(piece, o.Delimiter)-1:
	case o.Index < 0:
		pieces = slices.Insert(pieces, 0, piece)
	case o.Index >= len(pieces):
		pieces = append(pieces, piece)
	default:
		pieces[o.Index] = piece
	}
	return strings.Join(pieces, o.Delimiter)
}

// setKeepingType keeps a string a string. Any other scalar takes the type that the text can have.
func setKeepingType(node *yaml.Node, text string) {
	if node.ShortTag() == yaml.NodeTagString && !isBareKeyword(node) {
		yamldoc.SetString(node, text)
	} else {
		yamldoc.SetInferred(node, text)
	}
}
