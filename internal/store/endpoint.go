// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package store

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The schemes of a Git URL.
const (
	SchemeHTTP  = "http"
	SchemeHTTPS = "https"
	SchemeSSH   = "ssh"
)

var (
	scpForm      = regexp.MustCompile(`^(?:([\w.+-]+)@)?(\w[\w.-]+|\[[0-9a-fA-F:]+\]):([^:\s-][^:]*)$`)
	defaultPorts = map[string]string{SchemeHTTP: "80", SchemeHTTPS: "443", SchemeSSH: "22", "oci": "443"}
	// The error does not quote the URL: nobody can say where the password is in one that does not parse.
	errBadURL = fmt.Errorf("%w: the Git URL must be https://host/path, http://host/path, ssh://host/path or "+
		"user@host:path, with special characters escaped; local paths, file:// and git:// are not supported",
		ErrInvalid)
)

// ParseGitURL reads a Git URL. The path of an SSH result is as the server's command takes it.
func ParseGitURL(raw string) (*url.URL, error) {
	if m := scpForm.FindStringSubmatch(raw); m != nil && !strings.Contains(raw, "://") {
		schemes := []string{"file", "git", SchemeHTTP, SchemeHTTPS, SchemeSSH}
		if slices.Contains(schemes, strings.ToLower(m[2])) && m[1] == "" {
			return nil, errBadURL
		}
		return &url.URL{Scheme: SchemeSSH, User: url.User(m[1]), Host: m[2], Path: m[3]}, nil
	}
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" || strings.ContainsAny(raw, "?#") {
		return nil, errBadURL
	}
	switch u.Scheme {
	case SchemeHTTP, SchemeHTTPS:
		// An at sign in the path most likely ends a password with a slash, which would go to the wrong host.
		if !strings.Contains(u.EscapedPath(), "@") {
			return u, nil
		}
	case SchemeSSH:
		if strings.HasPrefix(u.Path, "/~") {
			u.Path = u.Path[1:]
		}
		if u.Path != "" {
			return u, nil
		}
	}
	return nil, errBadURL
}

// PortOf returns the port that a URL leads to.
func PortOf(u *url.URL) string {
	return cmp.Or(u.Port(), defaultPorts[u.Scheme])
}

// Place is where the URL of a Git repository or a chart leads, however it is spelt.
type Place struct {
	Scheme, Host, Port string
	// Path has no slash at either end, and no .git.
	Path string
}

// PlaceOf gives a URL that leads nowhere a Place with no Host, which no other URL has.
func PlaceOf(raw string) Place {
	u, err := ParseGitURL(raw)
	if err != nil {
		u, err = url.Parse(raw)
	}
	if err != nil || u.Hostname() == "" {
		return Place{Path: raw}
	}
	return Place{
		Scheme: u.Scheme, Host: strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), Port: PortOf(u),
		Path: strings.Trim(strings.TrimSuffix(path.Clean("/"+u.Path), ".git"), "/"),
	}
}

// SameRepository reports whether two places are one Git repository, which a host may serve by HTTP and by SSH.
func (p Place) SameRepository(other Place) bool {
	usual := p.Port == defaultPorts[p.Scheme] && other.Port == defaultPorts[other.Scheme]
	return p.Host == other.Host && p.Path == other.Path && (usual || p.Port == other.Port)
}

// ErrPassword follows the name of a field for which HoldsPassword is true.
var ErrPassword = errors.New("holds a password or token, which everyone who can read the object would see; " +
	"take it out of the URL, and name a Secret in secretRef where one is needed")

// shortestToken tells a token in a URL from the name that Azure DevOps and Bitbucket put there.
const shortestToken = 20

// HoldsPassword reports whether a URL has a credential typed into it. A long HTTP user with no password is one too,
// since hosts take a token there, unless a Secret is given to log in with, or it is the first folder of the path.
func HoldsPassword(raw string, withSecret bool) bool {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" {
		return strings.Contains(raw, "@") && RedactURL(raw) != raw
	}
	_, password := u.User.Password()
	user := u.User.Username()
	token := len(user) >= shortestToken && !strings.HasPrefix(u.Path, "/"+user+"/")
	return password || (token && u.Scheme != SchemeSSH && !withSecret)
}
