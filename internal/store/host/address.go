// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package host

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/porch-operator/porch/internal/store"
)

// The providers.
const (
	GitHub = "github"
	GitLab = "gitlab"
	Gitea  = "gitea"
)

var publicHosts = map[string]string{
	"github.com": GitHub, "ssh.github.com": GitHub, "gitlab.com": GitLab, "altssh.gitlab.com": GitLab,
	"gitea.com": Gitea, "codeberg.org": Gitea,
}

var apiPaths = map[string]string{GitHub: "/api/v3", GitLab: "/api/v4", Gitea: "/api/v1"}

// Address is where a repository's API is. The zero value is that of a repository with no provider.
type Address struct {
	Provider string
	// API is its root, with no slash at the end.
	API string
	// Path is OWNER/NAME, where a GitLab owner may have slashes of its own.
	Path string
}

// Locate works an Address out from a Git URL. The provider and the API's root may be empty.
func Locate(gitURL, provider, api string) (Address, error) {
	place := store.PlaceOf(gitURL)
	if strings.HasSuffix(place.Host, ".ghe.com") {
		provider = cmp.Or(provider, GitHub)
	}
	a := Address{Provider: cmp.Or(provider, publicHosts[place.Host]), Path: place.Path}
	if a.Provider == "" && api != "" {
		return Address{}, fmt.Errorf("%w: spec.git.apiURL needs spec.git.provider", store.ErrInvalid)
	} else if a.Provider == "" {
		return Address{}, nil
	} else if apiPaths[a.Provider] == "" {
		return Address{}, fmt.Errorf("%w: spec.git.provider is %q, and must be %s, %s or %s", store.ErrInvalid,
			a.Provider, GitHub, GitLab, Gitea)
	}
	// A host may be served below a folder. On GitLab that looks like a group, so only the API's root can tell.
	var folder string
	if a.Provider != GitLab {
		folder = path.Dir(path.Dir("/" + a.Path))
	}
	if api == "" {
		a.API = defaultAPI(a.Provider, gitURL, folder)
	} else {
		root, err := url.Parse(strings.TrimRight(api, "/"))
		if err != nil || root.Host == "" || root.User != nil || strings.ContainsAny(api, "?#") ||
			(root.Scheme != store.SchemeHTTP && root.Scheme != store.SchemeHTTPS) {
			return Address{}, fmt.Errorf("%w: spec.git.apiURL must be https://host/path, with no login and no query",
				store.ErrInvalid)
		}
		a.API = root.String()
		if a.Provider != GitHub {
			a.API = strings.TrimSuffix(a.API, apiPaths[a.Provider]) + apiPaths[a.Provider]
		}
		if a.Provider == GitLab && place.Scheme != store.SchemeSSH {
			folder = strings.TrimSuffix(root.Path, apiPaths[GitLab])
		}
	}
	a.Path = strings.TrimPrefix(a.Path, strings.Trim(folder, "/")+"/")
	return a, nil
}

func defaultAPI(provider, gitURL, folder string) string {
	place := store.PlaceOf(gitURL)
	name := place.Host
	if publicHosts[name] != "" {
		name = strings.TrimPrefix(strings.TrimPrefix(name, "ssh."), "altssh.")
	}
	if provider == GitHub && (name == "github.com" || strings.HasSuffix(name, ".ghe.com")) {
		return "https://api." + name
	}
	if strings.Contains(name, ":") {
		name = "[" + name + "]"
	}
	root := url.URL{Scheme: store.SchemeHTTPS, Host: name, Path: path.Join(folder, apiPaths[provider])}
	if u, err := store.ParseGitURL(gitURL); err == nil && u.Scheme != store.SchemeSSH {
		root.Scheme, root.Host = u.Scheme, u.Host
	}
	return root.String()
}

// Owner and Name split the Path.
func (a Address) Owner() string { return path.Dir(a.Path) }
func (a Address) Name() string  { return path.Base(a.Path) }

// PushLimit is the most that a push can change and still have its events sent. Given a number, it is that many refs.
func (a Address) PushLimit(refs int) store.PushLimit {
	const withEvents = 3
	switch {
	case refs > 0:
		return store.PushLimit{Refs: refs}
	case a.Provider == GitHub:
		return store.PushLimit{Tags: withEvents}
	case a.Provider == GitLab:
		return store.PushLimit{Refs: withEvents}
	}
	return store.PushLimit{}
}
