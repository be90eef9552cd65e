// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package folder

import (
	"fmt"
	"io"
	"io/fs"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/kpt/stream"
)

// streamGrowth allows for the annotations and the indentation that a ResourceList adds to a package.
const streamGrowth = 4

// EncodeStream returns a ResourceList of the metadata and of the files that a stream can carry.
func EncodeStream(metadata Metadata, files content.Files) ([]byte, error) {
	text, err := jsonyaml.Marshal(metadata)
	if err != nil {
		return nil, err
	}
	item, err := yaml.Parse(string(text))
	if err != nil {
		return nil, err
	}
	carried := stream.New(files)
	carried[MetadataName] = []*yaml.Node{item.YNode()}
	return carried.Encode()
}

// ReadStream is the inverse of EncodeStream. It returns an fs.ErrNotExist if the stream has no metadata.
func ReadStream(in io.Reader, limits content.Limits) (Metadata, stream.Stream, error) {
	data, err := io.ReadAll(io.LimitReader(in, (limits.Bytes+1)*streamGrowth))
	if err == nil {
		err = limits.CheckTotals(0, int64(len(data))/streamGrowth)
	}
	if err != nil {
		return Metadata{}, nil, fmt.Errorf("reading the stream: %w", err)
	}
	carried, err := stream.Parse([]byte(content.Text(data)))
	if err != nil {
		return Metadata{}, nil, err
	}
	items := carried[MetadataName]
	if len(items) == 0 {
		return Metadata{}, nil, fs.ErrNotExist
	}
	delete(carried, MetadataName)
	text, err := yaml.Marshal(items[0])
	if err != nil {
		return Metadata{}, nil, err
	}
	metadata, err := ParseMetadata(text)
	return metadata, carried, err
}
