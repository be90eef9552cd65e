// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package gitea is the host for Gitea and Forgejo.
package gitea

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"code.gitea.io/sdk/gitea"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store/host"
)

const (
	pageSize       = 50
	maxDescription = 1000
)

type api struct {
	host.Address
	http  *http.Client
	ended endings
}

// New makes no request.
func New(transport *host.Transport) host.Host {
	return &api{transport.Address, transport.Client(), endings{at: map[string]time.Time{}}}
}

// client is made for each call, since the library keeps the context in it.
func (a *api) client(ctx context.Context) *gitea.Client {
	// With the version check off, nothing here can fail.
	client, _ := gitea.NewClient(strings.TrimSuffix(a.API, "/api/v1"),
		gitea.SetHTTPClient(a.http), gitea.SetContext(ctx), gitea.SetGiteaVersion(""))
	return client
}

func (a *api) Provider() string { return host.Gitea }

func (a *api) QueuePrefix(string, int64) string { return "" }

func (a *api) Check(ctx context.Context) error {
	_, _, err := a.client(ctx).GetRepo(a.Owner(), a.Name())
	return host.Unseen(err)
}

func convert(from *gitea.PullRequest) host.PullRequest {
	pull := host.PullRequest{
		Number: from.Index, URL: from.HTMLURL, State: host.State(from.State),
		Text: host.Text{Title: from.Title, Body: from.Body},
	}
	// Once the branch is gone, only the label has its name. A fork's branch is none of ours.
	if from.Head != nil && from.Base != nil && from.Head.RepoID == from.Base.RepoID {
		pull.Head, pull.HeadCommit, pull.Base = from.Head.Name, from.Head.Sha, from.Base.Ref
	}
	if from.Updated != nil {
		pull.UpdatedAt = *from.Updated
	}
	if from.HasMerged && from.MergedCommitID != nil {
		pull.State, pull.MergeCommit = host.Merged, *from.MergedCommitID
	}
	if by := from.MergedBy; by != nil {
		pull.EndedBy = host.User{Login: by.UserName, Email: by.Email}
	}
	return pull
}

// each visits pull requests, newest first, until it is told to stop.
func (a *api) each(ctx context.Context, state gitea.StateType, visit func(host.PullRequest) (stop bool)) error {
	for page := 1; page != 0; {
		found, response, err := a.client(ctx).ListRepoPullRequests(a.Owner(), a.Name(), gitea.ListPullRequestsOptions{
			ListOptions: gitea.ListOptions{Page: page, PageSize: pageSize}, State: state,
		})
		if err != nil {
			return err
		}
		for _, from := range found {
			// Gitea lists one that it cannot read as null.
			if from != nil && visit(convert(from)) {
				return nil
			}
		}
		page = response.NextPage
	}
	return nil
}

func (a *api) OpenPullRequests(ctx context.Context) (all []host.PullRequest, _ error) {
	err := a.each(ctx, gitea.StateOpen, func(pull host.PullRequest) bool {
		if pull.Head != "" {
			all = append(all, pull)
		}
		return false
	})
	return all, err
}

func (a *api) LastPullRequest(ctx context.Context, head, base string) (last *host.PullRequest, err error) {
	// This call finds any one, not the newest. It spares the search where there is none.
	if !strings.Contains(base, "/") {
		_, _, err = a.client(ctx).GetPullRequestByBaseHead(a.Owner(), a.Name(), base, head)
		if host.Refusal(err).Code == http.StatusNotFound {
			return nil, nil
		}
	}
	err = a.each(ctx, gitea.StateAll, func(pull host.PullRequest) bool {
		if pull.Head == head && pull.Base == base {
			last = &pull
			a.ended.note(pull)
		}
		return last != nil
	})
	if last != nil && last.State == host.Merged {
		// A list does not say who merged.
		if *last, err = a.PullRequest(ctx, last.Number); err != nil {
			return nil, err
		}
	}
	return last, err
}

func (a *api) PullRequest(ctx context.Context, number int64) (host.PullRequest, error) {
	from, _, err := a.client(ctx).GetPullRequest(a.Owner(), a.Name(), number)
	if err != nil {
		return host.PullRequest{}, err
	}
	pull := convert(from)
	a.ended.note(pull)
	return pull, nil
}

func (a *api) Open(ctx context.Context, head, base string, text host.Text) (host.PullRequest, error) {
	if err := a.ended.await(ctx, head); err != nil {
		return host.PullRequest{}, err
	}
	from, _, err := a.client(ctx).CreatePullRequest(a.Owner(), a.Name(), gitea.CreatePullRequestOption{
		Head: head, Base: base, Title: text.Title, Body: text.Body,
	})
	if err != nil {
		return host.OrExisting(ctx, a, host.Branches{Head: head, Base: base}, http.StatusConflict, err)
	}
	return convert(from), nil
}

func (a *api) Edit(ctx context.Context, number int64, text host.Text) error {
	_, _, err := a.client(ctx).EditPullRequest(a.Owner(), a.Name(), number,
		gitea.EditPullRequestOption{Title: text.Title, Body: &text.Body})
	return err
}

func (a *api) Close(ctx context.Context, number int64) error {
	_, _, err := a.client(ctx).EditPullRequest(a.Owner(), a.Name(), number,
		gitea.EditPullRequestOption{State: new(gitea.StateClosed)})
	return host.UnlessEnded(ctx, a, number, err)
}

func (a *api) Merge(ctx context.Context, merge host.Merge) error {
	style, err := a.style(ctx, merge.Method)
	if err != nil {
		return err
	}
	return host.Insist(ctx, func() error {
		_, _, err := a.client(ctx).MergePullRequest(a.Owner(), a.Name(), merge.Number, gitea.MergePullRequestOption{
			Style: style, HeadCommitId: merge.Commit, Title: merge.Message.Title, Message: merge.Message.Body,
		})
		if !host.Declined(err) {
			return err
		}
		held := host.HeldError{Words: cmp.Or(host.Refusal(err).Words, host.Refusal(err).Error())}
		switch pull, err := a.PullRequest(ctx, merge.Number); {
		case err != nil || pull.State == host.Merged:
			return err
		case strings.Contains(held.Words, "head out of date"):
			return host.ErrHeadMoved
		case strings.Contains(held.Words, "is behind"):
			return host.ErrBehind
		case strings.Contains(held.Words, "try again later"), strings.Contains(held.Words, "push out of date"):
			return &host.ComputingError{HeldError: held}
		}
		return &held
	})
}

func (a *api) style(ctx context.Context, method string) (gitea.MergeStyle, error) {
	if method != "" {
		return gitea.MergeStyle(method), nil
	}
	switch repo, _, err := a.client(ctx).GetRepo(a.Owner(), a.Name()); {
	case err != nil:
		return "", err
	case repo.AllowMerge:
		return gitea.MergeStyleMerge, nil
	case repo.AllowSquash:
		return gitea.MergeStyleSquash, nil
	case repo.AllowRebase:
		return gitea.MergeStyleRebase, nil
	case repo.AllowRebaseMerge:
		return gitea.MergeStyleRebaseMerge, nil
	}
	return "fast-forward-only", nil
}

func (a *api) SetStatus(ctx context.Context, _, commit string, status host.Status) error {
	_, _, err := a.client(ctx).CreateStatus(a.Owner(), a.Name(), commit, gitea.CreateStatusOption{
		State: gitea.StatusState(status.Verdict), Context: status.Name,
		Description: content.Clip(status.Description, maxDescription),
	})
	return err
}

func (a *api) Statuses(ctx context.Context, commit string) ([]host.Status, error) {
	var all []*gitea.Status
	for page := 1; page != 0; {
		found, response, err := a.client(ctx).ListStatuses(a.Owner(), a.Name(), commit,
			gitea.ListStatusesOption{ListOptions: gitea.ListOptions{Page: page, PageSize: pageSize}})
		if err != nil {
			return nil, err
		}
		all, page = append(all, found...), response.NextPage
	}
	// Gitea orders them by the second.
	slices.SortFunc(all, func(a, b *gitea.Status) int { return cmp.Compare(b.ID, a.ID) })
	statuses := make([]host.Status, len(all))
	for i, from := range all {
		statuses[i] = host.Status{
			Name: from.Context, Verdict: host.VerdictOf(string(from.State)), Description: from.Description,
			PostedAt: from.Created,
		}
	}
	return host.Newest(statuses), nil
}

func (a *api) DeleteTag(ctx context.Context, name string) error {
	_, err := a.client(ctx).DeleteTag(a.Owner(), a.Name(), name)
	return err
}
