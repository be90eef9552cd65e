// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package store

import "strings"

// RedactURL returns a Git URL without the credentials typed into it, and otherwise as it is.
// The user of an SSH URL stays. That of any other may be a token, so it goes.
func RedactURL(url string) string {
	// This is not net/url, which rewrites what it parses and rejects the URLs most likely to be in an error.
	scheme, rest, ok := strings.Cut(url, "://")
	if !ok {
		return url
	}
	at := strings.LastIndex(authority(rest), "@")
	if at < 0 {
		return url
	}
	if strings.EqualFold(scheme, "ssh") {
		user, _, _ := strings.Cut(rest[:at], ":")
		return scheme + "://" + user + rest[at:]
	}
	return scheme + "://" + rest[at+1:]
}

// authority returns the part of a URL, given without its scheme, that can hold credentials.
func authority(rest string) string {
	head, _, _ := strings.Cut(rest, "/")
	colon := strings.LastIndex(head, ":")
	if colon > strings.LastIndexAny(head, "@]") && strings.Trim(head[colon+1:], "0123456789") != "" {
		// What follows the colon is no port, so it is a password with an unescaped slash.
		return rest
	}
	return head
}
