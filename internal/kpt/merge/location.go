// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package merge

import (
	"bytes"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/content/schema"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// schemas knows Kubernetes' kinds, and reads the CRDs of some packages when it meets another kind.
type schemas struct {
	set schema.Set
	// unread are those packages. A later one's CRD replaces an earlier one's.
	unread []content.Files
}

func (s *schemas) of(resource *yaml.Node) *schema.Schema {
	if id := krm.IDOf(resource); id.Kind == "" || id.Kind == krm.KptfileName {
		return nil
	}
	if known := s.set.Of(resource); known != nil {
		return known
	}
	for _, files := range s.unread {
		var parser yamldoc.Parser
		// Hidden files count too, since a chart or an overlay may bring the CRD.
		for _, name := range files.Paths() {
			if !isData(name) || !bytes.Contains(files[name].Data, []byte("CustomResourceDefinition")) {
				continue
			}
			if file, err := parser.Parse(name, files[name].Data); err == nil {
				for _, doc := range file.Documents {
					for _, n := range krm.Unwrap(doc.Node) {
						s.set.Add(n)
					}
				}
			}
		}
	}
	s.unread = nil
	return s.set.Of(resource)
}

func isData(name string) bool { return krm.IsYAML(name) || strings.HasSuffix(name, ".json") }

// document is what decides how the lists of a YAML document are keyed.
type document struct {
	file string
	// resource is empty if the document is none.
	resource krm.ID
	known    *schemas
}

// location is a place in a document.
type location struct {
	// path is dotted. key is its last field, with [] after it for an entry of a list.
	path, key string
	// schema is nil where neither Kubernetes nor a CRD has one.
	schema *schema.Schema
}

const entryMark = "[]"

func (l location) field(key string) location {
	return location{path: strings.TrimPrefix(l.path+"."+key, "."), key: key, schema: l.schema.Child(key)}
}

func (d document) entry(list location, label string, item *yaml.Node) location {
	at := location{path: list.path + "[" + label + "]", key: list.key + entryMark, schema: list.schema.Child("")}
	if d.wrapsResources(list) {
		at.schema = d.known.of(item)
	}
	return at
}

func (d document) wrapsResources(at location) bool {
	return at.path == krm.KeyItems && d.resource.Kind != "" && d.resource.Name == ""
}

func (l location) isEntry() bool { return strings.HasSuffix(l.key, entryMark) }

// familiarTypes are Kubernetes' types by the keys under which custom resources and charts borrow them.
var familiarTypes = map[string]string{
	krm.KeyMetadata: "ObjectMeta", "containers[]": containerType, "initContainers[]": containerType,
	"env[]": envVarType, "extraEnv[]": envVarType, "extraEnvVars[]": envVarType, "valueFrom": "EnvVarSource",
	"volumes[]": volumeType, "extraVolumes[]": volumeType, "volumeMounts[]": "VolumeMount",
	"livenessProbe": probeType, "readinessProbe": probeType, "startupProbe": probeType,
	"postStart": lifecycleHandlerType, "preStop": lifecycleHandlerType, "resources": "ResourceRequirements",
	"securityContext": "SecurityContext", "seccompProfile": "SeccompProfile", "affinity": "Affinity",
	"podDisruptionBudget": "PodDisruptionBudgetSpec",
}

// typeName returns the name of the Kubernetes type that the value has, or seems to have.
func (l location) typeName() string {
	switch {
	case l.schema.Name() != "":
		return l.schema.Name()
	case strings.HasSuffix(l.path, ".template.spec"):
		return podSpecType
	}
	return familiarTypes[l.key]
}
