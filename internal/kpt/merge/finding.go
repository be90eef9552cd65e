// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"fmt"
	"strings"

	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
)

// Finding returns the conflict as something that a person must see to. other names the side that is not the user's,
// as in "upstream" or "the branch".
func (c Conflict) Finding(other string) finding.Finding {
	return finding.Finding{
		Kind: finding.MergeConflict, File: c.File, Resource: c.Resource, Field: c.Field,
		Cause:   fmt.Sprintf("%q", []string{c.Base, c.Local, c.Upstream}),
		Message: "merge conflict: " + c.sentence(other),
	}
}

func (c Conflict) sentence(other string) string {
	_, isLines := parseLineRange(c.Field)
	switch {
	case c.Field == renderField:
		return fmt.Sprintf("what the pipeline wrote may have passed for your edits, since it fails without them (%s); "+
			"review the diff, then accept this", c.Base)
	case c.Field == commentsField:
		return c.commentsSentence()
	case c.Field == fileField:
		return fmt.Sprintf("you moved this resource to %s, and %s moved it to %s; %s", c.Local, other, c.Upstream,
			c.outcome(other, "move it"))
	case strings.HasSuffix(c.Field, orderField):
		return fmt.Sprintf("you and %s have these entries in different orders; %s", other,
			c.outcome(other, "reorder them"))
	case isLines:
		return c.story("these lines", other) + "; " + c.outcome(other, "edit them")
	case c.Field != "":
		return c.valueStory(other) + "; " + c.outcome(other, "change it")
	}
	noun, cure := "this file", "edit it"
	if c.Resource != "" {
		noun = "this resource"
	} else if krm.IsKptfile(c.File) {
		noun, cure = "this subpackage", "upgrade it by itself"
	}
	return c.story(noun, other) + "; " + c.outcome(other, cure)
}

func (c Conflict) commentsSentence() string {
	which := fmt.Sprintf(" (%q)", c.Local)
	if c.Local == hiddenValue {
		which = ""
	}
	return "comments of yours" + which + " have no place in the result; write them again, or accept this"
}

// story says what each side did, without the values.
func (c Conflict) story(noun, other string) string {
	ours, theirs := "changed", "has another version"
	switch {
	case c.Local == "":
		ours = "removed"
	case c.Base == "":
		ours = "added"
	case c.Local == c.Base && c.Upstream == "" && c.Field != "" && c.Local != hiddenValue:
		ours = "still use"
	}
	switch {
	case c.Upstream == "" && c.Base == "":
		theirs = "has none"
	case c.Upstream == "":
		theirs = "removed that"
	}
	return fmt.Sprintf("you %s %s, and %s %s", ours, noun, other, theirs)
}

func (c Conflict) valueStory(other string) string {
	switch {
	case c.Local == hiddenValue || c.Upstream == hiddenValue:
		return c.story("this secret value", other)
	case c.Local == "":
		return fmt.Sprintf("you removed this, and %s has %q", other, c.Upstream)
	case c.Upstream == "":
		return c.story(fmt.Sprintf("this (%q)", c.Local), other)
	}
	return fmt.Sprintf("you have %q, and %s has %q", c.Local, other, c.Upstream)
}

// outcome says which side the draft holds, and the ways on. cure is the one where both sides have something.
func (c Conflict) outcome(other, cure string) string {
	holds, kept, lost := other+"'s", c.Upstream, c.Local
	if c.KeptLocal {
		holds, kept, lost = "yours", c.Local, c.Upstream
	}
	switch {
	case kept == "":
		return "the draft has neither, so restore what should stay, or accept this"
	case lost == "":
		cure = "remove that"
	}
	return fmt.Sprintf("the draft has %s, so %s, or accept this", holds, cure)
}
