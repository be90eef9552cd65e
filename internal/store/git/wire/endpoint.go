// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package wire

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/porch-operator/porch/internal/store"
)

const (
	schemeHTTP  = "http"
	schemeHTTPS = "https"
	schemeSSH   = "ssh"
)

var (
	scpForm = regexp.MustCompile(`^(?:([\w.+-]+)@)?(\w[\w.-]+|\[[0-9a-fA-F:]+\]):([^:\s-][^:]*)$`)
	// The error does not quote the URL: nobody can say where the password is in one that does not parse.
	errBadURL = fmt.Errorf("%w: the Git URL must be https://host/path, http://host/path, ssh://host/path or "+
		"user@host:path, with special characters escaped; local paths, file:// and git:// are not supported",
		store.ErrInvalid)
)

// parseEndpoint reads a Git URL. The path of an SSH result is as the server's command takes it.
func parseEndpoint(raw string) (*url.URL, error) {
	if m := scpForm.FindStringSubmatch(raw); m != nil && !strings.Contains(raw, "://") {
		if slices.Contains([]string{"file", "git", schemeHTTP, schemeHTTPS, schemeSSH}, strings.ToLower(m[2])) && m[1] == "" {
			return nil, errBadURL
		}
		return &url.URL{Scheme: schemeSSH, User: url.User(m[1]), Host: m[2], Path: m[3]}, nil
	}
	u, err := url.Parse(raw)
	if err != nil || u.Hostname() == "" || strings.ContainsAny(raw, "?#") {
		return nil, errBadURL
	}
	switch u.Scheme {
	case schemeHTTP, schemeHTTPS:
		// An at sign in the path most likely ends a password with a slash, which would go to the wrong host.
		if !strings.Contains(u.EscapedPath(), "@") {
			return u, nil
		}
	case schemeSSH:
		if strings.HasPrefix(u.Path, "/~") {
			u.Path = u.Path[1:]
		}
		if u.Path != "" {
			return u, nil
		}
	}
	return nil, errBadURL
}

var defaultPorts = map[string]string{schemeHTTP: "80", schemeHTTPS: "443", schemeSSH: "22"}

func address(u *url.URL) string {
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

func parseProxy(raw string) (*url.URL, error) {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" {
		return nil, fmt.Errorf("%w: the proxy is not a URL such as http://host:port", store.ErrInvalid)
	}
	return u, nil
}
