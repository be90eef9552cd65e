// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"
	"fmt"
	"reflect"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// sharedReadTimeout bounds a read that no single caller can cancel.
const sharedReadTimeout = 15 * time.Second

// ShareReads lets simultaneous reads of one Repository or PackageRevision share a request, as a burst of clones or
// approvals makes them. Nobody gets the answer to a request that began before they asked, so it is as fresh as their
// own.
func ShareReads(live client.Reader) client.Reader {
	return &sharedReader{Reader: live}
}

type sharedReader struct {
	client.Reader
	reads singleflight.Group
	// clock orders the callers' arrivals and the beginnings of requests.
	clock atomic.Uint64
}

type sharedRead struct {
	began  uint64
	object client.Object
}

func (r *sharedReader) Get(
	ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption,
) error {
	var object client.Object
	switch into.(type) {
	case *configv1alpha1.Repository:
		object = &configv1alpha1.Repository{}
	case *porchv1alpha2.PackageRevision:
		object = &porchv1alpha2.PackageRevision{}
	}
	if object == nil || len(options) > 0 {
		return r.Reader.Get(ctx, key, into, options...)
	}
	request := func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sharedReadTimeout)
		defer cancel()
		read := sharedRead{r.clock.Add(1), object}
		return read, r.Reader.Get(ctx, key, object)
	}
	for arrived := r.clock.Add(1); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case result := <-r.reads.DoChan(fmt.Sprintf("%T %s", into, key), request):
			read := result.Val.(sharedRead)
			if read.began < arrived {
				continue
			}
			if result.Err == nil {
				reflect.ValueOf(into).Elem().Set(reflect.ValueOf(read.object.DeepCopyObject()).Elem())
			}
			return result.Err
		}
	}
}
