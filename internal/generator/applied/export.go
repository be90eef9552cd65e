// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package applied

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/content/krm"
	"github.com/porch-operator/porch/internal/generator/generators"
	"github.com/porch-operator/porch/internal/generator/kustomize"
	"github.com/porch-operator/porch/internal/subprocess"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// CRDKind is the kind that defines others.
const CRDKind = "CustomResourceDefinition"

// rest stands for every kind that applyOrder does not name.
const rest = ""

// applyOrder puts what others need before them. What would intercept a request goes last, when its server is there.
var applyOrder = []string{
	"Namespace", CRDKind, "ResourceQuota", "LimitRange", "PriorityClass", "RuntimeClass", "StorageClass",
	"IngressClass", "NetworkPolicy", "ServiceAccount", "ClusterRole", "Role", "ClusterRoleBinding", "RoleBinding",
	"ConfigMap", krm.SecretKind, "PersistentVolume", "PersistentVolumeClaim", "Service",
	rest,
	"APIService", "ValidatingAdmissionPolicyBinding", "MutatingAdmissionPolicyBinding",
	"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
}

// Export returns the resources that an agent applies of a package, in an order in which a cluster takes them.
// It needs the pool only to build a kustomization that a person wrote.
func Export(ctx context.Context, pool *subprocess.Pool, files content.Files) ([]*yaml.Node, error) {
	resources, err := generators.Held(files)
	if err != nil {
		return nil, err
	}
	p := NewPackage(files, resources)
	var nodes []*yaml.Node
	if len(p.own) == 0 {
		for _, r := range resources {
			if p.sorter.Applies(r.File, r.Node) {
				nodes = append(nodes, krm.WithoutRunAnnotations(r.Node, nil))
			}
		}
	} else if nodes, err = p.build(ctx, pool); err != nil {
		return nil, fmt.Errorf("building the package's own kustomization: %w", err)
	}
	rank := func(n *yaml.Node) int {
		if at := slices.Index(applyOrder, krm.IDOf(n).Kind); at >= 0 {
			return at
		}
		return slices.Index(applyOrder, rest)
	}
	slices.SortStableFunc(nodes, func(a, b *yaml.Node) int { return rank(a) - rank(b) })
	return nodes, nil
}

// build builds the package as one, since a name that a kustomization changes is also changed where others refer to it.
func (p Package) build(ctx context.Context, pool *subprocess.Pool) ([]*yaml.Node, error) {
	files := p.files
	if _, own := p.own[krm.Root]; !own {
		n, err := p.kustomization(p.list(krm.Root))
		if err != nil {
			return nil, err
		}
		files = maps.Clone(files)
		for _, name := range konfig.RecognizedKustomizationFileNames() {
			delete(files, name)
		}
		if err := krm.CreateFile(files, krm.KustomizationFile, n); err != nil {
			return nil, err
		}
	}
	input, err := kustomize.Gather(kustomize.InPackage(files), krm.Root)
	if err != nil {
		return nil, err
	}
	printed, err := kustomize.Build(ctx, pool, input)
	if err != nil {
		return nil, err
	}
	output, err := yamldoc.NewOutputParser().Parse("its output", printed)
	if err != nil {
		return nil, err
	}
	nodes := make([]*yaml.Node, len(output.Documents))
	for i, doc := range output.Documents {
		nodes[i] = doc.Node
	}
	return nodes, nil
}
