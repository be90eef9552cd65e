// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kustomize

import (
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// This file knows the fields with which a kustomization, or the config of a builtin plugin, loads something.

var errHelm = errors.New("a build runs no Helm; render the chart in a step of its own, with render-helm-chart")

// fieldError names the innermost field that led to a problem.
type fieldError struct {
	file, field string
	err         error
}

func (e fieldError) Error() string { return fmt.Sprintf("%s: %s: %v", e.file, e.field, e.err) }
func (e fieldError) Unwrap() error { return e.err }

func inField(file, field string, err error) error {
	if _, placed := errors.AsType[fieldError](err); placed || err == nil {
		return err
	}
	return fieldError{file, field, err}
}

func (g *gatherer) kustomization(v visit, name string) error {
	// The parser comes first for its bounds. Kustomize's own reading then decides what the fields are.
	data := []byte(content.Text(g.input.Files[name].Data))
	if _, err := g.parser.Parse(name, data); err != nil {
		return err
	}
	var k types.Kustomization
	if err := k.Unmarshal(data); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	k.FixKustomization()
	if len(k.HelmCharts) > 0 {
		return inField(name, "helmCharts", errHelm)
	}

	var first error
	note := func(field string, err error) {
		if first == nil {
			first = inField(name, field, err)
		}
	}
	note("resources", g.resources(v, k.Resources...))
	note("components", g.resources(v, k.Components...))
	note("crds", g.files(v.dir, k.Crds...))
	note("configurations", g.files(v.dir, k.Configurations...))
	note("openapi", g.files(v.dir, k.OpenAPI["path"]))
	for _, patch := range k.Patches {
		note("patches", g.files(v.dir, patch.Path))
	}
	//nolint:staticcheck // deprecated, and kustomize still builds it
	for _, patch := range k.PatchesJson6902 {
		note("patchesJson6902", g.files(v.dir, patch.Path))
	}
	//nolint:staticcheck // the same
	note("patchesStrategicMerge", g.strategicPatches(v.dir, k.PatchesStrategicMerge))
	note("replacements", g.replacements(v.dir, k.Replacements))
	for _, args := range k.ConfigMapGenerator {
		note("configMapGenerator", g.pairs(v.dir, args.KvPairSources))
	}
	for _, args := range k.SecretGenerator {
		note("secretGenerator", g.secretPairs(v.dir, args.KvPairSources))
	}
	note("generators", g.pluginList(v.dir, k.Generators))
	note("transformers", g.pluginList(v.dir, k.Transformers))
	note("validators", g.pluginList(v.dir, k.Validators))
	return first
}

// isInline tells YAML from a path, in the fields that take either.
func isInline(entry string) bool {
	return entry == "" || strings.Contains(entry, "\n") || strings.HasPrefix(entry, "{")
}

func (g *gatherer) strategicPatches(dir string, patches []types.PatchStrategicMerge) error {
	for _, patch := range patches {
		var err error
		if entry := string(patch); isInline(entry) {
			_, err = g.documents("an inline patch", []byte(entry))
		} else {
			err = g.files(dir, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// documents returns the resources of a text. If an inline one has anything else, kustomize would take it for a path,
// and quote it whole in its message.
func (g *gatherer) documents(name string, data []byte) ([]*yaml.Node, error) {
	file, err := g.parser.Parse(name, content.Decode(data))
	if err != nil {
		return nil, err
	}
	var all []*yaml.Node
	for _, doc := range file.Documents {
		for _, n := range krm.Unwrap(doc.Node) {
			if id := krm.IDOf(n); id.Kind == "" || id.Name == "" {
				return nil, fmt.Errorf("%s needs a kind and a metadata.name", name)
			}
			all = append(all, n)
		}
	}
	return all, nil
}

func (g *gatherer) replacements(dir string, replacements []types.ReplacementField) error {
	entries := make([]string, 0, len(replacements))
	for _, replacement := range replacements {
		entries = append(entries, replacement.Path)
	}
	return g.files(dir, entries...)
}

// pairs takes the sources of a ConfigMap or a Secret.
func (g *gatherer) pairs(dir string, sources types.KvPairSources) error {
	for _, entry := range sources.FileSources {
		if _, file, hasKey := strings.Cut(entry, "="); hasKey && !webAddress.MatchString(entry) {
			entry = file
		}
		name, err := g.file(dir, entry)
		if err != nil {
			return err
		}
		g.input.Verbatim[name] = true
	}
	return g.files(dir, sources.EnvSources...)
}

func (g *gatherer) secretPairs(dir string, sources types.KvPairSources) error {
	for i, literal := range sources.LiteralSources {
		if strings.Index(literal, "=") < 1 {
			return fmt.Errorf("literal %d is not KEY=VALUE", i+1)
		}
	}
	return g.pairs(dir, sources)
}

func (g *gatherer) pluginList(dir string, entries []string) error {
	for _, entry := range entries {
		var err error
		if isInline(entry) {
			err = g.plugins(dir, "an inline config", []byte(entry))
		} else {
			err = g.resources(visit{dir: dir, configures: dir}, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// plugins takes what the configs in a file load, for the kustomization in dir.
func (g *gatherer) plugins(dir, name string, data []byte) error {
	configs, err := g.documents(name, data)
	if err != nil {
		return err
	}
	for _, config := range configs {
		if err := g.plugin(dir, config); err != nil {
			return fmt.Errorf("%s in %s: %w", krm.IDOf(config), name, err)
		}
	}
	return nil
}

// pluginConfig has the fields with which any builtin plugin loads something.
type pluginConfig struct {
	types.KvPairSources
	Path           string                      `json:"path"`
	Paths          []types.PatchStrategicMerge `json:"paths"`
	Replacements   []types.ReplacementField    `json:"replacements"`
	TargetFilePath string                      `json:"targetFilePath"`
}

func (g *gatherer) plugin(dir string, n *yaml.Node) error {
	if yamldoc.Text(n, krm.KeyAPIVersion) != konfig.BuiltinPluginApiVersion {
		return errors.New("it is a plugin, and a build runs only kustomize's own (apiVersion: builtin); " +
			"run a function as a later step of the pipeline")
	}
	text, err := yamldoc.Encode(n)
	if err != nil {
		return err
	}
	var config pluginConfig
	if err := jsonyaml.Unmarshal([]byte(text), &config); err != nil {
		return err
	}
	switch krm.IDOf(n).Kind {
	case "HelmChartInflationGenerator":
		return errHelm
	case "ConfigMapGenerator":
		return g.pairs(dir, config.KvPairSources)
	case "SecretGenerator":
		return g.secretPairs(dir, config.KvPairSources)
	case "PatchTransformer", "PatchJson6902Transformer":
		return g.files(dir, config.Path)
	case "PatchStrategicMergeTransformer":
		return g.strategicPatches(dir, config.Paths)
	case "ReplacementTransformer":
		return g.replacements(dir, config.Replacements)
	case "ValueAddTransformer":
		return g.files(dir, config.TargetFilePath)
	}
	return nil
}
