// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

var captureReference = regexp.MustCompile(`\$\{\d+\}`)

// search is the config of search-replace. An empty setting counts as absent.
type search struct {
	byValue, byRegex, byPath, byFile string
	putValue, putComment             string

	valueRegex, pathRegex *regexp.Regexp
}

func readSearch(in *invocation) (*search, error) {
	var data map[string]string
	if err := in.decodeData(&data); err != nil {
		return nil, err
	}
	s := &search{}
	settings := map[string]*string{
		"by-value": &s.byValue, "by-value-regex": &s.byRegex, "by-path": &s.byPath, "by-file-path": &s.byFile,
		"put-value": &s.putValue, "put-comment": &s.putComment,
	}
	for _, key := range sortedKeys(data) {
		if settings[key] == nil {
			return nil, fmt.Errorf("the config has the unknown key %q: use %s", key,
				strings.Join(sortedKeys(settings), ", "))
		}
		*settings[key] = data[key]
	}
	return s, s.compile()
}

func (s *search) compile() (err error) {
	switch {
	case s.byValue != "" && s.byRegex != "":
		return errors.New("the config may have only one of by-value and by-value-regex")
	case s.mutates() && !s.hasMatcher():
		return errors.New("put-value and put-comment need one of by-value, by-value-regex and by-path")
	case strings.ContainsAny(s.putComment, "\r\n"):
		return errors.New("put-comment must be a single line")
	case !doublestar.ValidatePattern(s.byFile):
		return fmt.Errorf("by-file-path %q is not a valid glob", s.byFile)
	}
	if s.valueRegex, err = regexp.Compile(s.byRegex); err != nil {
		return fmt.Errorf("by-value-regex: %w", err)
	}
	if s.pathRegex, err = regexp.Compile(pathExpression(s.byPath)); err != nil {
		return fmt.Errorf("by-path: %w", err)
	}
	return nil
}

func (s *search) mutates() bool    { return s.putValue != "" || s.putComment != "" }
func (s *search) hasMatcher() bool { return s.byValue != "" || s.byRegex != "" || s.byPath != "" }

// creates tells whether the search names one field outright, which is then added where it is missing.
func (s *search) creates() bool {
	return s.putValue != "" && s.byValue == "" && s.byRegex == "" && !strings.ContainsAny(s.byPath, "*[")
}

// pathExpression turns a path pattern into a regular expression over a path with a leading dot.
func pathExpression(pattern string) string {
	if pattern == "" {
		return ""
	}
	var expression strings.Builder
	for segment := range strings.SplitSeq(strings.TrimPrefix(pattern, "."), ".") {
		literal := strings.ReplaceAll(regexp.QuoteMeta(segment), `\[\*\]`, `\[\d+\]`)
		switch {
		case segment == "**":
			expression.WriteString(`(\.[^.]*)*`)
		case segment == "*" || strings.HasPrefix(segment, "*["):
			expression.WriteString(`\.[^.]*` + strings.TrimPrefix(literal, `\*`))
		default:
			expression.WriteString(`\.` + literal)
		}
	}
	return "^" + expression.String() + "$"
}

func searchReplace(_ context.Context, in *invocation) error {
	s, err := readSearch(in)
	if err != nil {
		return err
	}
	for _, item := range in.items {
		if !s.hasMatcher() || s.byFile != "" && !doublestar.MatchUnvalidated(s.byFile, item.path()) {
			continue
		}
		if err := s.searchItem(in, item); err != nil {
			return err
		}
	}
	if len(in.results) == 0 {
		in.report(function.SeverityInfo, "no matches")
	}
	return nil
}

func (s *search) searchItem(in *invocation, item resource) error {
	found := false
	visit := func(at place) error {
		path, node := at.path, at.value
		if node.Kind != yaml.ScalarNode || !matchesIfSet(s.byValue, node.Value) || !s.pathRegex.MatchString("."+path) {
			return nil
		}
		groups := s.valueRegex.FindStringSubmatch(node.Value)
		if groups == nil {
			return nil
		}
		found = true
		written := s.putValue + s.putComment
		if err := in.growth.add(len(written) + strings.Count(written, "${")*len(node.Value)); err != nil {
			return err
		}
		message, err := s.put(at, groups)
		in.reportField(item, path, message)
		return err
	}
	if err := in.walk(item, visit); err != nil || found || !s.creates() {
		return err
	}

	path := strings.TrimPrefix(s.byPath, ".")
	keys := strings.Split(path, ".")
	// A Kptfile with a section that kpt does not know can no longer be read.
	if slices.Contains(keys, "") || item.groupKind() == kptfileKind && yamldoc.Get(item.node, keys[0]) == nil {
		return nil
	}
	if node := yamldoc.Ensure(item.node, keys...); node != nil {
		return visit(in.placeAt(item, keys, node))
	}
	return nil
}

// put edits a scalar that matched, and returns the message for it.
func (s *search) put(at place, groups []string) (string, error) {
	node := at.value
	if !s.mutates() {
		return fmt.Sprintf("Matched field value %q", node.Value), nil
	}
	value, valueErr := s.expand(s.putValue, groups)
	comment, commentErr := s.expand(s.putComment, groups)
	if err := errors.Join(valueErr, commentErr); err != nil {
		return "", err
	}
	if s.putValue != "" {
		at.write(value)
	}
	shown := node.Value
	if s.putComment != "" {
		// A capture may span lines, and a line comment cannot.
		node.LineComment = "# " + strings.Join(strings.Split(strings.TrimPrefix(comment, "# "), "\n"), " ")
		shown += " " + node.LineComment
	}
	return fmt.Sprintf("Mutated field value to %q", shown), nil
}

// expand inserts numbered capture groups. Other references stay, because they are the names of setters.
func (s *search) expand(template string, groups []string) (expanded string, err error) {
	if s.byRegex == "" {
		return template, nil
	}
	expanded = captureReference.ReplaceAllStringFunc(template, func(reference string) string {
		n, parseErr := strconv.Atoi(strings.Trim(reference, "${}"))
		if parseErr != nil || n >= len(groups) {
			err = fmt.Errorf("by-value-regex has no capture group for %s", reference)
			return ""
		}
		return groups[n]
	})
	return expanded, err
}
