// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	configv1alpha2 "github.com/porch-operator/porch/api/config/v1alpha2"
	"github.com/porch-operator/porch/internal/controller/clusterobjects"
	"github.com/porch-operator/porch/internal/controller/packagevariant"
)

const (
	maxNameLength = 63
	keptOfName    = 54
)

// wanted maps the name of each variant that the set should have to its spec. It notes what gives none.
func (p *pass) wanted(ctx context.Context, upstream variables) map[string]configv1alpha1.PackageVariantSpec {
	findRepository := func(name string) *configv1alpha1.Repository {
		repository := &configv1alpha1.Repository{}
		if p.Get(ctx, client.ObjectKey{Namespace: p.set.Namespace, Name: name}, repository,
			client.UnsafeDisableDeepCopy) != nil {
			return nil
		}
		return repository
	}
	specs := map[string]configv1alpha1.PackageVariantSpec{}
	for _, i := range p.validTargets {
		target, field := &p.set.Spec.Targets[i], targetField(i)
		sites, err := p.sites(ctx, target)
		if err != nil {
			p.failSelection(field, err)
		}
		for _, s := range sites {
			spec, err := expand(target.Template, s, upstream, findRepository)
			if spec.Upstream = p.set.Spec.Upstream; err == nil {
				err = p.add(specs, spec)
			}
			if err != nil {
				p.fail(configv1alpha2.ReasonUnexpectedError, fmt.Sprintf("%v (%s, for %s)", err, field, s.Repo))
			}
		}
	}
	p.objects.Done()
	return specs
}

func targetField(index int) string { return fmt.Sprintf("spec.targets[%d]", index) }

func (p *pass) failSelection(field string, err error) {
	reason := configv1alpha2.ReasonUnexpectedError
	if unreadable, ok := errors.AsType[*clusterobjects.Unreadable](err); !ok {
		p.retry = err
	} else if unreadable.Cause == clusterobjects.UnknownKind {
		reason = configv1alpha2.ReasonNoMatchingTargets
	}
	p.fail(reason, fmt.Sprintf("%s: %v", field, err))
}

// add refuses a spec that would only break a variant that works.
func (p *pass) add(specs map[string]configv1alpha1.PackageVariantSpec, spec configv1alpha1.PackageVariantSpec) error {
	if mistakes := packagevariant.Validate(&spec); len(mistakes) > 0 {
		return fmt.Errorf("the variant would be invalid: %s", strings.Join(mistakes, ", "))
	}
	name := variantName(p.set.Name, *spec.Downstream)
	if other := specs[name].Downstream; other != nil && *other != *spec.Downstream {
		return fmt.Errorf("the name %s is taken by the variant for package %q in repo %q", name,
			other.Package, other.Repo)
	}
	specs[name] = spec
	return nil
}

var notInLabel = regexp.MustCompile(`[^a-z0-9-]`)

// variantName is upstream Porch's wherever that is a valid name, which it is not if it has a package's "/".
func variantName(set string, downstream configv1alpha1.Downstream) string {
	identity := set + "-" + downstream.Repo + "-" + downstream.Package
	sum := sha1.Sum([]byte(identity))
	name, hashed := identity, fmt.Sprintf("%s-%x", identity[:min(len(identity), keptOfName)], sum[:4])
	if len(identity) > maxNameLength {
		name = hashed
	}
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return notInLabel.ReplaceAllString(hashed, "-")
	}
	return name
}

func (p *pass) sites(ctx context.Context, target *configv1alpha2.Target) ([]site, error) {
	var sites []site
	upstreamPackage := p.set.Spec.Upstream.Package
	for _, repository := range target.Repositories {
		names := repository.PackageNames
		if len(names) == 0 {
			names = []string{upstreamPackage}
		}
		for _, name := range names {
			sites = append(sites, site{configv1alpha1.Downstream{Repo: repository.Name, Package: name}, variables{
				"repo": repository.Name, "package": name,
			}})
		}
	}
	selected, err := p.selected(ctx, target)
	slices.SortFunc(selected, func(a, b metav1.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
	for _, object := range selected {
		sites = append(sites, site{
			configv1alpha1.Downstream{Repo: object.GetName(), Package: upstreamPackage}, exposed(object),
		})
	}
	return sites, err
}

func (p *pass) selected(ctx context.Context, target *configv1alpha2.Target) (selected []metav1.Object, err error) {
	switch wanted := target.ObjectSelector; {
	case target.RepositorySelector != nil:
		var list configv1alpha1.RepositoryList
		err = p.List(ctx, &list, client.InNamespace(p.set.Namespace), client.UnsafeDisableDeepCopy,
			client.MatchingLabelsSelector{Selector: asSelector(target.RepositorySelector)})
		for i := range list.Items {
			selected = append(selected, &list.Items[i])
		}
	case wanted != nil:
		selector, name := asSelector(&wanted.LabelSelector), wanted.Name
		var found []*unstructured.Unstructured
		found, _, err = p.objects.Select(ctx, schema.FromAPIVersionAndKind(wanted.APIVersion, wanted.Kind),
			func(object *unstructured.Unstructured) bool {
				return (name == "" || name == object.GetName()) && selector.Matches(labels.Set(object.GetLabels()))
			})
		for _, object := range found {
			selected = append(selected, object)
		}
	}
	return selected, err
}

// asSelector matches nothing if the selector is nil or invalid. Validation reports the latter.
func asSelector(selector *metav1.LabelSelector) labels.Selector {
	converted, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return converted
}
