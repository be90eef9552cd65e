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
	followers := aliases{invocation: in}
	for _, item := range in.items {
		err := in.walk(item, func(at place) error {
			text, changed, err := followers.visit(at, values)
			if err != nil || !changed {
				return err
			}
			in.reportField(item, at.path, fmt.Sprintf("set field value to %q", text))
			return in.growth.add(sizeOf(at.value))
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

// apply rewrites a field by its pattern, and returns its new value as text.
func (s setters) apply(at place, pattern string, written *growth) (string, error) {
	for _, name := range setterNames(pattern) {
		if err := written.add(cmp.Or(len(s[name]), len(at.value.Value))); err != nil {
			return "", err
		}
	}
	key, node := at.key, at.value
	if node.Kind == yaml.SequenceNode {
		name := setterNames(pattern)[0]
		if pattern != "${"+name+"}" {
			return "", fmt.Errorf("the setter comment of a list must be a single ${name}, not %q", pattern)
		}
		err := setList(key, node, s[name])
		at.conform()
		return s[name], err
	}
	text, err := s.expand(pattern, yamldoc.Text(node))
	if err != nil {
		return "", err
	}
	at.write(text)
	if key != nil && node.LineComment == "" {
		// The comment of an empty field was on its key.
		node.LineComment, key.LineComment = key.LineComment, ""
	}
	return text, nil
}

// lineComment returns the comment on a field's line, which the parser hangs on its key or on its value.
func (at place) lineComment() string {
	if at.key == nil {
		return at.value.LineComment
	}
	return cmp.Or(at.value.LineComment, at.key.LineComment)
}

// patternOn returns the pattern in a field's comment, or "" unless it uses a setter that is supplied.
func (s setters) patternOn(at place) string {
	comment := at.lineComment()
	if comment == "" || at.value.Kind == yaml.MappingNode {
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

// expand fills in the pattern. A setter that is not supplied keeps what it has in the old value.
func (s setters) expand(pattern, old string) (string, error) {
	if s.made(pattern, old) {
		return old, nil
	}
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

// made reports whether the pattern gives this value with these setters, and some values of the others. Such a value
// must not be taken apart again, since a setter's own value may hold the text between two setters.
func (s setters) made(pattern, value string) bool {
	parts := setterReference.Split(pattern, -1)
	var literals, others []string
	var literal strings.Builder
	for i, name := range setterNames(pattern) {
		if literal.WriteString(parts[i] + s[name]); !s.has(name) {
			literals, others = append(literals, literal.String()), append(others, name)
			literal.Reset()
		}
	}
	return readBack(append(literals, literal.String()+parts[len(parts)-1]), others, value) != nil
}

// currentSetters reads the setters' values back from a value that the pattern made.
// It returns none if the value does not fit, or if one setter would have two values.
// Earlier setters take as much as they can, so each literal is sought from the right. A regular expression would
// take memory by the square of the number of setters.
func currentSetters(pattern, value string) setters {
	return readBack(setterReference.Split(pattern, -1), setterNames(pattern), value)
}

func readBack(literals, names []string, value string) setters {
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

// parseList reads the value of a list's setter.
func parseList(text string) (*yaml.Node, error) {
	if strings.TrimSpace(text) == "" {
		text = "[]"
	}
	if len(text) > maxListBytes {
		return nil, fmt.Errorf("the setter of a list has more than the limit of %d bytes", maxListBytes)
	}
	var document yaml.Node
	err := yaml.Unmarshal([]byte(text), &document)
	if err != nil || len(document.Content) == 0 || document.Content[0].Kind != yaml.SequenceNode {
		return nil, fmt.Errorf("the setter of a list must be a YAML list, not %q", text)
	}
	if hasAnchor(&document) {
		return nil, fmt.Errorf("the setter of a list cannot use YAML anchors: %q", text)
	}
	return document.Content[0], nil
}

func setList(key, list *yaml.Node, text string) error {
	parsed, err := parseList(text)
	if err != nil {
		return err
	}
	list.Content = parsed.Content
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
