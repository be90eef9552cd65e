// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/wait"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/test/harness"
)

const (
	busyDraft    = "busy.notes.first"
	readers      = 2
	readPause    = 50 * time.Millisecond
	writePause   = 200 * time.Millisecond
	enoughWrites = 3
)

// traffic is a steady stream of reads and writes of one draft. Each write also passes through both webhooks.
type traffic struct {
	user    *harness.Tenant
	remote  harness.Remote
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu           sync.Mutex
	acknowledged map[string]string
	reads        int
	readErrors   []error
	writeErrors  []error
}

func startTraffic() *traffic {
	GinkgoHelper()
	admin := newTenant()
	t := &traffic{
		remote: admin.AddRepository("busy"), user: admin.As("alice", "porch-author"), acknowledged: map[string]string{},
	}
	t.user.Draft(busyDraft, harness.Init())

	ctx, cancel := context.WithCancel(context.Background())
	t.cancel = cancel
	DeferCleanup(t.stop)
	t.running.Go(func() { wait.Until(t.write, writePause, ctx.Done()) })
	for range readers {
		t.running.Go(func() { wait.Until(t.read, readPause, ctx.Done()) })
	}
	t.awaitWrites()
	return t
}

func (t *traffic) stop() {
	t.cancel()
	t.running.Wait()
}

func (t *traffic) written() map[string]string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.acknowledged)
}

func (t *traffic) awaitWrites() {
	GinkgoHelper()
	goal := len(t.written()) + enoughWrites
	Eventually(func() int { return len(t.written()) }).Should(BeNumerically(">=", goal))
}

func (t *traffic) write() {
	text := time.Now().Format("150405.000000")
	path := text + ".txt"
	err := t.user.MergePatch(&porchv1alpha1.PackageRevisionResources{ObjectMeta: t.user.Meta(busyDraft)},
		fmt.Sprintf(`{"spec":{"resources":{%q:%q}}}`, path, text))
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		t.writeErrors = append(t.writeErrors, fmt.Errorf("%s: %w", path, err))
	} else {
		t.acknowledged[path] = text
	}
}

// read also fails if it lacks a write that was acknowledged before it began.
func (t *traffic) read() {
	expected, got := t.written(), &porchv1alpha1.PackageRevisionResources{}
	err := t.user.Client.Get(t.user.Ctx, t.user.Key(busyDraft), got)
	for path, text := range expected {
		if err == nil && got.Spec.Resources[path] != text {
			err = fmt.Errorf("the reply lacks %s", path)
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reads++
	if err != nil {
		t.readErrors = append(t.readErrors, fmt.Errorf("at %s: %w", time.Now().Format(time.StampMilli), err))
	}
}

// finish checks that no read failed, and that publishing the draft puts every acknowledged write in Git.
func (t *traffic) finish() {
	GinkgoHelper()
	t.awaitWrites()
	t.stop()
	AddReportEntry("traffic", fmt.Sprintf("%d reads, %d failed; %d writes acknowledged, %d failed %v",
		t.reads, len(t.readErrors), len(t.acknowledged), len(t.writeErrors), t.writeErrors))
	Expect(errors.Join(t.readErrors...)).To(Succeed())

	t.user.Ready(busyDraft)
	t.user.Publish(busyDraft)
	inGit := strings.Fields(t.remote.Git("ls-tree", "--name-only", "notes/v1:notes"))
	for path := range t.acknowledged {
		Expect(inGit).To(ContainElement(path))
	}
}
