// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package cluster

import (
	"context"
	"fmt"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	porchv1alpha1 "github.com/porch-operator/porch/api/porch/v1alpha1"
	porchv1alpha2 "github.com/porch-operator/porch/api/porch/v1alpha2"
	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/kpt/kptfile"
	"github.com/porch-operator/porch/internal/revision"
	"github.com/porch-operator/porch/internal/revision/apis"
)

var modeNames = map[content.Mode]porchv1alpha1.FileMode{
	content.Executable: porchv1alpha1.FileModeExecutable,
	content.Symlink:    porchv1alpha1.FileModeSymlink,
}

// Content is a PackageRevisionResources.
type Content struct {
	metav1.ObjectMeta
	// Revision identifies the revision, whose object may have another name.
	Revision revision.Name
	// Published says that the revision is a tag, or the branch.
	Published bool
	Files     content.Files
	Tree      string
	// Steps and RenderError tell of a render that ran inside the request.
	Steps       []kptfile.Step
	RenderError string
}

// Read returns a revision's files as they are now.
func (c *Client) Read(ctx context.Context, name string) (*Content, error) {
	object := &porchv1alpha1.PackageRevisionResources{}
	if err := c.Kube.Get(ctx, c.Key(name), object); err != nil {
		return nil, err
	}
	return newContent(object), nil
}

// pageOfContent is small, since each item has all its files.
const pageOfContent = 250

// ReadEach visits the files of the revisions whose labels match.
func (c *Client) ReadEach(ctx context.Context, selector client.MatchingLabels, visit func(*Content)) error {
	for next := ""; ; {
		var list porchv1alpha1.PackageRevisionResourcesList
		if err := c.Kube.List(ctx, &list, client.InNamespace(c.Namespace), selector, client.Limit(pageOfContent),
			client.Continue(next)); err != nil {
			return err
		}
		for i := range list.Items {
			visit(newContent(&list.Items[i]))
		}
		if next = list.Continue; next == "" {
			return nil
		}
	}
}

// ReadSettled is Read after any render in progress. A user who may read only the files gets them as they are, and so
// does one whose render is stuck, since the cure may be an edit.
func (c *Client) ReadSettled(ctx context.Context, name string) (*Content, error) {
	object := &porchv1alpha2.PackageRevision{}
	if !c.Wait || c.Kube.Get(ctx, c.Key(name), object) != nil {
		return c.Read(ctx, name)
	}
	object, err := c.awaitUnlessStuck(ctx, object, pendingWork)
	if err != nil {
		return nil, err
	}
	stored, err := c.Read(ctx, name)
	if stuck := stuckError(object); err == nil && stuck != nil {
		c.console.Notef("Warning: %v", stuck)
	}
	return stored, err
}

// Write replaces a draft's files, unless it has changed since resourceVersion.
// Without withModes, each file keeps the mode that it has on the server.
func (c *Client) Write(
	ctx context.Context, name, resourceVersion string, files content.Files, withModes bool,
) (*Content, error) {
	object := &porchv1alpha1.PackageRevisionResources{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: name, ResourceVersion: resourceVersion},
		Spec: porchv1alpha1.PackageRevisionResourcesSpec{
			Resources: map[string]string{}, BinaryResources: map[string][]byte{},
		},
	}
	spec := &object.Spec
	if withModes {
		spec.FileModes = map[string]porchv1alpha1.FileMode{}
	}
	for path, file := range files {
		if utf8.Valid(file.Data) {
			spec.Resources[path] = string(file.Data)
		} else {
			spec.BinaryResources[path] = file.Data
		}
		if withModes && file.Mode != content.Regular {
			spec.FileModes[path] = modeNames[file.Mode]
		}
	}
	c.console.Progress("Pushing " + name)
	defer c.console.Progress("")
	if err := c.Kube.Update(ctx, object); err != nil {
		return nil, err
	}
	return newContent(object), nil
}

// Rendering is the render that follows a write to a v1alpha2 draft.
type Rendering struct {
	*Revision
	// Commit holds the written files as rendered. It is empty if someone else changed the draft meanwhile.
	Commit string
}

// AwaitRender waits for the render of a write. It returns nil if the render ran inside the request.
func (c *Client) AwaitRender(ctx context.Context, written *Content) (*Rendering, error) {
	selector := apis.InPackage(written.Revision.Repository, written.Revision.Package)
	selector[apis.WorkspaceField] = written.Revision.Workspace
	revisions, err := c.v1alpha2.list(ctx, client.InNamespace(c.Namespace), selector)
	if client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("cannot wait for the render; use --wait=false: %w", err)
	}
	if len(revisions) == 0 || isLeftover(revisions[0]) {
		return nil, nil
	}
	// The controller carries out an edit to the spec in the same pass as the render.
	alone := true
	start := revisions[0].object.(*porchv1alpha2.PackageRevision)
	object, err := c.awaitUnlessStuck(ctx, start, func(object *porchv1alpha2.PackageRevision) string {
		alone = alone && object.Annotations[porchv1alpha2.PendingMetadataAnnotation] == "" &&
			revision.PendingOperation(object) == nil
		return pendingWork(object)
	})
	if err != nil {
		return nil, err
	}
	if stuck := stuckError(object); stuck != nil {
		return nil, fmt.Errorf("the files are stored, but %w", stuck)
	}
	rendering := &Rendering{Revision: v1alpha2API{c}.convert(object)}
	if alone && object.Status.ObservedPrrResourceVersion == written.ResourceVersion {
		rendering.Commit = rendering.SelfLock.Commit
	}
	return rendering, nil
}

func newContent(object *porchv1alpha1.PackageRevisionResources) *Content {
	spec := &object.Spec
	files := content.Files{}
	add := func(path string, data []byte) {
		file := content.File{Data: data}
		for mode, name := range modeNames {
			if spec.FileModes[path] == name {
				file.Mode = mode
			}
		}
		files[path] = file
	}
	for path, text := range spec.Resources {
		add(path, []byte(text))
	}
	for path, data := range spec.BinaryResources {
		add(path, data)
	}
	status := object.Status.RenderStatus
	converted := &Content{
		ObjectMeta: object.ObjectMeta,
		Revision:   NewName(spec.RepositoryName, spec.PackageName, spec.WorkspaceName), Published: spec.Revision != 0,
		Files: files, Tree: object.Annotations[porchv1alpha1.TreeAnnotation], RenderError: status.Err,
	}
	for _, item := range status.Result.Items {
		converted.Steps = append(converted.Steps, newStep(item))
	}
	return converted
}

func newStep(item porchv1alpha1.Result) kptfile.Step {
	step := kptfile.Step{Image: item.Image, ExitCode: item.ExitCode, Stderr: item.Stderr}
	for _, finding := range item.Results {
		result := function.Result{Message: finding.Message, Severity: finding.Severity}
		if ref := finding.ResourceRef; ref != nil {
			result.ResourceRef = &function.ResourceRef{
				APIVersion: ref.APIVersion, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name,
			}
		}
		if finding.Field != nil {
			result.Field = &function.Field{Path: finding.Field.Path}
		}
		step.Results = append(step.Results, result)
	}
	return step
}
