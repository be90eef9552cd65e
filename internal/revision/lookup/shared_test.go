// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
)

// slowReader numbers its requests, and answers each when it is told to.
type slowReader struct {
	client.Reader
	requests atomic.Int32
	answer   chan struct{}
}

func (r *slowReader) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	into.SetResourceVersion(strconv.Itoa(int(r.requests.Add(1))))
	<-r.answer
	return nil
}

func TestLateReadersShareTheNextRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		live := &slowReader{answer: make(chan struct{})}
		shared, versions := ShareReads(live), make(chan string, 10)
		read := func() {
			repository := &configv1alpha1.Repository{}
			g.Expect(shared.Get(t.Context(), client.ObjectKey{Name: "repo"}, repository)).To(Succeed())
			versions <- repository.ResourceVersion
		}
		go read()
		synctest.Wait()
		for range 9 {
			go read()
		}
		for range 2 {
			synctest.Wait()
			live.answer <- struct{}{}
		}
		g.Expect(<-versions).To(Equal("1"))
		for range 9 {
			g.Expect(<-versions).To(Equal("2"))
		}
		g.Expect(live.requests.Load()).To(BeEquivalentTo(2))
	})
}
