// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package reviewed remembers, in the user's cache directory, which content of a revision the user was last shown.
package reviewed

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Key names a revision. It has no UID, since a revision that is deleted and made again has not been reviewed either.
type Key struct{ Server, Namespace, Revision string }

// path gives each revision a file, so that commands which run side by side lose no record.
func (k Key) path() (string, error) {
	cache, err := os.UserCacheDir()
	name := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", k.Server, k.Namespace, k.Revision))
	return filepath.Join(cache, "porchctl", "reviewed", fmt.Sprintf("%x", name)), err
}

// Remember records the tree that was shown.
func (k Key) Remember(tree string) error {
	path, err := k.path()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(tree+"\n"), 0o600)
}

// Tree returns what Remember recorded, or "". A record that cannot be read is an error, and never no record.
func (k Key) Tree() (string, error) {
	path, noCache := k.path()
	if noCache != nil {
		return "", nil
	}
	data, err := os.ReadFile(path)
	tree := strings.TrimSpace(string(data))
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return "", nil
	case err == nil && tree == "":
		err = fmt.Errorf("%s is empty", path)
	}
	return tree, err
}

// Forget drops the record. One that stays can only make a later approval ask for a new look.
func (k Key) Forget() {
	if path, err := k.path(); err == nil {
		_ = os.Remove(path)
	}
}
