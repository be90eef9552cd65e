// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

var (
	setterComment   = regexp.MustCompile(`^#\s*kpt-set:\s*(.*?)\s*$`)
	setterReference = regexp.MustCompile(`\$\{([^}]*)\}`)
)

// maxListBytes bounds the YAML in a setter's value, which can take 160 times its size once it is parsed.
const maxListBytes = 256 << 10

// setters are the values that the config supplies, by name.
type setters map[string]string

func applySetters(_ context.Context, in *invocation) error {
	var values setters
	if err := in.decodeData(&values); err != nil {
		return err
	}
	for _, item := range in.items {
		err := walk(item, func(path string, key, node *yaml.Node) error {
			pattern := values.patternOn(key, node)
			if pattern == "" {
				return nil
			}
			for _, name := range setterNames(pattern) {
				if err := in.growth.add(cmp.Or(len(values[name]), len(node.Value))); err != nil {
					return err
				}
			}
			text, err := values.set(path, key, node, pattern)
			if err != nil {
				return err
			}
			in.reportField(item, path, fmt.Sprintf("set field value to %q", text))
			return in.growth.add(sizeOf(node))
		})
		if err != nil {
			return err
		}
	}
	if len(in.results) == 0 {
		in.report(function.SeverityInfo, "no matches for input setter(s)")
	}
	return nil
}

// patternOn returns the pattern in a field's comment, or "" unless it uses a setter that is supplied.
func (s setters) patternOn(key, node *yaml.Node) string {
	comment := node.LineComment
	if key != nil {
		comment = cmp.Or(comment, key.LineComment)
	}
	if comment == "" || node.Kind == yaml.MappingNode {
		return ""
	}
	match := setterComment.FindStringSubmatch(comment)
	if match == nil || !slices.ContainsFunc(setterNames(match[1]), s.has) {
		return ""
	}
	return match[1]
}

func (s setters) has(name string) bool {
	_, ok := s[name]
	return ok
}

func setterNames(pattern string) []string {
	references := setterReference.FindAllStringSubmatch(pattern, -1)
	names := make([]string, len(references))
	for i, reference := range references {
		names[i] = reference[1]
	}
	return names
}

// set rewrites one field, and returns its new value as text.
func (s setters) set(path string, key, node *yaml.Node, pattern string) (string, error) {
	if node.Kind == yaml.SequenceNode {
		name := setterNames(pattern)[0]
		if pattern != "${"+name+"}" {
			return "", fmt.Errorf("the setter comment of a list must be a single ${name}, not %q", pattern)
		}
		return s[name], setList(key, node, s[name])
	}
	text, err := s.expand(pattern, yamldoc.Text(node))
	if err != nil {
		return "", err
	}
	retype(path, node, text)
	if key != nil && node.LineComment == "" {
		// The comment of an empty field was on its key.
		node.LineComment, key.LineComment = key.LineComment, ""
	}
	return text, nil
}

// expand fills in the pattern. A setter that is not supplied keeps what it has in the old value.
func (s setters) expand(pattern, old string) (string, error) {
	current := currentSetters(pattern, old)
	var missing []string
	text := setterReference.ReplaceAllStringFunc(pattern, func(reference string) string {
		name := setterNames(reference)[0]
		if s.has(name) {
			return s[name]
		}
		if !current.has(name) {
			missing = append(missing, reference)
		}
		return current[name]
	})
	if len(missing) > 0 {
		return "", fmt.Errorf("values for setters %v must be provided", missing)
	}
	return text, nil
}

// currentSetters reads the setters' values back from a value that the pattern made.
// It returns none if the value does not fit, or if one setter would have two values.
// Earlier setters take as much as they can, so each literal is sought from the right. A regular expression would
// take memory by the square of the number of setters.
func currentSetters(pattern, value string) setters {
	literals, names := setterReference.Split(pattern, -1), setterNames(pattern)
	if len(names) == 0 {
		return nil
	}
	rest, begins := strings.CutPrefix(value, literals[0])
	rest, ends := strings.CutSuffix(rest, literals[len(names)])
	if !begins || !ends {
		return nil
	}
	current := setters{}
	for i, name := range slices.Backward(names) {
		text := rest
		if i > 0 {
			at := strings.LastIndex(rest, literals[i])
			if at < 0 {
				return nil
			}
			rest, text = rest[:at], rest[at+len(literals[i]):]
		}
		if current.has(name) && current[name] != text {
			return nil
		}
		current[name] = text
	}
	return current
}

func setList(key, list *yaml.Node, text string) error {
	if strings.TrimSpace(text) == "" {
		text = "[]"
	}
	if len(text) > maxListBytes {
		return fmt.Errorf("the setter of a list has more than the limit of %d bytes", maxListBytes)
	}
	var document yaml.Node
	err := yaml.Unmarshal([]byte(text), &document)
	if err != nil || len(document.Content) == 0 || document.Content[0].Kind != yaml.SequenceNode {
		return fmt.Errorf("the setter of a list must be a YAML list, not %q", text)
	}
	if hasAnchor(&document) {
		return fmt.Errorf("the setter of a list cannot use YAML anchors: %q", text)
	}
	list.Content = document.Content[0].Content
	if key == nil {
		return nil
	}
	// The comment goes after a list on the key's own line, and otherwise after the key.
	comment := cmp.Or(list.LineComment, key.LineComment)
	if len(list.Content) == 0 || list.Style == yaml.FlowStyle && !slices.ContainsFunc(list.Content, isCollection) {
		list.Style, list.LineComment, key.LineComment = yaml.FlowStyle, comment, ""
	} else {
		list.Style, list.LineComment, key.LineComment = 0, "", comment
	}
	return nil
}

func isCollection(node *yaml.Node) bool { return node.Kind != yaml.ScalarNode }

func hasAnchor(node *yaml.Node) bool {
	return node.Anchor != "" || slices.ContainsFunc(node.Content, hasAnchor)
}
