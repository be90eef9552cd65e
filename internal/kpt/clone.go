// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator/generators"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// CloneOptions describe a clone.
type CloneOptions struct {
	// Name is the new package's name, which may hold "/".
	Name     string
	Upstream kptfile.Lock
	// Deployment says that the clone goes to a deployment repository, and so gets its own package context.
	Deployment bool
}

// Clone returns a package as a new downstream of o.Upstream. A file that does not parse is left for the render to
// report.
func Clone(files content.Files, o CloneOptions) (content.Files, error) {
	cloned, err := krm.EditKptfile(files, func(n *yaml.Node) *yaml.Node {
		n = yamldoc.Set(n, yamldoc.String(cmp.Or(o.Name, krm.NameOf(n))), krm.KeyMetadata, krm.KeyName)
		return kptfile.SetUpstream(n, o.Upstream)
	})
	if errors.Is(err, krm.ErrNoKptfile) {
		return nil, err
	}
	if err != nil {
		cloned = files
	}
	// Each clone gets passwords and keys of its own.
	cloned = generators.WithoutOwnSecrets(cloned)
	if cloned, err = Adopt(cloned, o.Deployment); err != nil || !o.Deployment {
		return cloned, err
	}
	context := cmp.Or(contextOf(files), krm.PackageContext())
	for _, key := range nameKeys {
		context = yamldoc.Set(context, yamldoc.String(o.Name), keyData, key)
	}
	return cloned, setContext(cloned, context)
}

// Adopt adds merge keys to the resources of a package. For a deployment it also drops package contexts
// other than the root's, unless a pipeline needs them.
func Adopt(files content.Files, deployment bool) (content.Files, error) {
	l, adopted := krm.LayoutOf(files), maps.Clone(files)
	var parser yamldoc.Parser
	for _, name := range files.Paths() {
		if !krm.IsYAML(name) || !l.HoldsResources(name) {
			continue
		}
		file, err := parser.Parse(name, files[name].Data)
		if err != nil {
			continue
		}
		err = krm.EditFile(adopted, name, file, func(n *yaml.Node) *yaml.Node {
			if deployment && name != krm.ContextFile && krm.IsPackageContext(n) &&
				!slices.Contains(krm.ConfigFiles(files, l.Owner(name)), name) {
				return nil
			}
			if generators.Marking(n) != nil {
				return n // An upgrade makes it again, and never merges it.
			}
			return krm.WithMergeKey(n)
		})
		if err != nil {
			return nil, err
		}
	}
	return adopted, nil
}
