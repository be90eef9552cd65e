// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kptfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	renderedCondition  = "Rendered"
	keyMutationSteps   = "mutationSteps"
	keyValidationSteps = "validationSteps"
	keyResults         = "results"
)

// Step is the record of one function of a render.
type Step struct {
	Name, Image            string
	Validator              bool
	ExitCode               int
	Stderr, ExecutionError string
	Results                []function.Result
	// When is the step's condition, and Skipped says that it was false.
	When    string
	Skipped bool
}

// Label names the step in a message.
func (s Step) Label() string { return cmp.Or(s.Name, s.Image) }

// SameButStatus reports whether two packages differ at most in what a render records in the root Kptfile.
func SameButStatus(a, b content.Files) bool {
	if a.Equal(b) {
		return true
	}
	a, errA := krm.EditKptfile(a, WithoutRenderStatus)
	b, errB := krm.EditKptfile(b, WithoutRenderStatus)
	return errA == nil && errB == nil && a.Equal(b)
}

// SameButUpstream reports whether two packages differ at most in their Kptfile's upstream and upstreamLock.
func SameButUpstream(a, b content.Files) bool {
	unlocked := func(kptfile *yaml.Node) *yaml.Node {
		return yamldoc.Set(yamldoc.Set(kptfile, nil, krm.KeyUpstream), nil, krm.KeyUpstreamLock)
	}
	a, errA := krm.EditKptfile(a, unlocked)
	b, errB := krm.EditKptfile(b, unlocked)
	return errA == nil && errB == nil && a.Equal(b)
}

// WithoutRenderStatus also drops what is empty afterwards, so the result is the same before and after a render.
func WithoutRenderStatus(kptfile *yaml.Node) *yaml.Node {
	status := yamldoc.Set(yamldoc.Get(kptfile, krm.KeyStatus), nil, krm.KeyRenderStatus)
	status = yamldoc.Set(status, yamldoc.NilIfEmpty(yamldoc.List(otherConditions(kptfile)...)), krm.KeyConditions)
	return yamldoc.Set(kptfile, yamldoc.NilIfEmpty(status), krm.KeyStatus)
}

func otherConditions(kptfile *yaml.Node) []*yaml.Node {
	conditions := slices.Clone(yamldoc.Items(yamldoc.Get(kptfile, krm.KeyStatus, krm.KeyConditions)))
	return slices.DeleteFunc(conditions,
		func(c *yaml.Node) bool { return yamldoc.Text(c, krm.KeyType) == renderedCondition })
}

// WriteStatus records a render in the root Kptfile.
func WriteStatus(files content.Files, steps []Step, failure error) (content.Files, error) {
	rendered := yamldoc.Map(krm.KeyType, renderedCondition, krm.KeyStatus, "True", "reason", "RenderSuccess")
	if failure != nil {
		rendered = yamldoc.Map(krm.KeyType, renderedCondition, krm.KeyStatus, "False", "reason", "RenderFailed",
			"message", failure.Error())
	}
	return krm.EditKptfile(files, func(n *yaml.Node) *yaml.Node {
		conditions := yamldoc.List(append(otherConditions(n), rendered)...)
		status := yamldoc.SetBefore(yamldoc.Get(n, krm.KeyStatus), conditions, krm.KeyConditions, krm.KeyRenderStatus)
		return krm.SetSection(n, krm.KeyStatus, yamldoc.Set(status, renderStatus(steps), krm.KeyRenderStatus))
	})
}

func renderStatus(steps []Step) *yaml.Node {
	var mutations, validations []*yaml.Node
	var summary []string
	for _, s := range steps {
		if s.Validator {
			validations = append(validations, s.node())
		} else {
			mutations = append(mutations, s.node())
		}
		if s.ExitCode != 0 {
			summary = append(summary, s.Label()+": "+cmp.Or(s.ExecutionError, fmt.Sprintf("exit code %d", s.ExitCode)))
		}
	}
	n := yamldoc.Set(nil, yamldoc.NilIfEmpty(yamldoc.List(mutations...)), keyMutationSteps)
	n = yamldoc.Set(n, yamldoc.NilIfEmpty(yamldoc.List(validations...)), keyValidationSteps)
	if len(summary) > 0 {
		n = yamldoc.Set(n, yamldoc.String(strings.Join(summary, "\n")), "errorSummary")
	}
	return n
}

func (s Step) node() *yaml.Node {
	n := yamldoc.Map(krm.KeyName, s.Name, krm.KeyImage, s.Image, "executionError", s.ExecutionError, "stderr", s.Stderr,
		"when", s.When)
	n = yamldoc.Set(n, intNode(s.ExitCode), "exitCode")
	if s.Skipped {
		n = yamldoc.Set(n, &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagBool, Value: krm.Enabled}, "skipped")
	}
	n = yamldoc.Set(n, resultsNode(s.Results), keyResults)
	return yamldoc.Set(n, resultsNode(ErrorResults(s.Results)), "errorResults")
}

func intNode(value int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagInt, Value: strconv.Itoa(value)}
}

func resultsNode(results []function.Result) *yaml.Node {
	list := yamldoc.List()
	for _, result := range results {
		list.Content = append(list.Content, resultNode(result))
	}
	return yamldoc.NilIfEmpty(list)
}

// resultNode builds the nodes itself, because the encoder cannot read back every text that it writes.
func resultNode(r function.Result) *yaml.Node {
	n := yamldoc.Map("message", r.Message, "severity", r.Severity)
	if ref := r.ResourceRef; ref != nil {
		n = yamldoc.Set(n, yamldoc.Map(krm.KeyAPIVersion, ref.APIVersion, krm.KeyKind, ref.Kind, krm.KeyName, ref.Name,
			krm.KeyNamespace, ref.Namespace), "resourceRef")
	}
	if f := r.Field; f != nil {
		n = yamldoc.Set(n, yamldoc.Map("path", f.Path, "currentValue", f.CurrentValue, "proposedValue",
			f.ProposedValue), "field")
	}
	if r.File != nil {
		n = yamldoc.Set(n, yamldoc.Map("path", r.File.Path), "file")
		if r.File.Index != 0 {
			n = yamldoc.Set(n, intNode(r.File.Index), "file", "index")
		}
	}
	return yamldoc.Set(n, yamldoc.NilIfEmpty(yamldoc.FromMap(r.Tags)), "tags")
}

func stepsOf(kptfile *yaml.Node) []Step {
	var steps []Step
	for _, list := range []string{keyMutationSteps, keyValidationSteps} {
		for _, n := range yamldoc.Items(yamldoc.Get(kptfile, krm.KeyStatus, krm.KeyRenderStatus, list)) {
			s := Step{
				Name: yamldoc.Text(n, krm.KeyName), Image: yamldoc.Text(n, krm.KeyImage),
				Validator: list == keyValidationSteps,
				Stderr:    yamldoc.Text(n, "stderr"), ExecutionError: yamldoc.Text(n, "executionError"),
				When: yamldoc.Text(n, "when"), Skipped: yamldoc.Text(n, "skipped") == krm.Enabled,
			}
			s.ExitCode, _ = strconv.Atoi(yamldoc.Text(n, "exitCode"))
			for _, item := range yamldoc.Items(yamldoc.Get(n, keyResults)) {
				var result function.Result
				if !hasHugeMapping(item) && item.Decode(&result) == nil {
					s.Results = append(s.Results, result)
				}
			}
			steps = append(steps, s)
		}
	}
	return steps
}

func isError(r function.Result) bool { return r.Severity == function.SeverityError }

// ErrorResults returns the results of severity error.
func ErrorResults(results []function.Result) []function.Result {
	return slices.DeleteFunc(slices.Clone(results), func(r function.Result) bool { return !isError(r) })
}

// ReplaceConditions writes status.conditions of the root Kptfile.
func ReplaceConditions(files content.Files, conditions []Condition) (content.Files, error) {
	list := yamldoc.List()
	for _, c := range conditions {
		list.Content = append(list.Content,
			yamldoc.Map(krm.KeyType, c.Type, krm.KeyStatus, c.Status, "reason", c.Reason, "message", c.Message))
	}
	return krm.EditKptfile(files, func(n *yaml.Node) *yaml.Node {
		status := yamldoc.SetBefore(yamldoc.Get(n, krm.KeyStatus), yamldoc.NilIfEmpty(list), krm.KeyConditions,
			krm.KeyRenderStatus)
		return krm.SetSection(n, krm.KeyStatus, yamldoc.NilIfEmpty(status))
	})
}

// WithoutStatus clears the status, which only a root package keeps. A broken Kptfile is left for the next step to
// report.
func WithoutStatus(files content.Files) content.Files {
	cleared, err := krm.EditKptfile(files, func(n *yaml.Node) *yaml.Node { return yamldoc.Set(n, nil, krm.KeyStatus) })
	if err != nil {
		return files
	}
	return cleared
}
