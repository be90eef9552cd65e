// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"encoding/json"
	"errors"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/kustomize/api/filters/patchstrategicmerge"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	jsonFile = "patch.json"
	// maxCopiedBytes bounds the copy operations of a JSON patch, each of which can double a resource.
	maxCopiedBytes = 1 << 20
)

// patch is a strategic-merge patch, which is a map, or a JSON patch, which is a list.
type patch struct {
	// where names it in a message, and digest in appliedAnnotation.
	where, digest string
	body          *yaml.Node
	target        patchMatcher
	options       patchOptions
}

func (p *patch) deletes() bool { return yamldoc.Text(p.body, "$patch") == "delete" }

// apply returns a new node, or nil if the patch deletes the resource.
func (p *patch) apply(node *yaml.Node) (*yaml.Node, error) {
	switch {
	case p.deletes():
		return nil, nil
	case yamldoc.IsList(p.body):
		return p.applyOperations(node)
	}
	// The names in a merge patch only say what it is for.
	body := p.body
	keep := func(path ...string) { body = yamldoc.Set(body, yamldoc.Get(node, path...), path...) }
	keep(yaml.APIVersionField)
	keep(yaml.MetadataField, yaml.NamespaceField)
	if !p.options.AllowKindChange || yamldoc.Text(body, yaml.KindField) == "" {
		keep(yaml.KindField)
	}
	if !p.options.AllowNameChange || (resource{body}).name() == "" {
		keep(yaml.MetadataField, yaml.NameField)
	}
	merged, err := patchstrategicmerge.Filter{Patch: yaml.NewRNode(yamldoc.Copy(body))}.
		Filter([]*yaml.RNode{yaml.NewRNode(yamldoc.Copy(node))})
	if err != nil || len(merged) == 0 {
		return nil, err
	}
	return merged[0].YNode(), nil
}

// applyOperations does not use kustomize's filter, which has no bound on copies and respells dates.
func (p *patch) applyOperations(node *yaml.Node) (*yaml.Node, error) {
	text, patchErr := toJSON(p.body)
	document, documentErr := toJSON(node)
	if err := errors.Join(patchErr, documentErr); err != nil {
		return nil, err
	}
	operations, err := jsonpatch.DecodePatch(text)
	if err != nil {
		return nil, fmt.Errorf("it is not a JSON patch: %w", err)
	}
	options := jsonpatch.NewApplyOptions()
	options.AccumulatedCopySizeLimit = maxCopiedBytes
	if document, err = operations.ApplyWithOptions(document, options); err != nil {
		return nil, err
	}
	file, err := (&yamldoc.Parser{}).Parse(jsonFile, document)
	if err != nil {
		return nil, err
	}
	if len(file.Documents) == 0 || !yamldoc.IsMap(file.Documents[0].Node) {
		return nil, errors.New("the result is not a resource")
	}
	return file.Documents[0].Node, nil
}

func toJSON(node *yaml.Node) (json.RawMessage, error) {
	file := yamldoc.NewFile(jsonFile)
	document, err := file.Write(nil, node)
	if err != nil {
		return nil, err
	}
	return file.Assemble([]*yamldoc.Document{document})
}
