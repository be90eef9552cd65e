// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package kpt creates, renders and upgrades kpt packages: files in, files out.
// No function changes the files that it is given, and all are safe to call at once.
package kpt

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// KptfileName is the file that makes a directory a package.
const KptfileName = "Kptfile"

const (
	kptfileAPIVersion     = "kpt.dev/v1"
	localConfigAnnotation = "config.kubernetes.io/local-config"
	enabled               = "true"
)

// Keys that several files read.
const (
	keyAPIVersion    = "apiVersion"
	keyKind          = "kind"
	keyMetadata      = "metadata"
	keyName          = "name"
	keyNamespace     = "namespace"
	keyLabels        = "labels"
	keyAnnotations   = "annotations"
	keyItems         = "items"
	keyUpstream      = "upstream"
	keyUpstreamLock  = "upstreamLock"
	keyInfo          = "info"
	keyGates         = "readinessGates"
	keyConditionType = "conditionType"
	keyPipeline      = "pipeline"
	keyMutators      = "mutators"
	keyValidators    = "validators"
	keyStatus        = "status"
	keyConditions    = "conditions"
	keyRenderStatus  = "renderStatus"
	keyType          = "type"
	keyGit           = "git"
	keyImage         = "image"
)

var kptfileKeyOrder = []string{keyMetadata, keyUpstream, keyUpstreamLock, keyInfo, keyPipeline, "inventory", keyStatus}

// Lock is the Git location that a package came from.
type Lock struct{ Repo, Directory, Ref, Commit string }

// Condition is an entry of a Kptfile's status.conditions.
type Condition struct{ Type, Status, Reason, Message string }

// Metadata is the part of a Kptfile that a PackageRevision mirrors.
type Metadata struct {
	Labels, Annotations map[string]string
	// Gates are the condition types of info.readinessGates.
	Gates []string
}

// Summary is what a Kptfile says about its package.
type Summary struct {
	Metadata
	Name       string
	Conditions []Condition
	// Upstream is upstreamLock.git, or nil.
	Upstream *Lock
	// Steps are those of the last render.
	Steps []Step
}

// Summarize reads what it can from a Kptfile. It fails only if the YAML is unreadable.
func Summarize(kptfile []byte) (Summary, error) {
	file, err := new(yamldoc.Parser).Parse(KptfileName, kptfile)
	if err != nil || len(file.Documents) == 0 {
		return Summary{}, err
	}
	n := file.Documents[0].Node
	summary := Summary{Metadata: metadataOf(n), Name: nameOf(n), Steps: stepsOf(n)}
	for _, c := range yamldoc.Items(yamldoc.Get(n, keyStatus, keyConditions)) {
		summary.Conditions = append(summary.Conditions, Condition{
			Type: yamldoc.Text(c, keyType), Status: yamldoc.Text(c, keyStatus),
			Reason: yamldoc.Text(c, "reason"), Message: yamldoc.Text(c, "message"),
		})
	}
	if git := yamldoc.Get(n, keyUpstreamLock, keyGit); yamldoc.IsMap(git) {
		summary.Upstream = &Lock{
			Repo: yamldoc.Text(git, "repo"), Directory: yamldoc.Text(git, "directory"),
			Ref: yamldoc.Text(git, "ref"), Commit: yamldoc.Text(git, "commit"),
		}
	}
	return summary, nil
}

func metadataOf(kptfile *yaml.Node) Metadata {
	m := Metadata{
		Labels:      textMap(yamldoc.Get(kptfile, keyMetadata, keyLabels)),
		Annotations: textMap(yamldoc.Get(withoutAnnotations(withoutMergeKey(kptfile), nil, isHelmKey), keyMetadata, keyAnnotations)),
	}
	for _, gate := range yamldoc.Items(yamldoc.Get(kptfile, keyInfo, keyGates)) {
		m.Gates = append(m.Gates, yamldoc.Text(gate, keyConditionType))
	}
	return m
}

// textMap returns the fields of a mapping as they are spelled, or nil if it has none.
func textMap(n *yaml.Node) map[string]string {
	if !yamldoc.IsMap(yamldoc.NilIfEmpty(n)) {
		return nil
	}
	fields := map[string]string{}
	for key, value := range yamldoc.Fields(n) {
		fields[key.Value] = yamldoc.Text(value)
	}
	return fields
}

// SetMetadata writes m to the root Kptfile. A nil map or slice leaves that part alone, and any other replaces it,
// except that the local-config and merge-key annotations and the Helm notes stay.
func SetMetadata(files content.Files, m Metadata) (content.Files, error) {
	return editKptfile(files, func(n *yaml.Node) *yaml.Node {
		if m.Labels != nil {
			n = setTextMap(n, keyLabels, m.Labels)
		}
		if m.Annotations != nil {
			annotations := maps.Clone(m.Annotations)
			maps.DeleteFunc(annotations, func(key, _ string) bool { return key == mergeKeyAnnotation || isHelmKey(key) })
			maps.Copy(annotations, notesOf(n))
			for _, key := range []string{localConfigAnnotation, mergeKeyAnnotation} {
				if _, given := annotations[key]; !given && yamldoc.Get(n, keyMetadata, keyAnnotations, key) != nil {
					annotations[key] = annotationOf(n, key)
				}
			}
			n = setTextMap(n, keyAnnotations, annotations)
		}
		if m.Gates != nil && !slices.Equal(m.Gates, metadataOf(n).Gates) {
			gates := yamldoc.List()
			for _, gate := range m.Gates {
				gates.Content = append(gates.Content, yamldoc.Map(keyConditionType, gate))
			}
			info := yamldoc.Set(yamldoc.Get(n, keyInfo), yamldoc.NilIfEmpty(gates), keyGates)
			n = setSection(n, keyInfo, yamldoc.NilIfEmpty(info))
		}
		return n
	})
}

func setTextMap(n *yaml.Node, field string, want map[string]string) *yaml.Node {
	if maps.Equal(textMap(yamldoc.Get(n, keyMetadata, field)), want) {
		return n
	}
	metadata := yamldoc.SetBefore(yamldoc.Get(n, keyMetadata), yamldoc.NilIfEmpty(mapNode(want)), field, keyAnnotations)
	return setSection(n, keyMetadata, metadata)
}

func mapNode(fields map[string]string) *yaml.Node {
	n := yamldoc.Map()
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		n.Content = append(n.Content, yamldoc.String(key), yamldoc.String(fields[key]))
	}
	return n
}

// setSection sets or removes a top-level key of a Kptfile. A new one goes where kpt would put it.
func setSection(kptfile *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	return yamldoc.SetBefore(kptfile, value, key, kptfileKeyOrder[slices.Index(kptfileKeyOrder, key)+1:]...)
}

// setUpstream does nothing for the zero Lock, which is that of a package that was made from a chart.
func setUpstream(kptfile *yaml.Node, lock Lock) *yaml.Node {
	if lock == (Lock{}) {
		return kptfile
	}
	repo := strings.TrimSuffix(strings.TrimRight(lock.Repo, "/"), ".git") + ".git"
	location := []string{"repo", repo, "directory", strings.TrimLeft(lock.Directory, "/"), "ref", lock.Ref}
	upstream := yamldoc.Set(yamldoc.Get(kptfile, keyUpstream), yamldoc.String(keyGit), keyType)
	kptfile = setSection(kptfile, keyUpstream, yamldoc.Set(upstream, yamldoc.Map(location...), keyGit))
	locked := yamldoc.Map(slices.Concat(location, []string{"commit", lock.Commit})...)
	return setSection(kptfile, keyUpstreamLock, yamldoc.Set(yamldoc.Map(keyType, keyGit), locked, keyGit))
}

var errNoKptfile = errors.New("the package has no Kptfile")

// readKptfile returns a Kptfile whose only document is a mapping.
func readKptfile(parser *yamldoc.Parser, files content.Files, name string) (*yamldoc.File, error) {
	stored, ok := files[name]
	if !ok {
		return nil, errNoKptfile
	}
	if stored.Mode == content.Symlink {
		return nil, fmt.Errorf("%w: %s is a symlink", errNoKptfile, name)
	}
	file, err := parser.Parse(name, stored.Data)
	if err != nil {
		return nil, err
	}
	if len(file.Documents) != 1 || !yamldoc.IsMap(file.Documents[0].Node) {
		return nil, fmt.Errorf("%s: the file must hold one YAML mapping", name)
	}
	return file, nil
}

// editKptfile returns files with the root Kptfile edited.
func editKptfile(files content.Files, edit func(*yaml.Node) *yaml.Node) (content.Files, error) {
	file, err := readKptfile(new(yamldoc.Parser), files, KptfileName)
	if err != nil {
		return nil, err
	}
	edited := maps.Clone(files)
	return edited, editFile(edited, KptfileName, file, edit)
}

// editFile stores file in files with each document edited. A document that edit turns into nil is dropped.
func editFile(files content.Files, name string, file *yamldoc.File, edit func(*yaml.Node) *yaml.Node) error {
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
	return storeFile(files, name, file, docs)
}

// storeFile puts the file with docs as its data into files, in the mode that it has there.
// A file that loses its last document is removed.
func storeFile(files content.Files, name string, file *yamldoc.File, docs []*yamldoc.Document) error {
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
