// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/subprocess"
)

// UnpackRequest is an archive to vendor.
type UnpackRequest struct {
	Archive []byte
	Limits  content.Limits
	// Previous is the version that it replaces, if any, and Dropped the values that this one already lacked.
	Previous helm.Source
	Dropped  []string
}

// Unpacked is a chart as a folder.
type Unpacked struct {
	Version string
	Files   content.Files
	// Dropped are the dotted paths of the values that only earlier versions have.
	Dropped []string
}

// Unpack checks an archive, and returns its files.
func Unpack(ctx context.Context, pool *subprocess.Pool, request UnpackRequest) (Unpacked, error) {
	return call[Unpacked](ctx, pool, unpackJob, request)
}

func unpack(request UnpackRequest) (Unpacked, error) {
	files, err := readSource(helm.Source{Path: "the archive", Archive: request.Archive}, request.Limits)
	if err != nil {
		return Unpacked{}, err
	}
	c, err := load(files)
	if err != nil {
		return Unpacked{}, fmt.Errorf("the archive is not a chart: %w", err)
	}
	// Helm applies .helmignore to a folder and not to an archive, and both must render alike.
	if kept, err := WithoutIgnored(files); err != nil || len(kept) < len(files) {
		delete(files, ignore.HelmIgnore)
	}
	// A Kptfile would turn the chart into a subpackage, with a pipeline of the chart author's choice.
	maps.DeleteFunc(files, func(name string, _ content.File) bool { return path.Base(name) == "Kptfile" })

	dropped := slices.Clone(request.Dropped)
	// A previous version that does not load must not stand in the way of its replacement.
	if old, err := readSource(request.Previous, request.Limits); err == nil {
		if previous, err := load(old); err == nil {
			dropped = append(dropped, droppedValues(previous, c)...)
		}
	}
	return Unpacked{Version: c.Metadata.Version, Files: files, Dropped: stillDropped(dropped, c)}, nil
}

// readArchive returns what is in the archive's one folder. Helm's LoadArchiveFiles would not keep our bounds: it
// reads any number of files, turns a link into an empty file, and names neither the entry nor the limit that it
// refuses.
func readArchive(data []byte, limits content.Limits) (content.Files, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("it is not a gzip file: %w", err)
	}
	entries, files := tar.NewReader(unzipped), content.Files{}
	var size int64
	for count := 1; ; {
		header, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF):
			return files, limits.Check(files)
		case err != nil:
			return nil, fmt.Errorf("it is not a whole tar file: %w", err)
		case header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader:
			continue
		}
		name, err := entryName(header)
		if err != nil {
			return nil, err
		}
		size += min(header.Size, limits.Bytes+1)
		if err := limits.CheckTotals(count, size); err != nil {
			return nil, fmt.Errorf("unpacking %q: %w", name, err)
		}
		file := content.File{Data: make([]byte, header.Size)}
		if _, err := io.ReadFull(entries, file.Data); err != nil {
			return nil, fmt.Errorf("unpacking %q: %w", name, err)
		}
		files[name] = file
		count++
	}
}

func entryName(header *tar.Header) (string, error) {
	whole := strings.ReplaceAll(header.Name, `\`, "/")
	top, name, inFolder := strings.Cut(whole, "/")
	switch {
	case top == "" || !inFolder || slices.Contains(strings.Split(whole, "/"), "..") || path.IsAbs(name):
		return "", fmt.Errorf("entry %q is outside the chart's folder", header.Name)
	case header.Typeflag != tar.TypeReg:
		return "", fmt.Errorf("entry %q is a link or a device, which could lead outside the chart's folder",
			header.Name)
	}
	return path.Clean(name), nil
}
