// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package packagevariantset

import (
	"cmp"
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

// variant is one that the set should have.
type variant struct {
	spec configv1alpha1.PackageVariantSpec
	// pinned says that its target has an upstream of its own.
	pinned bool
	// from gives the spec that the template has for another upstream revision.
	from func(upstream variables) (configv1alpha1.PackageVariantSpec, error)

	// These are a rollout's.
	wave      string
	returning bool
}

// wanted finds the variants that the set should have, by name. It notes what gives none.
func (p *pass) wanted(ctx context.Context) (map[string]variant, error) {
	variants := map[string]variant{}
	if !p.validate() {
		return variants, nil
	}
	selected, err := p.selectUpstream(ctx, *p.set.Spec.Upstream)
	if err != nil {
		return nil, err
	}
	if selected.mistake != nil {
		p.upstream = ""
		p.stall(selected.reason, selected.mistake.Error())
		return variants, nil
	}
	p.upstream, p.expected = selected.Name, map[string]string{}
	for _, i := range p.validTargets {
		if err := p.addTarget(ctx, variants, i); err != nil {
			return nil, err
		}
	}
	p.objects.Done()
	return variants, nil
}

func (p *pass) addTarget(ctx context.Context, variants map[string]variant, index int) error {
	target, field := &p.set.Spec.Targets[index], targetField(index)
	own := ownUpstream(&p.set.Spec, target)
	want := cmp.Or(own, p.set.Spec.Upstream)
	selected, err := p.selectUpstream(ctx, *want)
	if err != nil {
		return err
	}
	sites, err := p.sites(ctx, target)
	if err != nil {
		p.failSelection(field, err)
	}
	if selected.mistake != nil {
		// An earlier target may give the same sites, and must not take them off their pin.
		for _, s := range sites {
			delete(variants, variantName(p.set.Name, s.Downstream))
		}
		p.fail(selected.reason, fmt.Sprintf("%s.upstream: %v", field, selected.mistake))
		return nil
	}
	findRepository := func(name string) *configv1alpha1.Repository { return p.repository(ctx, name) }
	for _, s := range sites {
		v := variant{pinned: own != nil, from: func(upstream variables) (configv1alpha1.PackageVariantSpec, error) {
			return expand(target.Template, s, upstream, findRepository)
		}}
		v.spec, err = v.from(exposed(selected))
		if v.spec.Upstream = want; err == nil {
			err = p.add(variants, v, selected.Name)
		}
		if err != nil {
			p.fail(configv1alpha2.ReasonUnexpectedError, fmt.Sprintf("%v (%s, for %s)", err, field, s.Repo))
		}
	}
	return nil
}

// repository returns a cached object, which must not be changed, or nil.
func (p *pass) repository(ctx context.Context, name string) *configv1alpha1.Repository {
	repository := &configv1alpha1.Repository{}
	key := client.ObjectKey{Namespace: p.set.Namespace, Name: name}
	if p.Get(ctx, key, repository, client.UnsafeDisableDeepCopy) != nil {
		return nil
	}
	return repository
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
func (p *pass) add(variants map[string]variant, v variant, upstream string) error {
	if mistakes := packagevariant.Validate(&v.spec); len(mistakes) > 0 {
		return fmt.Errorf("the variant would be invalid: %s", strings.Join(mistakes, ", "))
	}
	name := variantName(p.set.Name, *v.spec.Downstream)
	if other := variants[name].spec.Downstream; other != nil && *other != *v.spec.Downstream {
		return fmt.Errorf("the name %s is taken by the variant for package %q in repo %q", name,
			other.Package, other.Repo)
	}
	variants[name], p.expected[name] = v, upstream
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
