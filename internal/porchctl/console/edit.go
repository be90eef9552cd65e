// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"strings"

	"k8s.io/client-go/util/retry"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/porchctl/cluster"
	"github.com/porch-operator/porch/internal/porchctl/folder"
	"github.com/porch-operator/porch/internal/review"
)

type editPage struct {
	Head *revisionHead
	// Path is empty for a new file.
	Path string
	Text template.HTML
	// Base is the version of the draft that the text is from.
	Base string
	// HasSecrets says that the text is held back until the user asks to see it.
	HasSecrets bool
}

// clash is someone else's edit, which the user may look at and then save over.
type clash struct {
	Base string
	// Diff turns the file as it is now into the typed text.
	Diff fileDiff
}

func uneditable(name string, cause error) *problem {
	p := invalid(fmt.Sprintf("%s cannot be edited here, since %v.", name, cause))
	p.Cure = "Use porchctl rpkg pull and push."
	return p
}

func (s *server) editor(v *visit) error {
	head, err := s.openRevision(v)
	if err != nil {
		return err
	}
	rev := head.Revision
	if rev.Wanted != draft {
		return invalid(fmt.Sprintf("Only a draft can be edited, and %s is %s.", rev.Name, rev.Wanted))
	} else if !s.access.may(v.ctx, rev.Namespace, toEdit) {
		return forbidden("You may not edit drafts in " + rev.Namespace + ".")
	}
	stored, err := v.client.ReadSettled(v.ctx, rev.Name)
	if err != nil {
		return err
	}
	head.Tab = "files"
	page := &editPage{Head: head, Path: v.FormValue(pathParam), Base: folder.Fingerprint(stored.Files)}
	if page.Path == "" {
		return v.show("edit", "New file · "+rev.Name, page)
	}
	file, exists := stored.Files[page.Path]
	if !exists {
		return notFound(rev.Name + " has no file " + page.Path + ".")
	}
	text, err := newEditable(file)
	if err != nil {
		return uneditable(page.Path, err)
	}
	// Saving the masked text would replace the secrets with their masks.
	page.HasSecrets = review.Read(stored.Files, page.Path, v.showsSecrets()).HidesSecrets
	if !page.HasSecrets {
		page.Text = text.markup()
	}
	return v.show("edit", "Edit "+page.Path+" · "+rev.Name, page)
}

func (s *server) save(v *visit) (outcome, error) {
	var written *cluster.Content
	err := retry.RetryOnConflict(cluster.ConflictBackoff, func() error {
		current, err := v.client.ReadSettled(v.ctx, v.PathValue("name"))
		if err != nil {
			return err
		}
		files, err := v.edited(current.Files)
		if err == nil {
			written, err = v.client.Write(v.ctx, v.PathValue("name"), current.ResourceVersion, files, true)
		}
		return err
	})
	if err != nil {
		return outcome{}, err
	}
	done := outcome{Text: "Saved and rendered.", Next: revisionAt(v.client.Namespace, v.PathValue("name"))}
	switch rendering, err := v.client.AwaitRender(v.ctx, written); {
	case err != nil:
		done.Text = "Saved, but the render has not ended: " + err.Error()
	case written.RenderError != "":
		done.Text = "Saved, but the draft cannot be proposed as it is: " + written.RenderError
	case rendering != nil && (rendering.RenderFailed() || rendering.ValidationFailed()):
		done.Text = "Saved, but the draft cannot be proposed as it is."
	}
	return done, nil
}

// edited returns the files with the form's text, unless they have changed since the form was made.
func (v *visit) edited(current content.Files) (content.Files, error) {
	name, isNew := v.URL.Query().Get(pathParam), false
	if name == "" {
		name, isNew = strings.TrimSpace(v.PostFormValue("name")), true
	}
	if err := content.CheckPath(name); err != nil {
		return nil, invalid(err.Error())
	}
	file, exists := current[name]
	if isNew && exists {
		return nil, invalid("The draft has a file " + name + " already. Choose another name.")
	}
	text, err := newEditable(file)
	if err != nil {
		return nil, uneditable(name, err)
	}
	files := maps.Clone(current)
	files[name] = text.with(v.typed("text"))
	now := folder.Fingerprint(current)
	if now == cmp.Or(v.PostFormValue("over"), v.PostFormValue("base")) {
		return files, nil
	}
	met := &clash{Base: now}
	for _, differs := range review.Compare(current, files, review.Options{Raw: true, Paths: []string{name}}).Files {
		met.Diff = newPainter().part(differs, 0, pageRows, "")
	}
	return nil, &problem{
		Status: http.StatusConflict, Title: "Someone else has changed this draft", Clash: met,
		Detail: "Nothing was saved, and your text is still in the editor.",
		Cure:   "On the left is this file as it is now, and on the right your text. Take over what you want to keep.",
	}
}
