// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	"cmp"
	"fmt"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/store"
)

// MovedFrom returns the tree that a tag should hold, if it has been moved to another with git. trusted is the tree
// that was last seen or accepted under that number, if any. A tag such as "stable" is meant to move.
func MovedFrom(rev store.Revision, trusted string) string {
	if trusted = cmp.Or(trusted, rev.MovedFrom); trusted == rev.Tree || !rev.State.IsPublished() ||
		VersionOf(rev) == "" {
		return ""
	}
	return trusted
}

// TrustedTree returns what an object's status knows for MovedFrom.
func TrustedTree(object *porchv1alpha2.PackageRevision, rev store.Revision) string {
	if status := &object.Status; status.Lifecycle.IsPublished() && status.Revision == rev.Number {
		return cmp.Or(status.MovedFrom, status.Tree)
	}
	return ""
}

// MovedTag is the finding of a tag that has been moved. Each move is a new one.
func MovedTag(rev store.Revision, from string) porchv1alpha2.Finding {
	moved := finding.Finding{Kind: finding.TagMoved, Message: fmt.Sprintf(
		"the tag %s was moved with git, from tree %s to tree %s, which nobody has approved; move it back, or review "+
			"the content and accept it with `porchctl rpkg accept`", rev.Ref, from, rev.Tree)}
	return Findings([]store.Finding{{Key: moved.ID(), Finding: moved}})[0]
}

// Lost describes a revision that someone removed with git, with what it takes to put it back.
func Lost(name, ref, commit string) string {
	return fmt.Sprintf("Revision %s has left Git, and not through Porch. It was %s, at commit %s", name, ref, commit)
}
