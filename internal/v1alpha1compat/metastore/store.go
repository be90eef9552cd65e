// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package metastore keeps a Record for each v1alpha1 revision: the metadata that Git does not hold.
//
// Every write to a store gets a higher Version than all before it, on whichever replica it is made. That one order
// is what resourceVersions, lists and watches go by.
package metastore

import (
	"context"
	"errors"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

var (
	// ErrConflict means that a record is no longer as the caller read it.
	ErrConflict = errors.New("the record changed")
	// ErrExpired means that the store no longer knows what followed a version or a page.
	ErrExpired = errors.New("the resource version is too old")
	// ErrInvalid means that the store will never take the request.
	ErrInvalid = errors.New("the metadata store refused the request")
	// ErrUnavailable means that the store did not answer.
	ErrUnavailable = errors.New("the metadata store is unavailable")
)

// Key is the namespace and name of a PackageRevision, or of a Repository.
type Key = types.NamespacedName

// Version is a place in the order of a store's writes.
type Version uint64

func (v Version) String() string { return strconv.FormatUint(uint64(v), 10) }

// ParseVersion is the inverse of String.
func ParseVersion(text string) (Version, error) {
	version, err := strconv.ParseUint(text, 10, 63)
	return Version(version), err
}

// Store holds records. Its reads see every write that has returned.
type Store interface {
	// Get returns nil if there is no such record.
	Get(ctx context.Context, key Key) (*Record, error)
	List(ctx context.Context, query Query) (Page, error)
	// Put creates a record whose Version is 0, and else replaces that version. It returns what it stored.
	Put(ctx context.Context, record *Record) (*Record, error)
	// Remove deletes a record at its Version, whatever finalizers it has.
	Remove(ctx context.Context, record *Record) error
	// Watch reports the changes after a version, in order, for as long as it can.
	Watch(ctx context.Context, after Version, report func(Change)) error

	// Imported returns how far the import from upstream's database has got for a Repository, or nil.
	Imported(ctx context.Context, repository Key) (*Import, error)
	SetImported(ctx context.Context, repository Key, progress Import) error
}

// Query narrows a list. The zero value asks for everything.
type Query struct {
	Namespace  string
	Repository string
	// Package needs Repository, and is a hint: other packages' records may come too, and hidden ones may not.
	Package string
	Limit   int64
	// Continue comes from the page before.
	Continue string
}

// Page is part of a list.
type Page struct {
	Records []*Record
	// Version is where to watch from, to miss nothing that the list does not show.
	Version  Version
	Continue string
}

// Change is one write. Without a Record, it only says that the store has reached the Version.
type Change struct {
	Version Version
	Record  *Record
	Removed bool
}

// Import keeps a second import from undoing what users did after the first.
type Import struct {
	// Through is the time of the newest row that was imported.
	Through time.Time `json:"through"`
	// Left are the rows that are still to be dealt with, by name.
	Left map[string]Leftover `json:"left,omitempty"`
}

// Leftover is why an import has not finished with a row.
type Leftover string

const (
	// Failed is worth another try as it is.
	Failed Leftover = "failed"
	// Skipped needs someone to act.
	Skipped Leftover = "skipped"
	// Unnamed is in Git, and gets its metadata once its workspace has been renamed.
	Unnamed Leftover = "unnamed"
)
