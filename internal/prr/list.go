// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/warning"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/engine"
	"github.com/porch-operator/porch/internal/memory"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
	"github.com/porch-operator/porch/internal/store"
)

const (
	// pageBytes ends a page early, and listBytes bounds a list that is not paged. Items carry their whole content.
	pageBytes = 32 << 20
	listBytes = 256 << 20

	// A list waits this long for a repository that it has no snapshot of, or an old one.
	readyPatience   = 10 * time.Second
	unreadyPatience = 250 * time.Millisecond
)

// position is a place in a list, and what a continue token holds.
type position struct {
	Namespace  string `json:"namespace"`
	Repository string `json:"repository"`
	Name       string `json:"name"`
}

// page collects the reply to one list request.
type page struct {
	selector Selector
	limit    int64
	after    position
	// objects are uncached, and so show every write that was acknowledged before the list began.
	// Later pages take them from the cache.
	objects map[store.ID][]porchv1alpha2.PackageRevision

	list contentList
	// size is that of all items, and largest that of one.
	size, largest int64
}

// List implements rest.Lister. A repository or a package that cannot be read is left out, with a warning.
func (s *storage) List(ctx context.Context, options *metainternal.ListOptions) (runtime.Object, error) {
	p, err := newPage(options)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	namespace := p.selector.Scope(ctx).Namespace
	repositories, err := s.repositories(ctx, namespace, p)
	if err == nil && options.Continue == "" {
		p.objects, err = s.liveObjects(ctx, namespace, p.selector)
	}
	if err != nil {
		return nil, statusError("", err)
	}
	for i := range repositories {
		if err := s.listRepository(ctx, &repositories[i], p); err != nil {
			return nil, err
		}
		if p.list.Continue != "" {
			break
		}
	}
	return p.reply(ctx)
}

// reply loads no file that the client's form leaves out. Room is taken now, while a refusal can still be sent.
func (p *page) reply(ctx context.Context) (runtime.Object, error) {
	var err error
	switch wantedForm(ctx) {
	case metadataOnly, table:
	case whole:
		err = memory.Load(ctx, p.largest)
	case wholeTable:
		if err = memory.Load(ctx, p.size); err == nil {
			err = p.list.fill(ctx)
		}
	}
	if err != nil {
		return nil, statusError("", err)
	}
	return &p.list, nil
}

func newPage(options *metainternal.ListOptions) (*page, error) {
	p := &page{limit: options.Limit}
	p.list.Items = []porchv1alpha1.PackageRevisionResources{}
	if options.Continue != "" {
		token, err := base64.RawURLEncoding.DecodeString(options.Continue)
		if err = cmp.Or(err, json.Unmarshal(token, &p.after)); err != nil {
			return nil, fmt.Errorf("the continue token is not valid: %w", err)
		}
	}
	var err error
	p.selector, err = ParseSelector(options)
	return p, err
}

// repositories returns those that the page may draw on, in order.
func (s *storage) repositories(ctx context.Context, namespace string, p *page) ([]configv1alpha1.Repository, error) {
	options := []client.ListOption{client.InNamespace(namespace)}
	if name := p.selector.narrowed(fieldRepository); name != "" {
		options = append(options, client.MatchingFields{fieldName: name})
	}
	var list configv1alpha1.RepositoryList
	err := s.locator.Live.List(ctx, &list, options...)
	order := func(repository configv1alpha1.Repository, namespace, name string) int {
		return cmp.Or(cmp.Compare(repository.Namespace, namespace), cmp.Compare(repository.Name, name))
	}
	repositories := slices.DeleteFunc(list.Items, func(repository configv1alpha1.Repository) bool {
		return !repository.DeletionTimestamp.IsZero() || order(repository, p.after.Namespace, p.after.Repository) < 0
	})
	slices.SortFunc(repositories, func(a, b configv1alpha1.Repository) int { return order(a, b.Namespace, b.Name) })
	return repositories, err
}

func (s *storage) liveObjects(
	ctx context.Context, namespace string, selector Selector,
) (map[store.ID][]porchv1alpha2.PackageRevision, error) {
	narrowed := client.MatchingFields{}
	for _, field := range []string{fieldRepository, fieldPackage, fieldWorkspace} {
		if value := selector.narrowed(field); value != "" {
			narrowed[field] = value
		}
	}
	var list porchv1alpha2.PackageRevisionList
	err := s.locator.Live.List(ctx, &list, client.InNamespace(namespace), narrowed)
	objects := map[store.ID][]porchv1alpha2.PackageRevision{}
	for _, object := range list.Items {
		id := store.ID{Namespace: object.Namespace, Name: object.Spec.RepositoryName}
		objects[id] = append(objects[id], object)
	}
	return objects, err
}

func (s *storage) listRepository(ctx context.Context, repository *configv1alpha1.Repository, p *page) error {
	entries, err := s.entries(ctx, repository, p)
	if err != nil {
		warning.AddWarning(ctx, "",
			fmt.Sprintf("repository %s is left out: %q", client.ObjectKeyFromObject(repository), err))
		return ctx.Err()
	}
	for _, entry := range entries {
		at := position{repository.Namespace, repository.Name, entry.name}
		if at.Namespace == p.after.Namespace && at.Repository == p.after.Repository && at.Name <= p.after.Name {
			continue
		}
		outline, err := entry.Store.Outline(ctx, entry.Revision)
		if err != nil {
			warning.AddWarning(ctx, "", fmt.Sprintf("%s/%s is left out: %q", repository.Namespace, entry.name, err))
			continue
		}
		if !p.selector.matchesKptfile(outline.Kptfile) {
			continue
		}
		if p.limit > 0 && (int64(len(p.list.Items)) == p.limit || p.size >= pageBytes) {
			token, err := json.Marshal(p.after)
			p.list.Continue = base64.RawURLEncoding.EncodeToString(token)
			return err
		}
		p.size, p.largest, p.after = p.size+outline.Size, max(p.largest, outline.Size), at
		if p.limit <= 0 && p.size > listBytes {
			return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf(
				"the list holds more than %d bytes; page it with limit, or narrow it with a selector", listBytes))
		}
		item := newObject(entry.name, entry.Found, nil)
		item.Spec.ResourcePaths = outline.Paths
		p.list.Items, p.list.entries = append(p.list.Items, *item), append(p.list.entries, entry)
	}
	return ctx.Err()
}

type entry struct {
	lookup.Found
	name string
}

// entries returns the revisions of a repository that match the selector, in order of name.
func (s *storage) entries(ctx context.Context, repository *configv1alpha1.Repository, p *page) ([]entry, error) {
	patience := unreadyPatience
	if ready := meta.FindStatusCondition(repository.Status.Conditions, configv1alpha1.RepositoryReady); ready == nil ||
		ready.Reason != configv1alpha1.ReasonError {
		patience = readyPatience
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	repo, err := s.locator.Open(repository)
	if err != nil {
		return nil, err
	}
	objects := p.objects[repo.ID]
	if p.objects == nil {
		if objects, err = s.locator.Revisions(ctx, repository.Namespace, lookup.ByRepository,
			repository.Name); err != nil {
			return nil, err
		}
	}
	byKey := map[store.Key]*porchv1alpha2.PackageRevision{}
	var metadata map[store.Key]metav1.ObjectMeta
	if repository.Migrated() {
		for i := range objects {
			byKey[revision.NameOf(&objects[i]).Key] = &objects[i]
		}
	} else if s.extension != nil {
		if metadata, err = s.extension.Metadata(ctx, repository); err != nil {
			return nil, err
		}
	}
	revisions, err := selectedRevisions(ctx, repo, p.selector)
	if err == nil && p.objects != nil && repository.Migrated() && behind(revisions, byKey) {
		if err = repo.Refresh(ctx); err == nil {
			revisions, err = selectedRevisions(ctx, repo, p.selector)
		}
	}
	var entries []entry
	for key, rev := range revisions {
		found := lookup.Found{
			Repository: repository, Object: byKey[key], Store: repo, Revision: rev, Metadata: metadata[key],
		}
		objectLabels := found.Metadata.Labels
		if found.Object != nil {
			objectLabels = found.Object.Labels
		}
		if p.selector.matchesRevision(repo.ID, rev, objectLabels) {
			entries = append(entries, entry{found, revision.Name{Repository: repository.Name, Key: key}.String()})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.name, b.name) })
	return entries, err
}

// selectedRevisions narrows by the same fields as liveObjects, so that the two can be compared.
func selectedRevisions(
	ctx context.Context, repo engine.Repository, selector Selector,
) (map[store.Key]store.Revision, error) {
	var listing store.Listing
	var err error
	if pkg := selector.narrowed(fieldPackage); pkg != "" {
		listing.Revisions, err = repo.Revisions(ctx, pkg)
	} else {
		listing, err = repo.List(ctx)
	}
	workspace := selector.narrowed(fieldWorkspace)
	revisions := make(map[store.Key]store.Revision, len(listing.Revisions))
	for _, rev := range listing.Revisions {
		if (workspace == "" || rev.Workspace == workspace) &&
			(revision.Name{Repository: repo.ID.Name, Key: rev.Key}).Check() == nil {
			revisions[rev.Key] = rev
		}
	}
	return revisions, err
}

// behind reports whether the objects record something that the snapshot does not have.
func behind(revisions map[store.Key]store.Revision, objects map[store.Key]*porchv1alpha2.PackageRevision) bool {
	for key, rev := range revisions {
		if objects[key] == nil || !revision.Matches(objects[key], &rev) {
			return true
		}
	}
	for key, object := range objects {
		if _, present := revisions[key]; !present && !revision.Matches(object, nil) {
			return true
		}
	}
	return false
}
