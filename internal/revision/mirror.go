// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
)

// The bounds of spec.readinessGates.
const (
	maxGates      = 1000
	maxGateLength = 512
)

// Label sets the labels that every object has.
func Label(object *porchv1alpha2.PackageRevision, latest bool) {
	metav1.SetMetaDataLabel(&object.ObjectMeta, porchv1alpha2.RepositoryLabel, object.Spec.RepositoryName)
	metav1.SetMetaDataLabel(&object.ObjectMeta, porchv1alpha2.LatestRevisionLabel, strconv.FormatBool(latest))
}

// LabelShard gives an object its Repository's shard, which watches only what has that label.
func LabelShard(object *metav1.ObjectMeta, repository *configv1alpha1.Repository) {
	delete(object.Labels, configv1alpha1.ShardLabel)
	if shard := repository.Labels[configv1alpha1.ShardLabel]; shard != "" {
		metav1.SetMetaDataLabel(object, configv1alpha1.ShardLabel, shard)
	}
}

// Mirror copies a Kptfile's metadata into the object's spec and labels.
// It leaves out what an object cannot hold, since the author of a package chooses all of it.
func Mirror(object *porchv1alpha2.PackageRevision, from kptfile.Metadata) {
	mirrorLabels(object, from.Labels)

	metadata := Metadata(object)
	metadata.Labels = mirrorMap(metadata.Labels, from.Labels)
	metadata.Annotations = mirrorMap(metadata.Annotations, from.Annotations)
	if object.Spec.PackageMetadata != nil || metadata.Labels != nil || metadata.Annotations != nil {
		object.Spec.PackageMetadata = &metadata
	}

	var gates []porchv1alpha2.ReadinessGate
	for _, name := range from.Gates {
		gate := porchv1alpha2.ReadinessGate{ConditionType: name}
		if name != "" && len(name) <= maxGateLength && len(gates) < maxGates && !slices.Contains(gates, gate) {
			gates = append(gates, gate)
		}
	}
	object.Spec.ReadinessGates = gates
}

// mirrorMap keeps an equal map as it is, because a client's manifest tells an empty one from an absent one.
func mirrorMap(current, from map[string]string) map[string]string {
	switch {
	case maps.Equal(current, from):
		return current
	case len(from) == 0 || tooLarge(from):
		return nil
	}
	return from
}

func mirrorLabels(object *porchv1alpha2.PackageRevision, labels map[string]string) {
	maps.DeleteFunc(object.Labels, func(key, _ string) bool {
		return strings.HasPrefix(key, porchv1alpha2.KptfileLabelPrefix)
	})
	if tooLarge(labels) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		key, value := porchv1alpha2.KptfileLabelPrefix+strings.ReplaceAll(name, "/", "__"), labels[name]
		if len(validation.IsQualifiedName(key)) == 0 && len(validation.IsValidLabelValue(value)) == 0 {
			metav1.SetMetaDataLabel(&object.ObjectMeta, key, value)
		}
	}
}

func tooLarge(metadata map[string]string) bool {
	return apivalidation.ValidateAnnotationsSize(metadata) != nil
}
