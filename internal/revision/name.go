// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/porch-operator/porch/internal/store"
)

// ErrInvalidName marks a name that identifies no revision.
var ErrInvalidName = errors.New("package revision kubernetes resource name invalid")

// versionSuffix is the one kind of workspace that may hold dots. It comes from a tag such as v1.2.3.
var versionSuffix = regexp.MustCompile(`\.v[0-9.]*[0-9]$`)

// Name identifies a revision within a namespace.
type Name struct {
	Repository string
	store.Key
}

func (n Name) String() string {
	return n.Repository + "." + strings.ReplaceAll(n.Package, "/", ".") + "." + n.Workspace
}

// ParseName is the inverse of String.
func ParseName(name string) (Name, error) {
	cut := strings.LastIndex(name, ".")
	if match := versionSuffix.FindStringIndex(name); match != nil {
		cut = match[0]
	}
	repository, pkg, _ := strings.Cut(name[:max(cut, 0)], ".")
	if pkg == "" || len(validation.IsDNS1123Subdomain(name)) > 0 {
		return Name{}, fmt.Errorf("%w: %q is not <repository>.<package>.<workspace>", ErrInvalidName, name)
	}
	return Name{repository, store.Key{Package: strings.ReplaceAll(pkg, ".", "/"), Workspace: name[cut+1:]}}, nil
}

// Check says why a revision cannot be an object: its name must be valid, and must lead back to it.
func (n Name) Check() error {
	if parsed, err := ParseName(n.String()); err != nil || parsed != n ||
		len(n.Workspace) > validation.DNS1123LabelMaxLength {
		return fmt.Errorf("package %q and workspace %q give no valid object name: use lower-case letters, digits "+
			"and inner hyphens, at most 63 in a workspace and 253 in all", n.Package, n.Workspace)
	}
	return nil
}

// CheckNew holds a revision that we are to write to upstream Porch's narrower rules, so that it can read it too.
func (n Name) CheckNew() error {
	cut := strings.LastIndex(n.Package, "/")
	parts := []struct{ field, value string }{
		{"spec.workspaceName", n.Workspace},
		{"the last segment of spec.packageName", n.Package[cut+1:]},
	}
	if cut >= 0 {
		parts = append(parts, struct{ field, value string }{
			"the directories of spec.packageName, joined,", strings.ReplaceAll(n.Package[:cut], "/", ""),
		})
	}
	for _, part := range parts {
		if problems := validation.IsDNS1123Label(part.value); len(problems) > 0 {
			return fmt.Errorf("%s must be a DNS label, not %q: %s", part.field, part.value, problems[0])
		}
	}
	return n.Check()
}
