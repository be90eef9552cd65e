// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package store

import "strings"

// RedactURL returns a Git URL without the credentials typed into it, and otherwise as it is.
// The user of an SSH URL stays. That of any other may be a token, so it goes, and so does a query.
func RedactURL(url string) string {
	// Neither go-git's endpoint nor net/url fits. They respell what they parse, so a caller could not tell a clean URL
	// by comparing, and they reject or misread a password with a slash, as in the URLs most likely to be in an error.
	scheme, rest, ok := strings.Cut(url, "://")
	if !ok {
		scheme, rest = "", url
	} else {
		scheme += "://"
	}
	if query := strings.IndexAny(rest, "?#"); query >= 0 {
		if strings.Contains(rest[query:], "@") {
			// Either side of the at sign may be the secret.
			return scheme + "***"
		}
		rest = rest[:query]
	}
	at := strings.LastIndex(rest, "@")
	switch {
	case strings.EqualFold(scheme, "ssh://"):
		if at = strings.LastIndex(authority(rest), "@"); at >= 0 {
			user, _, _ := strings.Cut(rest[:at], ":")
			rest = user + rest[at:]
		}
	case ok, at >= 0 && strings.Contains(rest[:at], ":"):
		rest = rest[at+1:]
	}
	return scheme + rest
}

// authority returns the part of an SSH URL, given without its scheme, that can hold credentials.
func authority(rest string) string {
	head, _, _ := strings.Cut(rest, "/")
	colon := strings.LastIndex(head, ":")
	if colon > strings.LastIndexAny(head, "@]") && strings.Trim(head[colon+1:], "0123456789") != "" {
		// What follows the colon is no port, so it is a password with an unescaped slash.
		return rest
	}
	return head
}
