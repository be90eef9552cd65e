// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/revision"
)

// retryPatience is how long a revision may go on failing. The controller retries a mistyped URL for ever.
const retryPatience = 5 * time.Second

func retrying(object *porchv1alpha2.PackageRevision) bool {
	ready := revision.Condition(object, porchv1alpha2.ConditionReady)
	return ready.Reason == porchv1alpha2.ReasonTransientRetry
}

// stuckError is nil unless the controller is retrying.
func stuckError(object *porchv1alpha2.PackageRevision) error {
	if !retrying(object) {
		return nil
	}
	return fmt.Errorf("%s is not ready, and is being retried: %s", object.Name,
		revision.Condition(object, porchv1alpha2.ConditionReady).Message)
}

// awaitUnlessStuck is await, which also ends once the controller has been retrying for retryPatience.
func (c *Client) awaitUnlessStuck(
	ctx context.Context, object *porchv1alpha2.PackageRevision, check func(*porchv1alpha2.PackageRevision) string,
) (*porchv1alpha2.PackageRevision, error) {
	// follow keeps object current for as long as retrying gives that answer.
	follow := func(ctx context.Context, answer bool) error {
		_, err := await(ctx, c, object, &porchv1alpha2.PackageRevisionList{},
			func(seen *porchv1alpha2.PackageRevision) string {
				pending := check(seen)
				if object = seen; retrying(seen) != answer {
					return ""
				}
				return pending
			})
		return err
	}
	for {
		if err := follow(ctx, false); err != nil || !retrying(object) {
			return object, err
		}
		grace, cancel := context.WithTimeout(ctx, retryPatience)
		err := follow(grace, true)
		cancel()
		if errors.Is(err, errGone) {
			return nil, err
		} else if retrying(object) {
			return object, nil
		}
	}
}
