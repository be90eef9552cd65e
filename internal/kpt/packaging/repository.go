// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packaging

import (
	"errors"
	"fmt"
	"path"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator/kustomize"
)

// Unfit means that a directory of a repository cannot be made a package.
type Unfit struct {
	Dir string
	Err error
}

func (u *Unfit) Unwrap() error { return u.Err }

func (u *Unfit) Error() string {
	message := fmt.Sprintf("directory %q cannot be a package: %v", u.Dir, u.Err)
	if _, ok := errors.AsType[*Choice](u.Err); ok {
		message += "; name one of those as the directory"
	}
	return message
}

// FromRepository returns the package that a directory of a Git repository stands for, given its files. It calls fetch
// for a directory further up, of the same commit, if a kustomization has bases there.
func FromRepository(
	dir string, files content.Files, limits content.Limits, fetch func(dir string) (content.Files, error),
) (content.Files, error) {
	dir = path.Join(krm.Root, dir)
	// A clone gets its own name.
	o := Options{Name: "upstream", Limits: limits}
	kind, err := KindOf(Stored(files), krm.Root)
	switch kind {
	case Package:
	case Chart:
		files, err = FromChart(Stored(files), o)
	case Manifests:
		files, _, err = FromManifests(Stored(files), o)
	case Kustomization:
		for top := dir; ; {
			// Files keep their paths in the repository, so that none moves when a later commit reaches further.
			if top != krm.Root {
				files = krm.Graft(nil, top, files)
			}
			if files, err = FromKustomization(within{Stored(files), top}, dir, o); !errors.Is(err, errAbove) {
				break
			}
			top = path.Dir(top)
			if files, err = fetch(top); err != nil {
				return nil, fmt.Errorf("directory %q, which has bases of the kustomization: %w", top, err)
			}
		}
	}
	if errors.Is(err, kustomize.ErrOutside) {
		err = fmt.Errorf("%w, and outside the repository", err)
	}
	if err != nil {
		return nil, &Unfit{Dir: dir, Err: err}
	}
	return files, nil
}

var errAbove = errors.New("the file is above the directory that was fetched")

// within is a repository of which only the directory top is known.
type within struct {
	Stored
	top string
}

func (w within) File(name string) (*content.File, error) {
	if !krm.Within(w.top, name) && !krm.Within(name, w.top) {
		return nil, errAbove
	}
	return w.Stored.File(name)
}
