// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package review

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const rbacGroup = "rbac.authorization.k8s.io"

// Topic is what a Note is about.
type Topic string

const (
	Deletion Topic = "deletion"
	Image    Topic = "image"
	Replicas Topic = "replicas"
	RBAC     Topic = "rbac"
	// Start is a resource that was there only for functions.
	Start Topic = "start"
	// Hidden is a change that only the true values of a Secret show.
	Hidden Topic = "hidden"
)

// Note is something about a resource that a reviewer should not miss.
type Note struct {
	Topic Topic  `json:"topic"`
	Text  string `json:"text"`
}

// Images returns those of a resource's containers, wherever its kind keeps them.
func Images(n *yaml.Node) (images []string) {
	if n == nil {
		return nil
	}
	var search func(at *yaml.Node)
	search = func(at *yaml.Node) {
		// A schema may have a property of that name, and a Secret a key.
		if kind := yamldoc.Text(at, krm.KeyKind); kind == crdKind || kind == "Secret" || kind == "SecretList" {
			return
		}
		if image := yamldoc.Text(at, krm.KeyImage); image != "" && !slices.Contains(images, image) {
			images = append(images, image)
		}
		for i, child := range at.Content {
			if !yamldoc.IsMap(at) || (i%2 == 1 && at.Content[i-1].Value != "stringData") {
				search(child)
			}
		}
	}
	search(n)
	return images
}

func notesOf(old, current *located, id krm.ID) (notes []Note) {
	if !current.applied {
		return []Note{{Deletion, "deleted from the site"}}
	}
	if old.node != nil && !old.applied {
		notes = append(notes, Note{Start, "applied from now on"})
	}
	if id.Group == rbacGroup {
		notes = append(notes, Note{RBAC, "RBAC"})
	}
	before, after := Images(old.node), Images(current.node)
	without := func(images, others []string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(images), func(image string) bool {
			return slices.Contains(others, image)
		}), ", ")
	}
	switch gone, come := without(before, after), without(after, before); {
	case gone != "":
		notes = append(notes, Note{Image, "image " + gone + arrow + cmp.Or(come, none)})
	case come != "":
		notes = append(notes, Note{Image, "image " + come})
	}
	was, is := yamldoc.Text(old.node, "spec", "replicas"), yamldoc.Text(current.node, "spec", "replicas")
	if old.node != nil && was != is {
		notes = append(notes, Note{Replicas, "replicas " + cmp.Or(was, none) + arrow + cmp.Or(is, none)})
	}
	return notes
}
