// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package git

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/git/objects"
)

const (
	headsPrefix    = "refs/heads/"
	tagsPrefix     = "refs/tags/"
	draftsPrefix   = headsPrefix + "drafts/"
	proposedPrefix = headsPrefix + "proposed/"
	marksPrefix    = headsPrefix + "deletionProposed/"
	keptPrefix     = "refs/porch/proposals/"

	kptfile = "Kptfile"
)

type hash = objects.Hash

// kept stands for the state of a second ref on a proposal, which a Git host does not delete when it merges.
const kept store.State = "Kept"

// prefixes gives the refs of each state. That of DeletionProposed only marks a published revision.
var prefixes = map[store.State]string{
	store.Draft:            draftsPrefix,
	store.Proposed:         proposedPrefix,
	store.Published:        tagsPrefix,
	store.DeletionProposed: marksPrefix,
	kept:                   keptPrefix,
}

// refName is the name of a package's ref, taken apart.
type refName struct {
	state store.State
	// dir is the package's directory in the Git tree.
	dir    string
	suffix string
}

func parseRefName(name string) (refName, bool) {
	for state, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			slash := strings.LastIndex(rest, "/")
			return refName{state, rest[:max(slash, 0)], rest[slash+1:]}, slash > 0 || slash < 0 && !state.IsPublished()
		}
	}
	return refName{}, false
}

func (n refName) String() string {
	return prefixes[n.state] + join(n.dir, n.suffix)
}

func short(name string) string {
	if tag, ok := strings.CutPrefix(name, tagsPrefix); ok {
		return tag
	}
	return strings.TrimPrefix(name, headsPrefix)
}

// join is path.Join without the cleaning, which would let ".." lead out of a directory.
func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

// tagNumber reads the suffix of a tag.
func tagNumber(suffix string) int {
	number, err := strconv.ParseUint(strings.TrimPrefix(suffix, "v"), 10, strconv.IntSize-2)
	if err != nil || number == 0 {
		return store.Unnumbered
	}
	return int(number)
}

func tagSuffix(number int) string {
	return "v" + strconv.Itoa(number)
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %w", store.ErrInvalid, fmt.Errorf(format, args...))
}

// checkName refuses text that cannot be part of a ref, or a path in a tree.
func checkName(what, name string) error {
	if !utf8.ValidString(name) || plumbing.ReferenceName(headsPrefix+name).Validate() != nil ||
		content.CheckPath(name) != nil {
		return invalid("the %s %q cannot be part of a Git ref", what, name)
	}
	return nil
}

func checkKey(key store.Key) error {
	if strings.Contains(key.Workspace, "/") {
		return invalid("the workspace %q cannot have a slash", key.Workspace)
	}
	if strings.Count(key.Package, "/") >= objects.MaxDepth {
		return invalid("the package %q is more than %d directories deep", key.Package, objects.MaxDepth)
	}
	if err := checkName("package", key.Package); err != nil {
		return err
	}
	return checkName("workspace", key.Workspace)
}
