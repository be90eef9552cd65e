// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/content"
)

const archiveSuffix = ".tgz"

// Source is a chart as a package holds it: an archive, or else files.
type Source struct {
	// Path is that of the archive or the folder.
	Path    string
	Archive []byte
	Files   content.Files
}

// Archives returns the paths of the archives that a package has of the release's chart, by version.
func (r Release) Archives(files content.Files) map[string]string {
	archives := map[string]string{}
	prefix := r.Dir() + "-"
	for name := range files {
		if version, ok := strings.CutPrefix(name, prefix); ok && path.Ext(name) == archiveSuffix {
			if version = strings.TrimSuffix(version, archiveSuffix); len(NewestFirst([]string{version})) > 0 {
				archives[version] = name
			}
		}
	}
	return archives
}

// Find returns the release's chart: the archive of that very version, else the folder, else the newest archive that
// fits.
func (r Release) Find(files content.Files) (Source, error) {
	archives := r.Archives(files)
	name, exact := archives[r.Chart.Version]
	if _, unpacked := files[path.Join(r.Dir(), ChartFile)]; unpacked && !exact {
		return Source{Path: r.Dir(), Files: files.Sub(r.Dir())}, nil
	}
	versions := slices.Sorted(maps.Keys(archives))
	if version, ok := Pick(r.Chart.Version, versions...); ok {
		name = archives[version]
	} else if r.Chart.Version == "" && len(versions) > 0 {
		name = archives[NewestFirst(versions)[0]]
	}
	switch {
	case name == "" && len(versions) > 0:
		return Source{}, fmt.Errorf("the package has no version %s of the chart, only %s", r.Chart.Version,
			strings.Join(versions, ", "))
	case name == "":
		return Source{}, fmt.Errorf("the package has neither %[1]s/%[2]s nor %[1]s-<version>%[3]s; add the chart, "+
			"or run %[4]s before this step",
			r.Dir(), ChartFile, archiveSuffix, PullFunction)
	case files[name].Mode == content.Symlink:
		return Source{}, fmt.Errorf("%s is a symlink, and symlinks are not followed", name)
	}
	return Source{Path: name, Archive: files[name].Data}, nil
}
