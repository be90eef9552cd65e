// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package pod

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/porch-operator/porch/internal/function/evaluator"
)

const (
	// callsPerPod bounds one replica's calls in a pod, since they share its memory. A longer queue length raises it.
	callsPerPod = 4
	// tick is how often a caller looks at what is in memory.
	tick = 25 * time.Millisecond
	// maxStem leaves room in a label's value for the number and the hash.
	maxStem = 40
)

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// names returns those that the pool's pods may have.
func (p *pool) names(key evaluator.Key) []string {
	stem := notInName.ReplaceAllString(strings.ToLower(path.Base(p.image.Name)+"-"+
		strings.ReplaceAll(p.image.Tag, ".", "")), "-")
	stem = strings.Trim(stem[:min(len(stem), maxStem)], "-")
	hash := sha256.Sum256(fmt.Appendln(nil, key.ID(), p.fingerprint, p.tenant))
	names := make([]string, p.size)
	for i := range names {
		names[i] = fmt.Sprintf("%s-%d-%x", stem, i+1, hash[:8])
	}
	return names
}

// enter waits until one of the pods, which need not exist yet, has room for a call.
func (p *pool) enter(ctx context.Context, names []string) (name string, leave func(), err error) {
	err = wait.PollUntilContextCancel(ctx, tick, true, func(context.Context) (bool, error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if name = p.choose(names); name != "" {
			p.calls[name]++
		}
		return name != "", nil
	})
	return name, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.calls[name]--; p.calls[name] == 0 {
			delete(p.calls, name)
		}
	}, err
}

// choose takes the least busy pod, or a new one if that has a queue. Ties go to the first, so that the last fall idle.
func (p *pool) choose(names []string) string {
	var best, unused string
	for _, name := range names {
		switch {
		case p.calls[name] == 0 && p.find(name) == nil:
			if unused == "" {
				unused = name
			}
		case best == "" || p.calls[name] < p.calls[best]:
			best = name
		}
	}
	switch {
	case best != "" && p.calls[best] < p.queueLength:
		return best
	case unused != "" && len(p.calls) < p.MaxPods:
		return unused
	case best != "" && p.calls[best] < callsPerPod:
		return best
	}
	return ""
}
