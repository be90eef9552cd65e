// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/finding"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// maxFindings bounds the findings of one check. One more then says that there are others.
const maxFindings = 100

// Resource is a resource, and its file below the root package.
type Resource struct {
	File string
	Node *yaml.Node
}

// Package is what a check reads.
type Package struct {
	Resources []Resource
	// Files are read only for their kustomizations, and may be nil.
	Files content.Files
	// Deployment makes a missing field count. A blueprint leaves gaps.
	Deployment bool
}

// Check returns what an API server would refuse in a package, or what would overwrite something else in it.
// No finding quotes a value.
func Check(pkg Package) []finding.Finding {
	c := &checker{
		deployment: pkg.Deployment, claimed: map[claim]string{}, unknown: map[runtimeschema.GroupVersionKind]string{},
	}
	for _, r := range pkg.Resources {
		c.schemas.Add(r.Node)
	}
	overlays := overlaysOf(pkg)
	for _, r := range pkg.Resources {
		if c.full || krm.IsLocalConfig(r.Node) || overlays.isInput(r) || krm.IDOf(r.Node).Group == "kpt.dev" {
			continue
		}
		c.resource = r
		c.checkIdentity(overlays.owner(r.File))
		// What sops has encrypted is not what the cluster gets.
		if yamldoc.Get(r.Node, "sops", "mac") != nil {
			continue
		}
		if s := c.schemas.Of(r.Node); s != nil {
			c.checkValue(r.Node, s)
		} else if problem := c.kindProblem(kindOf(r.Node)); problem != "" {
			c.report(finding.InvalidResource, krm.KeyKind, problem)
		}
	}
	if c.full {
		c.findings = append(c.findings, finding.Finding{
			Kind:    finding.InvalidResource,
			Message: fmt.Sprintf("the check stopped after %d problems; mend those to see the rest", maxFindings),
		})
	}
	return c.findings
}

type checker struct {
	schemas    Set
	deployment bool
	// claimed has the file of each resource so far, and unknown what is wrong with each kind that has no schema.
	claimed map[claim]string
	unknown map[runtimeschema.GroupVersionKind]string

	resource Resource
	// path leads to the value that is being checked.
	path     []step
	findings []finding.Finding
	// full says that a finding has been left out.
	full bool
}

type claim struct {
	krm.ID
	overlay string
}

func (c *checker) report(kind finding.Kind, field, message string) {
	if len(c.findings) == maxFindings {
		c.full = true
		return
	}
	// Without its namespace, a finding is the same in a blueprint and in its clones.
	id := krm.IDOf(c.resource.Node)
	id.Namespace = ""
	c.findings = append(c.findings, finding.Finding{
		Kind: kind, File: c.resource.File, Resource: id.String(), Field: field, Message: message,
	})
}

func (c *checker) checkIdentity(overlay string) {
	id := krm.IDOf(c.resource.Node)
	if ScopeOf(id.Group, id.Kind) == ClusterScope {
		id.Namespace = ""
	}
	if first, taken := c.claimed[claim{id, overlay}]; taken {
		c.report(finding.Collision, "metadata.name", fmt.Sprintf(
			"%s has this resource too, and a cluster would keep only one; rename or remove one of them", first))
	} else {
		c.claimed[claim{id, overlay}] = c.resource.File
	}
}

// Kubernetes drops these versions in time, and a site may have one that is older or newer than ours.
var prerelease = regexp.MustCompile(`^v\d+(alpha|beta)\d+$`)

// kindProblem says what is wrong with a kind that has no schema, or nothing if a cluster may know it.
func (c *checker) kindProblem(kind runtimeschema.GroupVersionKind) string {
	problem, known := c.unknown[kind]
	if known {
		return problem
	}
	own, served := search(kind), c.schemas.served[kind.GroupKind()]
	switch apiVersion := kind.GroupVersion().String(); {
	case served != "":
		problem = fmt.Sprintf("the package's CRD does not serve %s; use %s/%s", apiVersion, kind.Group, served)
	case own.inGroup && prerelease.MatchString(kind.Version):
	case own.similar != "" && (own.hasGroup || !strings.Contains(kind.Group, ".")):
		// The group of a CRD has a dot.
		problem = fmt.Sprintf("Kubernetes has no kind %s in %s; use %s", kind.Kind, apiVersion, own.similar)
	case own.hasGroup:
		problem = fmt.Sprintf("Kubernetes has no kind %s in %s; correct its spelling", kind.Kind, apiVersion)
	}
	c.unknown[kind] = problem
	return problem
}

// matches is what Kubernetes' own kinds have in common with another.
type matches struct {
	// inGroup says that the group has the kind in some version.
	hasGroup, inGroup bool
	// similar is the most stable kind of that name, in any group.
	similar string
}

func search(wanted runtimeschema.GroupVersionKind) (found matches) {
	var namesakes []runtimeschema.GroupVersionKind
	for kind := range goTypes() {
		found.hasGroup = found.hasGroup || kind.Group == wanted.Group
		found.inGroup = found.inGroup || kind.GroupKind() == wanted.GroupKind()
		if strings.EqualFold(kind.Kind, wanted.Kind) {
			namesakes = append(namesakes, kind)
		}
	}
	if len(namesakes) > 0 {
		best := slices.MaxFunc(namesakes, func(a, b runtimeschema.GroupVersionKind) int {
			return cmp.Or(version.CompareKubeAwareVersionStrings(a.Version, b.Version), cmp.Compare(b.Group, a.Group))
		})
		found.similar = fmt.Sprintf("%s of %s", best.Kind, best.GroupVersion())
	}
	return found
}
