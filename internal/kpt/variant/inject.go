// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package variant

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	injectionAnnotation = "kpt.dev/config-injection"
	injectedAnnotation  = "kpt.dev/injected-resource"
	injectionRequired   = "required"
	injectionOptional   = "optional"
	injectedData        = "data"
	conditionMet        = "True"
)

// InjectionPoint is a resource that asks for configuration from the cluster.
type InjectionPoint struct {
	APIVersion, Kind, Name string
	Required               bool
}

// Field is the part of the resource that is replaced.
func (p InjectionPoint) Field() string {
	if p.APIVersion == "v1" && p.Kind == "ConfigMap" {
		return injectedData
	}
	return "spec"
}

// ConditionType names the point in the Kptfile's conditions and gates.
func (p InjectionPoint) ConditionType() string { return "config.injection." + p.Kind + "." + p.Name }

// Injection is what was chosen for a point.
type Injection struct {
	// Name is the chosen object's, and Value is its Field as JSON.
	Name  string
	Value []byte
	// Problem says why nothing was chosen.
	Problem string
	// Unsure says that the cluster could not be asked, so an earlier injection stands.
	Unsure bool
}

func pointOf(n *yaml.Node) InjectionPoint {
	return InjectionPoint{
		APIVersion: yamldoc.Text(n, krm.KeyAPIVersion), Kind: yamldoc.Text(n, krm.KeyKind), Name: krm.NameOf(n),
		Required: krm.AnnotationOf(n, injectionAnnotation) == injectionRequired,
	}
}

// injector fills the points of one package.
type injector struct {
	Variant
	points   []InjectionPoint
	outcomes map[string]Injection
	mistakes []string
	err      error
}

// inject changes files in place.
func (v Variant) inject(files content.Files) (content.Files, error) {
	in := &injector{Variant: v, outcomes: map[string]Injection{}}
	l := krm.LayoutOf(files)
	var parser yamldoc.Parser
	for _, name := range files.Paths() {
		if !l.HoldsResources(name) || !strings.Contains(content.Text(files[name].Data), "config-injection") {
			continue
		}
		file, err := parser.Parse(name, files[name].Data)
		if err != nil {
			return nil, err
		}
		if err := krm.EditFile(files, name, file,
			func(n *yaml.Node) *yaml.Node { return in.fill(name, n) }); err != nil {
			return nil, err
		}
	}
	switch {
	case len(in.mistakes) > 0:
		return nil, fmt.Errorf("errors in injection points: %s", strings.Join(in.mistakes, "; "))
	case in.err != nil:
		return nil, in.err
	}
	return krm.EditKptfile(files, in.record)
}

func (in *injector) fill(file string, n *yaml.Node) *yaml.Node {
	if krm.IsList(n) {
		items := slices.Clone(krm.Unwrap(n))
		for i := range items {
			items[i] = in.fill(file, items[i])
		}
		return yamldoc.Set(n, yamldoc.WithContent(yamldoc.Get(n, krm.KeyItems), items), krm.KeyItems)
	}
	if yamldoc.Get(n, krm.KeyMetadata, krm.KeyAnnotations, injectionAnnotation) == nil || in.err != nil {
		return n
	}
	point := pointOf(n)
	if value := krm.AnnotationOf(n, injectionAnnotation); value != injectionRequired && value != injectionOptional {
		in.mistakes = append(in.mistakes,
			fmt.Sprintf("%s: %s has invalid %q annotation value of %q", file, krm.IDOf(n), injectionAnnotation, value))
		return n
	}
	if _, seen := in.outcomes[point.ConditionType()]; seen {
		in.mistakes = append(in.mistakes, fmt.Sprintf("duplicate injection conditionType %q", point.ConditionType()))
		return n
	}
	var chosen Injection
	chosen, in.err = in.Inject(point)
	in.points, in.outcomes[point.ConditionType()] = append(in.points, point), chosen
	if in.err != nil || chosen.Problem != "" {
		return n
	}
	parsed, err := new(yamldoc.Parser).Parse(chosen.Name+".json", chosen.Value)
	if in.err = err; err != nil {
		return n
	}
	if value := asBlock(parsed.Documents[0].Node); !yamldoc.Equal(yamldoc.Get(n, point.Field()), value) {
		n = yamldoc.Set(n, value, point.Field())
	}
	return yamldoc.Set(n, yamldoc.String(chosen.Name), krm.KeyMetadata, krm.KeyAnnotations, injectedAnnotation)
}

// asBlock drops the quotes and braces of JSON.
func asBlock(n *yaml.Node) *yaml.Node {
	if n.ShortTag() == yaml.NodeTagString {
		return yamldoc.String(n.Value)
	}
	block := &yaml.Node{Kind: n.Kind, Tag: n.Tag, Value: n.Value}
	for _, child := range n.Content {
		block.Content = append(block.Content, asBlock(child))
	}
	return block
}

// record gives each point its condition, and each required one its gate.
func (in *injector) record(n *yaml.Node) *yaml.Node {
	conditions, gates := yamldoc.Get(n, krm.KeyStatus, krm.KeyConditions), yamldoc.Get(n, krm.KeyInfo, krm.KeyGates)
	newConditions, newGates := conditions, gates
	for _, point := range in.points {
		kind := point.ConditionType()
		newConditions = upsertSorted(newConditions, krm.KeyType, kind,
			func(old *yaml.Node) *yaml.Node { return in.condition(kind, old) })
		if point.Required {
			newGates = upsertSorted(newGates, krm.KeyConditionType, kind,
				func(*yaml.Node) *yaml.Node { return yamldoc.Map(krm.KeyConditionType, kind) })
		}
	}
	if newGates != gates {
		n = krm.SetSection(n, krm.KeyInfo, yamldoc.Set(yamldoc.Get(n, krm.KeyInfo), newGates, krm.KeyGates))
	}
	if newConditions != conditions {
		n = krm.SetSection(n, krm.KeyStatus,
			yamldoc.SetBefore(yamldoc.Get(n, krm.KeyStatus), newConditions, krm.KeyConditions, krm.KeyRenderStatus))
	}
	return n
}

func (in *injector) condition(kind string, old *yaml.Node) *yaml.Node {
	outcome, wasMet := in.outcomes[kind], yamldoc.Text(old, krm.KeyStatus) == conditionMet
	status, reason, message := "False", "NoResourceSelected", outcome.Problem
	switch {
	case outcome.Problem == "":
		status, reason, message = conditionMet, "ConfigInjected",
			fmt.Sprintf("injected resource %q from cluster", outcome.Name)
	case wasMet && outcome.Unsure, old != nil && !wasMet && in.KeepMessages:
		return old
	}
	return yamldoc.Map(krm.KeyType, kind, krm.KeyStatus, status, "reason", reason, "message", message)
}

// upsertSorted replaces or adds the entry whose key has a value. It sorts the list only if that changes it,
// since every render moves its own condition to the end.
func upsertSorted(list *yaml.Node, key, value string, update func(old *yaml.Node) *yaml.Node) *yaml.Node {
	entries := slices.Clone(yamldoc.Items(list))
	i := slices.IndexFunc(entries, func(entry *yaml.Node) bool { return yamldoc.Text(entry, key) == value })
	if i < 0 {
		i, entries = len(entries), append(entries, nil)
	}
	entry := update(entries[i])
	if yamldoc.Equal(entries[i], entry) {
		return list
	}
	entries[i] = entry
	slices.SortStableFunc(entries,
		func(a, b *yaml.Node) int { return strings.Compare(yamldoc.Text(a, key), yamldoc.Text(b, key)) })
	return yamldoc.List(entries...)
}

// InjectedField returns the field of a local resource that was injected, if upstream still has only an example there.
func InjectedField(local, upstream *yaml.Node) (field string, ok bool) {
	isExample := krm.AnnotationOf(upstream, injectionAnnotation) != "" &&
		krm.AnnotationOf(upstream, injectedAnnotation) == ""
	return pointOf(local).Field(), isExample && krm.AnnotationOf(local, injectedAnnotation) != ""
}
