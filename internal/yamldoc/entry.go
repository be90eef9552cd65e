// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package yamldoc

import "sigs.k8s.io/kustomize/kyaml/yaml"

// Entry is a field of a mapping, or with no Key an element of a sequence.
type Entry struct{ Key, Value *yaml.Node }

// Comments returns the comments above and beside the entry.
func (e Entry) Comments() (head, line string) {
	switch {
	case e.Value == nil:
		return "", ""
	case e.Key == nil:
		return e.Value.HeadComment, e.Value.LineComment
	default:
		return e.Key.HeadComment, lineComment(e.Key, e.Value)
	}
}

// Nodes returns the entry as children of its collection, with those comments.
func (e Entry) Nodes(head, line string) []*yaml.Node {
	if e.Key == nil {
		value := *e.Value
		value.HeadComment, value.LineComment = head, line
		return []*yaml.Node{&value}
	}
	key := *e.Key
	key.HeadComment = head
	k, v := withLineComment(&key, e.Value, line)
	return []*yaml.Node{k, v}
}
