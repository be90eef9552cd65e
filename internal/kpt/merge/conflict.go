// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	maxConflictValue = 256
	maxConflictField = 1024
	hiddenValue      = "(hidden)"
	// secretGenerator is the field of a kustomization that makes Secrets.
	secretGenerator = "secretGenerator"
)

// Conflict is a place where an upgrade could not keep both the local and the upstream version.
type Conflict struct {
	File string
	// Resource is Kind/name or Kind/namespace/name. It is empty if the conflict is about the file.
	Resource string
	// Field is a dotted path. It is empty if the conflict is about the whole resource or file.
	Field string
	// The values are short text, and empty where absent.
	Base, Local, Upstream string
	// KeptLocal says that the result has the local side.
	KeptLocal bool
}

func newConflict(file, resource, field string, values versions[string], keptLocal bool) Conflict {
	shown := mapVersions(values, func(value string) string { return content.Clip(value, maxConflictValue) })
	return Conflict{
		File: file, Resource: content.Clip(resource, maxConflictField), Field: content.Clip(field, maxConflictField),
		Base: shown.base, Local: shown.local, Upstream: shown.upstream, KeptLocal: keptLocal,
	}
}

func hidden(values versions[string]) versions[string] {
	return mapVersions(values, func(value string) string {
		if value == "" {
			return ""
		}
		return hiddenValue
	})
}

// holdsSecret also finds a Secret inside another resource, such as a List.
func holdsSecret(resources versions[*yaml.Node]) bool {
	return slices.ContainsFunc(resources.all(), func(resource *yaml.Node) bool {
		return yamldoc.Any(resource, func(n *yaml.Node) bool {
			return yamldoc.Get(n, secretGenerator) != nil || yamldoc.Text(n, krm.KeyKind) == krm.SecretKind &&
				(yamldoc.Get(n, keyData) != nil || yamldoc.Get(n, "stringData") != nil)
		})
	})
}

// mayHoldSecret is holdsSecret for a file that is compared as text. Kustomize makes Secrets of .env and key files.
func (f *fileMerger) mayHoldSecret() bool {
	return slices.Contains([]string{".env", ".key", ".pem"}, path.Ext(f.name)) ||
		slices.ContainsFunc(f.files.all(), func(file *content.File) bool {
			if file == nil {
				return false
			}
			data := content.Decode(file.Data)
			return bytes.Contains(data, []byte(krm.SecretKind)) || bytes.Contains(data, []byte(secretGenerator))
		})
}

// describeFiles shows text from where the sides differ, and anything else by its size and hash.
func (f *fileMerger) describeFiles() versions[string] {
	hide, skip := f.mayHoldSecret(), sharedLines(f.files)
	return mapVersions(f.files, func(file *content.File) string {
		switch {
		case file == nil:
			return ""
		case file.Mode == content.Symlink:
			return "symlink to " + string(file.Data)
		case hide || len(file.Data) == 0 || !utf8.Valid(file.Data) || bytes.IndexByte(file.Data, 0) >= 0:
			return fmt.Sprintf("%d bytes, sha256:%.8x", len(file.Data), sha256.Sum256(file.Data))
		case skip > 0:
			return content.Ellipsis + string(file.Data[min(skip, len(file.Data)):])
		default:
			return string(file.Data)
		}
	})
}

// sharedLines returns the length of the lines that long files all start with.
func sharedLines(files versions[*content.File]) int {
	if files.local == nil || files.upstream == nil || len(files.local.Data) <= maxConflictValue {
		return 0
	}
	shared := files.local.Data
	for _, file := range []*content.File{files.base, files.upstream} {
		if file != nil {
			n := 0
			for n < min(len(shared), len(file.Data)) && shared[n] == file.Data[n] {
				n++
			}
			shared = shared[:n]
		}
	}
	return bytes.LastIndexByte(shared, '\n') + 1
}
