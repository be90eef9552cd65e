// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package lookup

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// RepositoryKind is the kind of a PackageRevision's owner.
var RepositoryKind = configv1alpha1.SchemeGroupVersion.WithKind("Repository")

// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get,resourceNames=packagerevisions.porch.kpt.dev;repositories.config.porch.kpt.dev

// DeliberateDelete returns the object's Repository if deleting the object means deleting its revision.
// It returns nil if the object goes only because something around it does, or is left over from a rollback.
// All of these look alike on the object itself, so everything is read uncached.
func (l *Locator) DeliberateDelete(
	ctx context.Context, object *porchv1alpha2.PackageRevision,
) (*configv1alpha1.Repository, error) {
	repository := &configv1alpha1.Repository{}
	going, err := l.going(ctx, client.ObjectKey{Namespace: object.Namespace, Name: object.Spec.RepositoryName},
		repository)
	if err != nil || going || !repository.Migrated() || Outlived(object, repository) {
		return nil, err
	}
	if going, err := l.Dismantling(ctx, object.Namespace); err != nil || going {
		return nil, err
	}
	return repository, nil
}

// Dismantling reports whether a namespace, the CRD of revisions or of Repositories, or one of the further CRDs
// is gone or terminating. It reads uncached.
func (l *Locator) Dismantling(ctx context.Context, namespace string, crds ...string) (bool, error) {
	check := func(kind schema.GroupVersionKind, name string) (bool, error) {
		metadata := &metav1.PartialObjectMetadata{}
		metadata.SetGroupVersionKind(kind)
		return l.going(ctx, client.ObjectKey{Name: name}, metadata)
	}
	for _, name := range append([]string{"packagerevisions.porch.kpt.dev", "repositories.config.porch.kpt.dev"},
		crds...) {
		if going, err := check(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"),
			name); err != nil || going {
			return going, err
		}
	}
	return check(corev1.SchemeGroupVersion.WithKind("Namespace"), namespace)
}

func (l *Locator) going(ctx context.Context, key client.ObjectKey, into client.Object) (bool, error) {
	err := l.Live.Get(ctx, key, into)
	if apierrors.IsNotFound(err) {
		return true, nil
	}
	return into.GetDeletionTimestamp() != nil, err
}

// Outlived reports whether the object belongs to an earlier Repository of the same name.
func Outlived(object *porchv1alpha2.PackageRevision, repository *configv1alpha1.Repository) bool {
	for _, owner := range object.OwnerReferences {
		if IsRepository(owner, repository.Name) {
			return owner.UID != repository.UID
		}
	}
	return false
}

// IsRepository reports whether the owner is the Repository of that name.
func IsRepository(owner metav1.OwnerReference, name string) bool {
	return owner.Name == name && schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).
		GroupKind() == RepositoryKind.GroupKind()
}
