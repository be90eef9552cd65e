// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"bytes"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const keyData = "data"

// nameKeys are the keys of a package context that a deployment sets to its own name.
var nameKeys = []string{krm.KeyName, "package-path"}

// contextOf returns the root's package context, or nil. The one in package-context.yaml comes first.
func contextOf(files content.Files) *yaml.Node {
	l := krm.LayoutOf(files)
	for _, name := range slices.Insert(files.Paths(), 0, krm.ContextFile) {
		counts := name == krm.ContextFile || l.Owner(name) == krm.Root && l.HoldsResources(name)
		if !counts || !bytes.Contains(files[name].Data, []byte(krm.ContextName)) {
			continue
		}
		file, err := new(yamldoc.Parser).Parse(name, files[name].Data)
		if err != nil {
			continue // The render reports it.
		}
		if at := slices.IndexFunc(file.Documents, isContext); at >= 0 {
			return file.Documents[at].Node
		}
	}
	return nil
}

func isContext(doc *yamldoc.Document) bool { return krm.IsPackageContext(doc.Node) }

// setContext writes the package context in place, and keeps whatever else package-context.yaml holds.
func setContext(files content.Files, context *yaml.Node) error {
	file, err := new(yamldoc.Parser).Parse(krm.ContextFile, files[krm.ContextFile].Data)
	if readable := err == nil && files[krm.ContextFile].Mode != content.Symlink; !readable {
		return nil // The render reports it.
	}
	context = krm.WithMergeKey(context)
	var origin *yamldoc.Document
	at := slices.IndexFunc(file.Documents, isContext)
	if at >= 0 {
		origin = file.Documents[at]
		context = yamldoc.Restore(origin.Node, context)
	}
	doc, err := file.Write(origin, context)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(file.Documents), isContext)
	return krm.StoreFile(files, krm.ContextFile, file, slices.Insert(others, max(at, 0), doc))
}

// AdoptDeployed is Adopt for an upstream revision of local, a deployment that was made from base. The result has
// local's package context, but for the keys that local has left as they are in base, which follow upstream.
func AdoptDeployed(upstream, base, local content.Files) (content.Files, error) {
	adopted, err := Adopt(upstream, true)
	context := contextOf(local)
	if err != nil || context == nil {
		return adopted, err
	}
	old, next := yamldoc.Get(contextOf(base), keyData), yamldoc.Get(contextOf(upstream), keyData)
	own := yamldoc.Get(context, keyData)
	for _, data := range []*yaml.Node{old, next} {
		for key := range yamldoc.Fields(data) {
			if name := key.Value; !slices.Contains(nameKeys, name) &&
				yamldoc.Equal(yamldoc.Get(own, name), yamldoc.Get(old, name)) {
				context = yamldoc.Set(context, yamldoc.Get(next, name), keyData, name)
			}
		}
	}
	return adopted, setContext(adopted, context)
}
