// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import (
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// AnchorOf returns the same node for an anchored value and for each of its aliases, and nil for any other value.
func AnchorOf(n *yaml.Node) *yaml.Node { return n.Alias }

var anchorComment = regexp.MustCompile(`:\s+&\S+\s+(#.*?)\r?$`)

// returnAnchorComments gives the comment in "key: &anchor # comment" back to its key. Where a block follows, the
// parser hangs it on the first scalar of that, which a setter would then take for its field.
func returnAnchorComments(source *yaml.Node, text string) {
	if !strings.Contains(text, "&") {
		return
	}
	lines := strings.Split(text, lf)
	Any(source, func(n *yaml.Node) bool {
		for key, value := range Fields(n) {
			if value.Anchor == "" || !isBlock(value) || key.LineComment != "" || key.Line > len(lines) {
				continue
			}
			match := anchorComment.FindStringSubmatch(lines[key.Line-1])
			for first := value; match != nil && len(first.Content) > 0; {
				first = first.Content[0]
				if rest, found := strings.CutPrefix(first.LineComment+lf, match[1]+lf); found {
					key.LineComment, first.LineComment, match = match[1], strings.TrimSuffix(rest, lf), nil
				}
			}
		}
		return false
	})
}
