// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package hosttest

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"code.gitea.io/sdk/gitea"

	"github.com/porch-operator/porch/internal/store/host"
	"github.com/porch-operator/porch/test/harness/giteatest"
)

// OnGitea makes a repository on a real Gitea. Porch's token has the least scope that the docs name.
func OnGitea(t testing.TB, server *giteatest.Server) *Repo {
	t.Helper()
	name := strings.ToLower(rand.Text())
	person := &giteaOwner{server: server, repo: "repos/" + Owner + "/" + name}
	r := &Repo{Person: person, Provider: host.Gitea, Token: server.TokenOf(t, Account), Settle: server.Settle, t: t}
	_, err := server.Create(name)
	if err = errors.Join(err, server.Call(http.MethodPut, person.repo+"/collaborators/"+Account,
		`{"permission":"write"}`)); err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: server.HTTPSAddr})
	proxy.Transport = server.Transport()
	r.serve(proxy, Owner+"/"+name)
	r.cloneURL = strings.Replace(r.directURL, "://", "://"+Owner+":"+giteatest.Password+"@", 1)
	r.seed()
	return r
}

type giteaOwner struct {
	server          *giteatest.Server
	repo, protected string
}

func (o *giteaOwner) call(method, path string, body any) error {
	encoded, err := json.Marshal(body)
	return errors.Join(err, o.server.Call(method, o.repo+path, string(encoded)))
}

func (o *giteaOwner) Merge(number int64, method string) (err error) {
	// Gitea refuses until it has checked the pull request, which a look at it starts.
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		_ = o.call(http.MethodGet, fmt.Sprintf("/pulls/%d", number), nil)
		err = o.call(http.MethodPost, fmt.Sprintf("/pulls/%d/merge", number), gitea.MergePullRequestOption{
			Style: gitea.MergeStyle(method), ForceMerge: true, DeleteBranchAfterMerge: new(true),
		})
		if err == nil || !strings.Contains(err.Error(), "try again later") {
			break
		}
	}
	return err
}

func (o *giteaOwner) Close(number int64) error {
	return o.call(http.MethodPatch, fmt.Sprintf("/pulls/%d", number),
		gitea.EditPullRequestOption{State: new(gitea.StateClosed)})
}

func (o *giteaOwner) Protect(rules Rules) error {
	allows := func(method string) *bool { return new(rules.Method == "" || rules.Method == method) }
	_ = o.call(http.MethodDelete, "/branch_protections/"+url.PathEscape(o.protected), nil) // There may be none.
	o.protected = rules.Branch
	return errors.Join(
		o.call(http.MethodPatch, "", gitea.EditRepoOption{
			HasPullRequests: new(true), AllowMerge: allows(ByMerge), AllowSquash: allows(BySquash),
			AllowRebase: allows(ByRebase),
		}),
		o.call(http.MethodPost, "/branch_protections", gitea.CreateBranchProtectionOption{
			RuleName: rules.Branch, EnablePush: true, EnablePushWhitelist: true,
			PushWhitelistUsernames: []string{Owner},
			EnableStatusCheck:      len(rules.Statuses) > 0, StatusCheckContexts: rules.Statuses,
			BlockOnOutdatedBranch: rules.Level,
		}))
}

func (o *giteaOwner) ProposeFromFork(head, base string) error {
	team := "team-" + strings.ToLower(rand.Text())
	return errors.Join(
		o.server.Call(http.MethodPost, "orgs", fmt.Sprintf(`{"username":%q}`, team)),
		o.call(http.MethodPost, "/forks", gitea.CreateForkOption{Organization: &team}),
		o.call(http.MethodPost, "/pulls", gitea.CreatePullRequestOption{Head: team + ":" + head, Base: base,
			Title: "Fork"}))
}
