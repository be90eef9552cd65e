// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package revision

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content/finding"
)

// variantAnnotations are those that only the operator's own user may change, on both APIs.
var variantAnnotations = []string{porchv1alpha2.OnBehalfOfAnnotation, porchv1alpha2.SupersededAnnotation}

var acceptancePattern = regexp.MustCompile(`^(true|false|[0-9a-f]{16}( *, *[0-9a-f]{16})*)$`)

// KeepVariantAnnotations returns a user's annotations, with those that are a variant's as they were before.
func KeepVariantAnnotations(before, sent map[string]string) map[string]string {
	for _, key := range variantAnnotations {
		delete(sent, key)
		if value, set := before[key]; set && sent == nil {
			sent = map[string]string{key: value}
		} else if set {
			sent[key] = value
		}
	}
	return sent
}

// OnBehalfOf returns the users that OnBehalfOfAnnotation lists.
func OnBehalfOf(annotations map[string]string) []string {
	return decodeList[string](annotations[porchv1alpha2.OnBehalfOfAnnotation])
}

// ReviewedTree returns the tree that a client names for its approval, or "" if it names none. A value that a script
// left empty matches no tree.
func ReviewedTree(annotations map[string]string) string {
	if tree, named := annotations[porchv1alpha2.ReviewedTreeAnnotation]; named {
		return cmp.Or(strings.TrimSpace(tree), NoTree)
	}
	return ""
}

// NoTree is what an approval names if it can publish nothing.
const NoTree = "none"

// Accepted returns the IDs of the open findings that a value of AcknowledgeConflictsAnnotation accepts.
func Accepted(value string, findings []porchv1alpha2.Finding) ([]string, error) {
	if !acceptancePattern.MatchString(value) {
		return nil, fmt.Errorf("the annotation %s must be \"true\", or IDs from status.findings with commas between "+
			"them, not %q", porchv1alpha2.AcknowledgeConflictsAnnotation, value)
	}
	var ids []string
	for _, found := range findings {
		if found.AcceptedBy == "" && (value == "true" || strings.Contains(value, found.ID)) {
			ids = append(ids, found.ID)
		}
	}
	return ids, nil
}

// Acceptances returns those that Git is yet to get.
func Acceptances(object *porchv1alpha2.PackageRevision) []finding.Acceptance {
	return decodeList[finding.Acceptance](object.Annotations[porchv1alpha2.PendingAcceptanceAnnotation])
}

// AddAcceptance adds to Acceptances.
func AddAcceptance(object *porchv1alpha2.PackageRevision, acceptance finding.Acceptance) {
	list, _ := json.Marshal(append(Acceptances(object), acceptance)) // strings always encode
	Stamp(object, porchv1alpha2.PendingAcceptanceAnnotation, string(list))
}

// OpenFindings returns those of the status that nobody has accepted, not even a moment ago.
func OpenFindings(object *porchv1alpha2.PackageRevision) []porchv1alpha2.Finding {
	pending := Acceptances(object)
	return slices.DeleteFunc(slices.Clone(object.Status.Findings), func(found porchv1alpha2.Finding) bool {
		return found.AcceptedBy != "" ||
			slices.ContainsFunc(pending, func(a finding.Acceptance) bool { return slices.Contains(a.IDs, found.ID) })
	})
}

// decodeList reads an annotation that only the operator writes.
func decodeList[T any](text string) []T {
	var list []T
	if err := json.Unmarshal([]byte(text), &list); err != nil {
		return nil
	}
	return list
}
