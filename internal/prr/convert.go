// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package prr

import (
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/google/uuid"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/lookup"
)

// uidNamespace is upstream Porch's, so that a revision has the same UID under both.
var uidNamespace = uuid.MustParse("aac71d91-5c67-456f-8fd2-902ef6da820e")

var modeNames = []porchv1alpha1.FileMode{
	content.Regular:    porchv1alpha1.FileModeRegular,
	content.Executable: porchv1alpha1.FileModeExecutable,
	content.Symlink:    porchv1alpha1.FileModeSymlink,
}

func newObject(name string, found lookup.Found, files content.Files) *porchv1alpha1.PackageRevisionResources {
	rev, repository := found.Revision, found.Repository
	object := &porchv1alpha1.PackageRevisionResources{
		ObjectMeta: metav1.ObjectMeta{
			Name:      name,
			Namespace: repository.Namespace,
			UID: UID(repository.Namespace, revision.Name{
				Repository: repository.Name, Key: rev.Key,
			}.String()),
			ResourceVersion:   resourceVersion(found),
			CreationTimestamp: repository.CreationTimestamp,
			Annotations:       map[string]string{porchv1alpha1.TreeAnnotation: rev.Tree},
		},
		Spec: porchv1alpha1.PackageRevisionResourcesSpec{
			PackageName:    rev.Package,
			WorkspaceName:  rev.Workspace,
			Revision:       rev.Number,
			RepositoryName: repository.Name,
			Resources:      map[string]string{},
		},
	}
	if found.Object != nil {
		object.CreationTimestamp = found.Object.CreationTimestamp
	} else if created := found.Metadata.CreationTimestamp; !created.IsZero() {
		object.CreationTimestamp = created
	}
	spec := &object.Spec
	for path, file := range files {
		if utf8.Valid(file.Data) {
			spec.Resources[path] = string(file.Data)
		} else {
			put(&spec.BinaryResources, path, file.Data)
		}
		if file.Mode != content.Regular {
			put(&spec.FileModes, path, modeNames[file.Mode])
		}
	}
	return object
}

// put makes the map only when it is needed, because an empty one has a meaning of its own in an update.
func put[V any](into *map[string]V, key string, value V) {
	if *into == nil {
		*into = map[string]V{}
	}
	(*into)[key] = value
}

// UID is that of a revision's v1alpha1 objects, given its derived name.
func UID(namespace, name string) types.UID {
	return types.UID(uuid.NewSHA1(uidNamespace,
		fmt.Appendf(nil, "packagerevision:%s/%s/%s", porchv1alpha1.SchemeGroupVersion, namespace, name)).String())
}

// resourceVersion is shared with a v1alpha1 PackageRevision. That of the branch's own revision stays still while
// other packages are published.
func resourceVersion(found lookup.Found) string {
	switch {
	case found.Metadata.ResourceVersion != "":
		return found.Metadata.ResourceVersion
	case found.Revision.OnBranch:
		return found.Revision.Tree
	}
	return found.Revision.Commit
}

// applySpec returns the package that an update asks for. A client that knows nothing of binary files and modes
// sends neither field, and loses neither.
func applySpec(
	stored content.Files, spec porchv1alpha1.PackageRevisionResourcesSpec, partial bool,
) (content.Files, error) {
	files := content.Files{}
	for path, file := range stored {
		if partial || (spec.BinaryResources == nil && !utf8.Valid(file.Data)) {
			files[path] = file
		}
	}
	for path, text := range spec.Resources {
		files[path] = content.File{Data: []byte(text), Mode: stored[path].Mode}
	}
	for path, data := range spec.BinaryResources {
		if _, twice := spec.Resources[path]; twice {
			return nil, fmt.Errorf("%q is in both spec.resources and spec.binaryResources", path)
		}
		files[path] = content.File{Data: data, Mode: stored[path].Mode}
	}
	if spec.FileModes == nil {
		return files, nil
	}
	if !partial {
		for path, file := range files {
			files[path] = content.File{Data: file.Data}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(spec.FileModes)) {
		mode := slices.Index(modeNames, spec.FileModes[path])
		file, present := files[path]
		_, wasPresent := stored[path]
		switch {
		case mode < 0:
			return nil, fmt.Errorf("spec.fileModes[%q] is %q, and must be one of %v", path,
				spec.FileModes[path], modeNames)
		case present:
			files[path] = content.File{Data: file.Data, Mode: content.Mode(mode)}
		case !wasPresent:
			return nil, fmt.Errorf("spec.fileModes names %q, which is not a file of the package", path)
		}
	}
	return files, nil
}
