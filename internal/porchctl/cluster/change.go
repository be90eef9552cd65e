// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
)

// ConflictBackoff paces the retries of a write that lost to another.
var ConflictBackoff = wait.Backoff{Steps: 12, Duration: 10 * time.Millisecond, Factor: 1.6, Jitter: 0.5}

// Settle returns the revision once the server has acted on it, or as it is if the client does not wait.
// What went wrong there is in the result's Failure.
func (c *Client) Settle(ctx context.Context, rev *Revision) (*Revision, error) {
	if !c.Wait {
		return rev, nil
	}
	return rev.api.settle(ctx, rev)
}

// GetSettled is Get, then Settle. Nothing has been asked for yet, so it does not sit out an outage.
func (c *Client) GetSettled(ctx context.Context, name string) (*Revision, error) {
	rev, err := c.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	object, ok := rev.object.(*porchv1alpha2.PackageRevision)
	if !ok || !c.Wait {
		return c.Settle(ctx, rev)
	}
	if object, err = c.awaitUnlessStuck(ctx, object, pendingWork); err == nil {
		err = stuckError(object)
	}
	return v1alpha2API{c}.result(object, err)
}

// Create makes a draft. If its source fails, nothing is left, so the command can be corrected and run again.
func (c *Client) Create(ctx context.Context, draft Draft) (*Revision, error) {
	rev, err := c.submit(ctx, draft)
	if err != nil || !rev.failedWith(porchv1alpha2.ReasonFailed) || rev.SelfLock.Commit != "" {
		return rev, err
	}
	// The precondition spares a draft whose source has worked since.
	if err := c.delete(ctx, rev, client.Preconditions{
		ResourceVersion: new(rev.object.GetResourceVersion()),
	}); err != nil {
		return nil, fmt.Errorf("%w; the empty %s is left: %w", rev.Failure, rev.Name, err)
	}
	return nil, rev.Failure
}

// Move is a change of lifecycle.
type Move struct {
	To porchv1alpha2.Lifecycle
	// Verdict marks an approver's decision, which v1alpha1 takes through a subresource of its own.
	Verdict bool
	// ReviewedTree, if it is set, is the only content that an approval may publish.
	ReviewedTree string
	// Message says why.
	Message string
	DryRun  bool
}

func (m Move) annotate(object *metav1.ObjectMeta) {
	if m.ReviewedTree != "" {
		metav1.SetMetaDataAnnotation(object, porchv1alpha2.ReviewedTreeAnnotation, m.ReviewedTree)
	}
	if m.Message != "" {
		metav1.SetMetaDataAnnotation(object, porchv1alpha2.MessageAnnotation, m.Message)
	}
}

func (m Move) options() *client.UpdateOptions {
	if m.DryRun {
		return &client.UpdateOptions{DryRun: []string{metav1.DryRunAll}}
	}
	return &client.UpdateOptions{}
}

// Move changes a revision's state. It fails with a conflict if the revision has changed since it was read.
// It tells rev of the pull request, if there is one.
func (c *Client) Move(ctx context.Context, rev *Revision, move Move) error {
	asked, err := rev.api.move(ctx, rev, move)
	if err != nil || move.DryRun {
		return err
	}
	moved, err := c.Settle(ctx, asked)
	if err != nil {
		return err
	}
	if rev.PullRequest, rev.AwaitingMerge = moved.PullRequest, moved.AwaitingMerge; moved.Failure == nil ||
		moved.State == move.To {
		return nil
	}
	// Left in the spec, a request that was reported as failed could take effect at any later time.
	withdrawal := retry.RetryOnConflict(ConflictBackoff, func() error {
		current, err := rev.api.get(ctx, rev.Name)
		if err == nil && current.Wanted == move.To && current.State != move.To {
			_, err = rev.api.move(context.WithValue(ctx, unasked{}, true), current, Move{To: rev.Wanted})
		}
		return err
	})
	if withdrawal != nil {
		return fmt.Errorf("%w; the request stays in effect: %s", moved.Failure, withdrawal.Error())
	}
	return moved.Failure
}

// Delete removes a revision, and no later one of its name.
func (c *Client) Delete(ctx context.Context, rev *Revision, dryRun bool) error {
	// Admission stamps the approver on the object, so a resourceVersion would never match.
	same := client.Preconditions{UID: &rev.UID}
	if dryRun {
		return c.Kube.Delete(ctx, rev.object, same, client.DryRunAll)
	}
	return c.delete(ctx, rev, same)
}

// IsRefusal reports whether an error is the server's no, as opposed to a failure to get its answer.
func IsRefusal(err error) bool {
	_, failed := errors.AsType[*Failure](err)
	return failed || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsInvalid(err)
}

func (c *Client) delete(ctx context.Context, rev *Revision, options ...client.DeleteOption) error {
	if err := c.Kube.Delete(ctx, rev.object, options...); err != nil || !c.Wait {
		return err
	}
	return rev.api.awaitDeletion(ctx, rev)
}

// ChangeSubpackage clones or upgrades a subpackage of a draft.
func (c *Client) ChangeSubpackage(
	ctx context.Context, name string, operation porchv1alpha2.SubpackageOperation,
) (*Revision, error) {
	var changed *Revision
	err := retry.RetryOnConflict(ConflictBackoff, func() error {
		rev, err := c.GetSettled(ctx, name)
		if err != nil {
			return err
		}
		if rev.Wanted != porchv1alpha2.LifecycleDraft {
			return fmt.Errorf("subpackage operations are only allowed on Draft packages, and %s is %s", name,
				rev.Wanted)
		}
		changed, err = rev.api.changeSubpackage(ctx, rev, operation)
		return err
	})
	return changed, err
}
