// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package hosttest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/porch-operator/porch/internal/store/host"
)

// gitLabPath has a subgroup, as only GitLab's can.
const gitLabPath = Owner + "/platform/packages"

type gitLab struct{ StandIn }

// OnGitLab starts a stand-in that ends with the test.
func OnGitLab(t testing.TB) *StandIn {
	t.Helper()
	g, mux := &gitLab{}, http.NewServeMux()
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET ":                               g.project,
		"GET /merge_requests":                g.list,
		"POST /merge_requests":               g.create,
		"GET /merge_requests/{number}":       g.withPull(g.get),
		"PUT /merge_requests/{number}":       g.withPull(g.edit),
		"PUT /merge_requests/{number}/merge": g.withPull(g.accept),
		"POST /statuses/{commit}":            g.postStatus,
		"DELETE /repository/tags/{name}":     g.deleteTag,

		"GET /repository/commits/{commit}/statuses": g.listStatuses,
	} {
		mux.Handle(strings.Replace(pattern, " ", " /api/v4/projects/"+strings.ReplaceAll(gitLabPath, "/", "%2F"), 1),
			handler)
	}
	g.start(t, dialect{
		provider: host.GitLab, path: gitLabPath, api: mux, open: func(*http.Request) bool { return false },
		limit: func(w http.ResponseWriter, until time.Time) {
			w.Header().Set("Retry-After", strconv.Itoa(int(time.Until(until).Seconds())+1))
			http.Error(w, "Retry later", http.StatusTooManyRequests)
		},
	})
	return &g.StandIn
}

func (g *gitLab) project(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, gitlab.Project{ID: 1, PathWithNamespace: gitLabPath})
}

func (g *gitLab) mergeStatus(p *pull) string {
	switch {
	case p.state != open:
		return "not_open"
	case !p.checked:
		return "checking"
	case g.unmet(p, p.commit) != "":
		return "ci_must_pass"
	case g.behind(p):
		return "need_rebase"
	}
	return "mergeable"
}

func (g *gitLab) shown(p *pull) *gitlab.BasicMergeRequest {
	shown := &gitlab.BasicMergeRequest{
		IID: p.number, State: string(p.state), Title: p.title, Description: p.body, SHA: p.commit,
		SourceBranch: p.head, TargetBranch: p.base, SourceProjectID: 1, TargetProjectID: 1, UpdatedAt: &p.updated,
		WebURL:              fmt.Sprintf("%s/-/merge_requests/%d", strings.TrimSuffix(g.URL, ".git"), p.number),
		DetailedMergeStatus: g.mergeStatus(p),
	}
	if p.fork {
		shown.SourceProjectID = 2
	}
	switch by := (&gitlab.BasicUser{Username: p.endedBy}); {
	case p.state == open:
		shown.State = "opened"
	case p.state == closed:
		shown.ClosedBy = by
	// The last two are as in a project that fast-forwards. A rebase there moves the head first.
	case p.method == ByMerge:
		shown.MergeUser, shown.MergeCommitSHA = by, p.mergeCommit
	case p.method == BySquash:
		shown.MergeUser, shown.SquashCommitSHA = by, p.mergeCommit
	default:
		shown.MergeUser, shown.SHA = by, p.mergeCommit
	}
	return shown
}

func (g *gitLab) list(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	found := g.newest(func(p *pull) bool {
		return (query.Get("state") != "opened" || p.state == open) &&
			cmp.Or(query.Get("source_branch"), p.head) == p.head && cmp.Or(query.Get("target_branch"), p.base) == p.base
	})
	all := make([]*gitlab.BasicMergeRequest, len(found))
	for i, p := range found {
		all[i] = g.shown(p)
	}
	replyPage(w, r, all)
}

func (g *gitLab) get(w http.ResponseWriter, _ *http.Request, p *pull) {
	reply(w, http.StatusOK, g.shown(p))
	p.checked = true
}

// runQuickActions knows /close and /merge, which run as whoever saved the description.
func (g *gitLab) runQuickActions(p *pull) {
	for line := range strings.Lines(strings.ReplaceAll(p.body, "\r", "")) {
		switch strings.TrimRight(line, " \n") {
		case "/close":
			p.end(closed, Account)
		case "/merge":
			_ = g.merge(p, ByMerge, p.title, Account)
		}
	}
}

func (g *gitLab) create(w http.ResponseWriter, r *http.Request) {
	asked := read[gitlab.CreateMergeRequestOptions](r)
	p := &pull{
		head: orZero(asked.SourceBranch), base: orZero(asked.TargetBranch), title: orZero(asked.Title),
		body: orZero(asked.Description),
	}
	switch {
	case g.tip(p.head) == "" || g.tip(p.base) == "" || p.title == "" || utf8.RuneCountInString(p.title) > 255:
		refuse(w, http.StatusBadRequest, "a branch does not exist, or the title is invalid")
	case g.openBetween(p.head, p.base):
		reply(w, http.StatusConflict, map[string][]string{
			"message": {"Another open merge request already exists for this source branch"},
		})
	default:
		g.runQuickActions(g.add(p))
		reply(w, http.StatusCreated, g.shown(p))
	}
}

func (g *gitLab) edit(w http.ResponseWriter, r *http.Request, p *pull) {
	asked := read[gitlab.UpdateMergeRequestOptions](r)
	if orZero(asked.StateEvent) == "close" {
		p.end(closed, Account)
	}
	p.title, p.body = cmp.Or(orZero(asked.Title), p.title), cmp.Or(orZero(asked.Description), p.body)
	p.updated = time.Now()
	g.runQuickActions(p)
	reply(w, http.StatusOK, g.shown(p))
}

func (g *gitLab) accept(w http.ResponseWriter, r *http.Request, p *pull) {
	asked := read[gitlab.AcceptMergeRequestOptions](r)
	// The project sets the method.
	method, message := cmp.Or(g.rules.Method, ByMerge), orZero(asked.MergeCommitMessage)
	if orZero(asked.Squash) {
		method, message = BySquash, orZero(asked.SquashCommitMessage)
	}
	switch {
	case g.mergeStatus(p) != "mergeable":
		refuse(w, http.StatusMethodNotAllowed, "405 Method Not Allowed")
	case asked.SHA != nil && *asked.SHA != p.commit:
		refuse(w, http.StatusConflict, "SHA does not match HEAD of source branch: "+p.commit)
	case g.merge(p, method, message, Account) != nil:
		refuse(w, http.StatusUnprocessableEntity, "Branch cannot be merged")
	default:
		reply(w, http.StatusOK, g.shown(p))
	}
}

func (g *gitLab) postStatus(w http.ResponseWriter, r *http.Request) {
	asked, commit := read[gitlab.SetCommitStatusOptions](r), r.PathValue("commit")
	name, description := orZero(asked.Name), orZero(asked.Description)
	states := []gitlab.BuildStateValue{gitlab.Pending, gitlab.Running, gitlab.Success, gitlab.Failed, gitlab.Canceled}
	switch {
	case !g.has(commit, commit) || orZero(asked.Ref) == "":
		refuse(w, http.StatusNotFound, "404 References for commit Not Found")
	case !slices.Contains(states, asked.State) || utf8.RuneCountInString(description) > 255:
		refuse(w, http.StatusBadRequest, "state or description does not have a valid value")
	case asked.State == gitlab.Pending && g.stateOf(commit, name) == string(gitlab.Pending):
		refuse(w, http.StatusBadRequest, "Cannot transition status via :enqueue from :pending")
	default:
		g.statuses = append(g.statuses, status{commit, name, string(asked.State), description, time.Now()})
		reply(w, http.StatusCreated, gitlab.CommitStatus{Name: name})
	}
}

// listStatuses has the oldest first.
func (g *gitLab) listStatuses(w http.ResponseWriter, r *http.Request) {
	found := g.statusesOf(r.PathValue("commit"))
	slices.Reverse(found)
	all := make([]gitlab.CommitStatus, len(found))
	for i, posted := range found {
		all[i] = gitlab.CommitStatus{
			ID: int64(i + 1), Name: posted.name, Status: posted.state, Description: posted.description,
			CreatedAt: &posted.at,
		}
	}
	replyPage(w, r, all)
}

func (g *gitLab) deleteTag(w http.ResponseWriter, r *http.Request) {
	if _, err := g.git("tag", "--delete", r.PathValue("name")); err != nil {
		refuse(w, http.StatusNotFound, "404 Tag Not Found")
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
