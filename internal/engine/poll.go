// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/porch-operator/porch/internal/store"
	"github.com/porch-operator/porch/internal/store/host"
)

// PollPullRequests returns the revisions whose pull request has changed since the last call, and when to call again,
// which is the zero time if there is none to watch. A listing that began after the given time is fresh enough.
func (r Repository) PollPullRequests(
	ctx context.Context, after time.Time,
) (changed []store.Key, again time.Time, _ error) {
	if !r.Policy.ByPullRequest || r.host == nil {
		return nil, time.Time{}, nil
	}
	if err := r.writer.DropMarks(ctx); err != nil {
		return nil, time.Time{}, err
	}
	heads, err := r.Heads(ctx)
	if err == nil && len(heads) > 0 {
		err = hostError("list the pull requests", r.host.List(ctx, after))
	}
	if err != nil {
		return nil, r.host.Due(), err
	}
	keys, descriptions := map[host.Branches]store.Key{}, map[host.Branches]string{}
	for _, head := range heads {
		between := host.Branches{Head: head.Branch, Base: head.Base}
		keys[between], descriptions[between] = head.Key, "not open"
		if pull := r.host.Listed(between); pull != nil {
			trials, err := r.trials(ctx, head, pull.Number)
			if err != nil {
				return nil, r.host.Due(), err
			}
			descriptions[between] = fmt.Sprint(pull.Number, pull.HeadCommit, pull.UpdatedAt.Unix(), trials)
		}
	}
	for _, between := range r.host.News(r.ID.Name, descriptions) {
		changed = append(changed, keys[between])
	}
	if len(heads) > 0 {
		again = r.host.Due()
	}
	return changed, again, nil
}
