// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	packageContextName   = "kptfile.kpt.dev"
	upstreamIDAnnotation = "internal.kpt.dev/upstream-identifier"
	// noNamespace stands for the namespace of a cluster-scoped resource in an upstream identifier.
	noNamespace = "~C"

	subjectNamespacePath = "subjects/namespace"
)

func fieldOf(kind groupKind, path string) fieldSpec {
	return fieldSpec{Group: kind.group, Kind: kind.kind, Path: path}
}

// namespaceReferences hold a namespace in all versions.
var namespaceReferences = []fieldSpec{
	fieldOf(apiServiceKind, "spec/service/namespace"),
	fieldOf(crdKind, "spec/conversion/webhook/clientConfig/service/namespace"),
	fieldOf(clusterRoleBindingKind, subjectNamespacePath),
}

type namespaceConfig struct {
	Namespace string `yaml:"namespace"`
	Matcher   string `yaml:"namespaceMatcher"`
	// Name is the package's, in its context ConfigMap.
	Name string `yaml:"name"`
}

func readNamespaceConfig(in *invocation) (namespaceConfig, error) {
	var config namespaceConfig
	if err := in.decodeConfig(&config, &config, "SetNamespace"); err != nil {
		return config, err
	}
	if in.hasConfigMap() && (resource{in.config}).name() == packageContextName {
		config.Namespace = cmp.Or(config.Namespace, config.Name)
	}
	if config.Namespace == "" {
		return config, errors.New("the config must give a namespace, or be the package context and give a name")
	}
	return config, nil
}

// setEveryNamespace is set-namespace before v0.4.5.
func setEveryNamespace(_ context.Context, in *invocation) error {
	config, err := readNamespaceConfig(in)
	if err != nil {
		return err
	}
	if config.Matcher != "" {
		in.report(function.SeverityWarning, "namespaceMatcher is ignored: it needs set-namespace v0.4.5")
	}
	references := append([]fieldSpec{fieldOf(roleBindingKind, subjectNamespacePath)}, namespaceReferences...)
	return namespaceMove{to: config.Namespace, references: references}.run(in)
}

// setNamespace is set-namespace v0.4.5. Packages rely on its two refusals not failing the render.
func setNamespace(_ context.Context, in *invocation) error {
	if !in.hasConfig() {
		in.report(function.SeverityError,
			"the function has no config, so no namespace was changed: give it a ConfigMap or SetNamespace")
		return nil
	}
	config, err := readNamespaceConfig(in)
	if err != nil {
		return err
	}
	origins := map[string]bool{}
	for _, item := range withoutLocal(in.items) {
		if origin := upstreamNamespace(item); origin != "" && item.isNamespaced() {
			origins[origin] = true
		}
	}
	if config.Matcher == "" && len(origins) > 1 {
		in.report(function.SeverityError,
			"the resources come from several upstream namespaces (%s), so none was changed: "+
				"choose one with namespaceMatcher", quoteAll(origins))
		return nil
	}
	return namespaceMove{to: config.Namespace, from: config.Matcher, references: namespaceReferences}.run(in)
}

// upstreamNamespace is the namespace that the item had when it was cloned, or "".
func upstreamNamespace(item resource) string {
	parts := strings.Split(item.annotation(upstreamIDAnnotation), "|")
	if len(parts) != 4 {
		return ""
	}
	if item.groupKind() == namespaceKind {
		return parts[3]
	}
	if parts[2] == noNamespace {
		return ""
	}
	return parts[2]
}

type namespaceMove struct {
	// from is empty to move every namespace.
	from, to   string
	references []fieldSpec
}

func (m namespaceMove) run(in *invocation) error {
	items := withoutLocal(in.items)
	moves := map[identity]identity{}
	replaced := map[string]bool{}
	count := 0
	set := func(current, origin string, node func() *yaml.Node) {
		old := cmp.Or(current, defaultNamespace)
		if m.from != "" && m.from != old && m.from != origin {
			return
		}
		if yamldoc.SetString(node(), m.to) {
			replaced[old] = true
			count++
		}
	}

	for _, item := range items {
		before := item.identity()
		if key := ownNamespaceKey(item); key != "" {
			set(yamldoc.Text(item.node, yaml.MetadataField, key), upstreamNamespace(item), func() *yaml.Node {
				return yamldoc.Ensure(item.node, yaml.MetadataField, key)
			})
		}
		moves[before] = item.identity()

		fields, err := findFields(item, m.references)
		if err != nil {
			return err
		}
		for _, reference := range fields {
			set(reference.value.Value, "", func() *yaml.Node { return reference.value })
		}
	}
	followMoves(items, moves)

	switch {
	case count > 0:
		in.report(function.SeverityInfo, "namespace %s updated to %q, %d value(s) changed",
			quoteAll(replaced), m.to, count)
	case m.from != "":
		in.report(function.SeverityInfo, "nothing is left in namespace %q. no value changed", m.from)
	default:
		in.report(function.SeverityInfo, "all namespaces are already %q. no value changed", m.to)
	}
	return nil
}

// ownNamespaceKey is the key in metadata that holds the item's namespace, or "".
func ownNamespaceKey(item resource) string {
	switch {
	case item.groupKind() == namespaceKind:
		return yaml.NameField
	case item.isNamespaced():
		return yaml.NamespaceField
	default:
		return ""
	}
}

func quoteAll(names map[string]bool) string {
	quoted := sortedKeys(names)
	for i, name := range quoted {
		quoted[i] = strconv.Quote(name)
	}
	return strings.Join(quoted, ",")
}
