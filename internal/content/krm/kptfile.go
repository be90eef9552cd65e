// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package krm

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// KptfileName is the file that makes a directory a package.
const KptfileName = "Kptfile"

// KptfileAPIVersion is the only version of a Kptfile.
const KptfileAPIVersion = "kpt.dev/v1"

// Keys of a Kptfile.
const (
	KeyUpstream      = "upstream"
	KeyUpstreamLock  = "upstreamLock"
	KeyInfo          = "info"
	KeyGates         = "readinessGates"
	KeyConditionType = "conditionType"
	KeyPipeline      = "pipeline"
	KeyMutators      = "mutators"
	KeyValidators    = "validators"
	KeyStatus        = "status"
	KeyConditions    = "conditions"
	KeyRenderStatus  = "renderStatus"
	KeyType          = "type"
	KeyGit           = "git"
	KeyImage         = "image"
	KeyConfigPath    = "configPath"
	KeyConfigMap     = "configMap"
)

var kptfileKeyOrder = []string{KeyMetadata, KeyUpstream, KeyUpstreamLock, KeyInfo, KeyPipeline, "inventory", KeyStatus}

// SetSection sets or removes a top-level key of a Kptfile. A new one goes where kpt would put it.
func SetSection(kptfile *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	return yamldoc.SetBefore(kptfile, value, key, kptfileKeyOrder[slices.Index(kptfileKeyOrder, key)+1:]...)
}

// ErrNoKptfile means that some files are no package.
var ErrNoKptfile = errors.New("the package has no Kptfile")

// ReadKptfile returns a Kptfile whose only document is a mapping.
func ReadKptfile(parser *yamldoc.Parser, files content.Files, name string) (*yamldoc.File, error) {
	stored, ok := files[name]
	if !ok {
		return nil, ErrNoKptfile
	}
	if stored.Mode == content.Symlink {
		return nil, fmt.Errorf("%w: %s is a symlink", ErrNoKptfile, name)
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

// EditKptfile returns files with the root Kptfile edited.
func EditKptfile(files content.Files, edit func(*yaml.Node) *yaml.Node) (content.Files, error) {
	file, err := ReadKptfile(new(yamldoc.Parser), files, KptfileName)
	if err != nil {
		return nil, err
	}
	edited := maps.Clone(files)
	return edited, EditFile(edited, KptfileName, file, edit)
}

// KptfileNode returns the data of the Kptfile in dir, or nil if there is none to read.
func KptfileNode(files content.Files, dir string) *yaml.Node {
	file, err := ReadKptfile(new(yamldoc.Parser), files, path.Join(dir, KptfileName))
	if err != nil {
		return nil
	}
	return file.Documents[0].Node
}

// ConfigFiles returns the files that the pipeline of the package in dir names as configuration.
func ConfigFiles(files content.Files, dir string) []string {
	var names []string
	for _, list := range yamldoc.Fields(yamldoc.Get(KptfileNode(files, dir), KeyPipeline)) {
		for _, step := range yamldoc.Items(list) {
			if name := yamldoc.Text(step, KeyConfigPath); name != "" {
				names = append(names, path.Join(dir, name))
			}
		}
	}
	return names
}

// NewKptfile returns the Kptfile of an empty package.
func NewKptfile(name string) *yaml.Node {
	return yamldoc.Set(yamldoc.Map(KeyAPIVersion, KptfileAPIVersion, KeyKind, KptfileName), localMetadata(name),
		KeyMetadata)
}

// EditKptfiles returns files with the Kptfile of each package edited. One that does not parse is left for the render
// to report.
func EditKptfiles(files content.Files, edit func(dir string, kptfile *yaml.Node) *yaml.Node) content.Files {
	edited := maps.Clone(files)
	for _, dir := range LayoutOf(files).Packages() {
		name := path.Join(dir, KptfileName)
		if file, err := ReadKptfile(new(yamldoc.Parser), files, name); err == nil {
			_ = EditFile(edited, name, file, func(n *yaml.Node) *yaml.Node { return edit(dir, n) })
		}
	}
	return edited
}
