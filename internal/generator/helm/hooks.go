// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package helm

import (
	"regexp"
	"slices"
	"strings"
)

// HookAnnotation lists the events at which Helm would run a resource.
const HookAnnotation = "helm.sh/hook"

var (
	testHooks      = []string{"test", "test-success"}
	lifecycleHooks = regexp.MustCompile(`^(pre|post)-(install|upgrade|rollback|delete)$`)
)

// SkipsHook is true for a test that is not wanted, and as in Helm, for a hook of a kind that no longer exists.
func SkipsHook(events string, skipTests bool) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(events), ","), func(event string) bool {
		if event = strings.TrimSpace(event); slices.Contains(testHooks, event) {
			return skipTests
		}
		return !lifecycleHooks.MatchString(event)
	})
}
