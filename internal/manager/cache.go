// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package manager

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

// cacheOptions gives a named shard only its own revisions. The default one serves the API, which is about all.
func cacheOptions(shard string) cache.Options {
	options := cache.Options{
		DefaultTransform: cache.TransformStripManagedFields(),
		ByObject:         map[client.Object]cache.ByObject{&corev1.Secret{}: {Transform: nameOnly}},
	}
	if shard != "" {
		options.ByObject[&porchv1alpha2.PackageRevision{}] = cache.ByObject{
			Label: labels.SelectorFromSet(labels.Set{configv1alpha1.ShardLabel: shard}),
		}
	}
	return options
}

// nameOnly drops the rest of a Secret's metadata, where kubectl apply keeps a copy of its data.
func nameOnly(object any) (any, error) {
	if secret, ok := object.(*metav1.PartialObjectMetadata); ok {
		secret.ObjectMeta = metav1.ObjectMeta{
			Namespace: secret.Namespace, Name: secret.Name, UID: secret.UID, ResourceVersion: secret.ResourceVersion,
		}
	}
	return object, nil
}

// addLookups runs on every replica, since each has its own indexes and its own Git cache.
func (p *parts) addLookups(ctx context.Context) error {
	if err := lookup.AddIndexes(ctx, p.mgr.GetFieldIndexer()); err != nil {
		return err
	}
	informer, err := p.mgr.GetCache().GetInformer(ctx, &configv1alpha1.Repository{})
	if err != nil {
		return err
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{DeleteFunc: func(object any) {
		if name, err := toolscache.DeletionHandlingObjectToName(object); err == nil {
			p.locator.Close(store.ID{Namespace: name.Namespace, Name: name.Name})
		}
	}})
	return err
}
