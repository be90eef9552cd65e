// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/yamldoc"
)

const (
	contextFile = "package-context.yaml"
	contextName = "kptfile.kpt.dev"
)

const readme = `# %s

## Description

%s

## Usage

This is a [kpt](https://kpt.dev) package. Add Kubernetes resources as YAML files, and list the functions
that customize them under ` + "`pipeline`" + ` in the Kptfile. Porch runs those functions after every change.
`

// InitOptions describe a new package.
type InitOptions struct {
	Name, Description, Site string
	// Subpackage is the directory for the files; empty means the root.
	Subpackage string
	Keywords   []string
}

// Init returns an empty package: a Kptfile, a README and a package context.
// The root is always a package, so with a Subpackage it gets a Kptfile too.
func Init(o InitOptions) (content.Files, error) {
	if o.Name == "" {
		return nil, errors.New("a package needs a name")
	}
	dir := path.Clean(o.Subpackage)
	if err := content.CheckPath(path.Join(dir, KptfileName)); err != nil {
		return nil, fmt.Errorf("subpackage: %w", err)
	}
	keywords := yamldoc.List()
	for _, keyword := range o.Keywords {
		keywords.Content = append(keywords.Content, yamldoc.String(keyword))
	}
	info := yamldoc.Set(yamldoc.Map("site", o.Site, "description", o.Description), yamldoc.NilIfEmpty(keywords), "keywords")
	kptfile := yamldoc.Set(yamldoc.Map(keyAPIVersion, kptfileAPIVersion, keyKind, KptfileName), localMetadata(o.Name), keyMetadata)
	kptfile = yamldoc.Set(kptfile, yamldoc.NilIfEmpty(info), keyInfo)

	files := content.Files{path.Join(dir, "README.md"): {Data: fmt.Appendf(nil, readme, o.Name, o.Description)}}
	return files, errors.Join(
		createFile(files, KptfileName, kptfile),
		createFile(files, path.Join(dir, KptfileName), kptfile),
		createFile(files, path.Join(dir, contextFile), packageContext(keyName, "example")),
	)
}

func localMetadata(name string) *yaml.Node {
	return yamldoc.Set(yamldoc.Map(keyName, name), yamldoc.Map(localConfigAnnotation, enabled), keyAnnotations)
}

func packageContext(data ...string) *yaml.Node {
	return configMap(localMetadata(contextName), yamldoc.Map(data...))
}

func isPackageContext(n *yaml.Node) bool {
	id := idOf(n)
	return id.group == "" && id.kind == "ConfigMap" && id.name == contextName
}

func createFile(files content.Files, name string, n *yaml.Node) error {
	file := yamldoc.NewFile(name)
	doc, err := file.Write(nil, n)
	if err != nil {
		return err
	}
	return storeFile(files, name, file, []*yamldoc.Document{doc})
}

// CloneOptions describe a clone.
type CloneOptions struct {
	// Name is the new package's name, which may hold "/".
	Name     string
	Upstream Lock
	// Deployment says that the clone goes to a deployment repository, and so gets its own package context.
	Deployment bool
}

// Clone returns a package as a new downstream of o.Upstream. A file that does not parse is left for the render to report.
func Clone(files content.Files, o CloneOptions) (content.Files, error) {
	cloned, err := editKptfile(files, func(n *yaml.Node) *yaml.Node {
		return setUpstream(yamldoc.Set(n, yamldoc.String(cmp.Or(o.Name, nameOf(n))), keyMetadata, keyName), o.Upstream)
	})
	if errors.Is(err, errNoKptfile) {
		return nil, err
	}
	if err != nil {
		cloned = files
	}
	// Each clone gets passwords and keys of its own.
	cloned = withoutOwnNotes(cloned)
	if cloned, err = adopt(cloned, o.Deployment); err != nil || !o.Deployment {
		return cloned, err
	}
	return cloned, setContext(cloned, withMergeKey(packageContext(keyName, o.Name, "package-path", o.Name)))
}

// adopt adds merge keys to the resources of a package. For a deployment it also drops package contexts
// other than the root's, unless a pipeline needs them.
func adopt(files content.Files, deployment bool) (content.Files, error) {
	l, adopted := layoutOf(files), maps.Clone(files)
	var parser yamldoc.Parser
	for _, name := range files.Paths() {
		if !isYAML(name) || !l.holdsResources(name) {
			continue
		}
		file, err := parser.Parse(name, files[name].Data)
		if err != nil {
			continue
		}
		err = editFile(adopted, name, file, func(n *yaml.Node) *yaml.Node {
			if deployment && name != contextFile && isPackageContext(n) && !slices.Contains(configFiles(files, l.owner(name)), name) {
				return nil
			}
			if isMarked(n) {
				return n // An upgrade makes it again, and never merges it.
			}
			return withMergeKey(n)
		})
		if err != nil {
			return nil, err
		}
	}
	return adopted, nil
}

// setContext writes the package context, and keeps whatever else package-context.yaml holds.
func setContext(files content.Files, context *yaml.Node) error {
	file, err := new(yamldoc.Parser).Parse(contextFile, files[contextFile].Data)
	if readable := err == nil && files[contextFile].Mode != content.Symlink; !readable {
		return nil // The render reports it.
	}
	var origin *yamldoc.Document
	var others []*yamldoc.Document
	for _, doc := range file.Documents {
		if isPackageContext(doc.Node) {
			origin, context = doc, yamldoc.Restore(doc.Node, context)
		} else {
			others = append(others, doc)
		}
	}
	doc, err := file.Write(origin, context)
	if err != nil {
		return err
	}
	return storeFile(files, contextFile, file, slices.Insert(others, 0, doc))
}

// kptfileNode returns the data of the Kptfile in dir, or nil if there is none to read.
func kptfileNode(files content.Files, dir string) *yaml.Node {
	file, err := readKptfile(new(yamldoc.Parser), files, path.Join(dir, KptfileName))
	if err != nil {
		return nil
	}
	return file.Documents[0].Node
}

// configFiles returns the files that the pipeline of the package in dir names as configuration.
func configFiles(files content.Files, dir string) []string {
	var names []string
	for _, list := range yamldoc.Fields(yamldoc.Get(kptfileNode(files, dir), keyPipeline)) {
		for _, step := range yamldoc.Items(list) {
			if name := yamldoc.Text(step, "configPath"); name != "" {
				names = append(names, path.Join(dir, name))
			}
		}
	}
	return names
}
