// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const envFile = "env"

// directory is the absolute path of a sandbox's state.
type directory string

func (d directory) path(elem ...string) string {
	return filepath.Join(string(d), filepath.Join(elem...))
}

func (d directory) logPath(part string) string {
	return d.path("logs", part+".log")
}

// write replaces a file in one step, so that whoever waits for it never reads half.
func (d directory) write(name string, data []byte) error {
	path := d.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path+".tmp", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".tmp", path)
}

func (d directory) remove(name string) error {
	if err := os.Remove(d.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// claimDirectory takes a lock that the kernel releases however this process ends.
func (s *Sandbox) claimDirectory(dir string) error {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	s.dir = directory(abs)
	if err := os.MkdirAll(s.dir.path("logs"), 0o700); err != nil {
		return err
	}
	lock, err := os.OpenFile(s.dir.path("lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	s.onStop(lock.Close)
	switch err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); {
	case errors.Is(err, syscall.EWOULDBLOCK):
		return fmt.Errorf("another sandbox is running in %s", abs)
	case err != nil:
		return fmt.Errorf("lock %s: %w", lock.Name(), err)
	}
	// A sandbox that was killed leaves these behind.
	return errors.Join(s.dir.remove(envFile), s.dir.remove(managerName(0)+pidSuffix))
}

// writeEnv announces that the sandbox is ready.
func (s *Sandbox) writeEnv() error {
	exports := fmt.Appendf(nil, `export KUBECONFIG=%s
export KUBECACHEDIR=%s
export PATH=%s:%s:"$PATH"
export PORCH_GIT_URL=%s
export PORCH_GIT_ROOT=%s
export PORCH_RECEIVER_URL=%s
`, shellQuote(s.Kubeconfig), shellQuote(s.dir.path("cache", "kubectl")),
		shellQuote(filepath.Dir(s.tools.self)), shellQuote(filepath.Dir(s.Kubectl)), shellQuote(s.Git.URL),
		shellQuote(s.Git.Root), shellQuote(s.ReceiverURL))
	s.onStop(func() error { return s.dir.remove(envFile) })
	return s.dir.write(envFile, exports)
}

// shellQuote makes a word that a POSIX shell takes literally.
func shellQuote(word string) string {
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
