// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package function runs KRM functions: resources in, resources out.
package function

import (
	"context"
	"errors"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
)

// DefaultImagePrefix completes an image name that has no slash.
const DefaultImagePrefix = "ghcr.io/kptdev/krm-functions-catalog"

// ErrUnknownImage means that the runtime cannot run the image.
var ErrUnknownImage = errors.New("no runtime can run this image")

// Runtime runs the functions that it knows.
type Runtime interface {
	// Run returns an error only if the function could not run to its end.
	// A function that ran and failed gives a non-zero ExitCode.
	Run(ctx context.Context, call Call) (Output, error)
}

// Call is one step of a pipeline. The runtime may change Items and Config in place.
type Call struct {
	// Image and Tag are as the Kptfile has them. Tag overrides the image's own, and may be a semver constraint.
	Image string
	Tag   string
	// Items carry kpt's path, index and id annotations.
	Items []*yaml.RNode
	// Config is nil for a step with no configuration.
	Config *yaml.RNode
	// Validator says that the function's items are not used, so it need not print any.
	Validator bool
	// Deployment says that the package is in a deployment repository, where it may leave no gaps.
	Deployment bool
	// Root is the root package as it was before the render. Only a builtin sees it, and must not change it.
	Root content.Files
	// Package is set only for the Helm functions, which need more than resources.
	Package Package
}

// Package is the package whose pipeline runs. A function must not change it.
type Package struct {
	// Files are as they were before the render, with the Folders of earlier steps.
	Files content.Files
	// Notes are the Kptfile's annotations that hold the Helm functions' bookkeeping.
	Notes  map[string]string
	Limits content.Limits
	// Probe says that the output is only compared, and never stored.
	Probe bool
}

// Output is what a function returned.
type Output struct {
	// Image is the full reference that ran.
	Image    string
	Items    []*yaml.RNode
	Results  []Result
	Stderr   string
	ExitCode int
	// Notes are added to the package's.
	Notes map[string]string
	// Folders replace folders of the package, and are hidden from its pipeline.
	Folders map[string]content.Files
	// Findings come only from a generator's functions. Their files are relative to the package.
	Findings []finding.Finding
}

// Severities of a Result.
const (
	SeverityError   = "error"
	SeverityWarning = "warning"
	SeverityInfo    = "info"
)

// Result is one finding of a function.
type Result struct {
	Message     string            `yaml:"message,omitempty"`
	Severity    string            `yaml:"severity,omitempty"`
	ResourceRef *ResourceRef      `yaml:"resourceRef,omitempty"`
	Field       *Field            `yaml:"field,omitempty"`
	File        *File             `yaml:"file,omitempty"`
	Tags        map[string]string `yaml:"tags,omitempty"`
}

// ResourceRef names the resource that a Result is about.
type ResourceRef struct {
	APIVersion string `yaml:"apiVersion,omitempty"`
	Kind       string `yaml:"kind,omitempty"`
	Name       string `yaml:"name,omitempty"`
	Namespace  string `yaml:"namespace,omitempty"`
}

// Field names the field that a Result is about.
type Field struct {
	Path          string `yaml:"path,omitempty"`
	CurrentValue  string `yaml:"currentValue,omitempty"`
	ProposedValue string `yaml:"proposedValue,omitempty"`
}

// File names the document that a Result is about.
type File struct {
	Path  string `yaml:"path,omitempty"`
	Index int    `yaml:"index,omitempty"`
}
