// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package metastore

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
)

const (
	// Finalizer lets us see the garbage collector delete a PackageRev whose owners are gone.
	Finalizer = InternalPrefix + "packagerevision"

	// AnchorAnnotation names the revision that a PackageRev stands for while its record is in the database.
	AnchorAnnotation = InternalPrefix + "anchor-of"

	repositoryLabel    = InternalPrefix + "repository"
	packageLabel       = InternalPrefix + "package"
	detailsAnnotation  = InternalPrefix + "details"
	importedAnnotation = InternalPrefix + "imported"

	// watchSeconds renews a watch, in case its connection has died without a word.
	watchSeconds = 600
)

// +kubebuilder:rbac:groups=config.porch.kpt.dev,resources=packagerevs,verbs=get;list;watch;create;update;patch;delete

// CR keeps each record in a PackageRev, and reads those of upstream Porch too.
type CR struct {
	// Client must not be a cache.
	Client client.WithWatch
}

// Get implements Store.
func (s CR) Get(ctx context.Context, key Key) (*Record, error) {
	object := &configv1alpha1.PackageRev{}
	if err := s.Client.Get(ctx, key, object); err != nil {
		return nil, clusterError(client.IgnoreNotFound(err))
	}
	return recordOf(object), nil
}

// List implements Store.
func (s CR) List(ctx context.Context, query Query) (Page, error) {
	var selector client.ListOption = client.HasLabels{repositoryLabel}
	if query.Repository != "" && query.Package != "" {
		selector = client.MatchingLabels{repositoryLabel: query.Repository, packageLabel: digest(query.Package)}
	} else if query.Repository != "" {
		selector = client.MatchingLabels{repositoryLabel: query.Repository}
	}
	var list configv1alpha1.PackageRevList
	err := s.Client.List(ctx, &list, selector, client.InNamespace(query.Namespace), client.Limit(query.Limit),
		client.Continue(query.Continue))
	if err != nil {
		return Page{}, clusterError(err)
	}
	page := Page{Continue: list.Continue, Records: make([]*Record, len(list.Items))}
	for i := range list.Items {
		page.Records[i] = recordOf(&list.Items[i])
	}
	page.Version, err = ParseVersion(list.ResourceVersion)
	return page, err
}

// Put implements Store.
func (s CR) Put(ctx context.Context, record *Record) (*Record, error) {
	object, err := objectOf(record)
	if err != nil {
		return nil, err
	}
	if record.Version == 0 {
		err = s.Client.Create(ctx, object)
	} else if err = s.Client.Update(ctx, object); apierrors.IsNotFound(err) {
		return nil, ErrConflict
	}
	if err != nil {
		return nil, clusterError(err)
	}
	return recordOf(object), nil
}

// Remove implements Store. Our finalizer goes first, so that the deletion is never taken for the garbage collector's.
func (s CR) Remove(ctx context.Context, record *Record) error {
	object, err := objectOf(record)
	if err != nil {
		return err
	}
	if !record.Leaving {
		if controllerutil.RemoveFinalizer(object, Finalizer) {
			err = s.Client.Update(ctx, object)
		}
		if err == nil {
			err = s.Client.Delete(ctx, object, client.Preconditions{ResourceVersion: &object.ResourceVersion})
		}
	}
	if err == nil {
		err = s.release(ctx, record)
	}
	return clusterError(client.IgnoreNotFound(err))
}

// release strips the finalizers that hold a deleted object.
func (s CR) release(ctx context.Context, record *Record) error {
	object := &configv1alpha1.PackageRev{}
	if err := s.Client.Get(ctx, record.Key, object); err != nil || object.DeletionTimestamp.IsZero() {
		return err
	}
	if record.Leaving {
		object.ResourceVersion = record.Version.String()
	}
	object.Finalizers = nil
	return s.Client.Update(ctx, object)
}

// Watch implements Store.
func (s CR) Watch(ctx context.Context, after Version, report func(Change)) error {
	watcher, err := s.Client.Watch(ctx, &configv1alpha1.PackageRevList{}, client.HasLabels{repositoryLabel},
		&client.ListOptions{
			Raw: &metav1.ListOptions{
				ResourceVersion: after.String(), AllowWatchBookmarks: true, TimeoutSeconds: new(int64(watchSeconds)),
			},
		})
	if err != nil {
		return clusterError(err)
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		object, ok := event.Object.(*configv1alpha1.PackageRev)
		if !ok {
			return clusterError(apierrors.FromObject(event.Object))
		}
		record := recordOf(object)
		change := Change{Version: record.Version, Removed: event.Type == watch.Deleted}
		if event.Type != watch.Bookmark {
			change.Record = record
		}
		report(change)
	}
	return nil
}

// Imported implements Store, with an annotation on the Repository.
func (s CR) Imported(ctx context.Context, key Key) (*Import, error) {
	repository := &configv1alpha1.Repository{}
	if err := s.Client.Get(ctx, key, repository); err != nil || repository.Annotations[importedAnnotation] == "" {
		return nil, clusterError(client.IgnoreNotFound(err))
	}
	progress := &Import{}
	return progress, json.Unmarshal([]byte(repository.Annotations[importedAnnotation]), progress)
}

// SetImported implements Store.
func (s CR) SetImported(ctx context.Context, key Key, progress Import) error {
	encoded, err := json.Marshal(progress)
	if err != nil {
		return err
	}
	repository := &configv1alpha1.Repository{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	patch := client.MergeFrom(repository.DeepCopy())
	metav1.SetMetaDataAnnotation(&repository.ObjectMeta, importedAnnotation, string(encoded))
	return clusterError(s.Client.Patch(ctx, repository, patch))
}

func recordOf(object *configv1alpha1.PackageRev) *Record {
	record := &Record{
		Key:        client.ObjectKeyFromObject(object),
		Repository: object.Labels[repositoryLabel],
		Metadata:   MetadataOf(object.ObjectMeta),
		Leaving:    object.DeletionTimestamp != nil,
	}
	record.Version, _ = ParseVersion(object.ResourceVersion) // kube-apiserver's are numbers
	// Upstream makes the revision an owner of its own PackageRev. That owner would keep it from ever being collected.
	record.Metadata.Owners = slices.DeleteFunc(record.Metadata.Owners, func(owner metav1.OwnerReference) bool {
		return owner.APIVersion == porchv1alpha1.SchemeGroupVersion.String() && owner.Kind == "PackageRevision" &&
			owner.Name == object.Name
	})
	if json.Unmarshal([]byte(object.Annotations[detailsAnnotation]), &record.Details) != nil {
		record.Details = Details{Created: metav1.MicroTime(object.CreationTimestamp)}
		// The garbage collector deletes these while no server answers for their revisions, so that asks for nothing.
		record.Foreign, record.Stranded = true, record.Leaving
	}
	record.held = record.Leaving && controllerutil.ContainsFinalizer(object, Finalizer)
	record.Orphaned = record.held && !record.Stranded && len(record.Metadata.Owners) > 0
	return record
}

func objectOf(record *Record) (*configv1alpha1.PackageRev, error) {
	details, err := json.Marshal(record.Details)
	if err != nil {
		return nil, err
	}
	object := &configv1alpha1.PackageRev{
		ObjectMeta: metav1.ObjectMeta{Namespace: record.Key.Namespace, Name: record.Key.Name},
	}
	if record.Version != 0 {
		object.ResourceVersion = record.Version.String()
	}
	// One empty entry tells kube-apiserver to track no field owners, which would double the object's size.
	object.ManagedFields = []metav1.ManagedFieldsEntry{{}}
	record.Metadata.CopyTo(&object.ObjectMeta)
	metav1.SetMetaDataLabel(&object.ObjectMeta, repositoryLabel, record.Repository)
	metav1.SetMetaDataLabel(&object.ObjectMeta, packageLabel, digest(record.Name().Package))
	metav1.SetMetaDataAnnotation(&object.ObjectMeta, detailsAnnotation, string(details))
	if record.held || (len(object.OwnerReferences) > 0 && !record.Leaving) {
		controllerutil.AddFinalizer(object, Finalizer)
	}
	return object, nil
}

// digest makes a label value of a package's path.
func digest(pkg string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(pkg)))
}

func clusterError(err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
		return ErrConflict
	case apierrors.IsResourceExpired(err), apierrors.IsGone(err):
		return ErrExpired
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err):
		return fmt.Errorf("%w: %s", ErrInvalid, err.Error())
	}
	return fmt.Errorf("%w: %s", ErrUnavailable, err.Error())
}
