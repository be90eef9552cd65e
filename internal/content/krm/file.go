// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package krm

import (
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// EditFile stores file in files with each document edited. A document that edit turns into nil is dropped.
func EditFile(files content.Files, name string, file *yamldoc.File, edit func(*yaml.Node) *yaml.Node) error {
	docs := make([]*yamldoc.Document, 0, len(file.Documents))
	for _, doc := range file.Documents {
		if n := edit(doc.Node); n != nil {
			written, err := file.Write(doc, n)
			if err != nil {
				return err
			}
			docs = append(docs, written)
		}
	}
	return StoreFile(files, name, file, docs)
}

// StoreFile puts the file with docs as its data into files, in the mode that it has there.
// A file that loses its last document is removed.
func StoreFile(files content.Files, name string, file *yamldoc.File, docs []*yamldoc.Document) error {
	if slices.Equal(docs, file.Documents) {
		return nil
	}
	if len(docs) == 0 {
		delete(files, name)
		return nil
	}
	data, err := file.Assemble(docs)
	if err != nil {
		return err
	}
	files[name] = content.File{Data: data, Mode: files[name].Mode}
	return nil
}

// EditStored is EditFile for a file that is yet to be parsed.
func EditStored(files content.Files, name string, edit func(*yaml.Node) *yaml.Node) error {
	file, err := new(yamldoc.Parser).Parse(name, files[name].Data)
	if err != nil {
		return err
	}
	return EditFile(files, name, file, edit)
}

// CreateFile puts a file with one document into files.
func CreateFile(files content.Files, name string, n *yaml.Node) error {
	file := yamldoc.NewFile(name)
	doc, err := file.Write(nil, n)
	if err != nil {
		return err
	}
	return StoreFile(files, name, file, []*yamldoc.Document{doc})
}

// FilesOf returns the files of the package in dir, with paths relative to it.
func FilesOf(files content.Files, dir string) content.Files {
	if dir == Root {
		return files
	}
	return files.Sub(dir)
}

// CheckFile refuses a file that has anything but resources.
func CheckFile(name string, file *yamldoc.File) error {
	for _, doc := range file.Documents {
		for _, n := range Unwrap(doc.Node) {
			if err := Check(n); err != nil {
				return fmt.Errorf("%s: line %d: %w; fix the file or list it in %s", name, doc.Line+n.Line-1, err,
					IgnoreFile)
			}
		}
	}
	return nil
}

// Graft returns parent with files as all that dir holds.
func Graft(parent content.Files, dir string, files content.Files) content.Files {
	grafted := make(content.Files, len(parent)+len(files))
	maps.Copy(grafted, parent)
	maps.DeleteFunc(grafted, func(name string, _ content.File) bool { return Within(dir, name) })
	for name, file := range files {
		grafted[dir+"/"+name] = file
	}
	return grafted
}

// CopyFile makes the file in to what it is in from, which may be absent.
func CopyFile(to, from content.Files, name string) {
	if file, ok := from[name]; ok {
		to[name] = file
	} else {
		delete(to, name)
	}
}
