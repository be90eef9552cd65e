// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package content

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// ErrInvalidPath marks a path that a package cannot hold.
	ErrInvalidPath = errors.New("invalid path")
	// ErrTooLarge marks a package that is past its Limits.
	ErrTooLarge = errors.New("package is too large")
)

const (
	maxPathLength = 4096
	// MaxDepth bounds the directories in a path, and so the nesting of subpackages.
	MaxDepth = 64
)

// gitDirectory matches the spellings that some file system resolves to .git; Git refuses to check them out.
var gitDirectory = regexp.MustCompile(`(?i)(^|[/\\])(\.git|git~1)[. ]*([:/\\]|$)`)

// Limits bound a package. The same limits hold for push, clone and render.
type Limits struct {
	Bytes int64
	Files int
}

// DefaultLimits apply unless the operator sets others.
var DefaultLimits = Limits{Bytes: 32 << 20, Files: 10_000}

// CheckTotals refuses a package of that many files and bytes, so a reader can stop early.
func (l Limits) CheckTotals(files int, size int64) error {
	if files > l.Files {
		return fmt.Errorf("%w: it has more than the limit of %d files (--max-package-files)", ErrTooLarge, l.Files)
	}
	if size > l.Bytes {
		return fmt.Errorf("%w: it has more than the limit of %d bytes (--max-package-bytes)", ErrTooLarge, l.Bytes)
	}
	return nil
}

// Check refuses a package that is too large, or that Git could not store as it is.
func (l Limits) Check(files Files) error {
	if err := l.CheckTotals(len(files), files.Size()); err != nil {
		return fmt.Errorf("%w; the largest file is %q", err, largest(files))
	}
	for _, name := range files.Paths() {
		if err := CheckPath(name); err != nil {
			return err
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if _, isFile := files[dir]; isFile {
				return fmt.Errorf("%w %q: %q is a file, not a directory", ErrInvalidPath, name, dir)
			}
		}
	}
	return nil
}

// CheckPath refuses a path that is not a plain location inside a package.
func CheckPath(name string) error {
	var problem string
	switch {
	case len(name) > maxPathLength:
		name, problem = name[:64]+"...", fmt.Sprintf("is longer than %d bytes", maxPathLength)
	case strings.Count(name, "/") > MaxDepth:
		problem = fmt.Sprintf("is more than %d directories deep", MaxDepth)
	case path.IsAbs(name):
		problem = "is absolute"
	case strings.Contains("/"+strings.ReplaceAll(name, `\`, "/")+"/", "/../"):
		problem = `has a ".." segment`
	case name != path.Clean(name) || name == ".":
		problem = `has an empty or "." segment`
	case gitDirectory.MatchString(withoutFormatting(name)):
		problem = `has a ".git" segment`
	case strings.ContainsRune(name, 0) || !utf8.ValidString(name):
		problem = "is not UTF-8 text"
	default:
		return nil
	}
	return fmt.Errorf("%w %q: it %s", ErrInvalidPath, name, problem)
}

// withoutFormatting drops the zero-width characters that macOS ignores in file names.
func withoutFormatting(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
}

func largest(files Files) string {
	var name string
	for _, candidate := range files.Paths() {
		if name == "" || len(files[candidate].Data) > len(files[name].Data) {
			name = candidate
		}
	}
	return name
}
