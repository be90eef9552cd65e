// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chart

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/generator/helm"
)

// readSource returns the files that Helm would read.
func readSource(source helm.Source, limits content.Limits) (content.Files, error) {
	// This also bounds the archives of subcharts, which Helm unpacks.
	archive.MaxDecompressedChartSize = limits.Bytes
	if source.Files == nil {
		files, err := readArchive(source.Archive, limits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source.Path, err)
		}
		return files, nil
	}
	files, err := WithoutIgnored(source.Files)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path.Join(source.Path, ignore.HelmIgnore), err)
	}
	for _, name := range files.Paths() {
		if files[name].Mode == content.Symlink {
			return nil, fmt.Errorf("%s is a symlink, and symlinks are not followed", path.Join(source.Path, name))
		}
	}
	return files, nil
}

// WithoutIgnored returns the files of a chart that its .helmignore leaves.
func WithoutIgnored(files content.Files) (content.Files, error) {
	rules, err := ignore.Parse(bytes.NewReader(files[ignore.HelmIgnore].Data))
	if err != nil {
		return nil, err
	}
	rules.AddDefaults()
	kept := content.Files{}
	for name, file := range files {
		ignored := rules.Ignore(name, entry{})
		for dir := path.Dir(name); dir != "." && !ignored; dir = path.Dir(dir) {
			ignored = rules.Ignore(dir, entry{isDir: true})
		}
		if !ignored {
			kept[name] = file
		}
	}
	return kept, nil
}

// entry has all that Helm's ignore rules ask of a file.
type entry struct {
	fs.FileInfo
	isDir bool
}

func (e entry) IsDir() bool { return e.isDir }

// load returns a chart of its own each time, because rendering changes it.
func load(files content.Files) (*helmchart.Chart, error) {
	buffered := make([]*archive.BufferedFile, 0, len(files))
	for _, name := range files.Paths() {
		buffered = append(buffered, &archive.BufferedFile{
			Name: name, Data: bytes.TrimPrefix(files[name].Data, []byte("\uFEFF")),
		})
	}
	return loader.LoadFiles(buffered)
}

// checkDependencies names the dependencies that the chart declares and does not hold.
func checkDependencies(c *helmchart.Chart) error {
	held := map[string]bool{}
	for _, sub := range c.Dependencies() {
		held[sub.Name()] = true
	}
	var missing []string
	for _, dependency := range c.Metadata.Dependencies {
		if !held[dependency.Name] {
			missing = append(missing, strings.TrimSpace(dependency.Name+" "+dependency.Version))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("missing dependency: %s is in the %s of %s, but not in its charts folder; run helm "+
			"dependency build, and add the result",
			strings.Join(missing, ", "), helm.ChartFile, c.Name())
	}
	return nil
}

// family returns a chart and all of its subcharts.
func family(c *helmchart.Chart) []*helmchart.Chart {
	all := []*helmchart.Chart{c}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].Dependencies()...)
	}
	return all
}
