// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package functionconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/builtin"
	"github.com/porch-operator/porch/internal/function/rules"
)

// Reader turns FunctionConfigs into rules.
type Reader struct {
	// Cache is read for each step, so that a change holds on every replica as soon as its watch has it.
	Cache              client.Reader
	Namespace          string
	DefaultImagePrefix string
}

// Rules is a rules.Source. It orders by name, and leaves out what the status reports as invalid.
func (r *Reader) Rules(ctx context.Context) ([]rules.Rule, error) {
	list := &api.FunctionConfigList{}
	if err := r.Cache.List(ctx, list, client.InNamespace(r.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	slices.SortFunc(list.Items, func(a, b api.FunctionConfig) int { return cmp.Compare(a.Name, b.Name) })
	var all []rules.Rule
	for _, config := range list.Items {
		if rule, err := r.rule(config.Spec); err == nil {
			all = append(all, rule)
		}
	}
	return all, nil
}

func (r *Reader) rule(spec api.FunctionConfigSpec) (rules.Rule, error) {
	rule := rules.Rule{Names: r.names(spec), Timeout: duration(spec.Timeout), NoCache: spec.CacheResults != nil &&
		!*spec.CacheResults}
	if function.ParseImage(spec.Image).Name != spec.Image {
		return rule, errors.New("spec.image must have no tag or digest; list tags in an executor")
	}
	if executor := spec.GoExecutor; executor != nil {
		rule.BuiltinName, rule.BuiltinTags = cmp.Or(executor.ID, path.Base(spec.Image)), executor.Tags
		if !builtin.Has(rule.BuiltinName) {
			return rule, fmt.Errorf("spec.goExecutor: there is no builtin %q", rule.BuiltinName)
		}
	}
	if executor := spec.BinaryExecutor; executor != nil {
		rule.BinaryPath, rule.BinaryTags = executor.Path, executor.Tags
		if !filepath.IsLocal(executor.Path) {
			return rule, fmt.Errorf("spec.binaryExecutor.path: %q must be relative to the directory of functions, "+
				"and stay in it", executor.Path)
		}
	}
	if executor := spec.PodExecutor; executor != nil {
		if rule.PodTags, rule.Pod = executor.Tags, tuning(executor); len(rule.PodTags) == 0 {
			rule.PodTags = []string{rules.AnyTag}
		}
	}
	return rule, nil
}

func (r *Reader) names(spec api.FunctionConfigSpec) []string {
	if len(spec.Prefixes) == 0 || strings.Contains(spec.Image, "/") {
		return []string{function.StepImage(spec.Image, "", r.DefaultImagePrefix).Name}
	}
	names := make([]string, len(spec.Prefixes))
	for i, prefix := range spec.Prefixes {
		names[i] = function.StepImage(spec.Image, "", cmp.Or(prefix, r.DefaultImagePrefix)).Name
	}
	return names
}

func tuning(executor *api.PodExecutor) rules.Pod {
	pod := rules.Pod{
		TTL: duration(executor.TimeToLive), MaxPods: int(executor.MaxParallelExecutions),
		QueueLength: int(executor.PreferredMaxQueueLength),
	}
	if overrides := executor.TemplateOverrides; overrides != nil {
		pod.ServiceAccountName, pod.SecurityContext = overrides.ServiceAccountName, overrides.SecurityContext
		pod.InitContainer, pod.Container = container(overrides.InitContainer), container(overrides.Container)
	}
	return pod
}

func container(overrides *api.ContainerOverrides) rules.Container {
	if overrides == nil {
		return rules.Container{}
	}
	return rules.Container(*overrides)
}

func duration(d *metav1.Duration) time.Duration {
	if d == nil {
		return 0
	}
	return d.Duration
}
