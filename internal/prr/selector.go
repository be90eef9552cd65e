// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apiserver/pkg/endpoints/request"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/store"
)

const (
	fieldName       = "metadata.name"
	fieldNamespace  = "metadata.namespace"
	fieldRepository = "spec.repository"
	fieldPackage    = "spec.packageName"
	fieldWorkspace  = "spec.workspaceName"
	fieldRevision   = "spec.revision"
	fieldLifecycle  = "spec.lifecycle"

	kptfileLabelPrefix = "spec.packageMetadata.labels["
)

var (
	selectableFields = []string{
		fieldName, fieldNamespace, fieldRepository, fieldPackage, fieldWorkspace, fieldRevision, fieldLifecycle,
	}
	lifecycles = []store.State{store.Draft, store.Proposed, store.Published, store.DeletionProposed}
)

// Selector picks the revisions of a list or a watch.
type Selector struct {
	fields        fields.Requirements
	kptfileLabels fields.Requirements
	// labels are matched against the PackageRevision's.
	labels labels.Selector
}

// ParseSelector refuses a field or an operator that revisions cannot be selected by.
func ParseSelector(options *metainternal.ListOptions) (Selector, error) {
	parsed := Selector{labels: labels.Everything()}
	if options.LabelSelector != nil {
		parsed.labels = options.LabelSelector
	}
	if options.FieldSelector == nil {
		return parsed, nil
	}
	for _, term := range options.FieldSelector.Requirements() {
		label, isLabel := strings.CutPrefix(term.Field, kptfileLabelPrefix)
		switch {
		case term.Operator == selection.NotEquals || term.Value == "":
			return parsed, fmt.Errorf("the field selector on %q needs = or == and a value", term.Field)
		case isLabel && strings.HasSuffix(label, "]"):
			term.Field = strings.TrimSuffix(label, "]")
			parsed.kptfileLabels = append(parsed.kptfileLabels, term)
			continue
		case !slices.Contains(selectableFields, term.Field):
			return parsed, fmt.Errorf("unknown field selector %q; use %s or %s<key>]", term.Field,
				strings.Join(selectableFields, ", "), kptfileLabelPrefix)
		case term.Field == fieldLifecycle && !slices.Contains(lifecycles, store.State(term.Value)):
			return parsed, fmt.Errorf("unknown lifecycle %q; use one of %v", term.Value, lifecycles)
		case term.Field == fieldRevision:
			number, err := strconv.Atoi(strings.TrimPrefix(term.Value, "v"))
			if err != nil {
				number = store.Unnumbered
			}
			term.Value = strconv.Itoa(number)
		}
		parsed.fields = append(parsed.fields, term)
	}
	return parsed, nil
}

// narrowed returns the value that a field must have, or "". A derived name implies the fields that it is made of.
func (s Selector) narrowed(field string) string {
	for _, term := range s.fields {
		if term.Field == field {
			return term.Value
		}
		if name, err := revision.ParseName(term.Value); err == nil && term.Field == fieldName {
			if value := nameFields(name)[field]; value != "" {
				return value
			}
		}
	}
	return ""
}

// Scope is where every match is. A part is empty if there may be several.
type Scope struct {
	Namespace, Repository, Package string
}

// Scope covers the namespace of the request too.
func (s Selector) Scope(ctx context.Context) Scope {
	return Scope{cmp.Or(request.NamespaceValue(ctx), s.narrowed(fieldNamespace)), s.narrowed(fieldRepository),
		s.narrowed(fieldPackage)}
}

// Matches reports whether a v1alpha1 PackageRevision is selected.
func (s Selector) Matches(object *porchv1alpha1.PackageRevision) bool {
	spec := &object.Spec
	rev := store.Revision{Key: store.Key{Package: spec.PackageName, Workspace: spec.WorkspaceName},
		Number: spec.Revision, State: store.State(spec.Lifecycle)}
	var kptfileLabels map[string]string
	if spec.PackageMetadata != nil {
		kptfileLabels = spec.PackageMetadata.Labels
	}
	return s.matchesRevision(store.ID{Namespace: object.Namespace, Name: spec.RepositoryName}, rev, object.Labels) &&
		matches(s.kptfileLabels, kptfileLabels)
}

func nameFields(name revision.Name) fields.Set {
	return fields.Set{fieldName: name.String(), fieldRepository: name.Repository, fieldPackage: name.Package,
		fieldWorkspace: name.Workspace}
}

func (s Selector) matchesRevision(id store.ID, rev store.Revision, objectLabels labels.Set) bool {
	values := nameFields(revision.Name{Repository: id.Name, Key: rev.Key})
	values[fieldNamespace], values[fieldRevision], values[fieldLifecycle] = id.Namespace,
		strconv.Itoa(rev.Number), string(rev.State)
	return matches(s.fields, values) && s.labels.Matches(objectLabels)
}

func (s Selector) matchesKptfile(text []byte) bool {
	if len(s.kptfileLabels) == 0 {
		return true
	}
	summary, err := kptfile.Summarize(text)
	return err == nil && matches(s.kptfileLabels, summary.Labels)
}

func matches(terms fields.Requirements, values map[string]string) bool {
	return !slices.ContainsFunc(terms, func(term fields.Requirement) bool { return values[term.Field] != term.Value })
}
