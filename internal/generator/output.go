// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package generator

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// A resource belongs to its generator while it has the marks, and is in the file that its checksum names.

const (
	outputDir   = "generated"
	maxFileName = 200
)

var unsafeInName = regexp.MustCompile(`[^a-z0-9._-]+|^\.`)

// OutputDir is the folder for the output of the run with that name.
func OutputDir(name string) string { return path.Join(outputDir, fileName(name)) }

// fileName makes text safe on every file system. Resources that end up with the same name share a file.
func fileName(text string) string {
	text = unsafeInName.ReplaceAllString(strings.ToLower(text), "-")
	return text[:min(len(text), maxFileName)]
}

// Place returns a resource as the generator's function must return it: bound for its own file in dir, and with
// marks, which are keys and values in turn and include Mark.
func (t Terms) Place(n *yaml.Node, dir string, marks ...string) *yaml.Node {
	// The input does not get to choose files, or to pass for another resource.
	n = t.WithoutMarks(krm.WithoutRunAnnotations(n, nil))
	for mark := range slices.Chunk(marks, 2) {
		n = krm.SetAnnotation(n, mark[0], mark[1])
	}
	id := krm.IDOf(n)
	return krm.SetAnnotation(n, krm.PathAnnotation, path.Join(dir, fileName(id.Kind+"_"+id.Name)+".yaml"))
}

// Owns reports whether an annotation is one of the generator's marks or notes.
func (t Terms) Owns(key string) bool { return strings.HasPrefix(key, t.Prefix) }

// IsMarked reports whether a resource says that it is the generator's.
func (t Terms) IsMarked(n *yaml.Node) bool { return krm.AnnotationOf(n, t.Mark) != "" }

// WithoutMarks returns a resource as the user's own.
func (t Terms) WithoutMarks(n *yaml.Node) *yaml.Node { return krm.WithoutAnnotations(n, nil, t.Owns) }

// ChecksumMark records the file and the content that a render left.
func (t Terms) ChecksumMark() string { return t.Prefix + "checksum" }

// ChosenMark is for the generator's function to put on a Secret. It lists, with commas, the keys whose values the
// generator chose and the user did not ask to renew. A change to one is a finding. The renderer removes the mark.
func (t Terms) ChosenMark() string { return t.Prefix + "chosen" }

// Checksum is the value of ChecksumMark. The file is relative to its package.
func (t Terms) Checksum(file string, n *yaml.Node) string {
	return fmt.Sprintf("%s%.8x", placeSum(file), yamldoc.Digest(t.WithoutMarks(krm.WithoutMergeKey(n))))
}

// IsOutput reports whether a stored resource is the generator's. The file is relative to its package.
func (t Terms) IsOutput(file string, n *yaml.Node) bool {
	return t.IsMarked(n) && strings.HasPrefix(krm.AnnotationOf(n, t.ChecksumMark()), placeSum(file))
}

func placeSum(file string) string { return fmt.Sprintf("%.4x-", sha256.Sum256([]byte(file))) }
