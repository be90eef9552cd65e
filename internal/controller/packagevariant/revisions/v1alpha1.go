// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revisions

import (
	"context"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision/apis"
)

// v1alpha1API reads uncached, and its writes are done when they return.
type v1alpha1API struct {
	client client.Client
	// informer only tells of changes. It starts once a variant has used this API, which may be off.
	informer      toolscache.SharedIndexInformer
	startInformer func()
}

func newV1alpha1API(ctx context.Context, live client.WithWatch, writer client.Client) *v1alpha1API {
	informer := toolscache.NewSharedIndexInformer(&toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list := &porchv1alpha1.PackageRevisionList{}
			return list, live.List(ctx, list, &client.ListOptions{
				Raw: &options, Limit: options.Limit, Continue: options.Continue,
			})
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return live.Watch(ctx, &porchv1alpha1.PackageRevisionList{}, &client.ListOptions{Raw: &options})
		},
	}, &porchv1alpha1.PackageRevision{}, 0, nil)
	return &v1alpha1API{client: writer, informer: informer, startInformer: sync.OnceFunc(func() {
		go informer.RunWithContext(ctx)
	})}
}

func (*v1alpha1API) version() string { return porchv1alpha1.SchemeGroupVersion.String() }

func (*v1alpha1API) object(metadata metav1.ObjectMeta) client.Object {
	return &porchv1alpha1.PackageRevision{ObjectMeta: metadata}
}

func (a *v1alpha1API) list(ctx context.Context, repository *configv1alpha1.Repository, pkg string) ([]Revision, error) {
	var list porchv1alpha1.PackageRevisionList
	err := a.client.List(ctx, &list, client.InNamespace(repository.Namespace), apis.InPackage(repository.Name, pkg))
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%w; annotate the Repository with %s=true", ErrNotServed,
			configv1alpha1.MigrationAnnotation)
	} else if err != nil {
		return nil, err
	}
	a.startInformer()
	listed := make([]Revision, len(list.Items))
	for i := range list.Items {
		listed[i] = fromV1alpha1(&list.Items[i])
	}
	return listed, nil
}

func fromV1alpha1(object *porchv1alpha1.PackageRevision) Revision {
	rev := Revision{View: apis.FromV1alpha1(object), contentVersion: object.ResourceVersion}
	rev.TagMoved = rev.State.IsPublished() && object.Status.OpenFindings > 0
	for _, condition := range object.Status.Conditions {
		if condition.Reason == porchv1alpha2.ReasonRenderFailed && !rev.State.IsPublished() {
			rev.RenderFailure = condition.Message
		}
	}
	return rev
}

func (a *v1alpha1API) create(ctx context.Context, _ *configv1alpha1.Repository, draft apis.Draft) error {
	object, err := draft.V1alpha1()
	if err != nil {
		return err
	}
	return a.client.Create(ctx, object)
}
