// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package github is the host for GitHub and GitHub Enterprise.
package github

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/google/go-github/v93/github"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store/host"
)

const (
	pageSize       = 100
	maxDescription = 140
)

type api struct {
	host.Address
	*github.Client
	// listing is the last one of the open pull requests.
	listing atomic.Pointer[[]page]
}

// New makes no request.
func New(transport *host.Transport) (host.Host, error) {
	client, err := newClient(transport.API, transport.Client())
	return &api{Address: transport.Address, Client: client}, err
}

// newClient leaves rate limits to the Transport, which knows them for each credential.
func newClient(root string, through *http.Client) (*github.Client, error) {
	return github.NewClient(github.WithHTTPClient(through), github.WithURLs(new(root+"/"), nil),
		github.WithDisableRateLimitCheck())
}

func (a *api) Provider() string { return host.GitHub }

func (a *api) QueuePrefix(base string, number int64) string {
	return fmt.Sprintf("gh-readonly-queue/%s/pr-%d-", base, number)
}

func (a *api) Check(ctx context.Context) error {
	_, _, err := a.Repositories.Get(ctx, a.Owner(), a.Name())
	return host.Unseen(err)
}

func convert(from *github.PullRequest) host.PullRequest {
	pull := host.PullRequest{
		Number: int64(from.GetNumber()), URL: from.GetHTMLURL(), State: host.State(from.GetState()),
		Head: from.GetHead().GetRef(), HeadCommit: from.GetHead().GetSHA(), Base: from.GetBase().GetRef(),
		Text: host.Text{Title: from.GetTitle(), Body: from.GetBody()}, UpdatedAt: from.GetUpdatedAt().Time,
		EndedBy: host.User{Login: from.GetMergedBy().GetLogin(), Email: from.GetMergedBy().GetEmail()},
	}
	// Until then, the merge commit is only a trial.
	if from.GetMerged() || !from.GetMergedAt().IsZero() {
		pull.State, pull.MergeCommit = host.Merged, from.GetMergeCommitSHA()
	}
	return pull
}

func fromFork(pull *github.PullRequest) bool {
	return pull.GetHead().GetRepo().GetID() != pull.GetBase().GetRepo().GetID()
}

func (a *api) LastPullRequest(ctx context.Context, head, base string) (*host.PullRequest, error) {
	options := &github.PullRequestListOptions{State: "all", Head: a.Owner() + ":" + head, Base: base}
	var last host.PullRequest
	for from, err := range a.PullRequests.ListIter(ctx, a.Owner(), a.Name(), options) {
		if err != nil {
			return nil, err
		}
		if pull := convert(from); !fromFork(from) && pull.Head == head && pull.Number > last.Number {
			last = pull
		}
	}
	switch {
	case last.Number == 0:
		return nil, nil
	case last.State == host.Open:
		return &last, nil
	}
	// A list does not say who merged.
	last, err := a.PullRequest(ctx, last.Number)
	if err != nil {
		return nil, err
	}
	return &last, nil
}

func (a *api) PullRequest(ctx context.Context, number int64) (host.PullRequest, error) {
	from, _, err := a.PullRequests.Get(ctx, a.Owner(), a.Name(), int(number))
	return convert(from), err
}

func (a *api) Open(ctx context.Context, head, base string, text host.Text) (host.PullRequest, error) {
	from, _, err := a.PullRequests.Create(ctx, a.Owner(), a.Name(), github.CreatePullRequest{
		Head: head, Base: base, Title: &text.Title, Body: &text.Body,
	})
	if err != nil {
		return host.OrExisting(ctx, a, host.Branches{Head: head, Base: base}, http.StatusUnprocessableEntity, err)
	}
	return convert(from), nil
}

func (a *api) Edit(ctx context.Context, number int64, text host.Text) error {
	_, _, err := a.PullRequests.Edit(ctx, a.Owner(), a.Name(), int(number),
		&github.PullRequest{Title: &text.Title, Body: &text.Body})
	return err
}

func (a *api) Close(ctx context.Context, number int64) error {
	_, _, err := a.PullRequests.Edit(ctx, a.Owner(), a.Name(), int(number),
		&github.PullRequest{State: new(string(host.Closed))})
	return host.UnlessEnded(ctx, a, number, err)
}

func (a *api) SetStatus(ctx context.Context, _, commit string, status host.Status) error {
	_, _, err := a.Repositories.CreateStatus(ctx, a.Owner(), a.Name(), commit, github.RepoStatus{
		State: new(string(status.Verdict)), Context: &status.Name,
		Description: new(content.Clip(status.Description, maxDescription)),
	})
	return err
}

func (a *api) Statuses(ctx context.Context, commit string) (all []host.Status, _ error) {
	options := &github.ListOptions{PerPage: pageSize}
	for from, err := range a.Repositories.ListStatusesIter(ctx, a.Owner(), a.Name(), commit, options) {
		if err != nil {
			return nil, err
		}
		all = append(all, host.Status{
			Name: from.GetContext(), Verdict: host.VerdictOf(from.GetState()), Description: from.GetDescription(),
			PostedAt: from.GetCreatedAt().Time,
		})
	}
	return host.Newest(all), nil
}

func (a *api) DeleteTag(ctx context.Context, name string) error {
	_, err := a.Git.DeleteRef(ctx, a.Owner(), a.Name(), "tags/"+name)
	return err
}
