// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package binary

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/function/evaluator"
	"github.com/porch-operator/porch/internal/subprocess/turns"
)

// Options configure a Directory.
type Options struct {
	Path string
	// MaxParallel is the number of programs that run at once.
	MaxParallel    int
	MaxOutputBytes int
	MemoryBytes    int64
}

// Directory runs the programs that the operator has put in one place.
type Directory struct {
	options Options
	slots   *turns.Queue
}

// NewDirectory does not need the directory to exist.
func NewDirectory(options Options) (*Directory, error) {
	var err error
	options.Path, err = filepath.Abs(options.Path)
	return &Directory{options: options, slots: turns.NewQueue(int64(options.MaxParallel))}, err
}

// locate returns the full path of a program, which must lie in the directory.
func (d *Directory) locate(path string) (string, error) {
	full := filepath.Clean(path)
	if !filepath.IsAbs(full) {
		full = filepath.Join(d.options.Path, full)
	}
	if below, err := filepath.Rel(d.options.Path, full); err != nil || !filepath.IsLocal(below) || below == "." {
		return "", fmt.Errorf("%w: the program %q is not below %s", evaluator.ErrBadRequest, path, d.options.Path)
	}
	return full, nil
}

// Lacks reports whether Resolve would find no such program. A nil Directory lacks all.
func (d *Directory) Lacks(path string) bool {
	if d == nil {
		return true
	}
	_, err := d.Resolve(function.Image{}, path)
	return errors.Is(err, function.ErrUnknownImage)
}

// Resolve fails with function.ErrUnknownImage if this directory lacks the program.
func (d *Directory) Resolve(image function.Image, path string) (evaluator.Resolved, error) {
	full, err := d.locate(path)
	if err != nil {
		return evaluator.Resolved{}, err
	}
	info, err := os.Stat(full)
	if errors.Is(err, fs.ErrNotExist) {
		return evaluator.Resolved{}, fmt.Errorf("%w: there is no program %s", function.ErrUnknownImage, full)
	} else if err != nil {
		return evaluator.Resolved{}, err
	}
	return evaluator.Resolved{
		Evaluator:   entry{d, full},
		Image:       image,
		Fingerprint: fmt.Sprintln(full, info.Size(), info.ModTime().UnixNano()),
	}, nil
}

type entry struct {
	*Directory
	program string
}

// Evaluate gives the program an empty directory, and none of this process's environment.
func (e entry) Evaluate(ctx context.Context, request evaluator.Request) (evaluator.Response, error) {
	release, err := e.slots.Acquire(ctx, 1)
	if err != nil {
		return evaluator.Response{}, err
	}
	defer release()
	dir, err := os.MkdirTemp("", "function-")
	if err != nil {
		return evaluator.Response{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	return Program{
		Command: []string{e.program},
		Env: []string{
			"PATH=" + e.options.Path + ":/usr/local/bin:/usr/bin:/bin", "HOME=" + dir, "TMPDIR=" + dir,
		},
		Dir:            dir,
		MaxOutputBytes: e.options.MaxOutputBytes,
		MemoryBytes:    e.options.MemoryBytes,
	}.Evaluate(ctx, request)
}
