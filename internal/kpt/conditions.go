// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package kpt

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/porch-operator/porch/internal/content"
	"github.com/porch-operator/porch/internal/yamldoc"
)

// ReplaceConditions writes status.conditions of the root Kptfile.
func ReplaceConditions(files content.Files, conditions []Condition) (content.Files, error) {
	list := yamldoc.List()
	for _, c := range conditions {
		list.Content = append(list.Content, yamldoc.Map(keyType, c.Type, keyStatus, c.Status, "reason", c.Reason, "message", c.Message))
	}
	return editKptfile(files, func(n *yaml.Node) *yaml.Node {
		status := yamldoc.SetBefore(yamldoc.Get(n, keyStatus), yamldoc.NilIfEmpty(list), keyConditions, keyRenderStatus)
		return setSection(n, keyStatus, yamldoc.NilIfEmpty(status))
	})
}
