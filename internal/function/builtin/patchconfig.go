// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package builtin

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// patchEntry is an entry of kustomize's patches.
type patchEntry struct {
	Patch   string       `yaml:"patch"`
	Path    string       `yaml:"path"`
	Target  patchTarget  `yaml:"target"`
	Options patchOptions `yaml:"options"`
}

type patchOptions struct {
	AllowNameChange bool `yaml:"allowNameChange"`
	AllowKindChange bool `yaml:"allowKindChange"`
}

// readPatches refuses unknown keys, since a misspelt target would widen a patch.
func readPatches(in *invocation) ([]*patch, error) {
	var typed, data yaml.Node
	if err := in.decodeConfig(&typed, &data, "ApplyPatches"); err != nil {
		return nil, err
	}
	var entries []patchEntry
	var single struct {
		Patch, Path string
		Target      patchTarget `yaml:",inline"`
	}
	var err error
	if list := yamldoc.Get(&typed, "patches"); list != nil {
		err = yamldoc.DecodeStrictly(list, &entries)
	} else if yamldoc.IsMap(&data) {
		err = yamldoc.DecodeStrictly(&data, &single)
		entries = []patchEntry{{Patch: single.Patch, Path: single.Path, Target: single.Target}}
	}
	if err != nil {
		return nil, fmt.Errorf("reading the config, %s: %w", resource{in.config}, err)
	}
	if len(entries) == 0 {
		return nil, errors.New("the config has no patch: give patch in a ConfigMap, or patches in an ApplyPatches")
	}
	var patches []*patch
	parser := &yamldoc.Parser{}
	for i, entry := range entries {
		where := "the patch"
		if !in.hasConfigMap() {
			where = fmt.Sprintf("patches[%d]", i)
		}
		bodies, err := entry.bodies(in, parser)
		for _, body := range bodies {
			p := &patch{where: where, body: body, options: entry.Options}
			err, patches = cmp.Or(err, p.aim(entry.Target)), append(patches, p)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
	}
	return patches, nil
}

// bodies returns the documents of a patch.
func (e patchEntry) bodies(in *invocation, parser *yamldoc.Parser) ([]*yaml.Node, error) {
	if (strings.TrimSpace(e.Patch) == "") == (e.Path == "") {
		return nil, errors.New("give exactly one of patch and path")
	}
	if e.Path != "" {
		return patchFile(in, e.Path)
	}
	file, err := parser.Parse("patch", []byte(e.Patch))
	if err != nil {
		return nil, err
	}
	bodies := make([]*yaml.Node, len(file.Documents))
	for i, document := range file.Documents {
		bodies[i] = document.Node
	}
	if len(bodies) == 0 {
		return nil, errors.New("it has nothing but comments")
	}
	return bodies, nil
}

// patchFile returns the resources of a file, whose name starts at the directory of the config.
func patchFile(in *invocation, name string) ([]*yaml.Node, error) {
	config := resource{in.config}
	name = path.Join(path.Dir(config.path()), name)
	var bodies []*yaml.Node
	for _, item := range in.items {
		sibling := matchesIfSet(config.annotation(krm.PackagePathAnnotation),
			item.annotation(krm.PackagePathAnnotation))
		if item.path() != name || !sibling {
			continue
		}
		if !item.isLocal() {
			return nil, fmt.Errorf("%s would be deployed too; annotate it with %s", item, krm.LocalConfigAnnotation)
		}
		// A clone gives every resource its upstream identifier.
		bodies = append(bodies, krm.WithoutAnnotations(item.node, nil, func(key string) bool {
			return isBookkeeping(key) || key == krm.LocalConfigAnnotation || key == upstreamIDAnnotation
		}))
	}
	if len(bodies) == 0 {
		return nil, fmt.Errorf("the step gets no resource from %s; a JSON patch is none, so give it as patch", name)
	}
	return bodies, nil
}

// patchTarget is kustomize's. Its five names are regular expressions over the whole value.
type patchTarget struct {
	resourceID  `yaml:",inline"`
	Labels      string `yaml:"labelSelector"`
	Annotations string `yaml:"annotationSelector"`
}

// aim sets the patch's target. Without one, a merge patch names its resource itself.
func (p *patch) aim(target patchTarget) (err error) {
	own := resource{p.body}
	switch {
	case !yamldoc.IsMap(p.body) && !yamldoc.IsList(p.body):
		return errors.New("it must be part of a resource, or a list of JSON patch operations")
	case target != patchTarget{}:
	case yamldoc.IsList(p.body) || own.kind() == "" || own.name() == "":
		return errors.New("it needs a target, unless it is part of a resource with its kind and metadata.name")
	default:
		target.resourceID = resourceID{
			Group: regexp.QuoteMeta(own.groupKind().group), Kind: regexp.QuoteMeta(own.kind()),
			Name: regexp.QuoteMeta(own.name()), Namespace: regexp.QuoteMeta(own.namespace()),
		}
	}
	p.digest = fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendf(nil, "%x %q", yamldoc.Digest(p.body), target)))
	p.target, err = target.compile()
	return err
}

// patchMatcher is a target that is ready for use.
type patchMatcher struct {
	patchTarget
	// names are in the order of namesOf.
	names    []*regexp.Regexp
	metadata selector
}

func namesOf(id resourceID) []string {
	return []string{id.Group, id.Version, id.Kind, id.Name, id.Namespace}
}

func (t patchTarget) compile() (patchMatcher, error) {
	m := patchMatcher{patchTarget: t}
	for _, name := range namesOf(t.resourceID) {
		expression, err := regexp.Compile("^(?:" + cmp.Or(name, "(?s).*") + ")$")
		if err != nil {
			return m, fmt.Errorf("target: %w", err)
		}
		m.names = append(m.names, expression)
	}
	return m, cmp.Or(m.metadata.Labels.parse(t.Labels), m.metadata.Annotations.parse(t.Annotations))
}

// matches leaves out local resources, among which are the patch files and the configs of functions.
func (m patchMatcher) matches(item resource) bool {
	if item.isLocal() || item.groupKind() == kptfileKind {
		return false
	}
	id := item.identity()
	names := namesOf(resourceID{id.group, path.Base(item.apiVersion()), id.kind, id.name, id.namespace})
	fits := func(expression *regexp.Regexp, name string) bool { return expression.MatchString(name) }
	return slices.EqualFunc(m.names, names, fits) && m.metadata.matchesMetadata(item)
}

func (t patchTarget) String() string {
	return strings.Join(strings.Fields(t.resourceID.String()+" "+t.Labels+" "+t.Annotations), " ")
}
