// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kustomize

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// Input is all that a build reads.
type Input struct {
	// Dir is the folder to build.
	Dir   string
	Files content.Files
	// Verbatim are the files that become a value of a ConfigMap or a Secret, byte for byte. The others are text.
	Verbatim map[string]bool
}

// Reader returns a file, or nil for a folder and for what does not exist.
type Reader func(name string) (*content.File, error)

// InPackage reads a package's files.
func InPackage(files content.Files) Reader {
	return func(name string) (*content.File, error) {
		for at := name; at != krm.Root; at = path.Dir(at) {
			if files[at].Mode == content.Symlink {
				return nil, fmt.Errorf("%s is a symlink, and symlinks are not followed", at)
			}
		}
		if file, ok := files[name]; ok {
			return &file, nil
		}
		return nil, nil
	}
}

// ErrOutside means that a kustomization names a path above all that can be read.
var ErrOutside = errors.New("is outside the package")

var (
	// webAddress is what kustomize downloads in place of any file, and gitAddress what it clones in place of a folder.
	webAddress = regexp.MustCompile(`(?i)^(https?:|[a-z][a-z0-9+.-]*://)`)
	gitAddress = regexp.MustCompile(`(?i)^(git::|github\.com[/:]|[a-z][a-z0-9-]*@[^/:]*[/:].)`)
	userInfo   = regexp.MustCompile(`://[^/]*@`)
)

// IsKustomization reports whether a path is that of a kustomization file.
func IsKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}

// Gather follows the kustomization in dir to each file that its build reads. It refuses what a build would have to
// get from elsewhere: a URL, a plugin or a chart.
func Gather(read Reader, dir string) (Input, error) {
	g := &gatherer{
		read: read, parser: yamldoc.NewOutputParser(), seen: map[visit]bool{},
		input: Input{Dir: dir, Files: content.Files{}, Verbatim: map[string]bool{}},
	}
	if _, err := locate(krm.Root, dir); err != nil {
		return Input{}, err
	}
	if err := g.folder(visit{dir: dir}); err != nil {
		return Input{}, err
	}
	return g.input, nil
}

type gatherer struct {
	read Reader
	// parser bounds what all the files together may cost, since this runs outside the worker.
	parser *yamldoc.Parser
	seen   map[visit]bool
	input  Input
}

// visit is one use of a folder.
type visit struct {
	dir string
	// configures is set if the folder's resources are the configs of generators or transformers. It is the folder of
	// the kustomization that runs them, which is where their paths start.
	configures string
}

// locate returns the path that a kustomization in dir means by entry.
func locate(dir, entry string) (string, error) {
	name := path.Join(dir, entry)
	switch {
	case webAddress.MatchString(entry):
		return "", remote(entry)
	case path.IsAbs(entry):
		return "", fmt.Errorf("%q is an absolute path, and a build reads only the package's files", entry)
	case name == ".." || strings.HasPrefix(name, "../"):
		return "", fmt.Errorf("%q %w", entry, ErrOutside)
	}
	return name, nil
}

func remote(address string) error {
	return fmt.Errorf("%q is remote, and a build reaches no network; keep a copy beside the kustomization, "+
		"as \"kustomize localize\" does", userInfo.ReplaceAllString(address, "://"))
}

// take adds a file to the input, if there is one of that name.
func (g *gatherer) take(name string) (bool, error) {
	if _, ok := g.input.Files[name]; ok {
		return true, nil
	}
	file, err := g.read(name)
	if file == nil || err != nil {
		return false, err
	}
	g.input.Files[name] = *file
	return true, nil
}

// file takes the file that a kustomization in dir names, and returns its path.
func (g *gatherer) file(dir, entry string) (string, error) {
	name, err := locate(dir, entry)
	if err != nil {
		return "", err
	}
	switch found, err := g.take(name); {
	case err != nil:
		return "", err
	case !found && gitAddress.MatchString(entry):
		return "", remote(entry)
	case !found:
		return "", fmt.Errorf("there is no file %q", name)
	}
	return name, nil
}

// files takes each of the files that is named.
func (g *gatherer) files(dir string, entries ...string) error {
	for _, entry := range entries {
		if entry == "" {
			continue
		}
		if _, err := g.file(dir, entry); err != nil {
			return err
		}
	}
	return nil
}

// resources takes files of resources, and folders with a kustomization.
func (g *gatherer) resources(from visit, entries ...string) error {
	for _, entry := range entries {
		name, err := locate(from.dir, entry)
		if err != nil {
			return err
		}
		isFile, err := g.take(name)
		switch {
		case err != nil:
		case isFile && from.configures != "":
			err = g.plugins(from.configures, name, g.input.Files[name].Data)
		case isFile:
		case gitAddress.MatchString(entry):
			err = remote(entry)
		default:
			err = g.folder(visit{dir: name, configures: from.configures})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) folder(v visit) error {
	if g.seen[v] {
		return nil // If this is a cycle, the build says so.
	}
	g.seen[v] = true
	var names []string
	for _, base := range konfig.RecognizedKustomizationFileNames() {
		name := path.Join(v.dir, base)
		if found, err := g.take(name); err != nil {
			return err
		} else if found {
			names = append(names, name)
		}
	}
	switch len(names) {
	case 0:
		return fmt.Errorf("there is no file %q, and no folder of that name with a kustomization.yaml", v.dir)
	case 1:
		return g.kustomization(v, names[0])
	}
	return fmt.Errorf("a folder may have only one kustomization, and there are %s", strings.Join(names, " and "))
}
