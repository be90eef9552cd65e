// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// SpecEditors gives each user who has changed the spec of a variant or a set the generation of their last change.
type SpecEditors map[string]int64

// SpecEditorsOf reads the stamp of a variant or a set. It is never nil.
func SpecEditorsOf(object metav1.Object) SpecEditors {
	var editors SpecEditors
	stamp := object.GetAnnotations()[configv1alpha1.EditedByAnnotation]
	if err := json.Unmarshal([]byte(stamp), &editors); err != nil || editors == nil {
		return SpecEditors{}
	}
	return editors
}

// Since returns, in order, those whose last change came after a generation.
func (e SpecEditors) Since(generation int64) []string {
	users := []string{}
	for user, changed := range e {
		if changed > generation {
			users = append(users, user)
		}
	}
	slices.Sort(users)
	return users
}

// SetOnBehalfOf names the users who cause a write of the operator's.
func SetOnBehalfOf(metadata *metav1.ObjectMeta, users []string) {
	list, _ := json.Marshal(users) // strings always encode
	metav1.SetMetaDataAnnotation(metadata, porchv1alpha2.OnBehalfOfAnnotation, string(list))
}
