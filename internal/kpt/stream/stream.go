// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package stream carries a package as one ResourceList, for porchctl's standard input and output.
package stream

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Stream is a package as a ResourceList carries it: the documents of each file, by path.
type Stream map[string][]*yaml.Node

// New returns the files of a package that a stream can carry. Those are the YAML and JSON files that
// .krmignore does not hide, and whose documents can all take annotations.
func New(files content.Files) Stream {
	stream := Stream{}
	for name, file := range carriedFiles(files) {
		for _, doc := range file.Documents {
			stream[name] = append(stream[name], doc.Node)
		}
	}
	return stream
}

func carriedFiles(files content.Files) map[string]*yamldoc.File {
	carried, l := map[string]*yamldoc.File{}, krm.LayoutOf(files)
	var parser yamldoc.Parser
	for _, name := range files.Paths() {
		if !l.HoldsResources(name) {
			continue
		}
		file, err := parser.Parse(name, files[name].Data)
		if err == nil && len(file.Documents) > 0 &&
			!slices.ContainsFunc(file.Documents,
				func(doc *yamldoc.Document) bool { return !takesAnnotations(doc.Node) }) {
			carried[name] = file
		}
	}
	return carried
}

func takesAnnotations(n *yaml.Node) bool {
	open := func(n *yaml.Node) bool { return yamldoc.IsNull(n) || yamldoc.IsMap(n) }
	return yamldoc.IsMap(n) && open(yamldoc.Get(n, krm.KeyMetadata)) &&
		open(yamldoc.Get(n, krm.KeyMetadata, krm.KeyAnnotations))
}

// Encode returns a ResourceList, in the order of path and index.
func (s Stream) Encode() ([]byte, error) {
	var items []*yaml.RNode
	for _, name := range slices.Sorted(maps.Keys(s)) {
		for i, n := range s[name] {
			index := strconv.Itoa(i)
			for key, value := range yamldoc.Fields(yamldoc.Map(
				krm.LegacyIndexAnnotation, index, krm.LegacyPathAnnotation, name, krm.IndexAnnotation, index,
				krm.PathAnnotation, name)) {
				// As kyaml writes them, for scripts that match the text.
				value.Style = yaml.SingleQuotedStyle
				n = yamldoc.Set(n, value, krm.KeyMetadata, krm.KeyAnnotations, key.Value)
			}
			items = append(items, yaml.NewRNode(yamldoc.Copy(n)))
		}
	}
	var out bytes.Buffer
	err := kio.ByteWriter{
		Writer: &out, KeepReaderAnnotations: true,
		WrappingAPIVersion: kio.ResourceListAPIVersion, WrappingKind: kio.ResourceListKind,
	}.Write(items)
	return out.Bytes(), err
}

// Parse reads a ResourceList or plain YAML documents. One without a path goes to <namespace>/<name>.yaml.
func Parse(data []byte) (Stream, error) {
	file, err := new(yamldoc.Parser).Parse("the stream", data)
	if err != nil {
		return nil, err
	}
	var items []*yaml.Node
	for _, doc := range file.Documents {
		kind := yamldoc.Text(doc.Node, krm.KeyKind)
		if (kind == kio.ResourceListKind || kind == "List") && streamPath(doc.Node) == "" {
			items = append(items, yamldoc.Items(yamldoc.Get(doc.Node, krm.KeyItems))...)
		} else {
			items = append(items, doc.Node)
		}
	}
	slices.SortStableFunc(items, func(a, b *yaml.Node) int { return cmp.Compare(streamIndex(a), streamIndex(b)) })

	stream := Stream{}
	for _, n := range items {
		if !yamldoc.IsMap(n) {
			return nil, errors.New("the stream has an item that is not a mapping")
		}
		unplaced := cmp.Or(yamldoc.Text(n, krm.KeyMetadata, krm.KeyNamespace), "non-namespaced") + "/" +
			cmp.Or(krm.NameOf(n), "unnamed") + ".yaml"
		name := path.Clean(cmp.Or(streamPath(n), unplaced))
		if err := content.CheckPath(name); err != nil {
			return nil, err
		}
		stream[name] = append(stream[name], krm.WithoutRunAnnotations(n, nil))
	}
	return stream, nil
}

func streamPath(n *yaml.Node) string {
	return cmp.Or(krm.AnnotationOf(n, krm.PathAnnotation), krm.AnnotationOf(n, krm.LegacyPathAnnotation))
}

func streamIndex(n *yaml.Node) int {
	index, err := strconv.Atoi(cmp.Or(krm.AnnotationOf(n, krm.IndexAnnotation),
		krm.AnnotationOf(n, krm.LegacyIndexAnnotation)))
	if err != nil {
		return math.MaxInt
	}
	return index
}

// Apply returns the stored package with the stream in place of the files that a stream can carry.
// A document that came back unchanged keeps its bytes, and any other keeps its comments and layout.
func (s Stream) Apply(stored content.Files) (content.Files, error) {
	// The trip through a ResourceList is not exact, so a document is compared with what the trip alone makes of it.
	encoded, err := New(stored).Encode()
	if err != nil {
		return nil, err
	}
	untouched, err := Parse(encoded)
	if err != nil {
		return nil, err
	}
	files, carried := maps.Clone(stored), carriedFiles(stored)
	maps.DeleteFunc(files, func(name string, _ content.File) bool { return carried[name] != nil && s[name] == nil })
	for name, nodes := range s {
		file := carried[name]
		if file == nil {
			file = yamldoc.NewFile(name)
			delete(files, name)
		}
		docs := make([]*yamldoc.Document, len(nodes))
		taken := map[int]bool{}
		for i, n := range nodes {
			if docs[i], err = writeStreamed(file, untouched[name], n, taken); err != nil {
				return nil, err
			}
		}
		if err := krm.StoreFile(files, name, file, docs); err != nil {
			return nil, fmt.Errorf("the stream: %w", err)
		}
	}
	return files, nil
}

// writeStreamed makes a document of n, from the first stored one of the same identity that is not taken.
func writeStreamed(
	file *yamldoc.File, untouched []*yaml.Node, n *yaml.Node, taken map[int]bool,
) (*yamldoc.Document, error) {
	id := krm.IDOf(n)
	for i, sent := range untouched {
		if taken[i] || krm.IDOf(sent) != id {
			continue
		}
		taken[i] = true
		origin := file.Documents[i]
		if yamldoc.Identical(sent, n) {
			return origin, nil
		}
		return file.Write(origin, yamldoc.Restore(origin.Node, n))
	}
	return file.Write(nil, n)
}
