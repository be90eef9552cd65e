/*
Copyright 2026 The Porch Operator Authors.

Licensed under the Apache License, Version 2.0 (the "License");
you may not use this file except in compliance with the License.
You may obtain a copy of the License at

    http://www.apache.org/licenses/LICENSE-2.0

Unless required by applicable law or agreed to in writing, software
distributed under the License is distributed on an "AS IS" BASIS,
WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
See the License for the specific language governing permissions and
limitations under the License.
*/

package v1alpha2

import (
	"context"

	ctrl "sigs.k8s.io/controller-runtime"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// nolint:unused
// log is for logging in this package.
var packagerevisionlog = logf.Log.WithName("packagerevision-resource")

// SetupPackageRevisionWebhookWithManager registers the webhook for PackageRevision in the manager.
func SetupPackageRevisionWebhookWithManager(mgr ctrl.Manager) error {
	return ctrl.NewWebhookManagedBy(mgr, &porchv1alpha2.PackageRevision{}).
		WithValidator(&PackageRevisionValidator{}).
		WithDefaulter(&PackageRevisionDefaulter{}).
		Complete()
}

// TODO(user): EDIT THIS FILE!  THIS IS SCAFFOLDING FOR YOU TO OWN!

// +kubebuilder:webhook:path=/mutate-porch-kpt-dev-v1alpha2-packagerevision,mutating=true,failurePolicy=fail,sideEffects=None,groups=porch.kpt.dev,resources=packagerevisions,verbs=create;update,versions=v1alpha2,name=mpackagerevision-v1alpha2.kb.io,admissionReviewVersions=v1

// PackageRevisionDefaulter struct is responsible for setting default values on the custom resource of the
// Kind PackageRevision when those are created or updated.
//
// NOTE: The +kubebuilder:object:generate=false marker prevents controller-gen from generating DeepCopy methods,
// as it is used only for temporary operations and does not need to be deeply copied.
type PackageRevisionDefaulter struct {
	// TODO(user): Add more fields as needed for defaulting
}

// Default implements admission.Defaulter so a webhook will be registered for the Kind PackageRevision.
func (d *PackageRevisionDefaulter) Default(_ context.Context, obj *porchv1alpha2.PackageRevision) error {
	packagerevisionlog.Info("Defaulting for PackageRevision", "name", obj.GetName())

	// TODO(user): fill in your defaulting logic.

	return nil
}

// TODO(user): change verbs to "verbs=create;update;delete" if you want to enable deletion validation.
// NOTE: If you want to customise the 'path', use the flags '--defaulting-path' or '--validation-path'.
// +kubebuilder:webhook:path=/validate-porch-kpt-dev-v1alpha2-packagerevision,mutating=false,failurePolicy=fail,sideEffects=None,groups=porch.kpt.dev,resources=packagerevisions,verbs=create;update,versions=v1alpha2,name=vpackagerevision-v1alpha2.kb.io,admissionReviewVersions=v1

// PackageRevisionValidator struct is responsible for validating the PackageRevision resource
// when it is created, updated, or deleted.
//
// NOTE: The +kubebuilder:object:generate=false marker prevents controller-gen from generating DeepCopy methods,
// as this struct is used only for temporary operations and does not need to be deeply copied.
type PackageRevisionValidator struct {
	// TODO(user): Add more fields as needed for validation
}

// ValidateCreate implements admission.Validator so a webhook will be registered for the type PackageRevision.
func (v *PackageRevisionValidator) ValidateCreate(_ context.Context, obj *porchv1alpha2.PackageRevision) (admission.Warnings, error) {
	packagerevisionlog.Info("Validation for PackageRevision upon creation", "name", obj.GetName())

	// TODO(user): fill in your validation logic upon object creation.

	return nil, nil
}

// ValidateUpdate implements admission.Validator so a webhook will be registered for the type PackageRevision.
func (v *PackageRevisionValidator) ValidateUpdate(_ context.Context, oldObj, newObj *porchv1alpha2.PackageRevision) (admission.Warnings, error) {
	packagerevisionlog.Info("Validation for PackageRevision upon update", "name", newObj.GetName())

	// TODO(user): fill in your validation logic upon object update.

	return nil, nil
}

// ValidateDelete implements admission.Validator so a webhook will be registered for the type PackageRevision.
func (v *PackageRevisionValidator) ValidateDelete(_ context.Context, obj *porchv1alpha2.PackageRevision) (admission.Warnings, error) {
	packagerevisionlog.Info("Validation for PackageRevision upon deletion", "name", obj.GetName())

	// TODO(user): fill in your validation logic upon object deletion.

	return nil, nil
}
