// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package generator

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Renders reports whether an image is the function that makes the output.
func (t Terms) Renders(image string) bool { return IsFunction(image, t.Function) }

// Runs reports whether an image is any of the generator's functions.
func (t Terms) Runs(image string) bool {
	return t.Renders(image) || slices.ContainsFunc(t.Helpers, func(name string) bool { return IsFunction(image, name) })
}

// IsFunction matches a function in any registry, and with any tag or digest.
func IsFunction(image, name string) bool {
	rest, ok := strings.CutPrefix(path.Base(image), name)
	return ok && (rest == "" || rest[0] == ':' || rest[0] == '@')
}

// Steps returns the mutators of a Kptfile that are the generator's.
func (t Terms) Steps(kptfile *yaml.Node) []*yaml.Node {
	mutators := slices.Clone(yamldoc.Items(yamldoc.Get(kptfile, krm.KeyPipeline, krm.KeyMutators)))
	return slices.DeleteFunc(mutators, func(step *yaml.Node) bool { return !t.Runs(yamldoc.Text(step, krm.KeyImage)) })
}

// RendersIn reports whether a Kptfile's pipeline makes output of the generator.
func (t Terms) RendersIn(kptfile *yaml.Node) bool {
	return slices.ContainsFunc(t.Steps(kptfile), func(step *yaml.Node) bool {
		return t.Renders(yamldoc.Text(step, krm.KeyImage))
	})
}

// Configs returns the config of each of the generator's steps in the package in dir, as far as it can be read.
func (t Terms) Configs(files content.Files, dir string) []*yaml.Node {
	var configs []*yaml.Node
	for _, step := range t.Steps(krm.KptfileNode(files, dir)) {
		name := yamldoc.Text(step, krm.KeyConfigPath)
		if name == "" {
			configs = append(configs, krm.ConfigMap(yamldoc.Map(), yamldoc.Get(step, krm.KeyConfigMap)))
			continue
		}
		file, err := new(yamldoc.Parser).Parse(name, files[path.Join(dir, name)].Data)
		if err == nil && len(file.Documents) == 1 {
			configs = append(configs, file.Documents[0].Node)
		}
	}
	return configs
}

// Vendor returns files with input as all that a folder of the package in dir holds, hidden from its pipeline.
func (t Terms) Vendor(files content.Files, dir, folder string, input content.Files) (content.Files, error) {
	target, l := path.Join(dir, folder), krm.LayoutOf(files)
	if owner := l.Owner(path.Join(target, krm.KptfileName)); owner != dir {
		return nil, fmt.Errorf("%s cannot go to %s, which is in subpackage %s", t.Source, target, owner)
	}
	for name := range files {
		if krm.Within(target, name) && l.HoldsResources(name) {
			return nil, fmt.Errorf("%s cannot go to %s, because the package has resources there, such as %s",
				t.Source, target, name)
		}
	}
	files = krm.Graft(files, target, input)
	if slices.ContainsFunc(input.Paths(), func(name string) bool { return !l.Hides(dir, path.Join(folder, name)) }) {
		name := path.Join(dir, krm.IgnoreFile)
		text := content.Text(files[name].Data)
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		if text += "/" + folder + "/\n"; bytes.Contains(files[name].Data, []byte("\r\n")) {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		files[name] = content.File{Data: []byte(text)}
	}
	return files, nil
}
