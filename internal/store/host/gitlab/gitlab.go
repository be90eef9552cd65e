// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package gitlab is the host for GitLab, whose merge requests are our pull requests.
package gitlab

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
	"golang.org/x/time/rate"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/store/host"
)

const (
	pageSize       = 100
	maxDescription = 255
)

// computing are the values of detailed_merge_status that pass by themselves, and soon.
var computing = []string{"unchecked", "checking", "preparing", "approvals_syncing"}

type api struct {
	project string
	*gitlab.Client
}

// New makes no request. The library's own retries would repeat a POST.
func New(transport *host.Transport) (host.Host, error) {
	client, err := gitlab.NewClient("", gitlab.WithBaseURL(transport.API), gitlab.WithHTTPClient(transport.Client()),
		gitlab.WithoutRetries(), gitlab.WithCustomLimiter(rate.NewLimiter(rate.Inf, 0)))
	return &api{transport.Path, client}, err
}

func (a *api) Provider() string { return host.GitLab }

func (a *api) QueuePrefix(string, int64) string { return "" }

func (a *api) Check(ctx context.Context) error {
	_, _, err := a.Projects.GetProject(a.project, nil, gitlab.WithContext(ctx))
	return host.Unseen(err)
}

func convert(from *gitlab.BasicMergeRequest) host.PullRequest {
	pull := host.PullRequest{
		Number: from.IID, URL: from.WebURL, State: host.Open, Head: from.SourceBranch, HeadCommit: from.SHA,
		Base: from.TargetBranch, Text: host.Text{Title: from.Title, Body: from.Description},
	}
	if from.UpdatedAt != nil {
		pull.UpdatedAt = *from.UpdatedAt
	}
	var by *gitlab.BasicUser
	switch state := host.State(from.State); state {
	case host.Merged:
		pull.State, by = state, from.MergeUser
		pull.MergeCommit = cmp.Or(from.MergeCommitSHA, from.SquashCommitSHA, from.SHA)
	case host.Closed:
		pull.State, by = state, from.ClosedBy
	}
	if by != nil {
		pull.EndedBy.Login = by.Username
	}
	return pull
}

// list leaves out those from forks.
func (a *api) list(ctx context.Context, options gitlab.ListProjectMergeRequestsOptions) ([]host.PullRequest, error) {
	options.PerPage = pageSize
	found, err := gitlab.ScanAndCollect(
		func(page gitlab.PaginationOptionFunc) ([]*gitlab.BasicMergeRequest, *gitlab.Response, error) {
			return a.MergeRequests.ListProjectMergeRequests(a.project, &options, page, gitlab.WithContext(ctx))
		})
	var all []host.PullRequest
	for _, from := range found {
		if from.SourceProjectID == from.TargetProjectID {
			all = append(all, convert(from))
		}
	}
	return all, err
}

func (a *api) OpenPullRequests(ctx context.Context) ([]host.PullRequest, error) {
	return a.list(ctx, gitlab.ListProjectMergeRequestsOptions{State: new("opened")})
}

func (a *api) LastPullRequest(ctx context.Context, head, base string) (*host.PullRequest, error) {
	all, err := a.list(ctx, gitlab.ListProjectMergeRequestsOptions{SourceBranch: &head, TargetBranch: &base})
	if err != nil || len(all) == 0 {
		return nil, err
	}
	return new(slices.MaxFunc(all, func(a, b host.PullRequest) int { return cmp.Compare(a.Number, b.Number) })), nil
}

func (a *api) get(ctx context.Context, number int64) (*gitlab.MergeRequest, error) {
	from, _, err := a.MergeRequests.GetMergeRequest(a.project, number, nil, gitlab.WithContext(ctx))
	return from, err
}

func (a *api) PullRequest(ctx context.Context, number int64) (host.PullRequest, error) {
	from, err := a.get(ctx, number)
	if err != nil {
		return host.PullRequest{}, err
	}
	return convert(&from.BasicMergeRequest), nil
}

func (a *api) Open(ctx context.Context, head, base string, text host.Text) (host.PullRequest, error) {
	from, _, err := a.MergeRequests.CreateMergeRequest(a.project, &gitlab.CreateMergeRequestOptions{
		SourceBranch: &head, TargetBranch: &base, Title: &text.Title, Description: &text.Body,
	}, gitlab.WithContext(ctx))
	if err != nil {
		return host.OrExisting(ctx, a, host.Branches{Head: head, Base: base}, http.StatusConflict, err)
	}
	return convert(&from.BasicMergeRequest), nil
}

func (a *api) Edit(ctx context.Context, number int64, text host.Text) error {
	_, _, err := a.MergeRequests.UpdateMergeRequest(a.project, number,
		&gitlab.UpdateMergeRequestOptions{Title: &text.Title, Description: &text.Body}, gitlab.WithContext(ctx))
	return err
}

func (a *api) Close(ctx context.Context, number int64) error {
	_, _, err := a.MergeRequests.UpdateMergeRequest(a.project, number,
		&gitlab.UpdateMergeRequestOptions{StateEvent: new("close")}, gitlab.WithContext(ctx))
	return host.UnlessEnded(ctx, a, number, err)
}

// Merge can choose only whether to squash. The project sets the rest.
func (a *api) Merge(ctx context.Context, merge host.Merge) error {
	message := merge.Message.Title + "\n\n" + merge.Message.Body
	options := &gitlab.AcceptMergeRequestOptions{
		SHA: &merge.Commit, MergeCommitMessage: &message, SquashCommitMessage: &message,
	}
	if merge.Method != "" {
		options.Squash = new(merge.Method == "squash")
	}
	return host.Insist(ctx, func() error {
		_, _, err := a.MergeRequests.AcceptMergeRequest(a.project, merge.Number, options, gitlab.WithContext(ctx))
		if err != nil && !host.Declined(err) {
			return err
		}
		refusal := host.Refusal(err)
		from, err := a.get(ctx, merge.Number)
		if err != nil || host.State(from.State) == host.Merged {
			return err
		}
		// The refusal itself is bare.
		held := host.HeldError{Words: strings.TrimSpace(refusal.Words + " (" + from.DetailedMergeStatus + ")")}
		switch {
		case refusal.Code == http.StatusConflict:
			return host.ErrHeadMoved
		case from.DetailedMergeStatus == "need_rebase":
			return host.ErrBehind
		case refusal.Code == 0, from.State == "locked", slices.Contains(computing, from.DetailedMergeStatus):
			return &host.ComputingError{HeldError: held}
		}
		return &held
	})
}

func (a *api) SetStatus(ctx context.Context, branch, commit string, status host.Status) error {
	state := gitlab.BuildStateValue(status.Verdict)
	if status.Verdict == host.Failure {
		state = gitlab.Failed
	}
	_, _, err := a.Commits.SetCommitStatus(a.project, commit, &gitlab.SetCommitStatusOptions{
		State: state, Ref: &branch, Name: &status.Name,
		Description: new(content.Clip(status.Description, maxDescription)),
	}, gitlab.WithContext(ctx))
	if status.Verdict == host.Pending && host.Refusal(err).Code == http.StatusBadRequest {
		// It is pending already.
		return nil
	}
	return err
}

func (a *api) Statuses(ctx context.Context, commit string) ([]host.Status, error) {
	options := &gitlab.GetCommitStatusesOptions{ListOptions: gitlab.ListOptions{PerPage: pageSize}}
	found, err := gitlab.ScanAndCollect(
		func(page gitlab.PaginationOptionFunc) ([]*gitlab.CommitStatus, *gitlab.Response, error) {
			return a.Commits.GetCommitStatuses(a.project, commit, options, page, gitlab.WithContext(ctx))
		})
	slices.SortFunc(found, func(a, b *gitlab.CommitStatus) int { return cmp.Compare(b.ID, a.ID) })
	all := make([]host.Status, len(found))
	for i, from := range found {
		all[i] = host.Status{Name: from.Name, Verdict: host.VerdictOf(from.Status), Description: from.Description}
		if at := cmp.Or(from.FinishedAt, from.CreatedAt); at != nil {
			all[i].PostedAt = *at
		}
	}
	return host.Newest(all), err
}

func (a *api) DeleteTag(ctx context.Context, name string) error {
	_, err := a.Tags.DeleteTag(a.project, name, gitlab.WithContext(ctx))
	return err
}
