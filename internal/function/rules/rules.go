// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package rules decides how an image runs, from what the operator has configured.
package rules

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/porch-operator/porch/internal/function"
)

// Rule is one FunctionConfig. A zero value in it leaves the choice to the flags.
type Rule struct {
	// Names are full image names, without tags.
	Names []string

	BuiltinName string
	BuiltinTags []string
	BinaryPath  string
	BinaryTags  []string
	// PodTags may hold AnyTag.
	PodTags []string

	Timeout time.Duration
	NoCache bool
	Pod     Pod
}

// AnyTag stands for every tag and digest.
const AnyTag = "*"

// Pod tunes the pods of an image.
type Pod struct {
	TTL                  time.Duration
	MaxPods, QueueLength int

	ServiceAccountName       string
	SecurityContext          *corev1.PodSecurityContext
	InitContainer, Container Container
}

// Container replaces the fields of a container that it sets.
type Container struct {
	Resources *corev1.ResourceRequirements
	Env       []corev1.EnvVar
	EnvFrom   []corev1.EnvFromSource
}

// Runtime is the place in the chain at which a step starts.
type Runtime int

// The runtimes, in the order of the chain.
const (
	// AtStart is for a tag that no rule lists.
	AtStart Runtime = iota
	AtBuiltin
	AtBinary
	AtPod
)

// Plan is how one image runs.
type Plan struct {
	Rule
	Start Runtime
	// Image has the listed tag in place of a constraint, if Start is AtBuiltin or AtBinary.
	Image function.Image
}

// Source returns the rules in force, by precedence. Callers must not change them. A nil Source has none.
type Source func(context.Context) ([]Rule, error)

// Plan uses the first rule that lists the image's tag, or else the first that has its name.
func (s Source) Plan(ctx context.Context, image function.Image) (Plan, error) {
	plan := Plan{Image: image}
	if s == nil {
		return plan, nil
	}
	all, err := s(ctx)
	if err != nil {
		return plan, fmt.Errorf("reading the FunctionConfigs: %w", err)
	}
	named := slices.DeleteFunc(slices.Clone(all), func(r Rule) bool { return !slices.Contains(r.Names, image.Name) })
	for _, rule := range named {
		if tag := listed(image, rule.BuiltinTags); tag != "" {
			return Plan{Rule: rule, Start: AtBuiltin, Image: image.At(tag)}, nil
		}
		if tag := listed(image, rule.BinaryTags); tag != "" {
			return Plan{Rule: rule, Start: AtBinary, Image: image.At(tag)}, nil
		}
		if listed(image, rule.PodTags) != "" {
			return Plan{Rule: rule, Start: AtPod, Image: image}, nil
		}
	}
	if i := slices.IndexFunc(named, func(r Rule) bool { return slices.Contains(r.PodTags, AnyTag) }); i >= 0 {
		plan.Rule, plan.Start = named[i], AtPod
	} else if len(named) > 0 {
		plan.Rule = named[0]
	}
	return plan, nil
}

// listed returns the tag that answers to the image. None does to a digest, which asks for those very bytes.
func listed(image function.Image, tags []string) string {
	if constraint := image.Constraint(); constraint != nil {
		return function.HighestTag(constraint, tags)
	}
	if image.Digest == "" && slices.Contains(tags, image.Tag) {
		return image.Tag
	}
	return ""
}
