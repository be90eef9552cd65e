// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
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

func (s Step) label() string { return cmp.Or(s.Name, s.Image) }

// SameButStatus reports whether two packages differ at most in what a render records in the root Kptfile.
func SameButStatus(a, b content.Files) bool {
	if a.Equal(b) {
		return true
	}
	a, errA := editKptfile(a, withoutRenderStatus)
	b, errB := editKptfile(b, withoutRenderStatus)
	return errA == nil && errB == nil && a.Equal(b)
}

// SameButUpstream reports whether two packages differ at most in their Kptfile's upstream and upstreamLock.
func SameButUpstream(a, b content.Files) bool {
	unlocked := func(kptfile *yaml.Node) *yaml.Node { return setUpstream(kptfile, Lock{}) }
	a, errA := editKptfile(a, unlocked)
	b, errB := editKptfile(b, unlocked)
	return errA == nil && errB == nil && a.Equal(b)
}

// withoutRenderStatus also drops what is empty afterwards, so the result is the same before and after a render.
func withoutRenderStatus(kptfile *yaml.Node) *yaml.Node {
	status := yamldoc.Set(yamldoc.Get(kptfile, keyStatus), nil, keyRenderStatus)
	status = yamldoc.Set(status, yamldoc.NilIfEmpty(yamldoc.List(otherConditions(kptfile)...)), keyConditions)
	return yamldoc.Set(kptfile, yamldoc.NilIfEmpty(status), keyStatus)
}

func otherConditions(kptfile *yaml.Node) []*yaml.Node {
	conditions := slices.Clone(yamldoc.Items(yamldoc.Get(kptfile, keyStatus, keyConditions)))
	return slices.DeleteFunc(conditions, func(c *yaml.Node) bool { return yamldoc.Text(c, keyType) == renderedCondition })
}

func writeStatus(files content.Files, steps []Step, failure error) (content.Files, error) {
	rendered := yamldoc.Map(keyType, renderedCondition, keyStatus, "True", "reason", "RenderSuccess")
	if failure != nil {
		rendered = yamldoc.Map(keyType, renderedCondition, keyStatus, "False", "reason", "RenderFailed", "message", failure.Error())
	}
	return editKptfile(files, func(n *yaml.Node) *yaml.Node {
		conditions := yamldoc.List(append(otherConditions(n), rendered)...)
		status := yamldoc.SetBefore(yamldoc.Get(n, keyStatus), conditions, keyConditions, keyRenderStatus)
		return setSection(n, keyStatus, yamldoc.Set(status, renderStatus(steps), keyRenderStatus))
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
			summary = append(summary, s.label()+": "+cmp.Or(s.ExecutionError, fmt.Sprintf("exit code %d", s.ExitCode)))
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
	n := yamldoc.Map(keyName, s.Name, keyImage, s.Image, "executionError", s.ExecutionError, "stderr", s.Stderr, "when", s.When)
	n = yamldoc.Set(n, intNode(s.ExitCode), "exitCode")
	if s.Skipped {
		n = yamldoc.Set(n, &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagBool, Value: enabled}, "skipped")
	}
	n = yamldoc.Set(n, resultsNode(s.Results), keyResults)
	return yamldoc.Set(n, resultsNode(errorResults(s.Results)), "errorResults")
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
		n = yamldoc.Set(n, yamldoc.Map(keyAPIVersion, ref.APIVersion, keyKind, ref.Kind, keyName, ref.Name, keyNamespace, ref.Namespace), "resourceRef")
	}
	if f := r.Field; f != nil {
		n = yamldoc.Set(n, yamldoc.Map("path", f.Path, "currentValue", f.CurrentValue, "proposedValue", f.ProposedValue), "field")
	}
	if r.File != nil {
		n = yamldoc.Set(n, yamldoc.Map("path", r.File.Path), "file")
		if r.File.Index != 0 {
			n = yamldoc.Set(n, intNode(r.File.Index), "file", "index")
		}
	}
	return yamldoc.Set(n, yamldoc.NilIfEmpty(mapNode(r.Tags)), "tags")
}

func stepsOf(kptfile *yaml.Node) []Step {
	var steps []Step
	for _, list := range []string{keyMutationSteps, keyValidationSteps} {
		for _, n := range yamldoc.Items(yamldoc.Get(kptfile, keyStatus, keyRenderStatus, list)) {
			s := Step{
				Name: yamldoc.Text(n, keyName), Image: yamldoc.Text(n, keyImage), Validator: list == keyValidationSteps,
				Stderr: yamldoc.Text(n, "stderr"), ExecutionError: yamldoc.Text(n, "executionError"),
				When: yamldoc.Text(n, "when"), Skipped: yamldoc.Text(n, "skipped") == enabled,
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

func errorResults(results []function.Result) []function.Result {
	return slices.DeleteFunc(slices.Clone(results), func(r function.Result) bool { return !isError(r) })
}
