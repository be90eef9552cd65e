// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	"path"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/porch-operator/porch/internal/store"
)

// Version is a tag's place among those of its package. Whatever decides which revision is newer goes by it.
// It is empty for what has no such place: a draft, the branch, or a tag such as "stable".
type Version string

// ParseVersion reads the last segment of a tag, such as 3, v3 or v1.2.3.
func ParseVersion(tag string) Version {
	text := strings.TrimPrefix(path.Base(tag), "v")
	if number, err := strconv.ParseUint(text, 10, 64); err == nil {
		text = strconv.FormatUint(number, 10)
	}
	if !semver.IsValid("v" + text) {
		return ""
	}
	return Version("v" + text)
}

// VersionOf returns the version of a revision in Git. It reads only Number, OnBranch and Workspace.
func VersionOf(rev store.Revision) Version {
	switch {
	case rev.Number > 0:
		return ParseVersion(strconv.Itoa(rev.Number))
	case rev.Number == store.Unnumbered && !rev.OnBranch:
		return ParseVersion(rev.Workspace)
	}
	return ""
}

// Compare orders by semantic version, so revision 2 is level with v2.0.0. The empty version comes first.
func (v Version) Compare(other Version) int { return semver.Compare(string(v), string(other)) }
