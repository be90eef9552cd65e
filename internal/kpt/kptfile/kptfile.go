// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

// Package kptfile reads and writes what a Kptfile says: its metadata, its upstream, its pipeline and its status.
package kptfile

import (
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator/generators"
	"github.com/porch-operator/porch/internal/yamldoc"
)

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
	file, err := new(yamldoc.Parser).Parse(krm.KptfileName, kptfile)
	if err != nil || len(file.Documents) == 0 {
		return Summary{}, err
	}
	n := file.Documents[0].Node
	summary := Summary{Metadata: metadataOf(n), Name: krm.NameOf(n), Steps: stepsOf(n)}
	for _, c := range yamldoc.Items(yamldoc.Get(n, krm.KeyStatus, krm.KeyConditions)) {
		summary.Conditions = append(summary.Conditions, Condition{
			Type: yamldoc.Text(c, krm.KeyType), Status: yamldoc.Text(c, krm.KeyStatus),
			Reason: yamldoc.Text(c, "reason"), Message: yamldoc.Text(c, "message"),
		})
	}
	if git := yamldoc.Get(n, krm.KeyUpstreamLock, krm.KeyGit); yamldoc.IsMap(git) {
		summary.Upstream = &Lock{
			Repo: yamldoc.Text(git, "repo"), Directory: yamldoc.Text(git, "directory"),
			Ref: yamldoc.Text(git, "ref"), Commit: yamldoc.Text(git, "commit"),
		}
	}
	return summary, nil
}

func metadataOf(kptfile *yaml.Node) Metadata {
	kptfile = krm.WithoutAnnotations(krm.WithoutMergeKey(kptfile), nil, generators.OwnsAnnotation)
	m := Metadata{
		Labels:      yamldoc.ToMap(yamldoc.Get(kptfile, krm.KeyMetadata, krm.KeyLabels)),
		Annotations: yamldoc.ToMap(yamldoc.Get(kptfile, krm.KeyMetadata, krm.KeyAnnotations)),
	}
	for _, gate := range yamldoc.Items(yamldoc.Get(kptfile, krm.KeyInfo, krm.KeyGates)) {
		m.Gates = append(m.Gates, yamldoc.Text(gate, krm.KeyConditionType))
	}
	return m
}

// SetMetadata writes m to the root Kptfile. A nil map or slice leaves that part alone, and any other replaces it,
// except that the local-config and merge-key annotations and the generators' notes stay.
func SetMetadata(files content.Files, m Metadata) (content.Files, error) {
	return krm.EditKptfile(files, func(n *yaml.Node) *yaml.Node {
		if m.Labels != nil {
			n = setTextMap(n, krm.KeyLabels, m.Labels)
		}
		if m.Annotations != nil {
			annotations := maps.Clone(m.Annotations)
			maps.DeleteFunc(annotations,
				func(key, _ string) bool { return key == krm.MergeKeyAnnotation || generators.OwnsAnnotation(key) })
			for _, g := range generators.All {
				maps.Copy(annotations, g.Terms().Annotations(n))
			}
			for _, key := range []string{krm.LocalConfigAnnotation, krm.MergeKeyAnnotation} {
				if _, given := annotations[key]; !given &&
					yamldoc.Get(n, krm.KeyMetadata, krm.KeyAnnotations, key) != nil {
					annotations[key] = krm.AnnotationOf(n, key)
				}
			}
			n = setTextMap(n, krm.KeyAnnotations, annotations)
		}
		if m.Gates != nil && !slices.Equal(m.Gates, metadataOf(n).Gates) {
			gates := yamldoc.List()
			for _, gate := range m.Gates {
				gates.Content = append(gates.Content, yamldoc.Map(krm.KeyConditionType, gate))
			}
			info := yamldoc.Set(yamldoc.Get(n, krm.KeyInfo), yamldoc.NilIfEmpty(gates), krm.KeyGates)
			n = krm.SetSection(n, krm.KeyInfo, yamldoc.NilIfEmpty(info))
		}
		return n
	})
}

func setTextMap(n *yaml.Node, field string, want map[string]string) *yaml.Node {
	if maps.Equal(yamldoc.ToMap(yamldoc.Get(n, krm.KeyMetadata, field)), want) {
		return n
	}
	metadata := yamldoc.SetBefore(yamldoc.Get(n, krm.KeyMetadata), yamldoc.NilIfEmpty(yamldoc.FromMap(want)), field,
		krm.KeyAnnotations)
	return krm.SetSection(n, krm.KeyMetadata, metadata)
}

// SetUpstream does nothing for the zero Lock, which is that of a package that was made from a chart.
func SetUpstream(kptfile *yaml.Node, lock Lock) *yaml.Node {
	if lock == (Lock{}) {
		return kptfile
	}
	repo := strings.TrimSuffix(strings.TrimRight(lock.Repo, "/"), ".git") + ".git"
	location := []string{"repo", repo, "directory", strings.TrimLeft(lock.Directory, "/"), "ref", lock.Ref}
	upstream := yamldoc.Set(yamldoc.Get(kptfile, krm.KeyUpstream), yamldoc.String(krm.KeyGit), krm.KeyType)
	kptfile = krm.SetSection(kptfile, krm.KeyUpstream, yamldoc.Set(upstream, yamldoc.Map(location...), krm.KeyGit))
	locked := yamldoc.Map(slices.Concat(location, []string{"commit", lock.Commit})...)
	return krm.SetSection(kptfile, krm.KeyUpstreamLock,
		yamldoc.Set(yamldoc.Map(krm.KeyType, krm.KeyGit), locked, krm.KeyGit))
}
