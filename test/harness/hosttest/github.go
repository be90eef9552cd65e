// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package hosttest

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-github/v93/github"

	"github.com/porch-operator/porch/internal/store/host"
)

const gitHubRepo = "/api/v3/repos/" + Owner + "/packages"

// GitHub is a stand-in for GitHub Enterprise.
type GitHub struct {
	StandIn
	app       *app
	pagesSent atomic.Int32
}

// OnGitHub starts one that ends with the test.
func OnGitHub(t testing.TB) *GitHub {
	t.Helper()
	g, mux := &GitHub{}, http.NewServeMux()
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET ":                                   g.repository,
		"GET /pulls":                             g.list,
		"POST /pulls":                            g.create,
		"GET /pulls/{number}":                    g.withPull(g.get),
		"PATCH /pulls/{number}":                  g.withPull(g.edit),
		"PUT /pulls/{number}/merge":              g.withPull(g.mergeNow),
		"PUT /pulls/{number}/merge-async":        g.withPull(g.enqueue),
		"GET /pulls/{number}/merge-async/{uuid}": g.withPull(g.enqueued),
		"POST /statuses/{commit}":                g.postStatus,
		"GET /commits/{commit}/statuses":         g.listStatuses,
		"DELETE /git/refs/tags/{name...}":        g.deleteTag,
	} {
		mux.Handle(strings.Replace(pattern, " ", " "+gitHubRepo, 1), handler)
	}
	g.addAppRoutes(mux)
	g.start(t, dialect{
		provider: host.GitHub, path: Owner + "/packages", api: mux,
		open: func(r *http.Request) bool { return strings.Contains(r.URL.Path, "/installation") },
		limit: func(w http.ResponseWriter, until time.Time) {
			w.Header().Set("X-RateLimit-Remaining", "0")
			w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(until.Unix()+1, 10))
			refuse(w, http.StatusForbidden, "API rate limit exceeded")
		},
	})
	return g
}

func (g *GitHub) allows(method string) bool { return g.rules.Method == "" || g.rules.Method == method }

func (g *GitHub) repository(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, github.Repository{
		AllowMergeCommit: new(g.allows(ByMerge)), AllowSquashMerge: new(g.allows(BySquash)),
		AllowRebaseMerge: new(g.allows(ByRebase)),
	})
}

// listed lacks what only a single pull request has.
func (g *GitHub) listed(p *pull) *github.PullRequest {
	here, from := &github.Repository{ID: new(int64(1))}, &github.Repository{ID: new(int64(1))}
	if p.fork {
		from.ID = new(int64(2))
	}
	shown := &github.PullRequest{
		Number: new(int(p.number)), State: new(string(p.state)), Title: &p.title, Body: &p.body,
		HTMLURL:   new(fmt.Sprintf("%s/pull/%d", strings.TrimSuffix(g.URL, ".git"), p.number)),
		Head:      &github.PullRequestBranch{Ref: &p.head, SHA: &p.commit, Repo: from},
		Base:      &github.PullRequestBranch{Ref: &p.base, Repo: here},
		UpdatedAt: &github.Timestamp{Time: p.updated.Truncate(time.Second)},
		// Until it is merged, this is a trial.
		MergeCommitSHA: new(cmp.Or(p.mergeCommit, strings.Repeat("7", len(p.commit)))),
	}
	if p.state == merged {
		shown.State, shown.MergedAt = new(string(closed)), shown.UpdatedAt
	}
	return shown
}

func (g *GitHub) list(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	found := g.newest(func(p *pull) bool {
		return (query.Get("state") == "all" || p.state == open) && cmp.Or(query.Get("base"), p.base) == p.base &&
			(!query.Has("head") || !p.fork && query.Get("head") == Owner+":"+p.head)
	})
	all := make([]*github.PullRequest, len(found))
	for i, p := range found {
		all[i] = g.listed(p)
	}
	page := pageOf(w, r, all)
	encoded, _ := json.Marshal(page)
	etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(encoded))
	if w.Header().Set("ETag", etag); r.Header.Get("If-None-Match") == etag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	g.pagesSent.Add(1)
	reply(w, http.StatusOK, page)
}

// PagesSent counts the pages of pull requests that cost a call of the rate limit.
func (g *GitHub) PagesSent() int { return int(g.pagesSent.Load()) }

func (g *GitHub) get(w http.ResponseWriter, _ *http.Request, p *pull) {
	shown, state := g.listed(p), "clean"
	switch {
	case p.state == merged:
		shown.Merged, shown.MergedBy = new(true), &github.User{Login: &p.endedBy}
	case !p.checked, p.state == closed:
		state = "unknown"
	case g.behind(p):
		state = "behind"
	case g.unmet(p, p.commit) != "":
		state = "blocked"
	}
	shown.MergeableState, p.checked = &state, true
	reply(w, http.StatusOK, shown)
}

func invalid(w http.ResponseWriter, why string) {
	reply(w, http.StatusUnprocessableEntity, github.ErrorResponse{
		Message: "Validation Failed", Errors: []github.Error{{Code: "custom", Message: why}},
	})
}

func fitsGitHub(w http.ResponseWriter, title, body string) bool {
	fits := utf8.RuneCountInString(title) <= 256 && utf8.RuneCountInString(body) <= 65536
	if !fits {
		invalid(w, "the title or the body is too long")
	}
	return fits
}

func (g *GitHub) create(w http.ResponseWriter, r *http.Request) {
	switch asked := read[github.CreatePullRequest](r); {
	case g.tip(asked.Head) == "" || g.tip(asked.Base) == "" || asked.GetTitle() == "":
		invalid(w, "head, base or title is invalid")
	case g.openBetween(asked.Head, asked.Base):
		invalid(w, "A pull request already exists for "+Owner+":"+asked.Head)
	case g.has(heads+asked.Base, heads+asked.Head):
		invalid(w, "No commits between "+asked.Base+" and "+asked.Head)
	case fitsGitHub(w, asked.GetTitle(), asked.GetBody()):
		reply(w, http.StatusCreated,
			g.listed(g.add(&pull{head: asked.Head, base: asked.Base, title: asked.GetTitle(), body: asked.GetBody()})))
	}
}

func (g *GitHub) edit(w http.ResponseWriter, r *http.Request, p *pull) {
	switch asked := read[github.PullRequest](r); {
	case asked.State != nil && p.state == merged:
		invalid(w, "state cannot be changed. The pull request is merged")
	case fitsGitHub(w, asked.GetTitle(), asked.GetBody()):
		if asked.GetState() == string(closed) {
			p.end(closed, Account)
		}
		p.title, p.body, p.updated = cmp.Or(asked.GetTitle(), p.title), cmp.Or(asked.GetBody(), p.body), time.Now()
		reply(w, http.StatusOK, g.listed(p))
	}
}

// refusal is 0 if the rules, other than the queue, let a pull request be merged.
func (g *GitHub) refusal(p *pull, commit string) (code int, why string) {
	switch unmet := g.unmet(p, p.commit); {
	case p.state != open:
		return http.StatusMethodNotAllowed, "Pull Request is not mergeable"
	case commit != "" && commit != p.commit:
		return http.StatusConflict, "Head branch was modified. Review and try the merge again."
	case !p.checked:
		return http.StatusMethodNotAllowed, "Base branch was modified. Review and try the merge again."
	case unmet != "":
		return http.StatusMethodNotAllowed, fmt.Sprintf("Required status check %q is expected.", unmet)
	case g.behind(p):
		return http.StatusMethodNotAllowed, "Required status checks are expected."
	}
	return 0, ""
}

func (g *GitHub) mergeNow(w http.ResponseWriter, r *http.Request, p *pull) {
	// The SDK keeps the type of this call to itself, and that of the other has the same fields.
	asked := read[github.PullRequestMergeAsyncRequest](r)
	method := cmp.Or(asked.GetMergeMethod(), ByMerge)
	switch code, why := g.refusal(p, asked.GetSHA()); {
	case code != 0:
		refuse(w, code, why)
	case g.rulesOf(p).Queue:
		refuse(w, http.StatusMethodNotAllowed, "Changes must be made through the merge queue")
	case !g.allows(method):
		refuse(w, http.StatusMethodNotAllowed, "This way of merging is not allowed on this repository.")
	case g.merge(p, method, asked.GetCommitTitle()+"\n\n"+asked.GetCommitMessage(), Account) != nil:
		refuse(w, http.StatusMethodNotAllowed, "Pull Request is not mergeable")
	default:
		reply(w, http.StatusOK, github.PullRequestMergeResult{SHA: &p.mergeCommit, Merged: new(true)})
	}
}

func asyncResult(state, message string) github.PullRequestMergeAsyncResult {
	return github.PullRequestMergeAsyncResult{
		Status: &state, Details: &github.PullRequestMergeAsyncDetails{UUID: new("uuid"), Message: &message},
	}
}

func (g *GitHub) enqueue(w http.ResponseWriter, r *http.Request, p *pull) {
	asked := read[github.PullRequestMergeAsyncRequest](r)
	if code, why := g.refusal(p, asked.GetSHA()); code != 0 {
		reply(w, http.StatusBadRequest, asyncResult("failed", why))
		return
	}
	if p.trial != "" {
		g.enqueued(w, r, p)
		return
	}
	if commit, err := g.try(p, cmp.Or(g.rules.Method, ByMerge), p.title); err == nil {
		p.trial = fmt.Sprintf("gh-readonly-queue/%s/pr-%d-%s", p.base, p.number, g.tip(p.base))
		_, _ = g.git("update-ref", heads+p.trial, commit)
	}
	reply(w, http.StatusAccepted, asyncResult("pending", ""))
}

func (g *GitHub) enqueued(w http.ResponseWriter, _ *http.Request, p *pull) {
	switch {
	case p.state == merged:
		reply(w, http.StatusOK, asyncResult(string(merged), ""))
	case p.trial == "":
		reply(w, http.StatusOK, asyncResult("failed", "Merge conflict"))
	default:
		reply(w, http.StatusOK, asyncResult("enqueued", ""))
	}
}

func (g *GitHub) postStatus(w http.ResponseWriter, r *http.Request) {
	switch asked, commit := read[github.RepoStatus](r), r.PathValue("commit"); {
	case !g.has(commit, commit):
		invalid(w, "No commit found for SHA: "+commit)
	case !slices.Contains([]string{"pending", "success", "failure", "error"}, asked.GetState()):
		invalid(w, "state is not included in the list")
	case utf8.RuneCountInString(asked.GetDescription()) > 140:
		invalid(w, "description is too long (maximum is 140 characters)")
	default:
		g.statuses = append(g.statuses,
			status{commit, asked.GetContext(), asked.GetState(), asked.GetDescription(), time.Now()})
		reply(w, http.StatusCreated, asked)
	}
}

func (g *GitHub) listStatuses(w http.ResponseWriter, r *http.Request) {
	found := g.statusesOf(r.PathValue("commit"))
	all := make([]github.RepoStatus, len(found))
	for i, posted := range found {
		all[i] = github.RepoStatus{
			Context: &posted.name, State: &posted.state, Description: &posted.description,
			CreatedAt: &github.Timestamp{Time: posted.at},
		}
	}
	replyPage(w, r, all)
}

// deleteTag is bound by the same ruleset as a push.
func (g *GitHub) deleteTag(w http.ResponseWriter, r *http.Request) {
	if g.rules.Tags {
		refuse(w, http.StatusUnprocessableEntity, "Repository rule violations found. Cannot delete this tag")
	} else if _, err := g.git("tag", "--delete", r.PathValue("name")); err != nil {
		refuse(w, http.StatusUnprocessableEntity, "Reference does not exist")
	} else {
		w.WriteHeader(http.StatusNoContent)
	}
}
