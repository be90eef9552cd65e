// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package reconciler

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1alpha1 "github.com/porch-operator/porch/api/config/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/controller/objects"
	"github.com/porch-operator/porch/internal/engine/rulebook"
	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/v1alpha1compat/catalog"
	"github.com/porch-operator/porch/internal/v1alpha1compat/metastore"
)

// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get,resourceNames=packagerevs.config.porch.kpt.dev

// recollection is how soon the garbage collector deletes a new object whose owners are gone. If it is slower, it is
// only asked again.
const recollection = 20 * time.Second

// ourKinds are the CRDs whose removal takes records, or their owners, with it.
var ourKinds = []string{"packagerevs.config.porch.kpt.dev", "packagevariants.config.porch.kpt.dev",
	"packagevariantsets.config.porch.kpt.dev"}

// collect deletes a revision whose owners are gone, if the guards allow that. Any other record that Kubernetes has
// begun to delete is stored anew.
func (r *Reconciler) collect(ctx context.Context, repo catalog.Repository, found *metastore.Record) error {
	if found.Deleted != nil || (!found.Orphaned && !found.Leaving) {
		return nil
	}
	entry, err := r.Catalog.Current(ctx, repo, found.Name().Key, nil)
	if err != nil || entry.Revision == nil || entry.Record.Deleted != nil {
		return err
	}
	next := entry.Record.Clone()
	if next.Orphaned {
		var deliberate bool
		if next.Metadata.Owners, deliberate, err = r.survivors(ctx, repo, next); err != nil {
			return err
		}
		if deliberate {
			if accepted, err := r.deleteOrphan(ctx, repo, entry); accepted || err != nil {
				return err
			}
		}
		next.Orphaned = false
	}
	if next.Leaving {
		if err := r.Store.Remove(ctx, entry.Record); err != nil {
			return err
		}
		return r.renew(ctx, repo, next)
	}
	if !next.Equal(entry.Record) {
		_, err = r.Store.Put(ctx, next)
	}
	return err
}

// renew stores a record that has just been removed, even if a request has made an empty one meanwhile.
func (r *Reconciler) renew(ctx context.Context, repo catalog.Repository, removed *metastore.Record) error {
	_, err := r.Store.Put(ctx, removed.Renewed())
	if errors.Is(err, metastore.ErrConflict) {
		_, err = r.Catalog.Current(ctx, repo, removed.Name().Key, func(fresh *metastore.Record) {
			fresh.Metadata = removed.Metadata.Merge(metastore.Metadata{}, fresh.Metadata)
		})
	}
	return err
}

// survivors returns the owners that may still be there, which happens when someone deletes a PackageRev by hand.
// Losing the others is deliberate unless it is part of taking the Repository, the namespace or a CRD away.
//
// Only the garbage collector knows about an owner that we may not read. So the orphan is marked as Questioned and
// keeps its owners, and they count as gone if it is collected again at once.
func (r *Reconciler) survivors(
	ctx context.Context, repo catalog.Repository, orphan *metastore.Record,
) (alive []metav1.OwnerReference, deliberate bool, err error) {
	deliberate = len(orphan.Metadata.Owners) > 0
	confirmed := orphan.Questioned != nil && time.Since(orphan.Questioned.Time) < recollection
	for _, owner := range orphan.Metadata.Owners {
		fate, err := r.FateOf(ctx, orphan.Key.Namespace, owner)
		if err != nil {
			return nil, false, err
		}
		if fate == catalog.Unreadable && !confirmed {
			orphan.Questioned = new(metav1.Now().Rfc3339Copy())
			return orphan.Metadata.Owners, false, nil
		}
		if fate == catalog.Alive {
			alive = append(alive, owner)
		}
		// A variant's finalizer carries out its deletion policy, which a foreground deletion must not forestall.
		isVariant := owner.APIVersion == configv1alpha1.SchemeGroupVersion.String() && owner.Kind == "PackageVariant"
		deliberate = deliberate && !isVariant && (fate == catalog.Deleted || fate == catalog.Unreadable)
	}
	live, err := repository(ctx, r.Locator.Live, repo.Key())
	if err != nil || !deliberate || live == nil || live.UID != repo.Object.UID || live.Migrated() {
		return alive, false, err
	}
	dismantling, err := r.Locator.Dismantling(ctx, orphan.Key.Namespace, ourKinds...)
	return alive, !dismantling, err
}

// deleteOrphan reports whether the delete passed the guards.
func (r *Reconciler) deleteOrphan(ctx context.Context, repo catalog.Repository, entry catalog.Entry) (bool, error) {
	err := r.CheckDelete(ctx, repo, entry, rulebook.Actor{})
	if err == nil {
		_, err = r.Delete(ctx, repo, entry, rulebook.Actor{})
	}
	if _, held := errors.AsType[*rulebook.Refusal](err); !held && !errors.Is(err, store.ErrRefused) {
		return true, err
	}
	r.warn(repo, "RevisionKept", entry.Record.Key.Name+" has lost its owners, and stays: "+err.Error())
	return false, nil
}

func (r *Reconciler) warn(repo catalog.Repository, reason, note string) {
	r.Recorder.Eventf(repo.Object, nil, corev1.EventTypeWarning, reason, "Sync", "%s",
		content.Clip(note, objects.MaxEventNote))
}
