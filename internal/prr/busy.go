// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"context"
	"errors"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/request"
)

// Busy holds the revisions that this replica is writing to. It saves a render that is bound to lose, and
// gives clients the answer that they know. Git still decides between replicas.
type Busy struct {
	// writes maps <namespace>/<name> to a channel that is closed at the end.
	writes sync.Map
}

// Enter refuses a write that overlaps another. A patch waits its turn, since it suits whatever comes out.
func (b *Busy) Enter(ctx context.Context, of schema.GroupResource, name string) (leave func(), err error) {
	key, done := request.NamespaceValue(ctx)+"/"+name, make(chan struct{})
	info, _ := request.RequestInfoFrom(ctx)
	for ctx.Err() == nil {
		other, taken := b.writes.LoadOrStore(key, done)
		if !taken {
			return func() {
				b.writes.Delete(key)
				close(done)
			}, nil
		}
		if info == nil || info.Verb != "patch" {
			break
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
		}
	}
	return nil, apierrors.NewConflict(of, name, errors.New("another request is already in progress"))
}
