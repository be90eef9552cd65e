// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	"k8s.io/apimachinery/pkg/api/equality"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// Remote is a URL in a spec, with the Secret that is named for it.
type Remote struct {
	// Field is the path of the URL.
	Field string
	// URL is empty for the upgrade of a chart, where the package has it.
	URL    string
	Secret string
}

// Remotes returns all that a spec has.
func Remotes(spec porchv1alpha2.PackageRevisionSpec) []Remote {
	var remotes []Remote
	clone := func(field string, from *porchv1alpha2.UpstreamPackage) {
		if from != nil && from.Git != nil {
			remotes = append(remotes, Remote{field + ".git.repo", from.Git.Repo, from.Git.SecretRef.Name})
		}
		if from != nil && from.Helm != nil {
			remotes = append(remotes, Remote{field + ".helm.repo", from.Helm.Repo, from.Helm.SecretRef.Name})
		}
	}
	switch source := spec.Source; {
	case source == nil:
	case source.Init != nil:
		remotes = append(remotes, Remote{Field: "spec.source.init.site", URL: source.Init.Site})
	case source.CopyFrom != nil && source.CopyFrom.Helm != nil:
		chart := source.CopyFrom.Helm
		remotes = append(remotes, Remote{Field: "spec.source.copyFrom.helm", Secret: chart.SecretRef.Name})
	default:
		clone("spec.source.cloneFrom", source.CloneFrom)
	}
	if operation := spec.SubpackageOperation; operation != nil {
		clone("spec.subpackageOperation.cloneFrom", operation.CloneFrom)
	}
	return remotes
}

// NewWork returns a spec with only the source and the subpackage operation that a write sets or changes.
// For a create, old is empty.
func NewWork(old, object *porchv1alpha2.PackageRevision) porchv1alpha2.PackageRevisionSpec {
	var work porchv1alpha2.PackageRevisionSpec
	if !equality.Semantic.DeepEqual(old.Spec.Source, object.Spec.Source) {
		work.Source = object.Spec.Source
	}
	if !equality.Semantic.DeepEqual(old.Spec.SubpackageOperation, object.Spec.SubpackageOperation) {
		work.SubpackageOperation = object.Spec.SubpackageOperation
	}
	return work
}
