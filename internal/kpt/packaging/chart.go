// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packaging

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"

	"helm.sh/helm/v4/pkg/ignore"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/generator/helm/chart"
	"github.com/porch-operator/porch/internal/yamldoc"
)

var chartName = regexp.MustCompile(`^\w[\w.-]*$`)

// FromChart returns a package that renders the chart at the top of a tree. It has the files that Helm would pack.
func FromChart(tree Tree, o Options) (content.Files, error) {
	packed, err := chartFiles(&reader{tree: tree, limits: o.Limits})
	if err != nil {
		return nil, err
	}
	manifest, err := yamldoc.NewOutputParser().Parse(helm.ChartFile, content.Decode(packed[helm.ChartFile].Data))
	if err != nil {
		return nil, err
	}
	var name string
	if len(manifest.Documents) > 0 {
		name = yamldoc.Text(manifest.Documents[0].Node, krm.KeyName)
	}
	if !chartName.MatchString(name) {
		return nil, fmt.Errorf("%s needs a name of letters, digits, dots and dashes, and has %q", helm.ChartFile, name)
	}
	files, err := helm.ImportChart(name, helm.Pulled{Files: packed},
		helm.ImportOptions{ImagePrefix: function.DefaultImagePrefix, StoreSecrets: o.StoreSecrets})
	if err != nil {
		return nil, err
	}
	if o.Values != nil {
		files[helm.ValuesFile] = content.File{Data: o.Values}
	}
	// The chart comes from no repository, so it has no lock.
	files, err = krm.EditKptfile(files, func(n *yaml.Node) *yaml.Node {
		return yamldoc.Set(helm.Terms.WithoutMarks(n), yamldoc.String(o.Name), krm.KeyMetadata, krm.KeyName)
	})
	return files, errors.Join(err, o.Limits.Check(files))
}

func chartFiles(r *reader) (content.Files, error) {
	names, err := r.tree.Paths()
	if err != nil {
		return nil, err
	}
	// A Kptfile would turn the chart into a subpackage.
	names = slices.DeleteFunc(names, krm.IsKptfile)
	// The rules go by names, so what they leave out is never read.
	listed := content.Files{}
	for _, name := range names {
		listed[name] = content.File{}
	}
	if rules, err := r.follow(ignore.HelmIgnore); err != nil {
		return nil, err
	} else if rules != nil {
		listed[ignore.HelmIgnore] = *rules
	}
	if listed, err = chart.WithoutIgnored(listed); err != nil {
		return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
	}
	files := content.Files{}
	for _, name := range listed.Paths() {
		if err := copyChartEntry(r, files, name, names); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// copyChartEntry copies a file, or what a symlink leads to. For a directory, that is each of all which is below it.
func copyChartEntry(r *reader, files content.Files, name string, all []string) error {
	target, err := r.resolve(name)
	if err != nil {
		return err
	}
	if file, err := r.file(target); err != nil {
		return err
	} else if file != nil {
		files[name] = *file
		return nil
	}
	if krm.Within(target, name) {
		return fmt.Errorf("the symlink %s leads in a circle", name)
	}
	from, _ := slices.BinarySearch(all, target+"/")
	to, _ := slices.BinarySearch(all, target+"0") // "0" follows "/".
	if from == to {
		return fmt.Errorf("the symlink %s leads to %s, which does not exist", name, target)
	}
	for _, below := range all[from:to] {
		if err := copyChartEntry(r, files, path.Join(name, krm.Relative(target, below)), all); err != nil {
			return err
		}
	}
	return nil
}
