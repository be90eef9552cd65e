// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/function"
	"github.com/porch-operator/porch/internal/generator/helm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// helmState is what a render keeps for a package that has a Helm function.
type helmState struct {
	// notes are as of the last step, and written says which of them this render has set.
	notes   map[string]string
	written map[string]bool
	// renders says that the pipeline makes generated resources. Earlier are those of the last render.
	renders bool
	earlier []*resource
	// step is the position in the run of the step that findings about the output go to, or -1.
	step     int
	findings []function.Result
}

func functionName(image string) string { return path.Base(imageRepository(image)) }

func isHelmFunction(image string) bool {
	return functionName(image) == helm.RenderFunction || functionName(image) == helm.PullFunction
}

func rendersCharts(kptfile *yaml.Node) bool {
	return slices.ContainsFunc(yamldoc.Items(yamldoc.Get(kptfile, keyPipeline, keyMutators)), func(step *yaml.Node) bool {
		return functionName(yamldoc.Text(step, keyImage)) == helm.RenderFunction
	})
}

func isHelmKey(key string) bool { return strings.HasPrefix(key, helm.Prefix) }

// isOwnNote is true for the notes that neither a clone nor an upgrade hands on.
func isOwnNote(key string) bool {
	return key == helm.OutputNote || strings.HasPrefix(key, helm.RandomNote)
}

func notesOf(kptfile *yaml.Node) map[string]string {
	notes := map[string]string{}
	for key, value := range yamldoc.Fields(yamldoc.Get(kptfile, keyMetadata, keyAnnotations)) {
		if isHelmKey(key.Value) {
			notes[key.Value] = yamldoc.Text(value)
		}
	}
	return notes
}

// setNotes makes notes all that the Kptfile has.
func setNotes(kptfile *yaml.Node, notes map[string]string) *yaml.Node {
	kptfile = withoutAnnotations(kptfile, nil, func(key string) bool { return isHelmKey(key) && notes[key] == "" })
	for _, key := range slices.Sorted(maps.Keys(notes)) {
		if notes[key] != "" {
			kptfile = setAnnotation(kptfile, key, notes[key])
		}
	}
	return kptfile
}

func setAnnotation(n *yaml.Node, key, value string) *yaml.Node {
	return yamldoc.Set(n, yamldoc.String(value), keyMetadata, keyAnnotations, key)
}

// editNotes returns files with the notes of each Kptfile edited. One that does not parse is left for the render to report.
func editNotes(files content.Files, edit func(dir string, notes map[string]string)) content.Files {
	edited := maps.Clone(files)
	for dir := range layoutOf(files).ignores {
		name := path.Join(dir, KptfileName)
		if file, err := readKptfile(new(yamldoc.Parser), files, name); err == nil {
			_ = editFile(edited, name, file, func(n *yaml.Node) *yaml.Node {
				notes := notesOf(n)
				edit(dir, notes)
				return setNotes(n, notes)
			})
		}
	}
	return edited
}

func withoutOwnNotes(files content.Files) content.Files {
	return editNotes(files, func(_ string, notes map[string]string) {
		maps.DeleteFunc(notes, func(key, _ string) bool { return isOwnNote(key) })
	})
}

func subFiles(files content.Files, dir string) content.Files {
	if dir == rootDir {
		return files
	}
	return files.Sub(dir)
}

// vendor returns files with a chart as all that a folder of the package in dir holds, hidden from its pipeline.
func vendor(files content.Files, dir, folder string, chart content.Files) (content.Files, error) {
	target := path.Join(dir, folder)
	l := layoutOf(files)
	if owner := l.owner(path.Join(target, helm.ChartFile)); owner != dir {
		return nil, fmt.Errorf("the chart cannot go to %s, which is in subpackage %s", target, owner)
	}
	for name := range files {
		if within(target, name) && l.holdsResources(name) {
			return nil, fmt.Errorf("the chart cannot go to %s, because the package has resources there, such as %s", target, name)
		}
	}
	files = graft(files, target, chart)
	if slices.ContainsFunc(chart.Paths(), func(name string) bool { return !l.ignores[dir].hides(path.Join(folder, name)) }) {
		name := path.Join(dir, krmignoreName)
		text := content.Text(files[name].Data)
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		if text += "/" + folder + "/\n"; bytes.Contains(files[name].Data, []byte("\r\n")) {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		files[name] = content.File{Data: []byte(text)}
	}
	return files, nil
}

// startHelm readies a package for its Helm functions, if it has any.
func (p *pkg) startHelm() {
	if slices.ContainsFunc(p.steps, func(s step) bool { return isHelmFunction(s.Image) }) {
		p.helm = &helmState{notes: notesOf(p.kptfile), written: map[string]bool{}, renders: rendersCharts(p.kptfile), step: -1}
	}
	if p.generates() {
		p.setOutputAside()
	}
}

func (p *pkg) generates() bool { return p.helm != nil && p.helm.renders }

// acceptHelm takes what a Helm function returned beside resources.
func (r *run) acceptHelm(x *exchange, output function.Output) error {
	if !isHelmFunction(x.step.Image) {
		return nil
	}
	files := r.tree.files
	for _, folder := range slices.Sorted(maps.Keys(output.Folders)) {
		var err error
		if files, err = vendor(files, x.pkg.dir, folder, output.Folders[folder]); err != nil {
			return err
		}
		if err := r.limits.Check(files); err != nil {
			return err
		}
	}
	r.tree.files = files
	state := x.pkg.helm
	for key, value := range output.Notes {
		state.notes[key], state.written[key] = value, true
	}
	if functionName(x.step.Image) == helm.RenderFunction {
		state.step = len(r.steps)
	}
	return nil
}

// finishHelm does the bookkeeping, once every function has had the output.
func (r *run) finishHelm() {
	passed := r.failure == nil
	if !passed && !r.savesOnFailure() {
		return
	}
	for _, p := range r.tree.packages {
		state := p.helm
		if state == nil {
			continue
		}
		if state.renders {
			p.settleOutput(passed)
		}
		if state.step >= 0 {
			r.steps[state.step].Results = slices.Concat(state.findings, r.steps[state.step].Results)
		}
		maps.DeleteFunc(state.notes, func(key, _ string) bool {
			return passed && !state.written[key] && !strings.HasPrefix(key, helm.LockNote)
		})
		for i, held := range p.resources {
			if held.file == path.Join(p.dir, KptfileName) {
				p.resources[i] = held.with(setNotes(held.node, state.notes))
			}
		}
	}
}
