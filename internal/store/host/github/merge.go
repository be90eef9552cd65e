// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/google/go-github/v93/github"

	"github.com/porch-operator/porch/internal/store/host"
)

func (a *api) Merge(ctx context.Context, merge host.Merge) (err error) {
	if merge.Method, err = a.method(ctx, merge.Method); err != nil {
		return err
	}
	return host.Insist(ctx, func() error {
		_, _, err := a.PullRequests.Merge(ctx, a.Owner(), a.Name(), int(merge.Number), merge.Message.Body,
			&github.PullRequestOptions{CommitTitle: merge.Message.Title, SHA: merge.Commit, MergeMethod: merge.Method})
		if !host.Declined(err) {
			return err
		}
		refusal := host.Refusal(err)
		held, words := host.HeldError{Words: cmp.Or(refusal.Words, refusal.Error())}, strings.ToLower(refusal.Words)
		switch pull, _, err := a.PullRequests.Get(ctx, a.Owner(), a.Name(), int(merge.Number)); {
		case err != nil || convert(pull).State == host.Merged:
			return err
		case convert(pull).State == host.Closed:
			return &held
		case refusal.Code == http.StatusConflict:
			return host.ErrHeadMoved
		case strings.Contains(words, "queue"):
			return a.enqueue(ctx, merge, held)
		case pull.GetMergeableState() == "behind", strings.Contains(words, "up to date"):
			return host.ErrBehind
		case strings.Contains(words, "base branch was modified"), pull.GetMergeableState() == "unknown":
			return &host.ComputingError{HeldError: held}
		}
		return &held
	})
}

func (a *api) method(ctx context.Context, method string) (string, error) {
	if method != "" {
		return method, nil
	}
	// GitHub shows these only to some tokens, and then has the last word itself.
	switch repo, _, err := a.Repositories.Get(ctx, a.Owner(), a.Name()); {
	case err != nil:
		return "", err
	case repo.GetAllowMergeCommit():
	case repo.GetAllowSquashMerge():
		return "squash", nil
	case repo.GetAllowRebaseMerge():
		return "rebase", nil
	}
	return "merge", nil
}

// enqueue asks for a place in the merge queue. Where that call is not offered, the earlier refusal stands.
func (a *api) enqueue(ctx context.Context, merge host.Merge, refused host.HeldError) error {
	result, _, err := a.PullRequests.MergeAsync(ctx, a.Owner(), a.Name(), int(merge.Number),
		github.PullRequestMergeAsyncRequest{SHA: &merge.Commit})
	queued := host.HeldError{Words: "it is in the merge queue", Queued: true}
	return host.Insist(ctx, func() error {
		if accepted, ok := errors.AsType[*github.AcceptedError](err); ok {
			err = json.Unmarshal(accepted.Raw, &result)
		}
		words := cmp.Or(host.Refusal(err).Words, result.GetDetails().GetMessage())
		switch status := result.GetStatus(); {
		case status == "merged":
			return nil
		case status == "enqueued", strings.Contains(words, "already"):
			return &queued
		case host.Refusal(err).Code == http.StatusNotFound:
			return &refused
		case host.Declined(err), status == "failed":
			return &host.HeldError{Words: cmp.Or(words, refused.Words)}
		case err != nil:
			return err
		}
		result, _, err = a.PullRequests.GetMergeAsyncResult(ctx, a.Owner(), a.Name(), int(merge.Number),
			result.GetDetails().GetUUID())
		return &host.ComputingError{HeldError: queued}
	})
}
