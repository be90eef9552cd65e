// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package chart

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/subprocess"
)

// IndexEntry is one version in a chart repository's index.yaml.
type IndexEntry struct {
	Version, Digest string
	URLs            []string
	Removed         bool
}

type indexRequest struct {
	Index []byte
	Name  string
}

// ReadIndex returns the versions that an index.yaml has of a chart.
func ReadIndex(ctx context.Context, pool *subprocess.Pool, index []byte, name string) ([]IndexEntry, error) {
	return call[[]IndexEntry](ctx, pool, indexJob, indexRequest{Index: index, Name: name})
}

func readIndex(request indexRequest) ([]IndexEntry, error) {
	// A public index can be too large to parse within the worker's memory, while one chart's part is small.
	part, usual := cutEntries(request.Index, request.Name)
	if entries, err := parseIndex(part, request.Name); usual && err == nil {
		return entries, nil
	}
	return parseIndex(request.Index, request.Name)
}

func parseIndex(text []byte, name string) ([]IndexEntry, error) {
	var index struct{ Entries map[string][]IndexEntry }
	if err := yaml.Unmarshal(text, &index); err != nil {
		return nil, fmt.Errorf("it is not a chart repository's index: %w", err)
	}
	if index.Entries == nil {
		return nil, errors.New("it is not a chart repository's index: it has no entries")
	}
	return index.Entries[name], nil
}

// cutEntries returns an index with one chart alone, if the text is laid out as Helm writes it.
func cutEntries(index []byte, name string) (part []byte, usual bool) {
	part = []byte("entries:\n  " + name + ":\n")
	var inEntries, inChart bool
	for line := range bytes.Lines(index) {
		text := bytes.TrimSpace(line)
		switch indent := len(line) - len(bytes.TrimLeft(line, " ")); {
		case len(text) == 0 || text[0] == '#':
		case indent == 0:
			inEntries, inChart = string(text) == "entries:", false
		case inEntries && indent == 2 && text[0] != '-':
			key, rest, _ := bytes.Cut(text, []byte(":"))
			if inChart = string(bytes.Trim(key, `"'`)) == name; inChart && len(rest) > 0 {
				return nil, false
			}
			usual = true
		case inChart:
			part = append(part, line...)
		}
	}
	return part, usual
}
