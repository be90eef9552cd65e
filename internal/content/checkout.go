// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package content

import (
	"fmt"
	"path"
	"strings"

	"github.com/porch-operator/porch/internal/content/finding"
)

// What Linux allows. A path must leave room for the checkout's own folder and the package's.
const (
	maxNameBytes     = 255
	maxCheckoutBytes = 3072
	maxTargetBytes   = 4095
)

// CheckCheckout refuses a file that git could not create on Linux, since a clone of the whole repository would then
// fail. Such a file can still be read where it is stored already.
func CheckCheckout(name string, file File) error {
	var problem string
	for segment := range strings.SplitSeq(name, "/") {
		if len(segment) > maxNameBytes {
			problem = fmt.Sprintf("has a name of over %d bytes", maxNameBytes)
		}
	}
	switch link, target := file.Mode == Symlink, string(file.Data[:min(len(file.Data), maxTargetBytes+1)]); {
	case problem != "":
	case len(name) > maxCheckoutBytes:
		problem = fmt.Sprintf("is longer than %d bytes", maxCheckoutBytes)
	case link && (target == "" || len(target) > maxTargetBytes):
		problem = fmt.Sprintf("is a symlink whose target is empty, or longer than %d bytes", maxTargetBytes)
	case link && strings.EqualFold(path.Base(name), ".gitmodules"):
		problem = "is a symlink with a name that git keeps for itself"
	default:
		return nil
	}
	return fmt.Errorf("%w %q: it %s, so git could not check the repository out", ErrInvalidPath,
		Clip(name, 80), problem)
}

// CheckCheckouts applies CheckCheckout to the files that an earlier version of a package does not have as they are.
func (f Files) CheckCheckouts(earlier Files) error {
	for _, name := range f.Paths() {
		if err := CheckCheckout(name, f[name]); err != nil {
			if old, known := earlier[name]; !known || (f[name].Mode == Symlink && !old.Equal(f[name])) {
				return err
			}
		}
	}
	return nil
}

// CaseCollisions reports the files and folders whose names differ only by case.
func (f Files) CaseCollisions() (found []finding.Finding) {
	first, reported := map[string]string{}, map[string]bool{}
	for _, name := range f.Paths() {
		for at := name; at != "."; at = path.Dir(at) {
			key := path.Dir(at) + "/" + strings.ToLower(path.Base(at))
			if other, seen := first[key]; !seen {
				first[key] = at
			} else if other != at && !reported[at] {
				reported[at] = true
				found = append(found, finding.Finding{Kind: finding.Collision, File: at, Message: fmt.Sprintf(
					"the name differs from %q only by case, so a checkout on macOS or Windows mixes them up; "+
						"rename one", other)})
			}
		}
	}
	return found
}
