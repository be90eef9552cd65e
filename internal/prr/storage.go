// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/memory"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

const (
	kind              = "PackageRevisionResources"
	retryAfterSeconds = 2
)

var resource = porchv1alpha1.SchemeGroupVersion.WithResource("packagerevisionresources").GroupResource()

// storage answers get, list, update and patch.
type storage struct {
	client  client.Client
	locator *lookup.Locator
	engine  *engine.Engine
	// extension is nil if the rest of v1alpha1 is turned off.
	extension Extension
	busy      Busy
}

var (
	_ rest.Lister  = &storage{}
	_ rest.Patcher = &storage{}
)

func (*storage) New() runtime.Object     { return &porchv1alpha1.PackageRevisionResources{} }
func (*storage) NewList() runtime.Object { return &porchv1alpha1.PackageRevisionResourcesList{} }
func (*storage) NamespaceScoped() bool   { return true }
func (*storage) GetSingularName() string { return resource.Resource }
func (*storage) Destroy()                {}

// Get implements rest.Getter.
func (s *storage) Get(ctx context.Context, fullName string, _ *metav1.GetOptions) (runtime.Object, error) {
	name, options, err := parseName(fullName, optionFile, optionPathOnly)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	found, files, err := s.read(store.Impatient(ctx), name)
	if err != nil {
		return nil, statusError(name, err)
	}
	if options.files != nil {
		files = maps.Clone(files)
		maps.DeleteFunc(files, func(path string, _ content.File) bool { return !slices.Contains(options.files, path) })
	}
	paths := files.Paths()
	if options.pathOnly {
		files = nil
	}
	object := newObject(name, found, files)
	object.Spec.ResourcePaths = paths
	return object, nil
}

func (s *storage) read(ctx context.Context, name string) (lookup.Found, content.Files, error) {
	found, err := s.locator.Find(ctx, request.NamespaceValue(ctx), name)
	if err = cmp.Or(err, found.MetadataErr); err != nil {
		return found, nil, err
	}
	files, err := found.Store.Files(ctx, found.Revision)
	return found, files, err
}

// ConvertToTable implements rest.TableConvertor.
func (*storage) ConvertToTable(_ context.Context, object, options runtime.Object) (*metav1.Table, error) {
	return Table(object, options, []metav1.TableColumnDefinition{
		{Name: "Package", Type: Text},
		{Name: "WorkspaceName", Type: Text},
		{Name: "Revision", Type: Number},
		{Name: "Repository", Type: Text},
		{Name: "Files", Type: Number},
	}, func(item *porchv1alpha1.PackageRevisionResources) []any {
		spec := item.Spec
		files := max(len(spec.ResourcePaths), len(spec.Resources)+len(spec.BinaryResources))
		return []any{spec.PackageName, spec.WorkspaceName, spec.Revision, spec.RepositoryName, files}
	})
}

func statusError(name string, err error) error {
	return StatusError(resource, name, err)
}

// StatusError gives an error the HTTP status that says whose turn it is to act.
func StatusError(of schema.GroupResource, name string, err error) error {
	switch {
	case errors.Is(err, lookup.ErrNotFound):
		return NewStatus(of, name, http.StatusNotFound, metav1.StatusReasonNotFound, err)
	case errors.Is(err, memory.ErrBusy):
		return apierrors.NewTooManyRequests(err.Error(), retryAfterSeconds)
	case errors.Is(err, store.ErrConflict):
		return Modified(of, name)
	case errors.Is(err, content.ErrTooLarge):
		return NewStatus(of, name, http.StatusRequestEntityTooLarge, metav1.StatusReasonRequestEntityTooLarge, err)
	case errors.Is(err, store.ErrRefused):
		return NewStatus(of, name, http.StatusForbidden, metav1.StatusReasonForbidden, err)
	case engine.AsRefusal(err) != nil:
		return NewStatus(of, name, http.StatusBadRequest, metav1.StatusReasonBadRequest, err)
	}
	return NewStatus(of, name, http.StatusServiceUnavailable, metav1.StatusReasonServiceUnavailable, err)
}

// NewStatus returns an API error whose message is the error's own.
func NewStatus(of schema.GroupResource, name string, code int32, reason metav1.StatusReason, err error) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status:  metav1.StatusFailure,
		Code:    code,
		Reason:  reason,
		Message: err.Error(),
		Details: &metav1.StatusDetails{Group: of.Group, Kind: of.Resource, Name: name},
	}}
}

// Modified refuses a stale resourceVersion.
func Modified(of schema.GroupResource, name string) error {
	return apierrors.NewConflict(of, name,
		errors.New("the object has been modified; please apply your changes to the latest version and try again"))
}

// CheckVersion refuses an update that was not made from the current resourceVersion.
func CheckVersion(of schema.GroupResource, name, sent, current string) error {
	switch sent {
	case "":
		return apierrors.NewBadRequest("resourceVersion must be specified for an update")
	case current:
		return nil
	}
	return Modified(of, name)
}

// CheckNotSuspended refuses a write to Git.
func CheckNotSuspended(repository *configv1alpha1.Repository) error {
	if repository.Spec.Suspend {
		return fmt.Errorf("repository %q is suspended; unset spec.suspend to write to it", repository.Name)
	}
	return nil
}
