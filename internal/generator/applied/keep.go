// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package applied

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator/generators"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const header = "# Made by " + krm.KustomizationFunction + " at each render. To write your own, replace this file.\n"

// Kept is the outcome of Keep.
type Kept struct {
	// File is the package's generated kustomization, or nil if a person's file has its place.
	File     *content.File
	Summary  string
	Findings []finding.Finding
}

// Keep brings the generated kustomization of the package in dir up to date.
func (p Package) Keep(dir string) (Kept, error) {
	name, l := path.Join(dir, krm.KustomizationFile), p.list(dir)
	wanted, err := p.kustomization(l)
	if err != nil {
		return Kept{}, err
	}
	if kept, taken := p.makeWay(dir, wanted); taken {
		return kept, nil
	}
	files := content.Files{}
	if krm.CopyFile(files, p.files, name); len(files) > 0 {
		err = krm.EditStored(files, name, func(old *yaml.Node) *yaml.Node { return yamldoc.Restore(old, wanted) })
	} else if err = krm.CreateFile(files, name, wanted); err == nil {
		files[name] = content.File{Data: append([]byte(header), files[name].Data...)}
	}
	return Kept{
		File:     new(files[name]),
		Summary:  fmt.Sprintf("%s lists %d file(s) and folder(s)", name, len(l.files)+len(l.folders)),
		Findings: slices.Concat(l.findings, p.findUnreadable(l), p.findTwins(l)),
	}, err
}

// makeWay reports whether a person has a file under one of the names that kustomize looks for.
func (p Package) makeWay(dir string, wanted *yaml.Node) (kept Kept, taken bool) {
	for _, base := range konfig.RecognizedKustomizationFileNames() {
		name := path.Join(dir, base)
		stored, exists := p.files[name]
		edited := krm.MarkedKustomization(name, stored)
		if !exists || p.isGenerated(name) || edited != nil && sameButOrder(edited, wanted) {
			continue
		}
		kept.Summary = name + " is your own, and is left as it is"
		var problem string
		switch _, decides := p.own[dir]; {
		case !decides:
			problem = "an agent would build this file, in place of what the package renders. Rename it, or move it " +
				"to another folder"
		case edited != nil:
			problem = fmt.Sprintf("it was edited by hand, so %s no longer keeps it up to date. Delete the file to "+
				"have it made again, or remove the annotation %s to make it yours",
				krm.KustomizationFunction, krm.KustomizationMark)
		default:
			return kept, true
		}
		kept.Findings = []finding.Finding{{Kind: finding.Collision, File: name, Message: problem}}
		return kept, true
	}
	return kept, false
}

// sameButOrder recognises someone who has added a file, and has been so kind as to list it.
func sameButOrder(edited, wanted *yaml.Node) bool {
	entries := slices.SortedFunc(slices.Values(yamldoc.Items(yamldoc.Get(edited, keyResources))),
		func(a, b *yaml.Node) int { return cmp.Compare(a.Value, b.Value) })
	return yamldoc.Equal(krm.MarkKustomization(yamldoc.Set(edited, yamldoc.List(entries...), keyResources)), wanted)
}

// findUnreadable asks kustomize's reader, which takes fewer forms than ours: not every escape of JSON, say.
func (p Package) findUnreadable(l listing) (findings []finding.Finding) {
	for _, name := range slices.Sorted(maps.Keys(l.files)) {
		held := l.files[name]
		if len(held) == 1 && generators.Marking(p.resources[held[0]].Node) != nil {
			continue
		}
		documents, err := kio.FromBytes(p.files[name].Data)
		count := 0
		for _, document := range documents {
			count += len(krm.Unwrap(document.YNode()))
		}
		if err != nil || count != len(held) {
			findings = append(findings, finding.Finding{Kind: finding.InvalidResource, File: name, Message: "" +
				"kustomize cannot read all of this file. Save it as YAML, with nothing but --- on the line between " +
				"two resources"})
		}
	}
	return findings
}

// findTwins reports the resources that kustomize takes for one, and then refuses, although a cluster would not.
func (p Package) findTwins(l listing) (findings []finding.Finding) {
	seen := map[krm.ID]int{}
	held := p.held(l)
	for i, r := range held {
		id := krm.IDOf(r.Node)
		id.Namespace = cmp.Or(id.Namespace, "default")
		at, twice := seen[id]
		if !twice {
			seen[id] = i
			continue
		}
		// The schema check reports two that reach a cluster under one name.
		first := held[at]
		if krm.IDOf(first.Node) == krm.IDOf(r.Node) && !krm.IsLocalConfig(first.Node) && !krm.IsLocalConfig(r.Node) {
			continue
		}
		findings = append(findings, finding.Finding{
			Kind: finding.Collision, File: r.File, Resource: krm.ID{Kind: id.Kind, Name: id.Name}.String(),
			Message: fmt.Sprintf("%s has one of this name too, and kustomize refuses to read both. Rename one, or "+
				"move local config to a file of its own", first.File),
		})
	}
	return findings
}
