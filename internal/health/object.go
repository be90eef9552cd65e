// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"cmp"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
)

// agent is the object of one that we know.
type agent interface {
	// applied is the default of commitExpr.
	applied() []string
	// reports are in order of precedence, and end with the general state.
	reports(*ResourceGroup) []report
}

const configSyncGroup = "configsync.gke.io"

var (
	rootSync = schema.GroupKind{Group: configSyncGroup, Kind: "RootSync"}
	agents   = map[schema.GroupKind]func() agent{
		{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}: func() agent { return &kustomization{} },
		{Group: "argoproj.io", Kind: "Application"}:                   func() agent { return &application{} },
		{Group: configSyncGroup, Kind: "RepoSync"}:                    func() agent { return &configSync{} },
		rootSync: func() agent { return &configSync{} },
	}

	// ResourceGroupKind is that of the object which shares its name with a RootSync or a RepoSync.
	ResourceGroupKind = schema.GroupVersionKind{Group: "kpt.dev", Version: "v1alpha1", Kind: "ResourceGroup"}
)

// Place is where a Repository's agent keeps its objects.
type Place struct {
	Kind      schema.GroupVersionKind
	Namespace string
}

// PlaceOf needs a Repository with spec.health.object.
func PlaceOf(repository *configv1alpha1.Repository) Place {
	object, fallback := repository.Spec.Health.Object, repository.Namespace
	kind := schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)
	if kind.GroupKind() == rootSync {
		fallback = "config-management-system"
	}
	return Place{Kind: kind, Namespace: cmp.Or(object.Namespace, fallback)}
}

// HasResourceGroup reports whether the verdict needs that too.
func (p Place) HasResourceGroup() bool { return p.Kind.Group == configSyncGroup }

// Sighting is an agent's object, or nil if there is none by that name, and its ResourceGroup, or nil.
type Sighting struct {
	Name          string
	Object, Group *unstructured.Unstructured
}

// OfObject gives the verdict of spec.health.object. A mistake in the spec gives an *Unreadable.
func OfObject(repository *configv1alpha1.Repository, seen Sighting, holds Holds) (Verdict, error) {
	place := PlaceOf(repository)
	source := fmt.Sprintf("%s %s/%s", place.Kind.Kind, place.Namespace, seen.Name)
	if seen.Object == nil {
		return Verdict{Reason: notSynced, Source: source, Message: "does not exist"}, nil
	}
	defaults, err := read(place, seen)
	if err != nil {
		return Verdict{}, &Unreadable{configv1alpha1.ReasonUnknownKind,
			fmt.Errorf("%s is not as its agent writes it: %w", source, err)}
	}
	own := expressions{Health: repository.Spec.Health, object: seen.Object}
	reports := own.amend(defaults)
	if own.err != nil {
		return Verdict{}, own.err
	}
	verdict, err := judge(reports, holds, place.Namespace != repository.Namespace)
	verdict.Source, verdict.Message = source, verdict.Message+own.absent
	return verdict, err
}

// reading is what the defaults make of an object.
type reading struct {
	applied []string
	// reports is empty for a kind without defaults.
	reports []report
}

func read(place Place, seen Sighting) (reading, error) {
	blank := agents[place.Kind.GroupKind()]
	if blank == nil {
		return reading{}, nil
	}
	object := blank()
	var group *ResourceGroup
	if err := cmp.Or(convert(seen.Object, object), convert(seen.Group, &group)); err != nil {
		return reading{}, err
	}
	return reading{object.applied(), object.reports(group)}, nil
}

func convert[T any](object *unstructured.Unstructured, into T) error {
	data, err := json.Marshal(object)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
