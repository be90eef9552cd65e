// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// HookAnnotation lists the events at which Helm would run a resource.
const HookAnnotation = "helm.sh/hook"

var (
	testHooks  = []string{"test", "test-success"}
	applyHooks = regexp.MustCompile(`^(pre|post)-(install|upgrade)$`)
	undoHooks  = regexp.MustCompile(`^(pre|post)-(rollback|delete)$`)
)

// Hooks say which of a chart's hooks are not wanted.
type Hooks struct{ SkipTests, SkipAll bool }

// LeavesOut reports whether a resource is a hook that stays out of the package. Unasked is true for one that only
// undoes a release: an agent knows no events, and would run it at install.
func (h Hooks) LeavesOut(resource *yaml.Node) (out, unasked bool) {
	events := yamldoc.Get(resource, krm.KeyMetadata, krm.KeyAnnotations, HookAnnotation)
	if events == nil {
		return false, false
	}
	onlyUndoes := true
	for event := range strings.SplitSeq(strings.ToLower(events.Value), ",") {
		event = strings.TrimSpace(event)
		isTest, undoes := slices.Contains(testHooks, event), undoHooks.MatchString(event)
		// Helm too skips a hook of a kind that no longer exists.
		if h.SkipAll || isTest && h.SkipTests || !isTest && !undoes && !applyHooks.MatchString(event) {
			return true, false
		}
		onlyUndoes = onlyUndoes && undoes
	}
	return onlyUndoes, onlyUndoes
}
