// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package reconciling

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// copyOfPod serves one object.
type copyOfPod struct {
	client.Client
	pod   corev1.Pod
	reads int
}

func (c *copyOfPod) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	c.reads++
	c.pod.DeepCopyInto(into.(*corev1.Pod))
	return nil
}

// laggingCache writes to the server, and never learns of it.
type laggingCache struct {
	client.Client
	cached, server *copyOfPod
	// loseReply fails a write after it has landed.
	loseReply bool
}

func (c *laggingCache) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	return c.cached.Get(ctx, key, into)
}

func (c *laggingCache) Status() client.SubResourceWriter { return statusWriter{cache: c} }

type statusWriter struct {
	client.SubResourceWriter
	cache *laggingCache
}

func (w statusWriter) Update(_ context.Context, object client.Object, _ ...client.SubResourceUpdateOption) error {
	stored := &w.cache.server.pod
	if object.GetResourceVersion() != stored.ResourceVersion {
		return apierrors.NewConflict(schema.GroupResource{}, stored.Name, io.EOF)
	}
	stored.Status, stored.ResourceVersion = object.(*corev1.Pod).Status, stored.ResourceVersion+"0"
	if w.cache.loseReply {
		return io.ErrUnexpectedEOF
	}
	object.SetResourceVersion(stored.ResourceVersion)
	return nil
}

func newOwn() (*Own[corev1.Pod, *corev1.Pod], *laggingCache) {
	pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "a", UID: "1", ResourceVersion: "1"}}
	cache := &laggingCache{cached: &copyOfPod{pod: pod}, server: &copyOfPod{pod: pod}}
	return &Own[corev1.Pod, *corev1.Pod]{client: cache, live: cache.server}, cache
}

func setDone(pod *corev1.Pod) (bool, error) {
	changed := pod.Status.Message != "done"
	pod.Status.Message = "done"
	return changed, nil
}

func TestAReadHasOurLastWriteEvenIfItsReplyWasLost(t *testing.T) {
	for _, loseReply := range []bool{false, true} {
		g, key := NewWithT(t), client.ObjectKey{Name: "a"}
		own, cache := newOwn()
		cache.loseReply = loseReply
		_, err := own.WriteStatus(t.Context(), &cache.cached.pod, setDone)
		g.Expect(err != nil).To(Equal(loseReply))
		g.Expect(own.Get(t.Context(), key)).To(HaveField("Status.Message", "done"))

		cache.cached.pod = cache.server.pod
		g.Expect(own.Get(t.Context(), key)).To(HaveField("Status.Message", "done"))
		g.Expect(cache.server.reads).To(Equal(1), "a cache that has caught up is enough")
	}
}

func TestAStatusOutlastsAConflictButNeverLandsOnAnotherObject(t *testing.T) {
	g := NewWithT(t)
	own, cache := newOwn()
	cache.server.pod.ResourceVersion = "2"
	g.Expect(own.WriteStatus(t.Context(), &cache.cached.pod, setDone)).To(HaveField("ResourceVersion", "20"))
	g.Expect(own.WriteStatus(t.Context(), &cache.server.pod, setDone)).To(BeNil(), "nothing has changed")

	own, cache = newOwn()
	cache.server.pod.ResourceVersion, cache.server.pod.UID = "2", "2"
	g.Expect(own.WriteStatus(t.Context(), &cache.cached.pod, setDone)).To(BeNil())
	g.Expect(cache.server.pod.Status.Message).To(BeEmpty())
}

func TestOnlyTroubleThatNoEventCuresIsRetried(t *testing.T) {
	g := NewWithT(t)
	rule := Rule{Is: io.EOF, Cure: Watch, Reason: "Ended"}
	for err, want := range map[error]struct {
		reason  string
		retried bool
	}{
		NeedsEdit("Wrong", "wrong"):                     {"Wrong", false},
		fmt.Errorf("step: %w", Waits("Early", "early")): {"Early", false},
		fmt.Errorf("step: %w", io.EOF):                  {"Ended", false},
		errors.New("timeout"):                           {"Other", true},
	} {
		trouble := Classify(err, "Other", rule)
		_, returned := Result(trouble, nil)
		g.Expect(trouble.Reason).To(Equal(want.reason))
		g.Expect(returned != nil).To(Equal(want.retried), "%v", err)
		g.Expect(Result(trouble, io.ErrClosedPipe)).Error().To(MatchError(io.ErrClosedPipe))
	}
	g.Expect(Result(Classify(nil, "Other"), nil)).To(BeZero())
}
