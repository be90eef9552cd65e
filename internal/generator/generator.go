// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package generator says what a generator is: a step of a pipeline that makes resources from files which are hidden
// from that pipeline. Its output lies under generated/, is marked, and is replaced at each render. An upgrade merges
// only its input.
//
// Rendering and merging know generators by this package alone. To add one, implement Generator, list it in package
// generators, and add a builtin function that returns its output with Terms.Place.
package generator

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
)

// Generator is what rendering and merging ask of a generator. Its function is a builtin like any other.
type Generator interface {
	Terms() Terms
	// Origin says what made a marked resource.
	Origin(resource *yaml.Node) Origin
	// Lifetime says how long the note with that key lasts.
	Lifetime(note string) Lifetime
	// Input says what a step with that config reads, of its package's files. A broken config reads nothing, and is
	// left for the render to report.
	Input(config *yaml.Node, files content.Files) Input
	// ElementIDs returns ways to identify the elements of a list in a resource of its ConfigKind. An upgrade uses the
	// first that tells them all apart. With none, the list is one value.
	ElementIDs(field string) []func(element *yaml.Node) string
}

// Terms are the names that a generator goes by.
type Terms struct {
	// Function makes the output, and Helpers prepare its input. Each is the last part of an image's name. Unlike other
	// functions, they get the package's files and the generator's notes.
	Function string
	Helpers  []string
	// ConfigKind is the kind of their typed config, if they have one. An upgrade merges it like values.
	ConfigKind string
	// Prefix starts the generator's annotations: marks on its output, and notes in the Kptfile.
	Prefix string
	// Mark is the one that makes a resource the generator's.
	Mark string
	// Source and Settings are for messages, as in "the chart" and "the chart's values".
	Source, Settings string
}

// Origin is one run of a generator, such as a release of a chart.
type Origin struct {
	// Name tells it from the package's other runs, and is shown in messages.
	Name string
	// Namespace is where its resources go if they name none.
	Namespace string
}

// Lifetime is how long a note lasts.
type Lifetime int

const (
	// PerRender goes unless each render writes it again.
	PerRender Lifetime = iota
	// Lasting stays until a function changes it.
	Lasting
	// Private is PerRender for a package's own secrets: a clone does not get it, and an upgrade keeps the local one.
	Private
)

// Input is what one step reads. Paths are relative to its package.
type Input struct {
	// Reads reports whether the step reads a file. Nil means none.
	Reads func(name string) bool
	// Values are the files that hold one mapping of settings, which an upgrade merges key by key.
	Values []string
	// HoldsValues reports whether a resource holds such settings. Nil means none.
	HoldsValues func(krm.ID) bool
	// Versioned are files with a top-level version, which is that of their whole folder. If both sides of an upgrade
	// have changed it, the folder comes from one side, since a mix would be neither version.
	Versioned []string
}
