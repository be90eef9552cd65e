// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package github

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/go-github/v93/github"

	"github.com/porch-operator/porch/internal/store/host"
)

// page is a part of the list of open pull requests.
type page struct {
	etag  string
	pulls []host.PullRequest
	more  bool
}

// OpenPullRequests asks on condition, since a page that has not changed then costs nothing of the rate limit.
func (a *api) OpenPullRequests(ctx context.Context) (all []host.PullRequest, _ error) {
	var before, pages []page
	if last := a.listing.Load(); last != nil {
		before = *last
	}
	for more := true; more; {
		var known page
		if len(pages) < len(before) {
			known = before[len(pages)]
		}
		next, err := a.readPage(ctx, len(pages)+1, known)
		if err != nil {
			return nil, err
		}
		pages, all, more = append(pages, next), append(all, next.pulls...), next.more
	}
	a.listing.Store(&pages)
	return all, nil
}

func (a *api) readPage(ctx context.Context, number int, known page) (page, error) {
	path := fmt.Sprintf("repos/%s/pulls?page=%d&per_page=%d&state=open", a.Path, number, pageSize)
	request, err := a.NewRequest(ctx, http.MethodGet, path, nil)
	if err != nil {
		return page{}, err
	}
	if known.etag != "" {
		request.Header.Set("If-None-Match", known.etag)
	}
	var found []*github.PullRequest
	response, err := a.Do(request, &found)
	if response != nil && response.StatusCode == http.StatusNotModified {
		return known, nil
	} else if err != nil {
		return page{}, err
	}
	read := page{etag: response.Header.Get("ETag"), more: response.NextPage != 0}
	if !read.more && len(found) == pageSize {
		// It would stay the same if an older pull request were reopened, and made a page after it.
		read.etag = ""
	}
	for _, from := range found {
		if !fromFork(from) {
			read.pulls = append(read.pulls, convert(from))
		}
	}
	return read, nil
}
