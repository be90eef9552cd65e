// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

// Renames reads RenameWorkspacesAnnotation. It returns the entries that are sound, and an error for the others.
func Renames(repository *configv1alpha1.Repository) (map[store.Key]string, error) {
	renames := map[store.Key]string{}
	var problems []error
	separator := func(r rune) bool { return r == ',' || unicode.IsSpace(r) }
	for entry := range strings.FieldsFuncSeq(repository.Annotations[configv1alpha1.RenameWorkspacesAnnotation],
		separator) {
		cut := strings.LastIndex(entry, "=")
		dir, workspace := path.Split(entry[:max(cut, 0)])
		from := revision.Name{
			Repository: repository.Name, Key: store.Key{Package: strings.Trim(dir, "/"), Workspace: workspace},
		}
		to := from
		to.Workspace = entry[cut+1:]

		problem := to.CheckNew()
		if from.Package == "" || from.Workspace == "" {
			problem = errors.New("it is not <package>/<workspace>=<new workspace>")
		} else if from.Check() == nil {
			problem = errors.New("only a workspace that gives no valid name can be renamed")
		}
		if problem != nil {
			problems = append(problems, fmt.Errorf("%q: %w", entry, problem))
		} else {
			renames[from.Key] = to.Workspace
		}
	}
	return renames, errors.Join(problems...)
}
