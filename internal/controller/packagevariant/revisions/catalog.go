// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package revisions gives the variant controllers one view of a package, whichever API serves its repository.
//
// Every change goes through that API, as any client's would. Content is read from the Git cache, which also
// tells whether the objects are all there.
package revisions

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/lru"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision/apis"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

const (
	// fieldManager is not the operator's own, so admission holds a variant to the rules for users.
	fieldManager = "porch-variants"
	// warmUp is how long the aggregated API may take to serve everything after a start.
	warmUp      = time.Minute
	lockedTrees = 4096
)

var (
	// ErrNoRepository means that the Repository is missing or terminating.
	ErrNoRepository = errors.New("not found")
	// ErrNotServed means that the Repository is on v1alpha1, which is turned off.
	ErrNotServed = errors.New("the v1alpha1 API is turned off")
	// ErrBehind means that the objects are yet to catch up with Git.
	ErrBehind = errors.New("waiting for the PackageRevisions to catch up with Git")
)

// Revision is a PackageRevision of either version. Its maps and slices may be shared with a cache.
type Revision struct {
	apis.View
	// Busy says that an edit or a render is under way.
	Busy bool
	// Failure is why Git has not done what the object asks.
	Failure       string
	RenderFailure string
	// Refusal is the condition that says why an approval which stands has not been carried out, or zero.
	Refusal metav1.Condition
	// TagMoved says that the revision is published, and has content that nobody has accepted.
	TagMoved bool
	// Upstream is the revision that a source which has not run yet follows.
	Upstream string

	contentVersion string
	// asked are the users whose edits Git may be yet to get.
	asked []string
}

// Draft is a revision to create. It clones Upstream, copies Current, or with both is an upgrade.
type Draft struct {
	metav1.ObjectMeta
	Workspace         string
	Upstream, Current string
	// OldUpstream is the base of an upgrade. The default is the lock of Current.
	OldUpstream    string
	ConflictPolicy porchv1alpha2.ConflictPolicy
}

func (d Draft) source() porchv1alpha2.PackageSource {
	upstream := porchv1alpha2.PackageRevisionRef{Name: d.Upstream}
	switch {
	case d.Current == "":
		return porchv1alpha2.PackageSource{CloneFrom: &porchv1alpha2.UpstreamPackage{UpstreamRef: &upstream}}
	case d.Upstream == "":
		return porchv1alpha2.PackageSource{CopyFrom: &porchv1alpha2.PackageCopySpec{Name: d.Current}}
	}
	return porchv1alpha2.PackageSource{Upgrade: &porchv1alpha2.PackageUpgradeSpec{
		OldUpstream:    porchv1alpha2.PackageRevisionRef{Name: d.OldUpstream},
		NewUpstream:    upstream,
		CurrentPackage: porchv1alpha2.PackageRevisionRef{Name: d.Current},
		Strategy:       porchv1alpha2.ResourceMerge,
		ConflictPolicy: d.ConflictPolicy,
	}}
}

// api is what differs between the versions of PackageRevision.
type api interface {
	version() string
	// object returns a revision that has only this metadata.
	object(metav1.ObjectMeta) client.Object
	list(ctx context.Context, repository *configv1alpha1.Repository, pkg string) ([]Revision, error)
	create(ctx context.Context, repository *configv1alpha1.Repository, draft apis.Draft) error
}

// Catalog opens packages.
type Catalog struct {
	locator   *lookup.Locator
	informers cache.Informers
	client    client.Client
	v1alpha1  *v1alpha1API
	v1alpha2  *v1alpha2API
	firstUse  func() time.Time

	// trees maps a lock to the tree that it points to, which never changes.
	trees    *lru.Cache
	fetching singleflight.Group
}

// +kubebuilder:rbac:groups=porch.kpt.dev,resources=packagerevisions,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=porch.kpt.dev,resources=packagerevisionresources,verbs=update

// NewCatalog makes no request. The context ends its watch of v1alpha1.
func NewCatalog(ctx context.Context, mgr ctrl.Manager, locator *lookup.Locator) (*Catalog, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(porchv1alpha1.AddToScheme(scheme), porchv1alpha2.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	options := client.Options{HTTPClient: mgr.GetHTTPClient(), Scheme: scheme, Mapper: apis.Mapper()}
	live, err := client.NewWithWatch(mgr.GetConfig(), options)
	if err != nil {
		return nil, err
	}
	writer := client.WithFieldOwner(live, fieldManager)
	return &Catalog{
		locator:   locator,
		informers: mgr.GetCache(),
		client:    writer,
		v1alpha1:  newV1alpha1API(ctx, live, writer),
		v1alpha2:  &v1alpha2API{locator: locator, client: writer},
		firstUse:  sync.OnceValue(time.Now),
		trees:     lru.New(lockedTrees),
	}, nil
}

// Open lists the revisions of a package, which need not exist.
func (c *Catalog) Open(ctx context.Context, namespace, repo, pkg string) (*Package, error) {
	c.firstUse()
	p := &Package{catalog: c, Repository: &configv1alpha1.Repository{}, Name: pkg, api: c.v1alpha1}
	err := c.locator.Cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: repo}, p.Repository)
	if apierrors.IsNotFound(err) || !p.Repository.DeletionTimestamp.IsZero() {
		return nil, fmt.Errorf("repository %q %w", repo, ErrNoRepository)
	} else if err != nil {
		return nil, err
	}
	if p.Repository.Migrated() {
		p.api = c.v1alpha2
	}
	if p.git, err = c.locator.Open(p.Repository); err == nil {
		p.Revisions, err = p.api.list(ctx, p.Repository, pkg)
	}
	if err != nil {
		return nil, fmt.Errorf("repository %q: %w", repo, err)
	}
	return p, nil
}

// WarmingUp reports whether an error is of the kind that follows every start, and so is not news.
func (c *Catalog) WarmingUp(err error) bool {
	return (errors.Is(err, ErrBehind) || apierrors.IsServiceUnavailable(err)) && time.Since(c.firstUse()) < warmUp
}
