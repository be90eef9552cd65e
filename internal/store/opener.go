// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package store

import (
	"context"

	"github.com/porch-operator/porch/internal/content"
)

// Opener gives access to remotes.
type Opener interface {
	// Open returns the repository for a configuration, without touching the network. It is cheap, so call it
	// for each use. A configuration that can never work, such as a local path, fails with ErrInvalid.
	Open(config Config) (Repository, error)
	// Close releases what was opened under that ID, and with the last user of a remote, its cache.
	Close(id ID)
	// Fetch reads one directory from a remote that need not be registered, and keeps nothing.
	// It fails with ErrNotFound if the ref or the directory does not exist.
	Fetch(ctx context.Context, remote Remote, directory, ref string) (files content.Files, commit string, err error)
	// Subscribe registers a function that hears of the revisions that appear, change or go in a snapshot, by a
	// write or by a refresh. The first load is not reported. The function must not block.
	Subscribe(notify func(id ID, changed []Key))
	// Announce tells the subscribers of revisions that have changed in a way that no ref shows.
	Announce(id ID, changed []Key)
}

// ID names a registered repository.
type ID struct {
	Namespace string
	Name      string
}

// Config describes a registered repository.
type Config struct {
	ID
	Remote       Remote
	Branch       string
	Directory    string
	CreateBranch bool
	// BranchSeen says that the branch has existed, so that a remote without it is broken.
	BranchSeen bool
	// ByPullRequest says that only the Git host moves the branch.
	ByPullRequest bool
	// Author, if either part is set, replaces the author of every commit.
	Author Identity
	// Committer, if it has an Email, replaces the default one.
	Committer Identity
	// Signer is called for each write, so a rotation applies at once. With nil, nothing is signed.
	Signer func(ctx context.Context) (Signer, error)
	// LinearHistory leaves a draft's commits out of the branch.
	LinearHistory bool
	PushLimit     PushLimit
	// DeleteTag, unless it is nil, removes a tag that the server lets no push remove.
	DeleteTag func(ctx context.Context, name string) error
	// Paused, unless it is nil, is the error of every refresh and write. What was loaded under this ID stays readable.
	Paused error
	// WriteRefused, unless it is nil, hears of a write that failed for want of a login, a right or a key.
	WriteRefused func(ctx context.Context)
}

// Signer returns the armoured signature of a commit or a tag.
type Signer func(payload []byte) (string, error)

// PushLimit bounds the refs that one push changes, and the tags among them. Zero is no bound.
type PushLimit struct {
	Refs, Tags int
}

// Remote is a Git URL and the means to reach it.
type Remote struct {
	URL string
	// Registered tells Fetch that a Repository has the URL. Any other is an author's choice, and is not trusted.
	Registered bool
	// Secret names the credentials. A cache is shared only within one namespace, URL and Secret.
	Secret string
	// Credentials is called for each exchange with the server, so a rotation applies at once. Nil is anonymous.
	Credentials func(ctx context.Context) (Credentials, error)
}

// Credentials authenticate both ends of a connection.
type Credentials struct {
	Username string
	// Password is for HTTP basic authentication, or is the passphrase of Identity.
	Password    string
	BearerToken string
	// Identity is an SSH private key. It needs KnownHosts.
	Identity   []byte
	KnownHosts []byte
	// CA holds PEM certificates that are trusted beside the system's.
	CA []byte
	// ClientCert and ClientKey are PEM, for mutual TLS.
	ClientCert []byte
	ClientKey  []byte
	// Proxy is a URL, with its own credentials if any. Without it the usual variables apply.
	Proxy string

	// Account stands for the login within a namespace, without giving it away, and stays the same when a token is
	// renewed. Source names the Secrets that were read, and Version changes with each edit of one.
	Account, Source, Version string
	// Refused, unless it is nil, hears that a server did not take the token. It must not block.
	Refused func()
}
