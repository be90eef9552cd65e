// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package folder

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/porch-operator/porch/internal/content"
)

var sumComment = regexp.MustCompile(`(?m)^# file: (\S+) (".*")$`)

// sums maps a path to a digest of its file's bytes and mode.
type sums map[string]string

func sum(mode content.Mode, digest []byte) string {
	if !HasModes {
		mode = content.Regular
	}
	return fmt.Sprintf("%d:%.16x", mode, digest)
}

func sumOf(file content.File) string {
	digest := sha256.Sum256(file.Data)
	return sum(file.Mode, digest[:])
}

func sumsOf(files content.Files) sums {
	all := make(sums, len(files))
	for name, file := range files {
		all[name] = sumOf(file)
	}
	delete(all, MetadataName)
	return all
}

func (s sums) comments() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintf(&text, "# file: %s %+q\n", s[name], name)
	}
	return text.String()
}

func parseSums(text string) sums {
	all := sums{}
	for _, match := range sumComment.FindAllStringSubmatch(text, -1) {
		if name, err := strconv.Unquote(match[2]); err == nil {
			all[name] = match[1]
		}
	}
	return all
}

// readSums has none of Read's limits, since a folder that is no valid package still holds someone's work.
func readSums(dir string) (sums, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	all := sums{}
	return all, walk(root, func(name string, entry fs.DirEntry) (err error) {
		if entry.Type() == fs.ModeSymlink {
			var target string
			target, err = root.Readlink(name)
			all[name] = sumOf(content.File{Data: []byte(target), Mode: content.Symlink})
		} else if entry.Type().IsRegular() && name != MetadataName {
			all[name], err = readSum(root, name)
		}
		return err
	})
}

func readSum(root *os.Root, name string) (string, error) {
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return sum(modeOf(info), hash.Sum(nil)), err
}

// Unpushed describes the local work that would be lost if a directory, whose metadata this is, were replaced with
// these files. Without a record of an earlier pull, that is every file that they do not have as it is.
func (m Metadata) Unpushed(dir string, incoming content.Files) ([]string, error) {
	local, err := readSums(dir)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", dir, err)
	}
	next, all := sumsOf(incoming), maps.Clone(local)
	maps.Copy(all, m.saved)
	var edits []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch now := local[name]; {
		case now == m.saved[name], now == next[name]:
		case now == "":
			edits = append(edits, name+" (deleted)")
		case m.saved[name] == "" && next[name] == "":
			edits = append(edits, name+" (new)")
		default:
			edits = append(edits, name+" (changed)")
		}
	}
	return edits, nil
}
