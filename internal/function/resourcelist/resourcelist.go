// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package resourcelist reads and writes what a KRM function has on its standard input and output.
package resourcelist

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	kind       = "ResourceList"
	keyItems   = "items"
	keyConfig  = "functionConfig"
	keyResults = "results"
)

// List is a ResourceList.
type List struct {
	// Items is nil if the list has no such field.
	Items   []*yaml.RNode
	Config  *yaml.RNode
	Results []function.Result
}

// Encode returns the list as YAML, with the items' comments.
func (l List) Encode() ([]byte, error) {
	items := make([]*yaml.Node, len(l.Items))
	for i, item := range l.Items {
		items[i] = item.YNode()
	}
	root := yamldoc.Map("apiVersion", "config.kubernetes.io/v1", "kind", kind)
	root = yamldoc.Set(root, yamldoc.List(items...), keyItems)
	root = yamldoc.Set(root, l.Config.YNode(), keyConfig)
	if len(l.Results) > 0 {
		results := &yaml.Node{}
		if err := results.Encode(l.Results); err != nil {
			return nil, err
		}
		root = yamldoc.Set(root, results, keyResults)
	}
	file := yamldoc.NewFile(kind)
	document, err := file.Write(nil, root)
	if err != nil {
		return nil, err
	}
	return file.Assemble([]*yamldoc.Document{document})
}

// Decode reads YAML or JSON. No data is a list with nothing in it.
func Decode(data []byte) (List, error) {
	name := "YAML"
	if json.Valid(data) {
		name = "JSON.json"
	}
	file, err := (&yamldoc.Parser{}).Parse(name, data)
	if err != nil {
		return List{}, fmt.Errorf("%w; it begins %s", cmp.Or(errors.Unwrap(err), errors.New("it is not UTF-8 text")),
			beginning(data))
	}
	if len(file.Documents) == 0 {
		return List{}, nil
	}
	root := file.Documents[0].Node
	items := yamldoc.Get(root, keyItems)
	switch found := yamldoc.Text(root, "kind"); {
	case found != kind && found != "List":
		return List{}, fmt.Errorf("it begins %s", beginning(data))
	case len(file.Documents) > 1:
		return List{}, fmt.Errorf("it has %d documents", len(file.Documents))
	case !yamldoc.IsNull(items) && !yamldoc.IsList(items):
		return List{}, errors.New("its items are not a list")
	}

	list := List{Results: results(yamldoc.Get(root, keyResults))}
	if yamldoc.IsList(items) {
		list.Items = make([]*yaml.RNode, len(items.Content))
		for i, item := range items.Content {
			list.Items[i] = yaml.NewRNode(item)
		}
	}
	if config := yamldoc.Get(root, keyConfig); !yamldoc.IsNull(config) {
		list.Config = yaml.NewRNode(config)
	}
	return list, nil
}

func beginning(data []byte) string {
	data = bytes.TrimSpace(data)
	return fmt.Sprintf("%.60q", data[:min(len(data), 240)])
}

// results takes every form that the function SDKs have had.
func results(list *yaml.Node) []function.Result {
	if yamldoc.IsMap(list) {
		list = yamldoc.Get(list, keyItems)
	}
	items := yamldoc.Items(list)
	all := slices.Grow([]function.Result(nil), len(items))
	for _, n := range items {
		if n.Kind == yaml.ScalarNode {
			n = yamldoc.Map("message", n.Value)
		}
		all = append(all, result(n))
	}
	return all
}

func result(n *yaml.Node) function.Result {
	r := function.Result{Message: text(n, "message"), Severity: text(n, "severity")}
	if ref := yamldoc.Get(n, "resourceRef"); yamldoc.IsMap(ref) {
		identity := func(key string) string { return cmp.Or(text(ref, key), text(ref, "metadata", key)) }
		r.ResourceRef = &function.ResourceRef{
			APIVersion: text(ref, "apiVersion"), Kind: text(ref, "kind"), Name: identity("name"),
			Namespace: identity("namespace"),
		}
	}
	if field := yamldoc.Get(n, "field"); yamldoc.IsMap(field) {
		r.Field = &function.Field{
			Path: text(field, "path"), CurrentValue: text(field, "currentValue"),
			ProposedValue: cmp.Or(text(field, "proposedValue"), text(field, "suggestedValue")),
		}
	}
	if file := yamldoc.Get(n, "file"); yamldoc.IsMap(file) {
		index, _ := strconv.Atoi(text(file, "index"))
		r.File = &function.File{Path: text(file, "path"), Index: index}
	}
	if tags := yamldoc.Get(n, "tags"); yamldoc.IsMap(tags) {
		r.Tags = map[string]string{}
		for key, value := range yamldoc.Fields(tags) {
			r.Tags[key.Value] = text(value)
		}
	}
	return r
}

// text gives a value of any type as text.
func text(n *yaml.Node, path ...string) string {
	switch n = yamldoc.Get(n, path...); {
	case yamldoc.IsNull(n):
		return ""
	case n.Kind == yaml.ScalarNode:
		return n.Value
	}
	return yamldoc.Inline(n)
}

// Failure words a non-zero exit: the code, the results that explain it, and stderr.
func Failure(exitCode int, results []function.Result, stderr string) error {
	var errs, others []string
	for _, r := range results {
		message := r.Message
		if r.File != nil && r.File.Path != "" {
			message = r.File.Path + ": " + message
		}
		if r.Severity == function.SeverityError {
			errs = append(errs, message)
		} else {
			others = append(others, message)
		}
	}
	if len(errs) == 0 {
		errs = others
	}
	if stderr = strings.TrimSpace(stderr); stderr != "" {
		errs = append(errs, stderr)
	}
	if len(errs) == 0 {
		return fmt.Errorf("exit code %d", exitCode)
	}
	return fmt.Errorf("exit code %d: %s", exitCode, strings.Join(errs, "; "))
}
